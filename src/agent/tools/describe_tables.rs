//! `describe_tables`: gives the columns of tables whose schema is not in the prompt.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::output::ToolOutput;
use super::{TextForm, Tool, ToolContext, ToolSpec, arguments};
use crate::domain::{QueryError, QueryErrorKind};
use crate::language::stemming::stems;

const MAX_TABLES: usize = 12;
const EXAMPLE_ARGUMENTS: &str = r#"{"tables": ["a", "b"]}"#;

#[derive(Default, Deserialize, JsonSchema)]
pub struct DescribeTables {
    // Models use the names that other products give this argument, and may send one string.
    #[serde(alias = "table_names", alias = "names", alias = "table")]
    #[schemars(with = "Vec<String>")]
    tables: Value,
    /// For a table of many columns, words to choose them by.
    #[serde(default, deserialize_with = "arguments::or_default")]
    search: String,
}

#[async_trait]
impl Tool for DescribeTables {
    fn spec() -> ToolSpec {
        ToolSpec {
            name: "describe_tables",
            description: |_| "Gives the columns, types, keys and notes of some tables.".into(),
            example_arguments: EXAMPLE_ARGUMENTS,
            is_offered: |capabilities| !capabilities.schema_is_in_prompt,
            runs_unoffered: true,
            text_form: TextForm::Line { argument: "tables" },
            // Those of `list_tables` cover both tools.
            text_instructions: None,
        }
    }

    fn fallback() -> Option<Self> {
        Some(Self::default())
    }

    async fn call(&self, context: &ToolContext<'_>) -> ToolOutput {
        let knowledge = context.knowledge;
        let names = self.names();
        let mut tables = Vec::new();
        let mut errors = Vec::new();
        for name in names.iter().take(MAX_TABLES) {
            let name = name.trim().replace(['"', '`'], "");
            match knowledge.schema.table(&name) {
                Some(table) => tables.push(table),
                None => errors.push(knowledge.dialect.no_such_table(&knowledge.schema, &name)),
            }
        }
        if tables.is_empty() {
            let message = errors
                .pop()
                .unwrap_or_else(|| format!("Name the tables, such as {EXAMPLE_ARGUMENTS}."));
            let error = QueryError::new(QueryErrorKind::Refused, message);
            return ToolOutput::of_failed_lookup(error, knowledge.disclosure);
        }

        let wanted = stems(&self.search);
        let bytes_each = context.layout.max_bytes / tables.len();
        let mut paragraphs = errors;
        for table in &tables {
            paragraphs.push(knowledge.describe(table, &wanted, bytes_each));
        }
        if names.len() > MAX_TABLES {
            paragraphs.push(format!("Only {MAX_TABLES} tables are described at a time."));
        }
        ToolOutput::of_lookup(paragraphs.join("\n\n"), &tables)
    }
}

impl DescribeTables {
    fn names(&self) -> Vec<&str> {
        match &self.tables {
            Value::Array(names) => names.iter().filter_map(Value::as_str).collect(),
            Value::String(names) => names.split(',').collect(),
            _ => Vec::new(),
        }
    }
}
