//! What each kind of live database must be able to do.

use std::time::Duration;

use async_trait::async_trait;
use serde::de::DeserializeOwned;

use super::errors::{ConnectError, ErrorClass, failed};
use super::guard::Checked;
use super::rows::RowCollector;
use super::tables::Catalog;
use crate::domain::{QueryError, Table, Value};
use crate::source::caps::with_timeout;

#[async_trait]
pub trait Engine: Send + Sync {
    fn max_concurrent_queries(&self) -> usize;

    /// How long a query with that timeout may wait for a sleeping server, besides. An engine that waits applies the
    /// timeout itself.
    fn max_wait(&self, _timeout: Duration) -> Duration {
        Duration::ZERO
    }

    /// Whether a query is waiting for the server to wake up.
    fn is_waking(&self) -> bool {
        false
    }

    /// Connects, and lists the `wanted` tables, or all of them if none is named.
    async fn discover(&mut self, wanted: &[String]) -> Result<Catalog, ConnectError>;

    /// Gives the result to `rows` until that is full. Dropping the future cancels the query on the server.
    async fn read(
        &self,
        query: &Checked,
        timeout: Duration,
        rows: &mut RowCollector,
    ) -> Result<(), QueryError>;

    /// Whether the planner promises that this query reads little.
    async fn is_cheap(&self, sql: &str, timeout: Duration) -> bool;

    /// Runs a SELECT of our own, which needs no guard.
    async fn fetch(&self, sql: &str, timeout: Duration) -> Result<Table, QueryError> {
        let query = Checked::trusted(sql);
        let mut rows = RowCollector::without_row_limit();
        let reading = self.read(&query, timeout, &mut rows);
        with_timeout(timeout.saturating_add(self.max_wait(timeout)), reading).await?;
        rows.finish().await
    }
}

/// Runs a query about the catalog, and reads each row as the fields of a `T`, in order. A result that
/// was cut is an error.
pub async fn fetch_records<T: DeserializeOwned>(
    engine: &dyn Engine,
    sql: &str,
    timeout: Duration,
) -> Result<Vec<T>, QueryError> {
    let table = engine.fetch(sql, timeout).await?;
    if table.truncated {
        return Err(failed(
            ErrorClass::Size,
            "There are too many tables. Name those that matter with --tables.",
        ));
    }
    serde_json::from_value(Value::from(table.rows))
        .map_err(|error| failed(ErrorClass::Conversion, &error.to_string()))
}
