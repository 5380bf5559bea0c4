//! Makes a table of rows as people keep them. Text files and sheets take the same path, so they give the same table.
//!
//! Types are planned on the first rows, then checked against every row while it loads. If they were wrong, the rows
//! are read a second time.

mod ahead;
mod body;
mod classes;
mod converter;
mod layout;
mod months;
mod names;
mod row;
mod tally;
mod totals;
mod typing;

use std::sync::mpsc;

use self::body::{Walked, walk};
use self::converter::Converter;
use self::layout::{HEAD_ROWS, Layout};
pub use self::names::distinct as distinct_names;
pub use self::row::{Grid, Origin, Row, Rows};
use self::tally::Tally;
use self::typing::{Habits, Kind, Typing};
use super::writer::{self, BATCH_BYTES, BATCH_ROWS};
use super::{Result, engine_problem};
use crate::domain::text::clip;
use crate::domain::{Choices, LoadProblem, LoadProblemKind, Reading, Remark, RemarkKind};

const PLANNING_ROWS: usize = 20_000;

pub struct Loading<'a> {
    pub connection: &'a duckdb::Connection,
    pub grid: &'a dyn Grid,
    pub table: &'a str,
    pub choices: &'a Choices,
    pub separator: Option<u8>,
    pub max_columns: usize,
    /// Where the table begins, when another is above it.
    pub from_line: u64,
}

/// A column of the table, and its position in the rows.
#[derive(PartialEq)]
struct Planned {
    position: usize,
    name: String,
    kind: Kind,
}

struct Pass {
    tallies: Vec<Tally>,
    converters: Vec<Converter>,
    walked: Walked,
}

impl Loading<'_> {
    /// Completes `reading`, and returns the line where another table begins.
    pub fn load(&self, reading: &mut Reading) -> Result<Option<u64>> {
        let layout = Layout::find(&self.head()?, self.choices.header_row);
        let mut tallies = vec![Tally::default(); layout.names.len()];
        let keep = &mut |row: &Row| count(&mut tallies, row, self.max_columns);
        walk(
            self.grid,
            &layout,
            self.choices.keep_totals,
            PLANNING_ROWS,
            keep,
        )?;
        let guess = self.plan(&layout, &tallies, &mut Reading::default())?;

        let mut pass = self.pass(&layout, &guess)?;
        reading.remarks.extend(layout.remarks.iter().cloned());
        let plan = self.plan(&layout, &pass.tallies, reading)?;
        if plan != guess {
            pass = self.pass(&layout, &plan)?;
        }
        reading.remarks.extend(pass.walked.remarks);
        let mut marks = Remark::new(RemarkKind::MissingMarks, "");
        for Converter {
            strays, marks: own, ..
        } in pass.converters
        {
            reading
                .remarks
                .extend(Some(strays).filter(|strays| strays.count > 0));
            marks.count += own.count;
            marks.examples.extend(own.examples);
        }
        marks.examples.sort();
        marks.examples.dedup();
        reading
            .remarks
            .extend(Some(marks).filter(|marks| marks.count > 0));
        reading.remarks.extend(months::arrange(
            self.connection,
            self.table,
            &plan,
            self.choices.one_row_per_month,
        )?);
        Ok(pass.walked.next_table)
    }

    fn head(&self) -> Result<Vec<Row>> {
        let (mut rows, mut row, mut head) = (self.grid.rows()?, Row::default(), Vec::new());
        let header_row = self.choices.header_row.unwrap_or(0);
        while (head.len() < HEAD_ROWS || row.line < header_row) && rows.read(&mut row)? {
            if row.line >= self.from_line {
                row.classify();
                check_width(row.span(), self.max_columns)?;
                head.push(row.clone());
            }
        }
        match head.last() {
            None => Err(LoadProblem::new(LoadProblemKind::Empty, "")),
            Some(last) if last.line < header_row => Err(LoadProblem::new(
                LoadProblemKind::BadChoice,
                format!("header_row = {header_row}"),
            )),
            Some(_) => Ok(head),
        }
    }

    fn plan(
        &self,
        layout: &Layout,
        tallies: &[Tally],
        reading: &mut Reading,
    ) -> Result<Vec<Planned>> {
        let (habits, mut plan) = (Habits::of(tallies, self.separator), Vec::new());
        let mut renamed = Remark::new(RemarkKind::RenamedColumns, "");
        for (position, (name, tally)) in names::distinct(&layout.names, tallies.len())
            .into_iter()
            .zip(tallies)
            .enumerate()
        {
            let written = layout.names.get(position).filter(|name| !name.is_empty());
            if written.is_none() && tally.values + tally.marks == 0 {
                continue;
            }
            if written != Some(&name) && !layout.header.is_empty() {
                renamed.add(layout.first_line, &name);
            }
            let choice = self.choices.columns.get(&name.to_lowercase()).copied();
            let mut typing = Typing {
                name: &name,
                tally,
                habits,
                choice,
                remarks: Vec::new(),
                unit: None,
            };
            let kind = typing.kind();
            reading.remarks.extend(typing.remarks);
            reading
                .units
                .extend(typing.unit.map(|unit| (name.clone(), unit)));
            plan.push(Planned {
                position,
                name,
                kind,
            });
        }
        // One remark for all the columns, since in a French file it is true of most.
        let commas = reading
            .remarks
            .extract_if(.., |remark| remark.kind == RemarkKind::DecimalComma);
        let commas = commas
            .map(|remark| remark.subject)
            .collect::<Vec<_>>()
            .join(", ");
        reading.remarks.extend(
            (!commas.is_empty())
                .then(|| Remark::new(RemarkKind::DecimalComma, &clip(&commas, 120))),
        );
        reading
            .remarks
            .extend(Some(renamed).filter(|renamed| renamed.count > 0));
        if plan.is_empty() {
            Err(LoadProblem::new(LoadProblemKind::Empty, ""))
        } else {
            Ok(plan)
        }
    }

    /// Other threads read and convert, while this one appends.
    fn pass(&self, layout: &Layout, plan: &[Planned]) -> Result<Pass> {
        let (grid, keep_totals, max_columns) =
            (self.grid, self.choices.keep_totals, self.max_columns);
        let (sender, batches) = mpsc::sync_channel(32);
        let read = move || {
            let mut tallies = vec![Tally::default(); layout.names.len()];
            let mut converters: Vec<_> = plan
                .iter()
                .map(|column| Converter::new(&column.name, column.kind))
                .collect();
            let send = |converters: &mut [Converter]| {
                sender
                    .send(writer::batch(
                        converters.iter_mut().map(|one| &mut one.builder),
                    ))
                    .map_err(engine_problem)
            };
            let (mut rows, mut bytes) = (0, 0);
            let walked = walk(grid, layout, keep_totals, usize::MAX, &mut |row| {
                count(&mut tallies, row, max_columns)?;
                for (converter, column) in converters.iter_mut().zip(plan) {
                    converter.push(
                        &row.cell(column.position),
                        row.text(column.position),
                        row.line,
                    );
                }
                (rows, bytes) = (
                    rows + 1,
                    bytes + row.fields.as_slice().len() + 8 * plan.len(),
                );
                if rows == BATCH_ROWS || bytes > BATCH_BYTES {
                    (rows, bytes) = (0, 0);
                    send(&mut converters)?;
                }
                Ok(())
            })?;
            send(&mut converters)?;
            Ok(Pass {
                tallies,
                converters,
                walked,
            })
        };
        std::thread::scope(|scope| {
            let reader = scope.spawn(read);
            let columns = plan
                .iter()
                .map(|column| (column.name.as_str(), column.kind.storage()));
            let written = writer::write(self.connection, self.table, columns, batches.into_iter());
            let pass = reader
                .join()
                .map_err(|_| LoadProblem::new(LoadProblemKind::Damaged, "the reader stopped"))?;
            written.and(pass)
        })
    }
}

fn count(tallies: &mut Vec<Tally>, row: &Row, max_columns: usize) -> Result<()> {
    if row.cells.len() > tallies.len() && row.span() > tallies.len() {
        check_width(row.span(), max_columns)?;
        tallies.resize(row.span(), Tally::default());
    }
    for (index, (tally, cell)) in tallies.iter_mut().zip(&row.cells).enumerate() {
        tally.add(cell, row.text(index), row.line);
    }
    Ok(())
}

pub fn check_width(columns: usize, limit: usize) -> Result<()> {
    if columns > limit {
        Err(LoadProblem::new(LoadProblemKind::TooManyColumns, limit))
    } else {
        Ok(())
    }
}
