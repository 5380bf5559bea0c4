//! In-memory DuckDB. Three layers keep it read-only: the guard, a read-only transaction, and a locked configuration.

mod catalog;
mod guard;
mod pool;
mod read;
#[cfg(test)]
mod tests;
mod values;

use std::sync::Arc;

use async_trait::async_trait;
use duckdb::Connection;

use self::pool::Pool;
use self::read::Reading;
use super::{Batches, QueryRequest, Source};
use crate::domain::{LoadProblem, QueryError, QueryErrorKind, Schema, Table};
use crate::import;
use crate::import::{LoadRequest, OnProgress};
use crate::sql::statement;

// With a temporary folder, data past the memory limit would spill to disk, where a query could read it.
const BEFORE_LOADING: &str = "
    SET temp_directory = '';
    SET autoinstall_known_extensions = false;
    SET autoload_known_extensions = false;
    SET allow_community_extensions = false;";

// In a filter, DuckDB's own spend 14 ms on a lookup table before they read a row.
const FASTER_DATE_PARTS: &str = "
    CREATE MACRO year(moment) AS date_part('year', moment);
    CREATE MACRO month(moment) AS date_part('month', moment);
    CREATE MACRO day(moment) AS date_part('day', moment);";

/// Compressing takes about 2 ms a megabyte.
const MAX_COMPRESSED_BYTES: u64 = 100_000_000;

const AFTER_LOADING: &str = "
    SET enable_external_access = false;
    SET disabled_filesystems = 'LocalFileSystem';
    SET lock_configuration = true;";

pub struct DuckDb {
    pool: Pool,
    schema: Arc<Schema>,
}

/// What the process that holds the engine does about its limits.
#[derive(Clone, Copy)]
pub struct Supervision {
    /// Called before any data is read.
    pub on_memory_limit: fn(u64),
    /// A query has ignored being interrupted.
    pub on_stuck_query: fn(),
}

impl DuckDb {
    /// Loads the files and locks the engine. Blocks while it reads.
    pub fn open(
        request: &LoadRequest,
        on_progress: &OnProgress,
        supervision: Supervision,
    ) -> Result<Self, LoadProblem> {
        let connection = Connection::open_in_memory().map_err(import::engine_problem)?;
        let run = |sql: &str| {
            connection
                .execute_batch(sql)
                .map_err(import::engine_problem)
        };
        run(BEFORE_LOADING)?;
        let bytes = request
            .memory_limit
            .map_or_else(|| half_of_memory(&connection), Ok)?;
        run(&format!("SET memory_limit = '{bytes}B'"))?;
        (supervision.on_memory_limit)(bytes);
        let mut schema = import::load(&connection, request, on_progress)?;
        compress_if_quick(&connection);
        run(FASTER_DATE_PARTS)?;
        run(AFTER_LOADING)?;
        catalog::describe(&connection, &mut schema).map_err(import::engine_problem)?;
        Ok(Self {
            pool: Pool::new(connection, supervision.on_stuck_query),
            schema: Arc::new(schema),
        })
    }
}

#[async_trait]
impl Source for DuckDb {
    fn dialect(&self) -> &'static crate::sql::Dialect {
        &crate::sql::DUCKDB
    }

    fn is_embedded(&self) -> bool {
        true
    }

    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    async fn run(
        &self,
        QueryRequest { sql, limits }: QueryRequest,
        batches: Option<Batches>,
    ) -> Result<Table, QueryError> {
        let schema = self.schema.clone();
        let work = self.pool.run(move |connection| {
            let sql = statement::unwrapped(&sql);
            let checked = guard::check(connection, sql, &schema)?;
            let table = read_only(connection, || {
                read::table(
                    connection,
                    sql,
                    Reading {
                        max_rows: limits.max_rows,
                        batches: batches.as_ref(),
                    },
                )
            })?;
            Ok(table.under_limit(checked.limit))
        });
        tokio::time::timeout(limits.timeout, work)
            .await
            .unwrap_or_else(|_| Err(super::timed_out(limits.timeout)))
    }
}

/// Data that is left as it was is merely larger.
fn compress_if_quick(connection: &Connection) {
    let held = connection.query_row(
        "SELECT sum(memory_usage_bytes)::UBIGINT FROM duckdb_memory()",
        [],
        |row| row.get(0),
    );
    if held.is_ok_and(|bytes: u64| bytes < MAX_COMPRESSED_BYTES) {
        let _ = connection.execute_batch("CHECKPOINT");
    }
}

/// DuckDB's own default is four fifths of what the machine, or its container, has.
fn half_of_memory(connection: &Connection) -> Result<u64, LoadProblem> {
    let default: String = connection
        .query_row("SELECT current_setting('memory_limit')", [], |row| {
            row.get(0)
        })
        .map_err(import::engine_problem)?;
    Ok(default
        .parse::<bytesize::ByteSize>()
        .map_err(import::engine_problem)?
        .as_u64()
        / 8
        * 5)
}

fn read_only<T>(
    connection: &Connection,
    work: impl FnOnce() -> Result<T, QueryError>,
) -> Result<T, QueryError> {
    // Prepared once, since parsing is most of what these cost.
    let run = |sql| {
        connection
            .prepare_cached(sql)
            .and_then(|mut statement| statement.execute([]))
            .map(drop)
    };
    run("BEGIN TRANSACTION READ ONLY").map_err(failed)?;
    let outcome = work();
    let rolled_back = run("ROLLBACK").map_err(failed);
    outcome.and_then(|value| rolled_back.map(|()| value))
}

/// An error met while preparing. The same kinds of error can also be raised by a row, and then they quote it.
fn invalid(error: impl ToString) -> QueryError {
    let error = failed(error);
    let is_about_text = ["Parser Error", "Binder Error", "Catalog Error"]
        .iter()
        .any(|class| error.message.starts_with(class));
    if is_about_text {
        QueryError {
            kind: QueryErrorKind::Invalid,
            ..error
        }
    } else {
        error
    }
}

fn failed(error: impl ToString) -> QueryError {
    // An error can quote a whole cell.
    QueryError::new(
        QueryErrorKind::Failed,
        crate::domain::text::clip(&error.to_string(), 2000),
    )
}
