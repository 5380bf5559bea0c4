//! Reads and classifies rows on several cores, and hands them over in their order.
//!
//! Each thread takes one batch through every step, so that its cells stay in that core's cache. Only one thread reads
//! at a time, and only one visits: the visitor is passed from each batch to the next.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver};
use std::{mem, panic, thread};

use parking_lot::Mutex;

use super::notations::Notations;
use super::row::{Grid, Row, Rows};
use crate::import::Result;

/// With smaller batches, the threads spend their time waking each other.
const BATCH_BYTES: usize = 1 << 20;
/// The visitor goes over its rows once for each column, so it gets as few as fit in the nearest cache.
const VISITED_ROWS: usize = 32;
/// What a field takes in memory once it is classified, besides its text.
const BYTES_PER_FIELD: usize = 72;
/// More would only wait for their turn.
const MAX_THREADS: usize = 8;

type Visitor<'a> = &'a mut (dyn FnMut(&[Row]) -> Result<ControlFlow<()>> + Send);

struct Reader<'a> {
    rows: Box<dyn Rows + Send + 'a>,
    first_line: u64,
    has_ended: bool,
    /// Gives the visitor once it is done with the latest batch. It closes if the visitor has stopped.
    next_turn: Receiver<Visitor<'a>>,
}

/// Gives `visit` the rows from `first_line` on, with their cells classified.
pub fn for_each_batch(
    grid: &dyn Grid,
    first_line: u64,
    notations: &Notations,
    mut visit: impl FnMut(&[Row]) -> Result<ControlFlow<()>> + Send,
) -> Result<()> {
    let (first_turn, next_turn) = mpsc::sync_channel::<Visitor>(1);
    let _ = first_turn.send(&mut visit);
    let reader = Mutex::new(Reader {
        rows: grid.rows()?,
        first_line,
        has_ended: false,
        next_turn,
    });
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    thread::scope(|scope| {
        let workers: Vec<_> = (0..cores.min(MAX_THREADS))
            .map(|_| scope.spawn(|| work(&reader, notations)))
            .collect();
        workers.into_iter().try_for_each(|worker| {
            let outcome = worker.join();
            outcome.unwrap_or_else(|cause| panic::resume_unwind(cause))
        })
    })
}

fn work(reader: &Mutex<Reader>, notations: &Notations) -> Result<()> {
    let mut batch = Vec::new();
    loop {
        let (pass_on, next_turn) = mpsc::sync_channel(1);
        let (count, turn) = {
            let mut reader = reader.lock();
            if reader.has_ended {
                return Ok(());
            }
            let turn = mem::replace(&mut reader.next_turn, next_turn);
            (reader.fill(&mut batch), turn)
        };
        let rows = &mut batch[..*count.as_ref().unwrap_or(&0)];
        for row in &mut *rows {
            row.classify();
            notations.apply(row);
        }
        let Ok(visit) = turn.recv() else {
            return Ok(());
        };
        // An error counts only now, since the visitor might have stopped before it.
        count?;
        for rows in rows.chunks(VISITED_ROWS) {
            if visit(rows)?.is_break() {
                return Ok(());
            }
        }
        let _ = pass_on.send(visit);
    }
}

impl Reader<'_> {
    /// Returns how many rows it has read. Those of the last batch are overwritten, which spares allocating them.
    fn fill(&mut self, batch: &mut Vec<Row>) -> Result<usize> {
        let mut count = 0;
        let mut bytes = 0;
        while bytes < BATCH_BYTES {
            if count == batch.len() {
                batch.push(Row::default());
            }
            let row = &mut batch[count];
            let has_row = self.rows.read(row);
            self.has_ended = !matches!(has_row, Ok(true));
            if !has_row? {
                break;
            }
            if row.line >= self.first_line {
                bytes += row.fields.joined().len() + BYTES_PER_FIELD * row.fields.len();
                count += 1;
            }
        }
        Ok(count)
    }
}
