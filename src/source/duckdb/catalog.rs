//! Describes the loaded tables, once, at start-up.

use duckdb::Connection;

use super::{failed, read};
use crate::domain::{
    Column, ColumnSchema, QueryError, Remark, RemarkKind, Schema, TableSchema, Value, cell_text,
    quoted_identifier,
};

const SAMPLE_ROWS: u64 = 3;

/// Gives each table its columns, size and samples.
pub fn describe(connection: &Connection, schema: &mut Schema) -> Result<(), QueryError> {
    for known in std::mem::take(&mut schema.tables) {
        let reading = schema
            .readings
            .iter_mut()
            .find(|reading| reading.table.as_ref() == Some(&known.name));
        match (table(connection, &known), reading) {
            (Ok(table), _) => schema.tables.push(table),
            // A view of a DuckDB file that reads another file, now that the engine is locked.
            (Err(error), Some(reading)) if reading.is_duckdb_database() => {
                let cause = error.message.lines().next().unwrap_or_default();
                (reading.table, reading.remarks) = (
                    None,
                    vec![Remark::new(RemarkKind::SkippedTable, &known.name).quoting(cause)],
                );
            }
            (Err(error), _) => return Err(error),
        }
    }
    Ok(())
}

fn table(connection: &Connection, known: &TableSchema) -> Result<TableSchema, QueryError> {
    let table = quoted_identifier(&known.name);
    let count: u64 = connection
        .query_row(&format!("SELECT count(*) FROM {table}"), [], |row| {
            row.get(0)
        })
        .map_err(failed)?;

    let mut columns = Vec::new();
    for described in rows(connection, &format!("DESCRIBE {table}"))? {
        let column = Column {
            name: cell_text(&described[0]).into(),
            sql_type: cell_text(&described[1]).into(),
        };
        let range = if column.is_date() {
            range(connection, &table, &column)
        } else {
            None
        };
        let comment = known
            .column(&column.name)
            .and_then(|known| known.comment.clone());
        columns.push(ColumnSchema {
            column,
            range,
            comment,
        });
    }

    // Spread through the table, since the first rows of a sorted file all look alike.
    let wanted = count.min(SAMPLE_ROWS);
    let offsets = (0..wanted).map(|index| count * (2 * index + 1) / (2 * wanted));
    // A sample that cannot be read is no reason to refuse the table.
    let samples = offsets
        .flat_map(|offset| rows(connection, &format!("FROM {table} LIMIT 1 OFFSET {offset}")));
    Ok(TableSchema {
        rows: Some(count),
        columns,
        samples: samples.flatten().collect(),
        ..known.clone()
    })
}

fn range(connection: &Connection, table: &str, column: &Column) -> Option<(String, String)> {
    let name = quoted_identifier(&column.name);
    match rows(
        connection,
        &format!("SELECT min({name}), max({name}) FROM {table}"),
    )
    .ok()?
    .pop()?
    .as_slice()
    {
        [Value::String(first), Value::String(last)] => Some((first.clone(), last.clone())),
        _ => None,
    }
}

fn rows(connection: &Connection, sql: &str) -> Result<Vec<Vec<Value>>, QueryError> {
    Ok(read::table(connection, sql, read::Reading::WHOLE)?.rows)
}
