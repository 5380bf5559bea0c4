//! A model that was offered real tool calls may still write one as text, which its server then passes on as prose.
//! Such a reply is taken as the call, and is never shown as an answer.

use std::sync::atomic::{AtomicUsize, Ordering};

use async_trait::async_trait;
use serde_json::{Deserializer, Value};

use super::text_forms::{before_any_call, query_call, query_in, tool_call};
use crate::agent::tools;
use crate::domain::Failure;
use crate::model::{
    AssistantMessage, Finish, Message, Model, OnSignal, Profile, Reply, Request, Signal,
};

/// What models put before a call, beside a fence.
const CALL_STARTS: [&str; 5] = ["<tool_call", "<|tool_call", "[TOOL_CALLS", "[{", "{\""];
/// A call is looked for at this many of a reply's opening braces.
const MAX_BRACES: usize = 8;

pub struct WrittenCalls<'a> {
    pub model: &'a dyn Model,
    /// How many calls the model has written as text since its last real one.
    pub in_a_row: &'a AtomicUsize,
}

#[async_trait]
impl Model for WrittenCalls<'_> {
    fn profile(&self) -> &Profile {
        self.model.profile()
    }

    async fn reply(
        &self,
        request: &Request<'_>,
        on_signal: OnSignal<'_>,
    ) -> Result<Reply, Failure> {
        // After a call, SQL in a fence is a quotation of it.
        let has_called = request
            .messages
            .iter()
            .any(|message| matches!(message, Message::ToolResult { .. }));
        let mut hide_calls = |signal: Signal<'_>| match signal {
            Signal::Draft(text) if has_called => on_signal(Signal::Draft(before_json_call(text))),
            Signal::Draft(text) => {
                on_signal(Signal::Draft(before_any_call(before_json_call(text))))
            }
            other => on_signal(other),
        };
        let mut reply = self.model.reply(request, &mut hide_calls).await?;
        if !reply.message.calls.is_empty() {
            self.in_a_row.store(0, Ordering::Relaxed);
            return Ok(reply);
        }
        let id = format!("call_{}", request.messages.len());
        let text = &reply.message.text;
        let in_fence = || {
            query_in(text)
                .filter(|_| !has_called)
                .map(|query| query_call(id.clone(), &query.sql))
        };
        if reply.finish == Finish::Complete
            && let Some(call) = json_call(text, &id).or_else(in_fence)
        {
            self.in_a_row.fetch_add(1, Ordering::Relaxed);
            reply.message = call;
        }
        Ok(reply)
    }
}

/// The first JSON object of a text that calls a tool, whatever is around it.
fn json_call(text: &str, id: &str) -> Option<AssistantMessage> {
    let mut starts = text.match_indices('{').take(MAX_BRACES);
    starts.find_map(|(start, _)| {
        let object: Value = Deserializer::from_str(&text[start..])
            .into_iter()
            .next()?
            .ok()?;
        let Some(name) = object["name"].as_str() else {
            return Some(query_call(id.into(), object["sql"].as_str()?));
        };
        let arguments = match object.get("arguments").or(object.get("parameters"))? {
            Value::String(json) => serde_json::from_str(json).ok()?,
            arguments => arguments.clone(),
        };
        Some(tool_call(
            id.into(),
            tools::find(name)?.spec.name,
            arguments,
        ))
    })
}

/// The part of an unfinished reply that comes before any such call, or before what may be the start of one.
fn before_json_call(draft: &str) -> &str {
    let starts_call = |offset: &usize| {
        let rest = &draft[*offset..];
        rest.starts_with("```json")
            || rest.starts_with("{\n")
            || CALL_STARTS
                .iter()
                .any(|start| rest.starts_with(start) || start.starts_with(rest))
    };
    let mut offsets = draft
        .match_indices(['<', '[', '{', '`'])
        .map(|(offset, _)| offset);
    &draft[..offsets.find(starts_call).unwrap_or(draft.len())]
}
