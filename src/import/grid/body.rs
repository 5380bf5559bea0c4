//! Walks the rows under the header, and sets aside those that are not data. A remark counts each one that goes.

use std::mem;
use std::ops::ControlFlow;

use super::classes::{Class, has_values};
use super::layout::Layout;
use super::read_ahead::for_each_row;
use super::row::{Grid, Row};
use super::totals::{Totals, Verdict};
use crate::domain::{Remark, RemarkKind};
use crate::import::Result;
use crate::import::cell::Cell;

/// A longer run of doubtful rows is data.
const MAX_FOOTER_ROWS: usize = 30;
/// More words than this make a sentence.
const MAX_WORDS_IN_NAME: usize = 4;
/// A remark keeps only a few examples, and quoting every row would be slow.
const MAX_QUOTED_ROWS: u64 = 10;

type OnData<'a> = &'a mut dyn FnMut(&Row) -> Result<()>;

/// The rows of a grid that are under its header.
#[derive(Clone, Copy)]
pub struct Body<'a> {
    pub grid: &'a dyn Grid,
    pub layout: &'a Layout,
    /// The person's choice, if there is one.
    pub keep_totals: Option<bool>,
}

/// What a walk found besides the data.
#[derive(Default)]
pub struct Leftovers {
    pub remarks: Vec<Remark>,
    /// The line where another table begins.
    pub next_table_line: Option<u64>,
}

impl Body<'_> {
    /// Looks at up to `max_rows` rows, and gives those that are data to `on_data`.
    pub fn walk(self, max_rows: usize, on_data: OnData) -> Result<Leftovers> {
        let layout = self.layout;
        let mut walk = Walk {
            layout,
            is_delimited: self.grid.is_delimited(),
            keep_totals: self.keep_totals,
            totals: Totals::new(&layout.classes, &layout.roles),
            held_total: None,
            doubtful: Vec::new(),
            on_data,
            leftovers: Leftovers::default(),
        };
        let mut count = 0;
        for_each_row(self.grid, layout.first_data_line, |row| {
            walk.visit(row)?;
            count += 1;
            if count >= max_rows || walk.has_reached_next_table() {
                return Ok(ControlFlow::Break(()));
            }
            Ok(ControlFlow::Continue(()))
        })?;
        walk.settle_last_rows()?;
        Ok(walk.leftovers)
    }
}

struct Walk<'a> {
    layout: &'a Layout,
    is_delimited: bool,
    keep_totals: Option<bool>,
    totals: Totals<'a>,
    /// A row that is a total if no data follows it, with the remark that it then gets.
    held_total: Option<(Row, RemarkKind)>,
    /// Rows that are a footer if no data follows them.
    doubtful: Vec<Row>,
    on_data: OnData<'a>,
    leftovers: Leftovers,
}

impl Walk<'_> {
    fn visit(&mut self, row: &Row) -> Result<()> {
        if self.repeats_the_header(row) {
            self.report(RemarkKind::RepeatedHeaders, row);
            return Ok(());
        }
        if self.is_doubtful(row) && self.doubtful.len() < MAX_FOOTER_ROWS {
            self.doubtful.push(row.clone());
            return Ok(());
        }
        if !self.doubtful.is_empty() {
            self.settle_rows_before(row)?;
        }
        if self.has_reached_next_table() {
            return Ok(());
        }
        self.accept(row)
    }

    fn has_reached_next_table(&self) -> bool {
        self.leftovers.next_table_line.is_some()
    }

    fn repeats_the_header(&self, row: &Row) -> bool {
        self.layout.header.iter().any(|header| {
            let width = header.width();
            width > 1 && (0..width).all(|index| header.text(index) == row.text(index))
        })
    }

    fn is_doubtful(&self, row: &Row) -> bool {
        if self.layout.classes.is_single_column() {
            return false;
        }
        // Counting further would cost time on every row.
        let filled = row.filled().take(3).count();
        if filled == 1 {
            return row.cells.iter().any(|cell| matches!(cell, Cell::Text));
        }
        if filled == 2 && !has_values(row) && row.is_note() {
            return true;
        }
        let follows_a_break = row.blanks_before > 0 || !self.doubtful.is_empty();
        follows_a_break && self.looks_like_header(row)
    }

    fn looks_like_header(&self, row: &Row) -> bool {
        row.filled_count() > 1
            && !row.is_note()
            && !has_values(row)
            && self.layout.classes.fit(row).clashes > 0
    }

    fn cannot_be_data(&self, row: &Row) -> bool {
        let is_misplaced = row
            .filled()
            .all(|index| self.layout.classes.get(index) != Class::Text);
        row.is_note() || (row.filled_count() == 1 && is_misplaced)
    }

    /// Data follows the doubtful rows, so they are data too, or comments, or the top of another table.
    fn settle_rows_before(&mut self, next: &Row) -> Result<()> {
        let mut doubtful = mem::take(&mut self.doubtful);
        let ends_with_header = doubtful
            .last()
            .is_some_and(|row| self.looks_like_header(row));
        if ends_with_header
            && has_values(next)
            && let Some(gap) = doubtful.iter().position(|row| row.blanks_before > 0)
        {
            self.leftovers.next_table_line = Some(doubtful[gap].line);
            doubtful.truncate(gap);
        }
        for row in &doubtful {
            if self.cannot_be_data(row) {
                self.report(RemarkKind::Footers, row);
            } else {
                self.accept(row)?;
            }
        }
        Ok(())
    }

    /// A last row that has a name and nothing else may well be a record, so a footer needs a sign of its own.
    fn settle_last_rows(&mut self) -> Result<()> {
        let mut is_in_footer = false;
        for row in mem::take(&mut self.doubtful) {
            is_in_footer |= self.begins_a_footer(&row);
            if is_in_footer {
                self.report(RemarkKind::Footers, &row);
            } else {
                self.accept(&row)?;
            }
        }
        if let Some((row, kind)) = self.held_total.take() {
            self.leave_out(kind, &row);
        }
        Ok(())
    }

    fn begins_a_footer(&self, row: &Row) -> bool {
        let text = row.first_text();
        let is_sentence = text.split_whitespace().count() > MAX_WORDS_IN_NAME || text.contains(':');
        let lacks_separators = self.is_delimited && row.fields.len() == 1;
        row.blanks_before > 0 || is_sentence || lacks_separators || self.cannot_be_data(row)
    }

    /// Passes the row on as data, unless it is a total.
    fn accept(&mut self, row: &Row) -> Result<()> {
        if row.blanks_before > 0 {
            self.remark(RemarkKind::EmptyRows).count += row.blanks_before;
        }
        if let Some((held, kind)) = self.held_total.take() {
            if matches!(self.judge(row), Verdict::Total | Verdict::UnprovenTotal) {
                self.leave_out(kind, &held);
            } else {
                self.keep_in_doubt(&held)?;
            }
        }
        match self.judge(row) {
            Verdict::Data => self.keep(row)?,
            Verdict::MaybeTotal => self.keep_in_doubt(row)?,
            Verdict::Total => self.leave_out(RemarkKind::Totals, row),
            Verdict::UnprovenTotal => self.leave_out(RemarkKind::UnprovenTotals, row),
            Verdict::TotalIfLast => self.held_total = Some((row.clone(), RemarkKind::Totals)),
            Verdict::UnprovenTotalIfLast => {
                self.held_total = Some((row.clone(), RemarkKind::UnprovenTotals));
            }
        }
        Ok(())
    }

    /// The person's choice outranks the evidence.
    fn judge(&self, row: &Row) -> Verdict {
        match (self.totals.judge(row), self.keep_totals) {
            (Verdict::Data, _) | (_, Some(true)) => Verdict::Data,
            (_, Some(false)) => Verdict::Total,
            (verdict, None) => verdict,
        }
    }

    fn keep(&mut self, row: &Row) -> Result<()> {
        self.check_length(row);
        self.totals.add(row);
        (self.on_data)(row)
    }

    fn keep_in_doubt(&mut self, row: &Row) -> Result<()> {
        self.report(RemarkKind::MaybeTotals, row);
        self.keep(row)
    }

    fn leave_out(&mut self, kind: RemarkKind, total: &Row) {
        self.report(kind, total);
        self.totals.end_group();
    }

    fn check_length(&mut self, row: &Row) {
        let width = self.layout.names.len();
        if !self.is_delimited || width == 0 || row.fields.len() == width {
            return;
        }
        let is_longer_than = |header: &Row| row.width() > header.fields.len();
        if row.fields.len() < width {
            self.report(RemarkKind::ShortRows, row);
        } else if self.layout.header.iter().all(is_longer_than) {
            self.report(RemarkKind::LongRows, row);
        }
    }

    fn report(&mut self, kind: RemarkKind, row: &Row) {
        let remark = self.remark(kind);
        let example = if remark.count < MAX_QUOTED_ROWS {
            row.excerpt()
        } else {
            String::new()
        };
        remark.add(row.line, &example);
    }

    /// The remark of that kind, which is created if it is the first.
    fn remark(&mut self, kind: RemarkKind) -> &mut Remark {
        let remarks = &mut self.leftovers.remarks;
        let index = remarks
            .iter()
            .position(|remark| remark.kind == kind)
            .unwrap_or(remarks.len());
        if index == remarks.len() {
            remarks.push(Remark::new(kind, ""));
        }
        &mut remarks[index]
    }
}
