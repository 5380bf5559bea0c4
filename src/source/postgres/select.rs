//! Runs one checked query, and reads its rows.

use std::pin::pin;

use futures::TryStreamExt;
use tokio_postgres::{Client, SimpleQueryMessage, SimpleQueryRow, Statement};

use super::errors::while_running;
use super::values::Type;
use crate::domain::{Column, QueryError, Value};
use crate::source::caps::RESULT_BYTES;
use crate::source::remote::guard::Checked;
use crate::source::remote::rows::RowCollector;

/// `statement` is that same query, prepared.
pub async fn run(
    client: &Client,
    query: &Checked,
    statement: Statement,
    rows: &mut RowCollector,
) -> Result<(), QueryError> {
    let mut types = Vec::new();
    let mut columns = Vec::new();
    for column in statement.columns() {
        let column_type = Type::of_column(column);
        columns.push(Column {
            name: column.name().into(),
            sql_type: column_type.name(),
        });
        types.push(column_type);
    }
    rows.set_columns(columns);

    // The simple protocol is used because it sends every type as text.
    let sql = with_caps(&query.sql, rows.rows_to_request());
    let messages = client.simple_query_raw(&sql).await.map_err(while_running)?;
    let mut messages = pin!(messages);
    while let Some(message) = messages.try_next().await.map_err(while_running)? {
        let SimpleQueryMessage::Row(row) = message else {
            continue;
        };
        let Some(cells) = cells(&row, &types).map_err(while_running)? else {
            return rows.truncate();
        };
        if rows.push(cells).await?.is_break() {
            break;
        }
    }
    Ok(())
}

/// Has the server apply the caps. Unlike a cursor, a LIMIT leaves the plan free to be parallel.
///
/// The client would hold a row of a gigabyte before we could measure it. So a marker is added as the
/// first column, and a row that is too large comes as NULLs, the marker included.
fn with_caps(sql: &str, max_rows: usize) -> String {
    let limit = match i64::try_from(max_rows) {
        Ok(limit) => limit.to_string(),
        Err(_) => "ALL".into(),
    };
    format!(
        "SELECT light.* FROM (SELECT * FROM ({sql}) AS whole LIMIT {limit}) AS head LEFT JOIN LATERAL \
         (SELECT true, head.* WHERE pg_catalog.octet_length(ROW(head.*)::text) <= {RESULT_BYTES}) AS light ON true"
    )
}

/// Converts a row of [`with_caps`]. Returns `None` if the server found the row too large to send.
fn cells(
    row: &SimpleQueryRow,
    types: &[Type],
) -> Result<Option<Vec<Value>>, tokio_postgres::Error> {
    let marker = row.try_get(0)?;
    if marker.is_none() {
        return Ok(None);
    }
    let mut cells = Vec::with_capacity(types.len());
    for (index, column_type) in (1..).zip(types) {
        cells.push(match row.try_get(index)? {
            Some(text) => column_type.cell(text),
            None => Value::Null,
        });
    }
    Ok(Some(cells))
}
