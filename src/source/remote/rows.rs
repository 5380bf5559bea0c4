//! Collects a result as it arrives, up to a cap in rows and in bytes.

use std::ops::ControlFlow;

use super::errors::{ErrorClass, failed};
use crate::domain::{Column, QueryError, Table, Value, row_bytes};
use crate::source::Batches;
use crate::source::caps::max_result_bytes;
use crate::source::errors::NO_READER;

const BATCH_ROWS: usize = 2048;
const BATCH_BYTES: usize = 4 << 20;

pub struct RowCollector {
    table: Table,
    max_rows: usize,
    max_bytes: usize,
    /// Where the rows go as they come, if not into the table.
    batches: Option<Batches>,
    row_count: usize,
    bytes: usize,
    bytes_sent: usize,
}

impl RowCollector {
    pub fn new(max_rows: usize, batches: Option<Batches>) -> Self {
        Self {
            table: Table::default(),
            max_rows,
            max_bytes: max_result_bytes(max_rows, batches.is_some()),
            batches,
            row_count: 0,
            bytes: 0,
            bytes_sent: 0,
        }
    }

    pub fn without_row_limit() -> Self {
        Self::new(usize::MAX, None)
    }

    /// How many rows are worth asking for. The one row past the cap tells whether the result was cut.
    pub fn rows_to_request(&self) -> usize {
        self.max_rows.saturating_add(1)
    }

    pub fn set_columns(&mut self, columns: Vec<Column>) {
        self.table.columns = columns;
    }

    /// Returns `Break` when the row does not fit.
    pub async fn push(&mut self, row: Vec<Value>) -> Result<ControlFlow<()>, QueryError> {
        self.bytes += row_bytes(&row);
        if self.bytes > self.max_bytes || self.row_count == self.max_rows {
            self.truncate()?;
            return Ok(ControlFlow::Break(()));
        }
        self.table.rows.push(row);
        self.row_count += 1;
        if self.table.rows.len() >= BATCH_ROWS || self.bytes - self.bytes_sent >= BATCH_BYTES {
            self.send_batch().await?;
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Ends the result before a row that does not fit.
    pub fn truncate(&mut self) -> Result<(), QueryError> {
        if self.row_count == 0 && self.max_rows > 0 {
            return Err(failed(
                ErrorClass::Size,
                "One row is larger than 32 MB. Select less of it, with substr() for example.",
            ));
        }
        self.table.truncated = true;
        Ok(())
    }

    pub async fn finish(mut self) -> Result<Table, QueryError> {
        self.send_batch().await?;
        Ok(self.table)
    }

    /// Does nothing unless the result is streamed.
    async fn send_batch(&mut self) -> Result<(), QueryError> {
        let Some(batches) = &self.batches else {
            return Ok(());
        };
        if self.table.rows.is_empty() {
            return Ok(());
        }
        self.bytes_sent = self.bytes;
        let rows = std::mem::take(&mut self.table.rows);
        batches
            .send(rows)
            .await
            .map_err(|_| failed(ErrorClass::Export, NO_READER))
    }
}
