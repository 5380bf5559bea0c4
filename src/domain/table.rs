//! A query's result: its columns, rows and cells.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::instant::put_in_utc;

/// What a cell is taken to weigh, apart from its text.
const CELL_OVERHEAD_BYTES: usize = 8;

/// One cell. Numbers that a JSON reader would round (decimals, integers past 2^53, NaN, infinities) are strings.
pub type Value = serde_json::Value;

/// A cell as plain text, with every digit.
pub fn cell_text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "NULL".into(),
        Value::String(text) => text.into(),
        other => other.to_string().into(),
    }
}

/// A cell as a finite number. Decimals are stored as text, so text is parsed.
pub fn cell_number(value: &Value) -> Option<f64> {
    let number = match value {
        Value::String(text) => text.parse().ok(),
        _ => value.as_f64(),
    };
    number.filter(|number| number.is_finite())
}

/// Roughly the size of a row, or of a list, as JSON.
pub fn row_bytes(cells: &[Value]) -> usize {
    cells.iter().map(cell_bytes).sum()
}

fn cell_bytes(cell: &Value) -> usize {
    let content = match cell {
        Value::String(text) => text.len(),
        Value::Array(items) => row_bytes(items),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, field)| name.len() + cell_bytes(field))
            .sum(),
        _ => 0,
    };
    CELL_OVERHEAD_BYTES + content
}

/// The rows as programs get them, with their instants in UTC.
pub fn rows_in_utc<'a, 'c>(
    rows: &'a [Vec<Value>],
    columns: impl IntoIterator<Item = &'c Column>,
) -> Cow<'a, [Vec<Value>]> {
    let mut rows = Cow::Borrowed(rows);
    for (index, column) in columns.into_iter().enumerate() {
        if column.has_instants() {
            let cells = rows
                .to_mut()
                .iter_mut()
                .filter_map(|row| row.get_mut(index));
            cells.for_each(put_in_utc);
        }
    }
    rows
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    /// The type under DuckDB's name for it, whatever the engine.
    pub sql_type: String,
}

impl Column {
    pub fn is_integer(&self) -> bool {
        let signed = self.sql_type.strip_prefix('U').unwrap_or(&self.sql_type);
        matches!(
            signed,
            "TINYINT" | "SMALLINT" | "INTEGER" | "BIGINT" | "HUGEINT" | "BIGNUM"
        )
    }

    pub fn is_float(&self) -> bool {
        matches!(self.sql_type.as_str(), "FLOAT" | "DOUBLE")
    }

    pub fn is_numeric(&self) -> bool {
        self.is_integer()
            || self.is_float()
            || (self.sql_type.starts_with("DECIMAL") && !self.is_list())
    }

    pub fn is_date(&self) -> bool {
        (self.sql_type == "DATE" || self.sql_type.starts_with("TIMESTAMP")) && !self.is_list()
    }

    pub fn is_timestamp(&self) -> bool {
        self.is_date() && self.sql_type != "DATE"
    }

    /// They may be inside a list or a structure.
    fn has_instants(&self) -> bool {
        self.sql_type.contains("TIMESTAMP WITH TIME ZONE")
    }

    pub fn is_text(&self) -> bool {
        self.sql_type == "VARCHAR"
    }

    fn is_list(&self) -> bool {
        self.sql_type.ends_with(']')
    }
}

/// A query's result. Rows are positional, so two columns may share a name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Value>>,
    /// The query has more rows than the cap let through.
    pub truncated: bool,
    /// The query's own LIMIT was reached, so the number of rows is not a total.
    pub limit_reached: bool,
}

impl Table {
    /// Roughly its size as JSON.
    pub fn bytes(&self) -> usize {
        self.rows.iter().map(|row| row_bytes(row)).sum()
    }

    /// Records whether the query's own LIMIT was reached. `LIMIT 1` does not count: it asks for the best row, and
    /// nobody takes that for a total.
    pub fn under_limit(mut self, limit: Option<usize>) -> Self {
        self.limit_reached = self.rows.len() > 1 && limit == Some(self.rows.len());
        self
    }
}
