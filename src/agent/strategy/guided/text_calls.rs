//! Tool calls as a convention in plain text, for models that cannot be trusted with real ones.
//!
//! A call is a reply in one of the tools' [`TextForm`]s. Its result goes back as a user's message.

use async_trait::async_trait;
use serde_json::{Value, json};

use crate::agent::strategy::text_forms::{
    QueryInText, before_any_call, code_in, line_call_in, query_call, query_in, tool_call,
};
use crate::agent::tools::{self, TextForm};
use crate::domain::Failure;
use crate::domain::text::one_line;
use crate::model::{
    AssistantMessage, Finish, Message, Model, OnSignal, Profile, Reply, Request, Signal, ToolCall,
};

pub struct TextCalls<'a>(pub &'a dyn Model);

#[async_trait]
impl Model for TextCalls<'_> {
    fn profile(&self) -> &Profile {
        self.0.profile()
    }

    async fn reply(
        &self,
        request: &Request<'_>,
        on_signal: OnSignal<'_>,
    ) -> Result<Reply, Failure> {
        let system = system_with_instructions(request);
        let messages: Vec<_> = request.messages.iter().map(as_text).collect();
        let plain_request = Request {
            system: &system,
            messages: &messages,
            tools: &[],
            ..*request
        };
        let mut hide_calls = |signal: Signal<'_>| match signal {
            Signal::Draft(text) => on_signal(Signal::Draft(before_any_call(text))),
            other => on_signal(other),
        };
        let mut reply = self.0.reply(&plain_request, &mut hide_calls).await?;
        if let Some(message) = read_call(&reply, request) {
            // From here on, a fork is a place in the query.
            let start = reply.message.text.find("SELECT").unwrap_or_default();
            reply.forks.retain(|fork| fork.offset >= start);
            reply.forks.iter_mut().for_each(|fork| fork.offset -= start);
            reply.message = message;
        }
        Ok(reply)
    }
}

fn system_with_instructions(request: &Request) -> String {
    let offered = request
        .tools
        .iter()
        .filter_map(|tool| tools::find(tool.name));
    let instructions: Vec<_> = offered
        .filter_map(|tool| tool.spec.text_instructions)
        .collect();
    format!("{}\n\n{}", request.system, instructions.join("\n"))
}

/// A message as a model without tool calls would have written or read it.
fn as_text(message: &Message) -> Message {
    match message {
        Message::ToolResult { text, .. } => Message::User(text.clone()),
        Message::Assistant(assistant) if !assistant.calls.is_empty() => {
            Message::assistant(call_as_text(&assistant.calls[0]))
        }
        other => other.clone(),
    }
}

fn call_as_text(call: &ToolCall) -> String {
    let value = |name| argument(call, name).unwrap_or_default();
    match tools::find(&call.name).map(|tool| tool.spec.text_form) {
        // A model that reads its own reply again, as it wrote it, has it in its cache.
        Some(TextForm::SqlBlock) if is_short_form(&value("sql")) => value("sql"),
        Some(TextForm::SqlBlock) => format!("```sql\n{}\n```", value("sql")),
        Some(TextForm::SqlAndPythonBlocks) => format!(
            "```sql\n{}\n```\n```python\n{}\n```",
            value("sql"),
            value("code")
        ),
        Some(TextForm::Line { argument }) => format!("{}: {}", call.name, value(argument)),
        None => format!("{}: ", call.name),
    }
}

fn is_short_form(sql: &str) -> bool {
    sql.starts_with("SELECT ") && !sql.contains('\n') && !sql.contains(" JOIN ")
}

pub fn argument(call: &ToolCall, name: &str) -> Option<String> {
    let arguments: Value = serde_json::from_str(&call.arguments).ok()?;
    Some(arguments[name].as_str()?.into())
}

/// The reply as a tool call, or as an answer with its SQL taken out. `None` if it is plain prose.
fn read_call(reply: &Reply, request: &Request) -> Option<AssistantMessage> {
    let id = format!("call_{}", request.messages.len());
    let Some(query) = query_in(&reply.message.text) else {
        let call = line_call_in(&reply.message.text)?;
        return Some(tool_call(id, call.tool, json!({call.argument: call.value})));
    };

    // A query that was cut short can still be valid, and mean something else.
    let is_whole = reply.finish == Finish::Complete;
    if is_whole
        && let Some(code) = code_in(&query.prose)
        && let Some(tool) = offered_tool(request, TextForm::SqlAndPythonBlocks)
    {
        return Some(tool_call(id, tool, json!({"sql": query.sql, "code": code})));
    }
    if is_whole && !is_quotation(&query, request.messages) {
        return Some(query_call(id, &query.sql));
    }
    Some(AssistantMessage {
        text: query.prose,
        ..AssistantMessage::default()
    })
}

fn offered_tool(request: &Request, form: TextForm) -> Option<&'static str> {
    let mut names = request.tools.iter().map(|tool| tool.name);
    names.find(|name| tools::find(name).is_some_and(|tool| tool.spec.text_form == form))
}

/// Whether the reply is an answer that quotes the query which it rests on.
fn is_quotation(query: &QueryInText, messages: &[Message]) -> bool {
    if query.prose.is_empty() || matches!(messages.last(), None | Some(Message::User(_))) {
        return false;
    }
    let earlier_calls = messages.iter().flat_map(|message| match message {
        Message::Assistant(assistant) => assistant.calls.as_slice(),
        _ => &[],
    });
    let mut earlier_queries = earlier_calls.filter_map(|call| argument(call, "sql"));
    earlier_queries.any(|earlier| is_same_query(&earlier, &query.sql))
}

fn is_same_query(one: &str, other: &str) -> bool {
    one_line(one).trim_end_matches(';') == one_line(other).trim_end_matches(';')
}
