//! The JSON of a table of rows.

use std::borrow::Cow;

use serde::Serialize;
use utoipa::ToSchema;

use crate::domain::{self, Value, rows_in_utc};

#[derive(Serialize, ToSchema)]
pub struct Column<'a> {
    name: &'a str,
    #[serde(rename = "type")]
    sql_type: &'a str,
}

impl<'a> From<&'a domain::Column> for Column<'a> {
    fn from(column: &'a domain::Column) -> Self {
        Self {
            name: &column.name,
            sql_type: &column.sql_type,
        }
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = Result)]
pub struct Table<'a> {
    columns: Vec<Column<'a>>,
    /// Positional. Decimals, integers past 2^53, NaN and the infinities are strings.
    #[schema(value_type = Vec<Vec<Value>>)]
    rows: Cow<'a, [Vec<Value>]>,
    truncated: bool,
}

impl<'a> From<&'a domain::Table> for Table<'a> {
    fn from(table: &'a domain::Table) -> Self {
        Self {
            columns: table.columns.iter().map(Column::from).collect(),
            rows: rows_in_utc(&table.rows, &table.columns),
            truncated: table.truncated,
        }
    }
}
