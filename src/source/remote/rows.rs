//! Collects a result as it arrives, up to a cap in rows and in bytes.

use std::ops::ControlFlow;

use super::failed;
use crate::domain::{Column, QueryError, Table, Value};
use crate::source::Batches;
use crate::source::caps::{max_bytes, weight};

const BATCH_ROWS: usize = 2048;
const BATCH_BYTES: usize = 4 << 20;

pub struct Rows {
    table: Table,
    max_rows: usize,
    max_bytes: usize,
    /// Where the rows go as they come, if not into the table.
    batches: Option<Batches>,
    count: usize,
    bytes: usize,
    bytes_sent: usize,
}

impl Rows {
    pub fn new(max_rows: usize, batches: Option<Batches>) -> Self {
        let max_bytes = max_bytes(max_rows, batches.is_some());
        Self {
            table: Table::default(),
            max_rows,
            max_bytes,
            batches,
            count: 0,
            bytes: 0,
            bytes_sent: 0,
        }
    }

    pub fn whole() -> Self {
        Self::new(usize::MAX, None)
    }

    /// How many rows are worth asking for: one spare tells whether the result was cut.
    pub fn wanted(&self) -> usize {
        self.max_rows.saturating_add(1)
    }

    pub fn describe(&mut self, columns: Vec<Column>) {
        self.table.columns = columns;
    }

    /// Breaks when the row does not fit.
    pub async fn push(&mut self, row: Vec<Value>) -> Result<ControlFlow<()>, QueryError> {
        self.bytes += row.iter().map(weight).sum::<usize>();
        if self.bytes > self.max_bytes || self.count == self.max_rows {
            return self.cut().map(ControlFlow::Break);
        }
        self.table.rows.push(row);
        self.count += 1;
        if self.table.rows.len() >= BATCH_ROWS || self.bytes - self.bytes_sent >= BATCH_BYTES {
            self.send().await?;
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Ends the result before a row that does not fit.
    pub fn cut(&mut self) -> Result<(), QueryError> {
        if self.count == 0 && self.max_rows > 0 {
            return Err(failed(
                "Size",
                "One row is larger than 32 MB. Select less of it, with substr() for example.",
            ));
        }
        self.table.truncated = true;
        Ok(())
    }

    pub async fn finish(mut self) -> Result<Table, QueryError> {
        self.send().await?;
        Ok(self.table)
    }

    async fn send(&mut self) -> Result<(), QueryError> {
        let Some(batches) = self
            .batches
            .as_ref()
            .filter(|_| !self.table.rows.is_empty())
        else {
            return Ok(());
        };
        self.bytes_sent = self.bytes;
        batches
            .send(std::mem::take(&mut self.table.rows))
            .await
            .map_err(|_| failed("Export", "Nobody reads the rows."))
    }
}
