//! Makes a table of rows as people keep them. Text files and sheets take the same path, so they give the same table.
//!
//! Types are planned on the first rows, then checked against every row while it loads. If they were wrong, the rows
//! are read a second time.

mod body;
mod classes;
mod converter;
mod header;
mod layout;
mod months;
mod names;
mod plan;
mod read_ahead;
mod roles;
mod row;
mod sums;
mod tally;
mod total_labels;
mod totals;
mod typing;

use std::sync::mpsc::{self, SyncSender};
use std::thread;

use duckdb::Connection;
use duckdb::arrow::array::RecordBatch;

use self::body::{Body, Leftovers};
use self::converter::Converter;
use self::layout::Layout;
pub use self::names::distinct_names;
use self::plan::{Plan, PlannedColumn};
pub use self::row::{Grid, Row, Rows};
use self::tally::Tallies;
use super::Result;
use super::problem::{bad_choice, check_width, damaged, engine_problem};
use super::writer::{self, BATCH_BYTES, BATCH_ROWS, NewColumn};
use crate::domain::{Choices, LoadProblemKind, Reading, Remark, RemarkKind};

/// How many rows are looked at to find the header.
const HEAD_ROWS: usize = 100;
/// How many rows are looked at to plan the types.
const PLANNING_ROWS: usize = 20_000;
const BATCHES_AHEAD: usize = 32;
/// What a value takes in a batch, besides its text.
const BYTES_PER_VALUE: usize = 8;

/// Loads one table of a grid.
pub struct TableLoader<'a> {
    pub connection: &'a Connection,
    pub grid: &'a dyn Grid,
    pub table: &'a str,
    pub choices: &'a Choices,
    pub max_columns: usize,
    /// Where the table begins, when another is above it.
    pub from_line: u64,
}

/// What one pass over all the rows found.
struct Pass {
    tallies: Tallies,
    /// About the cells that were emptied.
    remarks: Vec<Remark>,
    leftovers: Leftovers,
}

impl TableLoader<'_> {
    /// Completes `reading`, and returns the line where another table begins.
    pub fn load(&self, reading: &mut Reading) -> Result<Option<u64>> {
        let layout = Layout::find(&self.head()?, self.choices.header_row);
        let body = Body {
            grid: self.grid,
            layout: &layout,
            keep_totals: self.choices.keep_totals,
        };
        let plan_for =
            |tallies: &Tallies| Plan::new(&layout, tallies, self.choices, self.grid.separator());

        let mut sample = Tallies::new(layout.names.len(), self.max_columns);
        body.walk(PLANNING_ROWS, &mut |row| sample.add(row))?;
        let first_plan = plan_for(&sample)?;
        let mut pass = self.write_table(body, &first_plan.columns)?;
        let plan = plan_for(&pass.tallies)?;
        if plan.columns != first_plan.columns {
            pass = self.write_table(body, &plan.columns)?;
        }

        reading.units = plan.units;
        let remarks = &mut reading.remarks;
        remarks.extend(layout.remarks);
        remarks.extend(plan.remarks);
        remarks.extend(pass.leftovers.remarks);
        remarks.extend(pass.remarks);
        remarks.extend(months::arrange(
            self.connection,
            self.table,
            &plan.columns,
            self.choices,
        )?);
        let next_table_line = pass.leftovers.next_table_line;
        if let Some(line) = next_table_line {
            remarks.push(Remark {
                lines: vec![line],
                ..Remark::new(RemarkKind::SecondTable, "")
            });
        }
        Ok(next_table_line)
    }

    /// The first rows, which reach at least as far as a header that the person chose.
    fn head(&self) -> Result<Vec<Row>> {
        let header_row = self.choices.header_row.unwrap_or(0);
        let mut rows = self.grid.rows()?;
        let mut row = Row::default();
        let mut head = Vec::new();
        while (head.len() < HEAD_ROWS || row.line < header_row) && rows.read(&mut row)? {
            if row.line >= self.from_line {
                row.classify();
                check_width(row.width(), self.max_columns)?;
                head.push(row.clone());
            }
        }
        let last = head.last().ok_or(LoadProblemKind::Empty)?;
        if last.line < header_row {
            return Err(bad_choice(format!("header_row = {header_row}")));
        }
        Ok(head)
    }

    /// Other threads read and convert, while this one appends.
    fn write_table(&self, body: Body, columns: &[PlannedColumn]) -> Result<Pass> {
        let new_columns: Vec<_> = columns
            .iter()
            .map(|column| NewColumn {
                name: &column.name,
                sql_type: column.column_type.sql_type(),
            })
            .collect();
        let max_columns = self.max_columns;
        let (sender, batches) = mpsc::sync_channel(BATCHES_AHEAD);
        thread::scope(|scope| {
            let converting = scope.spawn(move || convert_rows(body, columns, max_columns, &sender));
            let written = writer::write(
                self.connection,
                self.table,
                &new_columns,
                batches.into_iter(),
            );
            let pass = converting
                .join()
                .map_err(|_| damaged("the reader stopped"))?;
            // When writing fails, converting does too, but only because nothing receives its batches.
            written.and(pass)
        })
    }
}

fn convert_rows(
    body: Body,
    columns: &[PlannedColumn],
    max_columns: usize,
    sender: &SyncSender<Result<RecordBatch>>,
) -> Result<Pass> {
    let send_batch = |converters: &mut [Converter]| {
        let builders = converters
            .iter_mut()
            .map(|converter| &mut converter.builder);
        sender
            .send(writer::take_batch(builders))
            .map_err(engine_problem)
    };
    let mut tallies = Tallies::new(body.layout.names.len(), max_columns);
    let mut converters: Vec<_> = columns.iter().map(Converter::new).collect();
    let mut batch_rows = 0;
    let mut batch_bytes = 0;
    let leftovers = body.walk(usize::MAX, &mut |row| {
        tallies.add(row)?;
        for converter in &mut converters {
            converter.push(row);
        }
        batch_rows += 1;
        batch_bytes += row.fields.as_slice().len() + BYTES_PER_VALUE * columns.len();
        if batch_rows == BATCH_ROWS || batch_bytes > BATCH_BYTES {
            send_batch(&mut converters)?;
            batch_rows = 0;
            batch_bytes = 0;
        }
        Ok(())
    })?;
    send_batch(&mut converters)?;
    Ok(Pass {
        tallies,
        remarks: converter::remarks(converters),
        leftovers,
    })
}
