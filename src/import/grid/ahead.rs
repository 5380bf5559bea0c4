//! Reads rows on a thread of their own, ahead of whoever uses them.

use std::ops::ControlFlow;
use std::sync::mpsc;

use super::row::{Grid, Row};
use crate::import::Result;

const BATCH_ROWS: usize = 1024;
const BATCH_BYTES: usize = 1 << 20;
const BATCHES_AHEAD: usize = 32;

/// Gives `visit` each row from `first_line` on.
pub fn each_row(
    grid: &dyn Grid,
    first_line: u64,
    mut visit: impl FnMut(&Row) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let mut rows = grid.rows()?;
    let (sender, batches) = mpsc::sync_channel(BATCHES_AHEAD);
    // Batches come back to be filled again, which spares allocating each row.
    let (give_back, spent) = mpsc::channel::<Vec<Row>>();
    let mut fill = move |mut batch: Vec<Row>| {
        let (mut count, mut bytes) = (0, 0);
        batch.resize_with(BATCH_ROWS, Row::default);
        while count < BATCH_ROWS && bytes < BATCH_BYTES && rows.read(&mut batch[count])? {
            if batch[count].line >= first_line {
                bytes += batch[count].fields.as_slice().len() + 8 * batch[count].fields.len();
                count += 1;
            }
        }
        batch.truncate(count);
        Result::Ok(batch)
    };
    std::thread::scope(|scope| {
        scope.spawn(move || {
            loop {
                let batch = fill(spent.try_recv().unwrap_or_default());
                let is_last = batch.as_ref().map_or(true, Vec::is_empty);
                if sender.send(batch).is_err() || is_last {
                    break;
                }
            }
        });
        // One row for all, so that its cells stay in this core's cache.
        let mut row = Row::default();
        for batch in batches {
            let mut batch = batch?;
            for read in &mut batch {
                (row.line, row.blanks_before) = (read.line, read.blanks_before);
                std::mem::swap(&mut row.fields, &mut read.fields);
                std::mem::swap(&mut row.origins, &mut read.origins);
                row.classify();
                if visit(&row)?.is_break() {
                    return Ok(());
                }
            }
            let _ = give_back.send(batch);
        }
        Ok(())
    })
}
