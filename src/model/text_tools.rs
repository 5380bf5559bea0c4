//! `--tool-calls text`: the tools as a convention, for models that cannot be trusted with tool calls.
//!
//! A call is a reply that holds a `sql` code block, or a line that names another tool. Its result comes back as a message of the user.

use std::sync::LazyLock;

use async_trait::async_trait;
use regex::Regex;
use serde_json::{Value, json};

use super::{
    AssistantMessage, DESCRIBE_TOOL, Finish, LIST_TOOL, Message, Model, OnSignal, PYTHON_TOOL,
    Profile, Reply, Request, SQL_TOOL, Signal, ToolCall,
};
use crate::domain::Failure;
use crate::domain::text::one_line;

const CONVENTION: &str =
    "To run a query, reply with the query alone, in a ```sql block. Its result comes next.";
const LOOKUP_CONVENTION: &str = "To find tables, reply with one line: `list_tables: some words`. To see their columns, \
    reply with one line: `describe_tables: name, name`.";
const PYTHON_CONVENTION: &str = "For statistics that SQL cannot do, follow the query with a ```python block. It gets the rows as \
    the pandas DataFrame `df`, and leaves its answer in `result`.";

pub struct TextTools<Inner>(pub Inner);

#[async_trait]
impl<Inner: Model> Model for TextTools<Inner> {
    fn profile(&self) -> &Profile {
        self.0.profile()
    }

    async fn reply(
        &self,
        request: &Request<'_>,
        on_signal: OnSignal<'_>,
    ) -> Result<Reply, Failure> {
        let mut system = format!("{}\n\n{CONVENTION}", request.system);
        system.extend(
            request
                .tools
                .iter()
                .any(|tool| tool.name == LIST_TOOL)
                .then(|| format!("\n{LOOKUP_CONVENTION}")),
        );
        let offers_python = request.tools.iter().any(|tool| tool.name == PYTHON_TOOL);
        system.extend(offers_python.then(|| format!("\n{PYTHON_CONVENTION}")));
        let messages: Vec<_> = request.messages.iter().map(as_text).collect();
        let plain = Request {
            system: &system,
            messages: &messages,
            tools: &[],
            ..*request
        };
        let mut without_queries = |signal: Signal<'_>| match signal {
            Signal::Draft(text) => on_signal(Signal::Draft(before_any_query(text))),
            other => on_signal(other),
        };
        let mut reply = self.0.reply(&plain, &mut without_queries).await?;

        let id = format!("call_{}", request.messages.len());
        let Some((sql, prose)) = query_in(&reply.message.text) else {
            if let Some((name, arguments)) = lookup_in(&reply.message.text) {
                reply.message = AssistantMessage {
                    calls: vec![ToolCall {
                        id,
                        name: name.into(),
                        arguments: arguments.to_string(),
                    }],
                    ..AssistantMessage::default()
                };
            }
            return Ok(reply);
        };
        if let Some(code) =
            code_in(&prose).filter(|_| offers_python && reply.finish == Finish::Complete)
        {
            let arguments = json!({"sql": sql, "code": code}).to_string();
            reply.message = AssistantMessage {
                calls: vec![ToolCall {
                    id,
                    name: PYTHON_TOOL.into(),
                    arguments,
                }],
                ..AssistantMessage::default()
            };
            return Ok(reply);
        }
        // An answer may quote the query that it rests on.
        let is_quoted = !prose.is_empty()
            && request
                .messages
                .last()
                .is_some_and(|last| !matches!(last, Message::User(_)))
            && request
                .messages
                .iter()
                .flat_map(queries)
                .any(|earlier| same_query(&earlier, &sql));
        reply.message = if is_quoted || reply.finish != Finish::Complete {
            AssistantMessage {
                text: prose,
                ..AssistantMessage::default()
            }
        } else {
            AssistantMessage::query(id, &sql)
        };
        Ok(reply)
    }
}

impl AssistantMessage {
    pub fn query(id: String, sql: &str) -> Self {
        let call = ToolCall {
            id,
            name: SQL_TOOL.into(),
            arguments: json!({"sql": sql}).to_string(),
        };
        Self {
            calls: vec![call],
            ..Self::default()
        }
    }
}

fn same_query(one: &str, other: &str) -> bool {
    one_line(one).trim_end_matches(';') == one_line(other).trim_end_matches(';')
}

fn queries(message: &Message) -> Vec<String> {
    let Message::Assistant(said) = message else {
        return Vec::new();
    };
    let sql = |call: &ToolCall| {
        Some(
            serde_json::from_str::<Value>(&call.arguments).ok()?["sql"]
                .as_str()?
                .to_owned(),
        )
    };
    said.calls.iter().filter_map(sql).collect()
}

fn as_text(message: &Message) -> Message {
    let call = match message {
        Message::ToolResult { text, .. } => return Message::User(text.clone()),
        Message::Assistant(AssistantMessage { calls, .. }) if !calls.is_empty() => &calls[0],
        other => return other.clone(),
    };
    let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
    let given = |name: &str| arguments[name].as_str().unwrap_or_default();
    Message::assistant(match call.name.as_str() {
        SQL_TOOL => format!("```sql\n{}\n```", given("sql")),
        PYTHON_TOOL => format!(
            "```sql\n{}\n```\n```python\n{}\n```",
            given("sql"),
            given("code")
        ),
        lookup => format!("{lookup}: {}{}", given("tables"), given("search")),
    })
}

fn code_in(text: &str) -> Option<&str> {
    let (_, block) = text.split_once("```py")?.1.split_once('\n')?;
    block.split("```").next().map(str::trim_end)
}

/// The first query of a reply, and the prose around it.
fn query_in(text: &str) -> Option<(String, String)> {
    static FORMS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [
            r"(?is)```[ \t]*(?:sql|duckdb)\b(.*?)(?:```|\z)",
            r"(?is)```\s*((?:select|with|from)\b.*?)(?:```|\z)",
            // With no fence, only capitals tell a query from a sentence that begins with "With".
            r"(?s)\A(?:SQL(?:Query)?:\s*)?((?:SELECT|WITH)\s.*)",
        ]
        .map(|form| Regex::new(form).expect("a valid pattern"))
    });
    let found = FORMS.iter().find_map(|form| form.captures(text))?;
    let prose = format!(
        "{}{}",
        &text[..found.get_match().start()],
        &text[found.get_match().end()..]
    );
    Some((found[1].trim().into(), prose.trim().into()))
}

fn lookup_in(text: &str) -> Option<(&'static str, Value)> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^[` ]*(list|describe)_tables\b[:( ]*(.*?)[`) ]*$")
            .expect("a valid pattern")
    });
    let found = LINE.captures(text)?;
    Some(if &found[1] == "list" {
        (LIST_TOOL, json!({"search": &found[2]}))
    } else {
        (DESCRIBE_TOOL, json!({"tables": &found[2]}))
    })
}

fn before_any_query(draft: &str) -> &str {
    let may_be_bare = ["SELECT ", "WITH ", "SQL", LIST_TOOL, DESCRIBE_TOOL]
        .iter()
        .any(|start| draft.starts_with(start) || start.starts_with(draft.trim_end()));
    if may_be_bare {
        ""
    } else {
        draft.split('`').next().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_is_found_however_it_is_wrapped() {
        for (text, prose) in [
            ("```sql\nSELECT 1\n```", ""),
            (
                "Voici :\n```SQL\nSELECT 1```\nEt voilà.",
                "Voici :\n\nEt voilà.",
            ),
            ("```\nSELECT 1", ""),
            ("SQLQuery: SELECT 1", ""),
            ("SELECT 1", ""),
        ] {
            assert_eq!(
                query_in(text),
                Some(("SELECT 1".into(), prose.into())),
                "{text}"
            );
            for (cut, _) in text.char_indices() {
                assert!(
                    prose.starts_with(before_any_query(&text[..cut])),
                    "{}",
                    &text[..cut]
                );
            }
        }
    }

    #[test]
    fn prose_is_not_a_query() {
        for text in [
            "With pleasure!",
            "Select a city from the list.",
            "La colonne `ville`.",
            "```\nbonjour\n```",
        ] {
            assert_eq!(query_in(text), None, "{text}");
        }
    }
}
