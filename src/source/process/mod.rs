//! DuckDB in a child process of the same binary, because its own limits miss some queries, and files can crash their
//! readers. The child has a memory cap and no secrets, and is started again whenever it ends.

mod child;
mod link;
mod wire;

use std::sync::{Arc, Weak};

use async_trait::async_trait;
use tokio::sync::{Mutex, RwLock};

pub use self::child::{is_engine, run_engine};
use self::link::{Answer, Link};
use super::{Batches, QueryRequest, Source};
use crate::domain::{Column, LoadProblem, QueryError, QueryErrorKind, Schema, Table};
use crate::import::{LoadRequest, OnProgress};

const ATTEMPTS: usize = 3;

pub struct Supervised {
    this: Weak<Self>,
    request: LoadRequest,
    schema: Arc<Schema>,
    link: Mutex<Arc<Link>>,
    /// Queries are retried one at a time, which tells the culprit from those that were caught with it.
    retrying: Mutex<()>,
    /// A last attempt has the engine to itself.
    floor: RwLock<()>,
}

impl Supervised {
    pub async fn start(
        request: LoadRequest,
        on_progress: OnProgress,
    ) -> Result<Arc<Self>, LoadProblem> {
        let (link, schema) = Link::start(&request, &*on_progress).await?;
        let (first, schema) = (Mutex::new(link.clone()), Arc::new(schema));
        let engine = Arc::new_cyclic(|this| Self {
            this: this.clone(),
            request,
            schema,
            link: first,
            retrying: Mutex::default(),
            floor: RwLock::default(),
        });
        engine.restart_after(&link);
        Ok(engine)
    }

    /// So that the next person does not wait for the data to load.
    fn restart_after(&self, link: &Link) {
        let (this, ended) = (self.this.clone(), link.ended.clone());
        tokio::spawn(async move {
            ended.cancelled().await;
            if let Some(engine) = this.upgrade() {
                tracing::warn!("The engine stopped, and is being started again.");
                let _ = Box::pin(engine.link()).await;
            }
        });
    }

    async fn link(&self) -> Result<Arc<Link>, QueryError> {
        let mut link = self.link.lock().await;
        if link.ended.is_cancelled() {
            let started = Link::start(&self.request, &drop).await.map_err(|problem| {
                tracing::error!("The engine cannot start again: {problem}");
                failed("IO Error: The data could not be loaded again. Check that its files are still there.")
            })?;
            // The prompt, and the account of how the files were read, would be those of other data.
            if outline(&started.1) != outline(&self.schema) {
                return Err(failed(
                    "IO Error: The files have changed since they were loaded. Start Causette again.",
                ));
            }
            *link = started.0;
            self.restart_after(&link);
        }
        Ok(link.clone())
    }
}

fn outline(schema: &Schema) -> (Vec<(&String, Option<u64>)>, Vec<&Column>) {
    let sizes: Vec<_> = schema
        .tables
        .iter()
        .map(|table| (&table.name, table.rows))
        .collect();
    (
        sizes,
        schema
            .columns()
            .map(|(_, column)| column)
            .collect::<Vec<_>>(),
    )
}

fn is_memory(error: &QueryError) -> bool {
    error.kind == QueryErrorKind::Failed && crate::import::is_out_of_memory(&error.message)
}

fn failed(message: &str) -> QueryError {
    QueryError::new(QueryErrorKind::Failed, message)
}

#[async_trait]
impl Source for Supervised {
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
        request: QueryRequest,
        batches: Option<Batches>,
    ) -> Result<Table, QueryError> {
        let mut turn_to_retry = None;
        for attempt in 1..=ATTEMPTS {
            let may_retry = attempt < ATTEMPTS;
            let floor = if may_retry {
                (Some(self.floor.read().await), None)
            } else {
                (None, Some(self.floor.write().await))
            };
            match self.link().await?.query(&request, batches.as_ref()).await {
                // Another query may have taken the memory.
                Answer::Done {
                    outcome: Err(error),
                    may_rerun: true,
                    was_alone: false,
                } if is_memory(&error) && may_retry => {}
                Answer::Done { outcome, .. } => return outcome,
                Answer::Lost {
                    may_rerun,
                    was_alone,
                } if may_rerun && (attempt == 1 || !was_alone) => {}
                Answer::Lost { .. } => break,
            }
            drop(floor);
            if turn_to_retry.is_none() {
                turn_to_retry = Some(self.retrying.lock().await);
            }
        }
        Err(failed(
            "Out of Memory Error: The engine was stopped while it ran this query. Filter or aggregate it further.",
        ))
    }
}
