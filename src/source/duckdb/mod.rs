//! In-memory DuckDB. Three layers keep it read-only: the guard, a read-only transaction, and a
//! locked configuration.

mod catalog;
mod errors;
mod guard;
mod pool;
mod read;
mod row_filters;
#[cfg(test)]
mod tests;
mod threads;
mod values;

use std::sync::Arc;
use std::{panic, thread};

use async_trait::async_trait;
use bytesize::ByteSize;
use duckdb::Connection;

use self::errors::{failed, failed_to_prepare, may_be_about_text, without_excerpt};
pub use self::pool::CONCURRENT_QUERIES;
use self::pool::Pool;
use self::read::ReadOptions;
use super::caps::with_timeout;
use super::{Batches, QueryRequest, Source};
use crate::domain::{LoadProblem, QueryError, Schema, Table};
use crate::import::{self, LoadRequest, OnProgress, engine_problem};
use crate::scheduling::{Priority, ThreadId};
use crate::sql::{DUCKDB, Dialect, statement};

/// With a temporary folder, data past the memory limit would spill to disk, where a query could
/// read it.
const BEFORE_LOADING: &str = "
    SET temp_directory = '';
    SET autoinstall_known_extensions = false;
    SET autoload_known_extensions = false;
    SET allow_community_extensions = false;";

/// In a filter, DuckDB's own versions of these functions spend 14 ms on a lookup table before they
/// read a row.
const FASTER_DATE_PARTS: &str = "
    CREATE MACRO year(moment) AS date_part('year', moment);
    CREATE MACRO month(moment) AS date_part('month', moment);
    CREATE MACRO day(moment) AS date_part('day', moment);";

const AFTER_LOADING: &str = "
    SET enable_external_access = false;
    SET disabled_filesystems = 'LocalFileSystem';
    SET lock_configuration = true;";

/// Compressing takes about 2 ms a megabyte, so larger data is left as it is.
const MAX_COMPRESSED_BYTES: u64 = 100_000_000;

/// As much as a main thread has.
const LOAD_STACK_BYTES: usize = 8 << 20;

pub struct DuckDb {
    pool: Pool,
    schema: Arc<Schema>,
}

/// What the process that holds the engine does about its limits.
#[derive(Clone, Copy)]
pub struct Supervision {
    /// Called with DuckDB's memory limit in bytes, before any data is read.
    pub on_memory_limit: fn(u64),
    /// Called when a query goes on after it was interrupted.
    pub on_stuck_query: fn(),
}

impl DuckDb {
    /// Loads the files and locks the engine. Blocks while it reads.
    pub fn open(
        request: &LoadRequest,
        on_progress: &OnProgress,
        supervision: Supervision,
    ) -> Result<Self, LoadProblem> {
        let mut connection = Connection::open_in_memory().map_err(engine_problem)?;
        let execute = |sql: &str| connection.execute_batch(sql).map_err(engine_problem);

        execute(BEFORE_LOADING)?;
        let memory_limit = match request.memory_limit {
            Some(bytes) => bytes,
            None => half_of_memory(&connection)?,
        };
        execute(&format!("SET memory_limit = '{memory_limit}B'"))?;
        (supervision.on_memory_limit)(memory_limit);

        let mut schema = match request.is_in_background {
            true => at_priority(Priority::Background, &mut connection, |connection| {
                import::load(connection, request, on_progress)
            })?,
            false => import::load(&connection, request, on_progress)?,
        };
        // The workers help whichever query is slow enough to need them.
        at_priority(Priority::SlowQuery, &mut connection, |_| Ok(()))?;
        let execute = |sql: &str| connection.execute_batch(sql).map_err(engine_problem);
        compress_if_quick(&connection);
        execute(FASTER_DATE_PARTS)?;
        execute(AFTER_LOADING)?;

        catalog::describe(&connection, &mut schema).map_err(engine_problem)?;
        Ok(Self {
            pool: Pool::new(connection, supervision.on_stuck_query),
            schema: Arc::new(schema),
        })
    }
}

#[async_trait]
impl Source for DuckDb {
    fn dialect(&self) -> &'static Dialect {
        &DUCKDB
    }

    fn is_embedded(&self) -> bool {
        true
    }

    fn max_concurrent_queries(&self) -> usize {
        CONCURRENT_QUERIES
    }

    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    async fn run(
        &self,
        request: QueryRequest,
        batches: Option<Batches>,
    ) -> Result<Table, QueryError> {
        let timeout = request.limits.timeout;
        let schema = self.schema.clone();
        let work = self.pool.run(request.gives_way, move |connection| {
            check_and_read(connection, &schema, &request, batches.as_ref())
        });
        with_timeout(timeout, work).await
    }
}

/// DuckDB's workers take the priority of the thread that starts them, so they are started again from the work's.
fn at_priority<T: Send>(
    priority: Priority,
    connection: &mut Connection,
    work: impl FnOnce(&mut Connection) -> Result<T, LoadProblem> + Send,
) -> Result<T, LoadProblem> {
    let run = move || {
        ThreadId::current().lower_priority(priority);
        connection
            .execute_batch("SET threads = 1; RESET threads")
            .map_err(engine_problem)?;
        work(connection)
    };
    thread::scope(|scope| {
        thread::Builder::new()
            .stack_size(LOAD_STACK_BYTES)
            .spawn_scoped(scope, run)
            .map_err(engine_problem)?
            .join()
            .unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}

fn check_and_read(
    connection: &Connection,
    schema: &Schema,
    request: &QueryRequest,
    batches: Option<&Batches>,
) -> Result<Table, QueryError> {
    let sql = statement::unwrapped(&request.sql);
    let checked = guard::check(connection, sql, schema)?;
    let options = ReadOptions {
        max_rows: request.limits.max_rows,
        batches,
    };
    let filtered = match &request.filters {
        Some(filters) => row_filters::apply(connection, sql, &checked, schema, filters)?,
        None => sql.to_owned(),
    };
    let read = || {
        let mut table = read::table(connection, &filtered, options)?;
        read::restore_column_names(connection, sql, &mut table);
        Ok(table)
    };
    let error = match in_read_only_transaction(connection, read) {
        Ok(table) => return Ok(table.under_limit(checked.limit)),
        Err(error) => error,
    };
    if may_be_about_text(&error)
        && let Some(mistake) = mistake_in(connection, &filtered)
    {
        let is_as_written = filtered == sql;
        return Err(if is_as_written {
            mistake
        } else {
            without_excerpt(mistake)
        });
    }
    Err(without_excerpt(error))
}

/// What is wrong with a query before it reads any row. Only such an error is sure to quote no data.
fn mistake_in(connection: &Connection, sql: &str) -> Option<QueryError> {
    let prepare = || connection.prepare(sql).map(drop).map_err(failed_to_prepare);
    in_read_only_transaction(connection, prepare).err()
}

fn in_read_only_transaction<T>(
    connection: &Connection,
    work: impl FnOnce() -> Result<T, QueryError>,
) -> Result<T, QueryError> {
    // These statements are prepared once, since parsing is most of what they cost.
    let execute = |sql| connection.prepare_cached(sql)?.execute([]);
    execute("BEGIN TRANSACTION READ ONLY").map_err(failed)?;
    let outcome = work();
    let rollback = execute("ROLLBACK");
    let value = outcome?;
    rollback.map_err(failed)?;
    Ok(value)
}

/// Errors are ignored, because data that is not compressed only takes more room.
fn compress_if_quick(connection: &Connection) {
    let sql = "SELECT sum(memory_usage_bytes)::UBIGINT FROM duckdb_memory()";
    let bytes_in_use = connection.query_row(sql, [], |row| row.get::<_, u64>(0));
    if bytes_in_use.is_ok_and(|bytes| bytes < MAX_COMPRESSED_BYTES) {
        let _ = connection.execute_batch("CHECKPOINT");
    }
}

/// Half of the memory that the machine, or its container, has.
fn half_of_memory(connection: &Connection) -> Result<u64, LoadProblem> {
    let sql = "SELECT current_setting('memory_limit')";
    let setting: String = connection
        .query_row(sql, [], |row| row.get(0))
        .map_err(engine_problem)?;
    let default_limit: ByteSize = setting.parse().map_err(engine_problem)?;
    // DuckDB's default limit is eight tenths of the memory.
    let tenth = default_limit.as_u64() / 8;
    Ok(5 * tenth)
}
