//! The `run_sql` tool, and its arguments.

use serde_json::{Value, json};

use crate::domain::ChartKind;
use crate::model::{SQL_TOOL, ToolCall, ToolDefinition};
use crate::sql::statement::unwrapped;

pub fn tool(dialect: &str) -> ToolDefinition {
    ToolDefinition {
        name: SQL_TOOL,
        description: format!("Runs one read-only {dialect} SELECT query and returns its rows."),
        parameters: json!({
            "type": "object",
            "properties": {
                "sql": {"type": "string", "description": "One SELECT or WITH statement."},
                "chart": {"type": "string", "enum": ["line", "bar", "scatter", "none"], "description": "Only if the user asks for one kind."},
            },
            "required": ["sql"],
        }),
    }
}

pub fn sql_argument(call: &ToolCall) -> Option<String> {
    Some(unwrapped(serde_json::from_str::<Value>(&call.arguments).ok()?["sql"].as_str()?).into())
}

pub fn code_argument(call: &ToolCall) -> Option<String> {
    Some(
        serde_json::from_str::<Value>(&call.arguments).ok()?["code"]
            .as_str()?
            .into(),
    )
}

/// A hint that cannot be read is no reason to refuse the query.
pub fn chart_argument(call: &ToolCall) -> Option<ChartKind> {
    serde_json::from_value(
        serde_json::from_str::<Value>(&call.arguments)
            .ok()?
            .get_mut("chart")?
            .take(),
    )
    .ok()
}
