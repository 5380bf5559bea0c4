//! Where the data is. [`Source::run`] is the one entrance for SQL, whoever wrote it.
//!
//! Files are loaded into `duckdb`, which `process` runs in a child process. Each kind of live
//! database has a folder of its own and a line in `registry`, and `remote` holds what they share.

mod caps;
mod databricks;
mod duckdb;
mod errors;
mod filters;
mod mysql;
mod postgres;
mod process;
mod registry;
pub mod remote;
mod restricted;
mod samples;
mod shared;
#[cfg(test)]
mod tests;
mod trino;
pub mod values;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;

pub use self::filters::{RowFilters, ruled_table};
use self::process::SupervisedEngine;
pub use self::process::{is_engine, run_engine};
pub use self::registry::{connect, is_address, password_variable, public_name, schemes};
pub use self::remote::cancellations::finish_cancellations;
pub use self::remote::{ConnectError, Options};
pub use self::shared::{SharedSource, SourceShare};
use crate::domain::{LoadProblem, QueryError, Schema, Table, Value};
use crate::import::{LoadRequest, OnProgress};
use crate::sql::Dialect;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct QueryRequest {
    pub sql: String,
    pub limits: QueryLimits,
    /// Whether it gives way to other work once it has proved slow.
    gives_way: bool,
    /// The rows that exist for it, unless they all do.
    filters: Option<Arc<RowFilters>>,
}

impl QueryRequest {
    pub fn new(sql: String, limits: QueryLimits) -> Self {
        Self {
            sql,
            limits,
            gives_way: false,
            filters: None,
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct QueryLimits {
    pub max_rows: usize,
    pub timeout: Duration,
}

#[async_trait]
pub trait Source: Send + Sync {
    fn dialect(&self) -> &'static Dialect;

    /// Whether the engine is part of Causette, rather than a server that it connects to.
    fn is_embedded(&self) -> bool;

    /// See [`remote::Driver::is_warehouse`].
    fn is_warehouse(&self) -> bool {
        false
    }

    /// Whether a query is waiting for the server to wake up.
    fn is_waking(&self) -> bool {
        false
    }

    /// The same live database as it is now, if it no longer has the tables and columns of [`Self::schema`]. It wakes no
    /// server to find out.
    async fn relisted(&self) -> Option<Arc<dyn Source>> {
        None
    }

    /// Any more wait inside the source, in the order of their arrival.
    fn max_concurrent_queries(&self) -> usize;

    fn schema(&self) -> &Arc<Schema>;

    /// Checks the query, then runs it. Dropping the future stops the query.
    async fn run(
        &self,
        request: QueryRequest,
        batches: Option<Batches>,
    ) -> Result<Table, QueryError>;

    async fn query(&self, request: QueryRequest) -> Result<Table, QueryError> {
        self.run(request, None).await
    }

    /// For a result too large to hold: its rows go to `batches`, and the table that is returned has none.
    async fn stream(&self, request: QueryRequest, batches: Batches) -> Result<Table, QueryError> {
        self.run(request, Some(batches)).await
    }
}

/// Where the rows of a streamed result go, a batch at a time.
pub type Batches = mpsc::Sender<Vec<Vec<Value>>>;

/// Loads files into an engine of their own.
pub async fn load(
    request: LoadRequest,
    on_progress: OnProgress,
) -> Result<Arc<dyn Source>, LoadProblem> {
    Ok(SupervisedEngine::start(request, on_progress).await?)
}
