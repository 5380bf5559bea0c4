//! Runs a statement and collects its rows, in batches, up to a cap.

use duckdb::{Connection, Params};

use super::{failed, invalid, values};
use crate::domain::{Column, QueryError, Table};
use crate::source::Batches;
use crate::source::caps::{max_bytes, weight};

#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub max_rows: usize,
    /// Where the rows go as they come, if not into the table.
    pub batches: Option<&'a Batches>,
}

impl Reading<'_> {
    pub const WHOLE: Self = Self {
        max_rows: usize::MAX,
        batches: None,
    };
}

/// The caller vouches that `sql` is a single SELECT.
pub fn table(connection: &Connection, sql: &str, reading: Reading) -> Result<Table, QueryError> {
    match collect(connection, sql, [], reading)? {
        Collected::Table(table) => Ok(table),
        Collected::NeedsCast(columns) => with_casts(connection, sql, columns, reading),
    }
}

enum Collected {
    Table(Table),
    /// Some columns have a type that we do not convert; theirs is `None`.
    NeedsCast(Vec<(String, Option<String>)>),
}

fn collect(
    connection: &Connection,
    sql: &str,
    params: impl Params,
    reading: Reading,
) -> Result<Collected, QueryError> {
    let mut statement = connection.prepare(sql).map_err(invalid)?;
    drop(statement.stream_arrow(params).map_err(failed)?);
    let typed: Vec<_> = (statement.column_names().into_iter().enumerate())
        .map(|(index, name)| {
            (
                name,
                values::convertible_type(&statement.column_logical_type(index)),
            )
        })
        .collect();
    let columns = typed.iter().cloned().map(|(name, sql_type)| {
        Some(Column {
            name,
            sql_type: sql_type?,
        })
    });
    let Some(columns) = columns.collect() else {
        return Ok(Collected::NeedsCast(typed));
    };

    let mut table = Table {
        columns,
        ..Table::default()
    };
    let (mut count, mut bytes) = (0, 0);
    while let Some(batch) = statement.step().map_err(failed)? {
        for index in 0..duckdb::arrow::array::Array::len(&batch) {
            let cells = batch.columns().iter().zip(&table.columns);
            let row: Vec<_> = cells
                .map(|(array, column)| values::cell(array, index, column))
                .collect::<Result<_, _>>()?;
            bytes += row.iter().map(weight).sum::<usize>();
            let is_too_large = bytes > max_bytes(reading.max_rows, reading.batches.is_some());
            if is_too_large && count == 0 {
                return Err(failed(
                    "One row is larger than 32 MB. Select less of it, with left() for example.",
                ));
            }
            table.truncated = is_too_large || count == reading.max_rows;
            if table.truncated {
                break;
            }
            table.rows.push(row);
            count += 1;
        }
        if let Some(batches) = reading.batches {
            batches
                .blocking_send(std::mem::take(&mut table.rows))
                .map_err(|_| failed("Nobody reads the rows."))?;
        }
        if table.truncated {
            break;
        }
    }
    Ok(Collected::Table(table))
}

/// Runs the query again with DuckDB writing the rare types (INTERVAL, BLOB, MAP, BIT…) as text, which loses nothing.
fn with_casts(
    connection: &Connection,
    sql: &str,
    typed: Vec<(String, Option<String>)>,
    reading: Reading,
) -> Result<Table, QueryError> {
    let sql_types: Vec<String> = connection
        .prepare("DESCRIBE FROM query(?)")
        .and_then(|mut describe| describe.query_map([sql], |row| row.get(1))?.collect())
        .map_err(failed)?;
    let cast = |(index, (_, sql_type)): (usize, &(String, Option<String>))| {
        format!(
            "#{}{}",
            index + 1,
            if sql_type.is_some() { "" } else { "::VARCHAR" }
        )
    };
    let casts: Vec<_> = typed.iter().enumerate().map(cast).collect();
    match collect(
        connection,
        &format!("SELECT {} FROM query(?)", casts.join(", ")),
        [sql],
        reading,
    )? {
        Collected::Table(table) => {
            let columns = typed
                .into_iter()
                .zip(sql_types)
                .map(|((name, _), sql_type)| Column { name, sql_type });
            Ok(Table {
                columns: columns.collect(),
                ..table
            })
        }
        Collected::NeedsCast(_) => Err(failed(
            "A column's type cannot be shown. Cast it to VARCHAR.",
        )),
    }
}
