//! Describes the columns of a stored table.

use super::Translator;
use crate::domain::{Column, ColumnSchema, Notes};

impl Translator {
    /// What the notes say about a table's column, and the dates that it spans.
    pub fn column_description(self, table: &str, column: &ColumnSchema, notes: &Notes) -> String {
        let mut parts = Vec::new();
        if let Some(column_notes) = notes.column(table, &column.column.name)
            && let Some(description) = &column_notes.description
        {
            parts.push(self.wording(description));
        }
        if let Some((first, last)) = &column.range {
            let dates = [("first", first.into()), ("last", last.into())];
            parts.push(self.with("date-range", dates));
        }
        parts.join(", ")
    }

    /// The type of a column, for someone who knows no SQL.
    pub fn column_type(self, column: &Column) -> String {
        let kind = match column.sql_type.as_str() {
            _ if column.is_integer() => "integer",
            _ if column.is_numeric() => "number",
            _ if column.is_timestamp() => "timestamp",
            _ if column.is_date() => "date",
            name if name.ends_with(']') => "list",
            name if name.starts_with("TIME") => "time",
            name if name.starts_with("INTERVAL") => "duration",
            name if name.starts_with("ENUM") => "text",
            "BOOLEAN" => "boolean",
            "VARCHAR" | "UUID" => "text",
            _ => "other",
        };
        self.get(&format!("type-{kind}"))
    }
}
