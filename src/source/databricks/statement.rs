//! The life of one statement: start it, poll it until it ends, then read its chunks.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde::Deserialize;
use tokio::time::{Instant, sleep};

use super::client::Client;
use super::errors::{self, Status};
use super::values;
use crate::domain::{Column, QueryError, Value};
use crate::source::caps::with_timeout;
use crate::source::remote::cancellations;
use crate::source::remote::rows::RowCollector;

/// The pause between two polls is a quarter of the time so far, within these.
const MIN_POLL_PAUSE: Duration = Duration::from_millis(25);
const MAX_POLL_PAUSE: Duration = Duration::from_secs(1);
/// Every statement is pending for a moment, even on a warehouse that is awake.
const USUAL_PENDING_TIME: Duration = Duration::from_secs(1);

/// Dropping a statement that has not ended cancels it on the server.
pub struct Statement {
    client: Client,
    id: String,
    started: Instant,
    reply: Reply,
}

#[derive(Deserialize)]
struct Reply {
    statement_id: String,
    status: Status,
    manifest: Option<Manifest>,
    result: Option<Chunk>,
}

#[derive(Deserialize)]
struct Manifest {
    #[serde(default)]
    schema: ResultSchema,
    #[serde(default)]
    truncated: bool,
    total_row_count: Option<usize>,
}

#[derive(Default, Deserialize)]
struct ResultSchema {
    #[serde(default)]
    columns: Vec<values::ColumnInfo>,
}

#[derive(Default, Deserialize)]
struct Chunk {
    data_array: Option<Vec<Vec<Value>>>,
    next_chunk_index: Option<u64>,
}

impl Statement {
    pub async fn start(
        client: &Client,
        request: Value,
        timeout: Duration,
    ) -> Result<Self, QueryError> {
        let own_client = client.clone();
        // The caller may be dropped before the id arrives. The task then drops the statement, which cancels it.
        let task = cancellations::spawn(async move {
            let reply: Reply = own_client.start(&request).await?;
            Ok(Self {
                client: own_client,
                id: reply.statement_id.clone(),
                started: Instant::now(),
                reply,
            })
        });
        let ended = || errors::ended("CANCELED");
        with_timeout(timeout, async {
            task.ok_or_else(ended)?.await.map_err(|_| ended())?
        })
        .await
    }

    /// While it waits for longer than usual, it counts in `waiting`.
    pub async fn wait_for_warehouse(
        &mut self,
        max_wait: Duration,
        waiting: &AtomicUsize,
    ) -> Result<(), QueryError> {
        let mut counted = None;
        while self.reply.status.is_pending() {
            let waited = self.started.elapsed();
            if waited >= max_wait {
                return Err(errors::still_asleep(&self.client.public_name, max_wait));
            }
            if waited >= USUAL_PENDING_TIME {
                counted.get_or_insert_with(|| Waiting::among(waiting));
            }
            self.poll().await?;
        }
        // A query that begins after a long wait is polled as often as any other.
        self.started = Instant::now();
        Ok(())
    }

    pub async fn read(&mut self, rows: &mut RowCollector) -> Result<(), QueryError> {
        while !self.reply.status.has_ended() {
            self.poll().await?;
        }
        self.reply.status.check()?;

        let not_databricks = || errors::not_databricks(&self.client.public_name);
        let manifest = self.reply.manifest.take().ok_or_else(not_databricks)?;
        let columns = manifest.schema.columns;
        let types: Vec<_> = columns
            .iter()
            .map(values::ColumnInfo::column_type)
            .collect();
        let named = columns.into_iter().zip(&types);
        rows.set_columns(
            named
                .map(|(column, column_type)| Column {
                    name: column.name,
                    sql_type: column_type.name(),
                })
                .collect(),
        );

        let mut chunk = self.reply.result.take().unwrap_or_default();
        let mut row_count = 0;
        loop {
            for row in chunk.data_array.unwrap_or_default() {
                if row.len() != types.len() {
                    return Err(not_databricks());
                }
                row_count += 1;
                if rows.push(values::cells(&types, row)).await?.is_break() {
                    return Ok(());
                }
            }
            let Some(index) = chunk.next_chunk_index else {
                break;
            };
            chunk = self.client.chunk(&self.id, index).await?;
        }
        if manifest.truncated {
            return rows.truncate();
        }
        // Rows that are behind links to a storage service are not read, and must not pass for an empty result.
        if manifest
            .total_row_count
            .is_some_and(|total| total > row_count)
        {
            return Err(not_databricks());
        }
        Ok(())
    }

    async fn poll(&mut self) -> Result<(), QueryError> {
        sleep((self.started.elapsed() / 4).clamp(MIN_POLL_PAUSE, MAX_POLL_PAUSE)).await;
        self.reply = self.client.poll(&self.id).await?;
        Ok(())
    }
}

impl Drop for Statement {
    fn drop(&mut self) {
        if !self.reply.status.has_ended() {
            let client = self.client.clone();
            let id = self.id.clone();
            cancellations::spawn(async move { client.cancel(&id).await });
        }
    }
}

/// Counts as one until it is dropped.
struct Waiting<'a>(&'a AtomicUsize);

impl<'a> Waiting<'a> {
    fn among(count: &'a AtomicUsize) -> Self {
        if count.fetch_add(1, Ordering::Relaxed) == 0 {
            tracing::warn!("The warehouse is waking up, or is busy. Waiting for it.");
        }
        Self(count)
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}
