//! Writes a step's whole result to a file, including the rows that were not kept with the turn.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::conversations::Conversations;
use super::error::{Result, ServiceError};
use crate::domain::{Column, Principal, Step, Value};
use crate::scheduling::{FairPool, in_background};
use crate::source::{Batches, QueryLimits, QueryRequest, Source};

const MAX_CONCURRENT_EXPORTS: usize = 4;
const RESERVED_EXPORTS: usize = 2;
/// Rows reach the writer in batches, and only this many wait for it, so memory does not grow with the result.
const MAX_WAITING_BATCHES: usize = 2;
const KEPT_ROWS_PER_BATCH: usize = 100;
/// An export's query gets this long on top of the usual deadline, because it runs no faster than its rows are written.
const WRITING_TIME: Duration = Duration::from_secs(120);

pub type Rows<'a> = &'a mut dyn Iterator<Item = Vec<Value>>;

pub struct Export {
    /// A temporary file with no name, which disappears when it is closed.
    pub file: File,
    /// Whether the result has more rows than the file.
    pub is_partial: bool,
}

/// Writing to it fails once nobody waits for the export, which stops the writer wherever it is.
pub struct ExportFile {
    file: File,
    abandoned: CancellationToken,
}

impl Write for ExportFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.abandoned.is_cancelled() {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Seek for ExportFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}

pub struct Exports {
    conversations: Arc<Conversations>,
    max_rows: usize,
    places: FairPool,
}

impl Exports {
    pub(super) fn new(conversations: Arc<Conversations>, max_rows: usize) -> Self {
        Self {
            conversations,
            max_rows,
            places: FairPool::new(MAX_CONCURRENT_EXPORTS, RESERVED_EXPORTS),
        }
    }

    pub fn max_rows(&self) -> usize {
        self.max_rows
    }

    /// Exports a step of that conversation. `write` decides the file's format, and runs on a thread of its own.
    pub async fn export(
        &self,
        principal: &Principal,
        conversation_id: &str,
        step: &Step,
        write: impl FnOnce(&mut ExportFile, &[Column], Rows) -> anyhow::Result<()> + Send + 'static,
    ) -> Result<Export> {
        let place = self.places.take(principal.id()).await;
        let abandoned = CancellationToken::new();
        let _abandon_when_dropped = abandoned.clone().drop_guard();
        let (sender, mut receiver) = mpsc::channel::<Vec<Vec<Value>>>(MAX_WAITING_BATCHES);
        let columns = step.table.columns.clone();
        let writer = in_background(move || {
            // The place is taken for as long as the thread works.
            let _place = place;
            let mut rows = std::iter::from_fn(|| receiver.blocking_recv()).flatten();
            let mut output = ExportFile {
                file: tempfile::tempfile()?,
                abandoned,
            };
            write(&mut output, &columns, &mut rows)?;
            output.rewind()?;
            anyhow::Ok(output.file)
        });

        // A result that Python computed cannot be had again from its query alone.
        let must_run_again = step.table.truncated && step.code.is_none();
        let is_partial = if must_run_again {
            self.send_query_rows(principal, conversation_id, step, sender)
                .await
        } else {
            Ok(self.send_kept_rows(step, sender).await)
        };

        // The writer's error comes first, because a writer that fails also makes the query fail.
        let file = writer.await.map_err(export_failed)?;
        Ok(Export {
            file,
            is_partial: is_partial?,
        })
    }

    /// Runs the step's query again. Returns whether rows were left out.
    async fn send_query_rows(
        &self,
        principal: &Principal,
        conversation_id: &str,
        step: &Step,
        batches: Batches,
    ) -> Result<bool> {
        let dataset = self
            .conversations
            .dataset(principal, conversation_id)
            .await?;
        let request = QueryRequest::new(
            step.sql.clone(),
            QueryLimits {
                max_rows: self.max_rows,
                timeout: dataset.limits().timeout + WRITING_TIME,
            },
        );
        let table = dataset.source(principal).stream(request, batches).await?;
        Ok(table.truncated)
    }

    /// Sends the rows that were kept with the turn. Returns whether rows were left out.
    async fn send_kept_rows(&self, step: &Step, batches: Batches) -> bool {
        let table = &step.table;
        let rows = &table.rows[..table.rows.len().min(self.max_rows)];
        for batch in rows.chunks(KEPT_ROWS_PER_BATCH) {
            // This fails only if the writer has failed, and the writer reports that itself.
            let _ = batches.send(batch.to_vec()).await;
        }
        table.truncated || table.rows.len() > self.max_rows
    }
}

fn export_failed(cause: impl ToString) -> ServiceError {
    ServiceError::Export(cause.to_string())
}
