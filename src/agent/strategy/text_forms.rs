//! Finds a call in the text of a reply, however the model wrapped it.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use crate::agent::tools::{self, TextForm, run_sql};
use crate::model::{AssistantMessage, ToolCall};

#[derive(Debug, PartialEq)]
pub struct QueryInText {
    pub sql: String,
    /// The rest of the text.
    pub prose: String,
}

/// A call in the form of [`TextForm::Line`].
pub struct LineCall<'a> {
    pub tool: &'static str,
    pub argument: &'static str,
    pub value: &'a str,
}

/// A message that calls `run_sql`.
pub fn query_call(id: String, sql: &str) -> AssistantMessage {
    tool_call(id, run_sql::NAME, json!({"sql": sql}))
}

pub fn tool_call(id: String, name: &str, arguments: Value) -> AssistantMessage {
    let call = ToolCall {
        id,
        name: name.into(),
        arguments: arguments.to_string(),
        extra_content: None,
    };
    AssistantMessage {
        calls: vec![call],
        ..AssistantMessage::default()
    }
}

/// The first query of a text.
pub fn query_in(text: &str) -> Option<QueryInText> {
    static FORMS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            r"(?is)```[ \t]*(?:sql|duckdb)\b(.*?)(?:```|\z)",
            r"(?is)```\s*((?:select|with|from)\b.*?)(?:```|\z)",
            // With no fence, only capitals tell a query from a sentence that begins with "With".
            r"(?s)\A(?:SQL(?:Query)?:\s*)?((?:SELECT|WITH)\s.*?)(?:```)?\z",
            r"(?m)^(SELECT .+ FROM .+)$",
        ]
        .map(|form| Regex::new(form).expect("a valid pattern"))
    });
    let found = FORMS.iter().find_map(|form| form.captures(text))?;
    let whole = found.get_match();
    let prose = format!("{}{}", &text[..whole.start()], &text[whole.end()..]);
    Some(QueryInText {
        sql: found[1].trim().into(),
        prose: prose.trim().into(),
    })
}

/// The content of the first Python block.
pub fn code_in(text: &str) -> Option<&str> {
    let (_, from_fence) = text.split_once("```py")?;
    let (_, from_code) = from_fence.split_once('\n')?;
    from_code.split("```").next().map(str::trim_end)
}

/// The first line that starts with the name of a tool, such as `list_tables: some words`.
pub fn line_call_in(text: &str) -> Option<LineCall<'_>> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^[` ]*(\w+)[:( ]*(.*?)[`) ]*$").expect("a valid pattern")
    });
    LINE.captures_iter(text).find_map(|found| {
        let spec = &tools::find(&found[1])?.spec;
        let TextForm::Line { argument } = spec.text_form else {
            return None;
        };
        Some(LineCall {
            tool: spec.name,
            argument,
            value: found.get(2)?.as_str(),
        })
    })
}

/// The part of an unfinished reply that cannot turn out to be a call.
pub fn before_any_call(draft: &str) -> &str {
    let specs = tools::REGISTRY.iter().map(|tool| &tool.spec);
    let line_tools = specs.filter(|spec| matches!(spec.text_form, TextForm::Line { .. }));
    let mut call_starts = ["SELECT ", "WITH ", "SQL"]
        .into_iter()
        .chain(line_tools.map(|spec| spec.name));
    if call_starts.any(|start| draft.starts_with(start) || start.starts_with(draft.trim_end())) {
        return "";
    }
    let before_fence = draft.split('`').next().unwrap_or_default();
    before_fence.split("SELECT ").next().unwrap_or_default()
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
                Some(QueryInText {
                    sql: "SELECT 1".into(),
                    prose: prose.into()
                }),
                "{text}"
            );
            for (cut, _) in text.char_indices() {
                assert!(
                    prose.starts_with(before_any_call(&text[..cut])),
                    "{}",
                    &text[..cut]
                );
            }
        }
    }

    #[test]
    fn a_query_on_a_line_of_its_own_is_found_after_a_sentence() {
        let text = "The query would be:\n\nSELECT sum(x) FROM data\nThat is all.";
        assert_eq!(query_in(text).unwrap().sql, "SELECT sum(x) FROM data");
        assert_eq!(before_any_call(text), "The query would be:\n\n");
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
