//! Gives a writer every row of a step's result, not just those that were kept.

use std::fs::File;
use std::io::Seek;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;

use super::{Result, Service, ServiceError};
use crate::domain::{Column, ConversationKey, Step, Value};
use crate::source::{QueryLimits, QueryRequest};

/// What a rerun gets on top of the usual deadline, since its rows are written as they come.
const WRITING_TIME: Duration = Duration::from_secs(120);

pub type Rows<'a> = &'a mut dyn Iterator<Item = Vec<Value>>;

pub struct Export {
    /// It has no name, and goes when it is closed.
    pub file: File,
    /// The result has more rows than an export may.
    pub is_partial: bool,
}

impl Service {
    /// A step that worked.
    pub async fn result(
        &self,
        key: &ConversationKey,
        turn_id: &str,
        index: usize,
    ) -> Result<Arc<Step>> {
        self.turn(key, turn_id)
            .await?
            .result(index)
            .ok_or(ServiceError::NotFound)
    }

    pub async fn export(
        self: &Arc<Self>,
        key: &ConversationKey,
        step: Arc<Step>,
        write: impl FnOnce(&mut File, &[Column], Rows) -> anyhow::Result<()> + Send + 'static,
    ) -> Result<Export> {
        let _turn_to_export = self.exports.acquire().await;
        // Rows pass in batches, so memory does not grow with the result.
        let (sender, mut batches) = mpsc::channel(2);
        let columns = step.table.columns.clone();
        let writing = tokio::task::spawn_blocking(move || {
            let mut file = tempfile::tempfile()?;
            write(
                &mut file,
                &columns,
                &mut std::iter::from_fn(|| batches.blocking_recv()).flatten(),
            )?;
            file.rewind()?;
            anyhow::Ok(file)
        });
        let max_rows = self.settings.data.max_export_rows;
        let is_partial = if step.table.truncated && step.code.is_none() {
            let dataset = self.data_of(key).await?;
            let limits = QueryLimits {
                max_rows,
                timeout: dataset.limits.timeout + WRITING_TIME,
            };
            dataset
                .source
                .stream(
                    QueryRequest {
                        sql: step.sql.clone(),
                        limits,
                    },
                    sender,
                )
                .await
                .map(|end| end.truncated)
        } else {
            let _ = sender
                .send(step.table.rows.iter().take(max_rows).cloned().collect())
                .await;
            drop(sender);
            Ok(step.table.truncated || step.table.rows.len() > max_rows)
        };
        let file = writing
            .await
            .map_err(anyhow::Error::from)
            .flatten()
            .map_err(|error| ServiceError::Export(error.to_string()))?;
        Ok(Export {
            file,
            is_partial: is_partial?,
        })
    }
}
