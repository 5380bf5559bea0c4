//! Describes the loaded tables, once, at start-up.

use duckdb::Connection;

use super::errors::failed;
use super::read::{self, ReadOptions};
use crate::domain::{
    Column, ColumnSchema, QueryError, Reading, Remark, RemarkKind, Schema, TableSchema, Value,
    cell_text,
};
use crate::source::samples::{date_range, sample_offsets};
use crate::sql::{DUCKDB, nested_types};

/// How many records tell the keys of a structure from those of a map.
const RECORDS_FOR_KEYS: usize = 200;

/// Gives each table its columns, size and samples.
pub fn describe(connection: &Connection, schema: &mut Schema) -> Result<(), QueryError> {
    for loaded in std::mem::take(&mut schema.tables) {
        match describe_table(connection, &loaded) {
            Ok(table) => schema.tables.push(table),
            Err(error) => skip_if_in_duckdb_file(&mut schema.readings, &loaded.name, error)?,
        }
    }
    for hidden in &mut schema.hidden_tables {
        *hidden = describe_table(connection, hidden)?;
    }
    Ok(())
}

/// A view in a DuckDB file may read another file, which fails now that the engine is locked. Such a
/// view is left out with a remark. For any other table, the error stands.
fn skip_if_in_duckdb_file(
    readings: &mut [Reading],
    table: &str,
    error: QueryError,
) -> Result<(), QueryError> {
    let reading = readings
        .iter_mut()
        .find(|reading| reading.table.as_deref() == Some(table));
    match reading {
        Some(reading) if reading.is_duckdb_database() => {
            let cause = error.message.lines().next().unwrap_or_default();
            reading.table = None;
            reading.remarks = vec![Remark::new(RemarkKind::SkippedTable, table).quoting(cause)];
            Ok(())
        }
        _ => Err(error),
    }
}

fn describe_table(
    connection: &Connection,
    loaded: &TableSchema,
) -> Result<TableSchema, QueryError> {
    let table = DUCKDB.quoted_identifier(&loaded.name);
    let count_sql = format!("SELECT count(*) FROM {table}");
    let row_count: u64 = connection
        .query_row(&count_sql, [], |row| row.get(0))
        .map_err(failed)?;

    let mut columns = Vec::new();
    for description in rows(connection, &format!("DESCRIBE {table}"))? {
        let column = Column {
            name: cell_text(&description[0]).into(),
            sql_type: cell_text(&description[1]).into(),
        };
        let comment = loaded
            .column(&column.name)
            .and_then(|known| known.comment.clone());
        columns.push(ColumnSchema {
            range: range(connection, &table, &column),
            discreet_type: discreet_type(connection, &table, &column),
            column,
            comment,
        });
    }

    Ok(TableSchema {
        rows: Some(row_count),
        columns,
        samples: samples(connection, &table, row_count),
        ..loaded.clone()
    })
}

fn samples(connection: &Connection, table: &str, row_count: u64) -> Vec<Vec<Value>> {
    let mut samples = Vec::new();
    for middle in sample_offsets(row_count) {
        // A sample that cannot be read is no reason to refuse the table.
        if let Ok(sample) = rows(connection, &format!("FROM {table} LIMIT 1 OFFSET {middle}")) {
            samples.extend(sample);
        }
    }
    samples
}

fn range(connection: &Connection, table: &str, column: &Column) -> Option<(String, String)> {
    if !column.is_date() {
        return None;
    }
    let name = DUCKDB.quoted_identifier(&column.name);
    let sql = format!("SELECT min({name}), max({name}) FROM {table}");
    date_range(rows(connection, &sql).ok()?.first()?)
}

fn discreet_type(connection: &Connection, table: &str, column: &Column) -> Option<String> {
    if !nested_types::may_name_values(&column.sql_type) {
        return None;
    }
    let name = DUCKDB.quoted_identifier(&column.name);
    let sql = format!(
        "SELECT to_json({name})::VARCHAR FROM {table} USING SAMPLE {RECORDS_FOR_KEYS} ROWS (reservoir, 1)"
    );
    let mut records: Vec<Value> = Vec::new();
    if column.sql_type.starts_with("STRUCT") {
        // With no records, no key is kept.
        let texts = rows(connection, &sql)
            .unwrap_or_default()
            .into_iter()
            .flatten();
        records
            .extend(texts.map(|text| serde_json::from_str(&cell_text(&text)).unwrap_or_default()));
    }
    let records: Vec<_> = records.iter().collect();
    let discreet = nested_types::with_common_keys(&column.sql_type, &records);
    (discreet != column.sql_type).then_some(discreet)
}

fn rows(connection: &Connection, sql: &str) -> Result<Vec<Vec<Value>>, QueryError> {
    Ok(read::table(connection, sql, ReadOptions::ALL_ROWS)?.rows)
}
