//! Runs DuckDB in a child process of the same binary, because DuckDB's own limits miss some queries,
//! and a file can crash its reader. The child has a memory cap and no secrets, and is started again
//! whenever it ends.

mod child;
mod handle;
mod launch;
mod memory;
mod protocol;

use std::sync::{Arc, Weak};
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::{Mutex, MutexGuard};

pub use self::child::{is_engine, run_engine};
use self::handle::{Attempt, ChildHandle, Outcome};
use self::launch::launch;
use super::duckdb::CONCURRENT_QUERIES;
use super::{Batches, QueryRequest, Source};
use crate::domain::{Column, LoadProblem, QueryError, QueryErrorKind, Schema, Table};
use crate::import::{LoadRequest, OnProgress, is_out_of_memory};
use crate::sql::{DUCKDB, Dialect};

const RELOAD_FAILED: &str =
    "IO Error: The data could not be loaded again. Check that its files are still there.";
const FILES_CHANGED: &str =
    "IO Error: The files have changed since they were loaded. Start Causette again.";
const CHILD_ENDED: &str = "Out of Memory Error: The engine was stopped while it ran this query. \
    Filter or aggregate it further.";

const IDLE_CHECK_INTERVAL: Duration = Duration::from_millis(20);

pub struct SupervisedEngine {
    weak_self: Weak<Self>,
    load_request: LoadRequest,
    schema: Arc<Schema>,
    child: Mutex<Arc<ChildHandle>>,
    /// Queries are retried one at a time, which tells the one that exhausts the engine from those
    /// that only ran beside it.
    retry_lock: Mutex<()>,
}

impl SupervisedEngine {
    pub async fn start(
        load_request: LoadRequest,
        on_progress: OnProgress,
    ) -> Result<Arc<Self>, LoadProblem> {
        let (process, schema) = launch(&load_request, &*on_progress).await?;
        let child = ChildHandle::new(process);
        let engine = Arc::new_cyclic(|weak_self| Self {
            weak_self: weak_self.clone(),
            load_request,
            schema: Arc::new(schema),
            child: Mutex::new(child.clone()),
            retry_lock: Mutex::default(),
        });
        engine.restart_when_ended(&child);
        Ok(engine)
    }

    /// Restarts without waiting for a query, so that the next person need not wait for the load.
    fn restart_when_ended(&self, child: &ChildHandle) {
        let weak_self = self.weak_self.clone();
        let ended = child.ended.clone();
        tokio::spawn(async move {
            ended.cancelled().await;
            if let Some(engine) = weak_self.upgrade() {
                tracing::warn!("The engine stopped, and is being started again.");
                let _ = Box::pin(engine.running_child()).await;
            }
        });
    }

    /// The current child, or a new one if it has ended.
    async fn running_child(&self) -> Result<Arc<ChildHandle>, QueryError> {
        let mut child = self.child.lock().await;
        if child.ended.is_cancelled() {
            *child = self.start_again().await?;
            self.restart_when_ended(&child);
        }
        Ok(child.clone())
    }

    async fn start_again(&self) -> Result<Arc<ChildHandle>, QueryError> {
        let launched = launch(&self.load_request, &|_progress| {}).await;
        let (process, schema) = launched.map_err(|problem| {
            tracing::error!("The engine cannot start again: {problem}");
            failed(RELOAD_FAILED)
        })?;
        // Otherwise the prompt, and the account of how the files were read, would describe other data.
        if table_sizes(&schema) != table_sizes(&self.schema)
            || columns(&schema) != columns(&self.schema)
        {
            return Err(failed(FILES_CHANGED));
        }
        Ok(ChildHandle::new(process))
    }

    async fn attempt(
        &self,
        request: &QueryRequest,
        batches: Option<&Batches>,
    ) -> Result<Attempt, QueryError> {
        Ok(self.running_child().await?.query(request, batches).await)
    }

    /// Waits for the engine to have no query, and then for nothing else to be retried. This holds nobody up.
    async fn idle_moment(&self) -> MutexGuard<'_, ()> {
        loop {
            let child = self.child.lock().await.clone();
            if child.is_idle()
                && let Ok(retrying) = self.retry_lock.try_lock()
            {
                return retrying;
            }
            tokio::time::sleep(IDLE_CHECK_INTERVAL).await;
        }
    }
}

#[async_trait]
impl Source for SupervisedEngine {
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

    /// Makes up to three attempts, as long as a failure may not be the query's own fault.
    async fn run(
        &self,
        request: QueryRequest,
        batches: Option<Batches>,
    ) -> Result<Table, QueryError> {
        let batches = batches.as_ref();

        let first = self.attempt(&request, batches).await?;
        // A child can end for any reason, so that is always worth a second attempt.
        let may_be_chance = matches!(first.outcome, Outcome::ChildEnded);
        if first.has_sent_rows || !(may_be_chance || may_be_fault_of_others(&first)) {
            return result_of(first);
        }

        let retrying = self.retry_lock.lock().await;
        let second = self.attempt(&request, batches).await?;
        if second.has_sent_rows || !may_be_fault_of_others(&second) {
            return result_of(second);
        }

        drop(retrying);

        match tokio::time::timeout(request.limits.timeout, self.idle_moment()).await {
            Ok(_retrying) => result_of(self.attempt(&request, batches).await?),
            Err(_elapsed) => result_of(second),
        }
    }
}

/// Whether another query may have taken the memory, or brought the child down.
fn may_be_fault_of_others(attempt: &Attempt) -> bool {
    if attempt.ran_alone {
        return false;
    }
    match &attempt.outcome {
        Outcome::ChildEnded => true,
        Outcome::Finished(Ok(_)) => false,
        Outcome::Finished(Err(error)) => {
            error.kind == QueryErrorKind::Failed && is_out_of_memory(&error.message)
        }
    }
}

fn result_of(attempt: Attempt) -> Result<Table, QueryError> {
    match attempt.outcome {
        Outcome::Finished(result) => result,
        Outcome::ChildEnded => Err(failed(CHILD_ENDED)),
    }
}

/// The name and the number of rows of each table.
fn table_sizes(schema: &Schema) -> Vec<(&String, Option<u64>)> {
    schema
        .tables
        .iter()
        .map(|table| (&table.name, table.rows))
        .collect()
}

fn columns(schema: &Schema) -> Vec<&Column> {
    schema.columns().map(|(_, column)| column).collect()
}

fn failed(message: &str) -> QueryError {
    QueryError::new(QueryErrorKind::Failed, message)
}
