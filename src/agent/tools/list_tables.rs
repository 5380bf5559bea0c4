//! `list_tables`: finds tables in a schema that is too large for the prompt.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::output::ToolOutput;
use super::{TextForm, Tool, ToolContext, ToolSpec, arguments};
use crate::agent::context::knowledge::Knowledge;
use crate::domain::text::{clip, one_line};
use crate::domain::{Language, TableSchema};

const MAX_LISTED_COLUMNS: usize = 30;
const MAX_COLUMN_LIST_BYTES: usize = 120;
const MAX_DESCRIPTION_BYTES: usize = 150;

#[derive(Default, Deserialize, JsonSchema)]
pub struct ListTables {
    /// Words to look for in the names and descriptions of tables and columns.
    #[serde(default, deserialize_with = "arguments::or_default")]
    search: String,
    /// How many tables to skip.
    #[serde(default, deserialize_with = "arguments::or_default")]
    offset: usize,
}

#[async_trait]
impl Tool for ListTables {
    fn spec() -> ToolSpec {
        ToolSpec {
            name: "list_tables",
            description: |_| {
                "Lists tables with their first columns, the best matches first.".into()
            },
            example_arguments: r#"{"search": "some words"}"#,
            is_offered: |capabilities| !capabilities.schema_is_in_prompt,
            runs_unoffered: true,
            text_form: TextForm::Line { argument: "search" },
            text_instructions: Some(
                "To find tables, reply with one line: `list_tables: some words`. \
                 To see their columns, reply with one line: `describe_tables: name, name`.",
            ),
        }
    }

    fn fallback() -> Option<Self> {
        Some(Self::default())
    }

    async fn call(&self, context: &ToolContext<'_>) -> ToolOutput {
        let knowledge = context.knowledge;
        let mut text = String::new();
        let mut found = knowledge.tables_about(&self.search);
        if found.is_empty() {
            if !self.search.trim().is_empty() {
                text += "Nothing matches those words. These are all the tables.\n";
            }
            found = knowledge.schema.tables.iter().collect();
        }

        // Half the room is kept for describing the tables that the model picks.
        let max_bytes = context.layout.max_bytes / 2;
        let start = self.offset.min(found.len());
        let mut end = start;
        while end < found.len() && text.len() < max_bytes {
            text += &summary(found[end], knowledge);
            end += 1;
        }
        match found.len() - end {
            0 => text += "That is the end of the list.",
            left => text += &format!("{left} more: search, or give offset {end}."),
        }
        ToolOutput::of_lookup(text, &found[start..end])
    }
}

/// One line, with the table's name, its first columns and its description.
fn summary(table: &TableSchema, knowledge: &Knowledge) -> String {
    let columns = table.columns.iter().take(MAX_LISTED_COLUMNS);
    let names: Vec<_> = columns
        .map(|described| described.column.name.as_str())
        .collect();
    let mut line = format!(
        "{} ({})",
        knowledge.dialect.table_name(table),
        clip(&names.join(", "), MAX_COLUMN_LIST_BYTES)
    );
    let notes = knowledge.notes.table(&table.name);
    if let Some(description) = notes.and_then(|notes| notes.description.as_ref()) {
        let description = clip(description.text(Language::French), MAX_DESCRIPTION_BYTES);
        line += &format!(" -- {}", one_line(&description));
    }
    line + "\n"
}
