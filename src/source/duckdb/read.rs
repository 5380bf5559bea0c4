//! Runs a statement and collects its rows, up to a cap.

use duckdb::arrow::array::{Array, StructArray};
use duckdb::{Connection, Statement};

use super::errors::{failed, failed_to_prepare};
use super::values;
use crate::domain::{Column, QueryError, Table, Value, row_bytes};
use crate::source::Batches;
use crate::source::caps::max_result_bytes;
use crate::source::errors::NO_READER;

#[derive(Clone, Copy)]
pub struct ReadOptions<'a> {
    pub max_rows: usize,
    /// Where the rows go as they come, if not into the table.
    pub batches: Option<&'a Batches>,
}

impl ReadOptions<'_> {
    pub const ALL_ROWS: Self = Self {
        max_rows: usize::MAX,
        batches: None,
    };
}

struct ResultColumn {
    name: String,
    /// `None` for a type that [`values::cell`] does not convert.
    sql_type: Option<String>,
}

/// The caller must have checked that `sql` is a single SELECT. See also [`restore_column_names`].
pub fn table(
    connection: &Connection,
    sql: &str,
    options: ReadOptions,
) -> Result<Table, QueryError> {
    // DuckDB plans a statement when it is prepared, and again when it runs. As a parameter, it is planned only once.
    let mut statement = connection.prepare_cached("FROM query(?)").map_err(failed)?;
    // This only starts the query. Its rows are then read with `step`.
    drop(statement.stream_arrow([sql]).map_err(failed)?);
    let columns = result_columns(&statement);
    let Some(convertible) = all_convertible(&columns) else {
        statement.discard();
        return table_with_casts(connection, sql, columns, options);
    };
    let outcome = collect_rows(&mut statement, convertible, options);
    // A statement with rows left in it would keep its connection from running any other.
    let is_drained = outcome.as_ref().is_ok_and(|table| !table.truncated);
    if !is_drained {
        statement.discard();
    }
    outcome
}

/// Runs the query again, with DuckDB writing the rare types (INTERVAL, BLOB, MAP, BIT…) as text,
/// which loses nothing.
fn table_with_casts(
    connection: &Connection,
    sql: &str,
    columns: Vec<ResultColumn>,
    options: ReadOptions,
) -> Result<Table, QueryError> {
    let original_types = column_types(connection, sql).map_err(failed)?;

    let mut statement = connection
        .prepare(&casting_query(&columns))
        .map_err(failed_to_prepare)?;
    drop(statement.stream_arrow([sql]).map_err(failed)?);
    let cast_columns = all_convertible(&result_columns(&statement))
        .ok_or_else(|| failed("A column's type cannot be shown. Cast it to VARCHAR."))?;
    let mut table = collect_rows(&mut statement, cast_columns, options)?;

    table.columns = columns
        .into_iter()
        .zip(original_types)
        .map(|(column, sql_type)| Column {
            name: column.name,
            sql_type,
        })
        .collect();
    Ok(table)
}

/// DuckDB's own name for the type of each column of a query.
fn column_types(connection: &Connection, sql: &str) -> duckdb::Result<Vec<String>> {
    let mut describe = connection.prepare("DESCRIBE FROM query(?)")?;
    describe
        .query_map([sql], |row| row.get("column_type"))?
        .collect()
}

/// A query that takes the original one as its parameter. It refers to columns by position, since
/// two may share a name.
fn casting_query(columns: &[ResultColumn]) -> String {
    let mut selected = Vec::new();
    for (position, column) in (1..).zip(columns) {
        selected.push(match column.sql_type {
            Some(_) => format!("#{position}"),
            None => format!("#{position}::VARCHAR"),
        });
    }
    format!("SELECT {} FROM query(?)", selected.join(", "))
}

fn result_columns(statement: &Statement) -> Vec<ResultColumn> {
    let mut columns = Vec::new();
    for (index, name) in statement.column_names().into_iter().enumerate() {
        let sql_type = values::convertible_type(&statement.column_logical_type(index));
        columns.push(ResultColumn { name, sql_type });
    }
    columns
}

/// Returns `None` if any column needs a cast.
fn all_convertible(columns: &[ResultColumn]) -> Option<Vec<Column>> {
    let mut convertible = Vec::new();
    for column in columns {
        convertible.push(Column {
            name: column.name.clone(),
            sql_type: column.sql_type.clone()?,
        });
    }
    Some(convertible)
}

fn collect_rows(
    statement: &mut Statement,
    columns: Vec<Column>,
    options: ReadOptions,
) -> Result<Table, QueryError> {
    let max_bytes = max_result_bytes(options.max_rows, options.batches.is_some());
    let mut table = Table {
        columns,
        ..Table::default()
    };
    let mut row_count = 0;
    let mut bytes = 0;
    while !table.truncated
        && let Some(batch) = statement.step().map_err(failed)?
    {
        for index in 0..batch.len() {
            let row = row_at(&batch, index, &table.columns)?;
            bytes += row_bytes(&row);
            if bytes > max_bytes && row_count == 0 {
                return Err(failed(
                    "One row is larger than 32 MB. Select less of it, with left() for example.",
                ));
            }
            if bytes > max_bytes || row_count == options.max_rows {
                table.truncated = true;
                break;
            }
            table.rows.push(row);
            row_count += 1;
        }
        if let Some(batches) = options.batches {
            let rows = std::mem::take(&mut table.rows);
            batches.blocking_send(rows).map_err(|_| failed(NO_READER))?;
        }
    }
    Ok(table)
}

fn row_at(batch: &StructArray, index: usize, columns: &[Column]) -> Result<Vec<Value>, QueryError> {
    batch
        .columns()
        .iter()
        .zip(columns)
        .map(|(array, column)| values::cell(array, index, column))
        .collect()
}

/// Inside another query, the second of two columns of one name becomes `name_1`. Describing `sql` reads no row.
pub fn restore_column_names(connection: &Connection, sql: &str, table: &mut Table) {
    let is_numbered = |name: &str| {
        let base = name
            .rsplit_once('_')
            .filter(|(_, number)| number.parse::<u32>().is_ok());
        base.is_some_and(|(base, _)| {
            table
                .columns
                .iter()
                .any(|column| column.name.eq_ignore_ascii_case(base))
        })
    };
    if !table.columns.iter().any(|column| is_numbered(&column.name)) {
        return;
    }
    let names = || -> duckdb::Result<Vec<String>> {
        connection
            .prepare(&format!("DESCRIBE {sql}"))?
            .query_map([], |row| row.get("column_name"))?
            .collect()
    };
    for (column, name) in table.columns.iter_mut().zip(names().unwrap_or_default()) {
        column.name = name;
    }
}
