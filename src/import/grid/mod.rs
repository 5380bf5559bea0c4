//! Makes a table of rows as people keep them. Text files and sheets take the same path, so they give the same table.
//!
//! Types are planned on the first rows, then checked against every row while it loads. If they were wrong, the rows
//! are read a second time.

mod batches;
pub mod blocks;
mod body;
mod classes;
mod converter;
mod fields;
mod filling;
mod header;
mod layout;
mod months;
mod names;
mod notations;
mod outline;
mod plan;
mod reconciliation;
mod roles;
mod row;
mod summary_labels;
mod sums;
mod tally;
mod texts;
mod titles;
mod total_labels;
mod totals;
mod typing;

use std::sync::mpsc::{self, SyncSender};
use std::thread;

use duckdb::Connection;
use duckdb::arrow::array::RecordBatch;

use self::body::{Body, Leftovers};
use self::converter::Converter;
pub use self::fields::Fields;
use self::filling::{Filler, columns_to_fill};
use self::layout::{Givens, Layout};
pub use self::names::distinct_names;
use self::outline::Outline;
use self::plan::{Plan, PlannedColumn};
pub use self::row::{Grid, Row, RowFormula, RowStyle, Rows};
use self::tally::Tallies;
pub use self::texts::Texts;
use super::Result;
use super::problem::{bad_choice, damaged, engine_problem};
use super::writer::{self, BATCH_BYTES, BATCH_ROWS};
use crate::domain::{Choices, LoadProblemKind, Reading, Remark, RemarkKind, TableSchema};

/// How many records are looked at to find the labels that are written once.
const FILLING_ROWS: usize = 2000;
/// How many rows are looked at to plan the types.
const PLANNING_ROWS: usize = 20_000;
const BATCHES_AHEAD: usize = 32;
/// What a value takes in a batch, besides its text.
const BYTES_PER_VALUE: usize = 8;

/// The names that the header of a grid's first table gives.
pub fn header(grid: &dyn Grid, max_columns: usize) -> Result<Vec<String>> {
    let head = row::head(grid, 0..=0, max_columns)?;
    Ok(Layout::find(&head, Givens::default()).names)
}

/// Loads one table of a grid.
pub struct TableLoader<'a> {
    pub connection: &'a Connection,
    pub grid: &'a dyn Grid,
    pub choices: &'a Choices,
    pub max_columns: usize,
    /// Where the table begins, when another is above it.
    pub from_line: u64,
    pub keeps_first_columns: bool,
}

/// What one pass over all the rows found.
struct Pass {
    tallies: Tallies,
    /// About the cells that were emptied or filled.
    remarks: Vec<Remark>,
    leftovers: Leftovers,
}

impl TableLoader<'_> {
    /// Completes `table` and `reading`, and returns the line where another table begins.
    pub fn load(&self, table: &mut TableSchema, reading: &mut Reading) -> Result<Option<u64>> {
        let (grid, choices) = (self.grid, self.choices);
        let givens = Givens {
            header_row: choices.header_row,
            counts_from_1904: grid.counts_from_1904(),
            keeps_first_columns: self.keeps_first_columns,
        };
        let layout = Layout::find(&self.head()?, givens);
        let outline = Outline::find(grid, &layout, choices.keep_totals == Some(true))?;
        let body = Body {
            grid,
            layout: &layout,
            outline: &outline,
            choices,
        };
        let plan_for =
            |tallies: &Tallies| Plan::new(&layout, &outline, tallies, choices, grid.separator());

        let mut sample = Tallies::new(layout.names.len(), self.max_columns);
        let mut records = Vec::new();
        body.walk(PLANNING_ROWS, &mut |rows| {
            if !choices.keep_blank_labels {
                let missing = FILLING_ROWS - records.len();
                records.extend(rows.iter().take(missing).cloned());
            }
            sample.add(rows)
        })?;
        let filled = columns_to_fill(&records, &layout);
        let first_plan = plan_for(&sample)?;
        let mut pass = self.write_table(&table.name, body, &first_plan.columns, &filled)?;
        let mut plan = plan_for(&pass.tallies)?;
        if plan.columns != first_plan.columns {
            pass = self.write_table(&table.name, body, &plan.columns, &filled)?;
        }

        if !grid.has_scaled_numbers() {
            plan.add_currency_of_title(&layout);
        }
        table.title = titles::title(&layout);
        reading.judged_rows = pass.leftovers.judged_rows;
        reading.units = plan.units;
        if choices.one_row_per_month {
            months::add_unit_of_values(&mut reading.units);
        }
        let remarks = &mut reading.remarks;
        remarks.extend(layout.remarks);
        remarks.extend(plan.remarks);
        remarks.extend(pass.leftovers.remarks);
        remarks.extend(pass.remarks);
        remarks.extend(months::arrange(
            self.connection,
            &table.name,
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
        let head = row::head(self.grid, self.from_line..=header_row, self.max_columns)?;
        let last = head.last().ok_or(LoadProblemKind::Empty)?;
        if last.line < header_row {
            return Err(bad_choice(format!("header_row = {header_row}")));
        }
        Ok(head)
    }

    /// Other threads read and convert, while this one appends.
    fn write_table(
        &self,
        table: &str,
        body: Body,
        columns: &[PlannedColumn],
        filled: &[usize],
    ) -> Result<Pass> {
        let new_columns: Vec<_> = columns.iter().map(PlannedColumn::as_new).collect();
        let max_columns = self.max_columns;
        let (sender, batches) = mpsc::sync_channel(BATCHES_AHEAD);
        thread::scope(|scope| {
            let converting =
                scope.spawn(move || convert_rows(body, columns, filled, max_columns, &sender));
            let written = writer::write(self.connection, table, &new_columns, batches.into_iter());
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
    filled: &[usize],
    max_columns: usize,
    sender: &SyncSender<Result<RecordBatch>>,
) -> Result<Pass> {
    let send_batch = |converters: &mut [Converter]| {
        let batch = converter::take_batch(converters);
        sender.send(batch).map_err(engine_problem)
    };
    let mut tallies = Tallies::new(body.layout.names.len(), max_columns);
    let mut converters: Vec<_> = columns.iter().map(Converter::new).collect();
    let mut filler = Filler::new(filled, &body.layout.names);
    let mut batch_rows = 0;
    let mut batch_bytes = 0;
    let leftovers = body.walk(usize::MAX, &mut |rows| {
        let rows = &*filler.fill(rows);
        tallies.add(rows)?;
        for converter in &mut converters {
            converter.push(rows);
        }
        batch_rows += rows.len();
        let text_bytes: usize = rows.iter().map(|row| row.fields.joined().len()).sum();
        batch_bytes += text_bytes + BYTES_PER_VALUE * columns.len() * rows.len();
        if batch_rows >= BATCH_ROWS || batch_bytes > BATCH_BYTES {
            send_batch(&mut converters)?;
            batch_rows = 0;
            batch_bytes = 0;
        }
        Ok(())
    })?;
    send_batch(&mut converters)?;
    let mut remarks = converter::remarks(converters);
    remarks.extend(filler.remark.if_any());
    Ok(Pass {
        tallies,
        remarks,
        leftovers,
    })
}
