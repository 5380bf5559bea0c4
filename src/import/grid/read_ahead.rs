//! Reads rows on a thread of their own, ahead of whoever uses them.

use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::{mem, thread};

use super::notations::Notations;
use super::row::{Grid, Row, Rows};
use crate::import::Result;

const BATCH_ROWS: usize = 1024;
const BATCH_BYTES: usize = 1 << 20;
const BATCHES_AHEAD: usize = 32;
/// What a field takes in memory, besides its text.
const BYTES_PER_FIELD: usize = 8;

/// Gives `visit` each row from `first_line` on, with its cells classified.
pub fn for_each_row(
    grid: &dyn Grid,
    first_line: u64,
    notations: &Notations,
    mut visit: impl FnMut(&Row) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let mut rows = grid.rows()?;
    let (batch_sender, batches) = mpsc::sync_channel(BATCHES_AHEAD);
    // Batches go back to be filled again, which spares allocating each row.
    let (used_sender, used_batches) = mpsc::channel();
    thread::scope(|scope| {
        scope.spawn(move || send_batches(&mut *rows, first_line, &batch_sender, &used_batches));
        // One row serves for all, so that its cells stay in this core's cache.
        let mut row = Row::default();
        for batch in batches {
            let mut batch = batch?;
            for next in &mut batch {
                row.line = next.line;
                row.blanks_before = next.blanks_before;
                mem::swap(&mut row.fields, &mut next.fields);
                mem::swap(&mut row.origins, &mut next.origins);
                row.style = next.style;
                row.classify();
                notations.apply(&mut row);
                if visit(&row)?.is_break() {
                    return Ok(());
                }
            }
            let _ = used_sender.send(batch);
        }
        Ok(())
    })
}

/// Stops at the end of the rows, at an error, or when nothing receives the batches any more.
fn send_batches(
    rows: &mut dyn Rows,
    first_line: u64,
    sender: &SyncSender<Result<Vec<Row>>>,
    used_batches: &Receiver<Vec<Row>>,
) {
    loop {
        let batch = fill(
            used_batches.try_recv().unwrap_or_default(),
            rows,
            first_line,
        );
        let may_have_more = batch.as_ref().is_ok_and(|batch| !batch.is_empty());
        if sender.send(batch).is_err() || !may_have_more {
            return;
        }
    }
}

fn fill(mut batch: Vec<Row>, rows: &mut dyn Rows, first_line: u64) -> Result<Vec<Row>> {
    batch.resize_with(BATCH_ROWS, Row::default);
    let mut count = 0;
    let mut bytes = 0;
    while count < BATCH_ROWS && bytes < BATCH_BYTES && rows.read(&mut batch[count])? {
        let row = &batch[count];
        if row.line >= first_line {
            bytes += row.fields.as_slice().len() + BYTES_PER_FIELD * row.fields.len();
            count += 1;
        }
    }
    batch.truncate(count);
    Ok(batch)
}
