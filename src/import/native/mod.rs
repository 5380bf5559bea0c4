//! The formats that carry their own types, which DuckDB reads itself: Parquet, JSON and its own files.

mod attach;
mod json;

use std::path::{self, Path};

use duckdb::Connection;

pub use self::attach::attach;
pub use self::json::load_json;
use super::Result;
use super::problem::{check_width, engine_problem, file_problem};
use crate::domain::Column;
use crate::sql::DUCKDB;

pub fn load_parquet(
    connection: &Connection,
    path: &Path,
    table: &str,
    max_columns: usize,
) -> Result<()> {
    let source = format!(
        "read_parquet({}, hive_partitioning = false)",
        glob_literal(path)
    );
    create_table(
        connection,
        &DUCKDB.quoted_identifier(table),
        &source,
        max_columns,
    )
}

fn create_table(
    connection: &Connection,
    quoted_table: &str,
    source: &str,
    max_columns: usize,
) -> Result<()> {
    let create = format!("CREATE TABLE {quoted_table} AS FROM {source}");
    connection.execute_batch(&create).map_err(file_problem)?;
    let columns = columns(connection, quoted_table).map_err(engine_problem)?;
    check_width(columns.len(), max_columns)
}

pub fn columns(connection: &Connection, quoted_table: &str) -> duckdb::Result<Vec<Column>> {
    let mut statement = connection.prepare(&format!("DESCRIBE FROM {quoted_table}"))?;
    let columns = statement.query_map([], |row| {
        Ok(Column {
            name: row.get(0)?,
            sql_type: row.get(1)?,
        })
    })?;
    columns.collect()
}

pub fn is_empty_column(connection: &Connection, quoted_table: &str, column: &str) -> bool {
    let column = DUCKDB.quoted_identifier(column);
    let count = format!("SELECT count({column}) FROM {quoted_table}");
    connection.query_row(&count, [], |row| row.get(0)) == Ok(0_u64)
}

/// DuckDB takes paths as glob patterns. This is the SQL for one that matches the file alone.
fn glob_literal(path: &Path) -> String {
    let mut pattern = String::new();
    for letter in absolute(path).chars() {
        match letter {
            '*' | '?' | '[' => pattern.extend(['[', letter, ']']),
            _ => pattern.push(letter),
        }
    }
    DUCKDB.literal(&pattern)
}

/// DuckDB would take a relative name such as `~a` or `s3:a` for something else.
fn absolute(path: &Path) -> String {
    let absolute = path::absolute(path).unwrap_or_else(|_| path.into());
    absolute.to_string_lossy().into()
}
