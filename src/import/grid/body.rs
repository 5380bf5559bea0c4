//! Walks the rows under the header, and sets aside those that are not data. A remark counts each one that goes.

use std::ops::ControlFlow;
use std::{mem, slice};

use super::batches::for_each_batch;
use super::classes::{Class, has_values};
use super::layout::Layout;
use super::outline::Outline;
use super::reconciliation::LastTotals;
use super::row::{Grid, Row};
use super::totals::{Totals, Verdict};
use crate::domain::text::{clip, one_line};
use crate::domain::{Choices, JudgedRow, Remark, RemarkKind};
use crate::import::Result;
use crate::import::cell::Cell;

/// A longer run of doubtful rows is data.
const MAX_FOOTER_ROWS: usize = 30;
/// More words than this make a sentence.
const MAX_WORDS_IN_NAME: usize = 4;
/// A remark keeps only a few examples, and quoting every row would be slow.
const MAX_QUOTED_ROWS: u64 = 10;
/// How many rows of each fate the person can settle one by one.
const MAX_JUDGED_ROWS: usize = 30;
const MAX_JUDGED_BYTES: usize = 200;

type OnData<'a> = &'a mut (dyn FnMut(&[Row]) -> Result<()> + Send);

/// The rows of a grid that are under its header.
#[derive(Clone, Copy)]
pub struct Body<'a> {
    pub grid: &'a dyn Grid,
    pub layout: &'a Layout,
    pub outline: &'a Outline,
    pub choices: &'a Choices,
}

/// What a walk found besides the data.
#[derive(Default)]
pub struct Leftovers {
    pub remarks: Vec<Remark>,
    pub judged_rows: Vec<JudgedRow>,
    /// The line where another table begins.
    pub next_table_line: Option<u64>,
}

impl Body<'_> {
    /// Looks at up to `max_rows` rows, and gives those that are data to `on_data`.
    pub fn walk(self, max_rows: usize, on_data: OnData) -> Result<Leftovers> {
        let layout = self.layout;
        let mut walk = Walk {
            layout,
            outline: self.outline,
            is_delimited: self.grid.is_delimited(),
            choices: self.choices,
            totals: Totals::new(&layout.classes, &layout.roles),
            held: Vec::new(),
            last_totals: LastTotals::default(),
            doubtful: Vec::new(),
            on_data,
            leftovers: Leftovers::default(),
        };
        let mut rows_left = max_rows;
        let visit = |rows: &[Row]| {
            let rows = &rows[..rows.len().min(rows_left)];
            walk.visit_all(rows)?;
            rows_left -= rows.len();
            if rows_left == 0 || walk.has_reached_next_table() {
                return Ok(ControlFlow::Break(()));
            }
            Ok(ControlFlow::Continue(()))
        };
        for_each_batch(self.grid, layout.first_data_line, &layout.notations, visit)?;
        walk.settle_last_rows()?;
        let remarks = &mut walk.leftovers.remarks;
        if remarks
            .iter()
            .all(|remark| remark.kind != RemarkKind::PartialRows)
        {
            remarks.extend(walk.last_totals.reconcile(&walk.totals, layout));
        }
        Ok(walk.leftovers)
    }
}

struct Walk<'a> {
    layout: &'a Layout,
    outline: &'a Outline,
    is_delimited: bool,
    choices: &'a Choices,
    totals: Totals<'a>,
    /// Rows that sum the table up if no data follows them, with the remark that each then gets.
    held: Vec<(Row, RemarkKind)>,
    last_totals: LastTotals,
    /// Rows that are a footer if no data follows them.
    doubtful: Vec<Row>,
    on_data: OnData<'a>,
    leftovers: Leftovers,
}

impl Walk<'_> {
    /// Most rows are plain records, which are passed on many at a time.
    fn visit_all(&mut self, mut rows: &[Row]) -> Result<()> {
        while !rows.is_empty() && !self.has_reached_next_table() {
            let plain = self.count_plain_records(rows);
            if plain > 0 {
                let records = &rows[..plain];
                self.totals.add(records);
                self.last_totals.clear();
                (self.on_data)(records)?;
            }
            let Some((other, rest)) = rows[plain..].split_first() else {
                break;
            };
            self.visit(other)?;
            rows = rest;
        }
        Ok(())
    }

    /// How many of the first rows [`Self::visit`] would keep as they are, with nothing to note.
    fn count_plain_records(&self, rows: &[Row]) -> usize {
        if !self.held.is_empty() || !self.doubtful.is_empty() {
            return 0;
        }
        let is_plain = |row: &&Row| {
            row.blanks_before == 0
                && self.has_usual_length(row)
                && !self.outline.concerns(row)
                && !self.layout.repeats_header(row)
                && !self.is_doubtful(row)
                && self.totals.is_plainly_data(row)
        };
        rows.iter().take_while(is_plain).count()
    }

    fn visit(&mut self, row: &Row) -> Result<()> {
        if self.layout.repeats_header(row) {
            self.report(RemarkKind::RepeatedHeaders, row);
            return Ok(());
        }
        let is_in_outline = self.outline.summaries.contains_key(&row.line);
        if !is_in_outline && self.is_doubtful(row) && self.doubtful.len() < MAX_FOOTER_ROWS {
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

    #[inline]
    fn is_doubtful(&self, row: &Row) -> bool {
        if self.layout.classes.is_single_column() {
            return false;
        }
        let filled = row.filled_count();
        if filled == 1 {
            return row.cells.iter().any(|cell| matches!(cell, Cell::Text));
        }
        if filled == 2 && !has_values(row) && row.is_note() {
            return true;
        }
        let follows_a_break = row.blanks_before > 0 || !self.doubtful.is_empty();
        follows_a_break && self.layout.classes.look_like_header(row)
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
            .is_some_and(|row| self.layout.classes.look_like_header(row));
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
        self.leave_out_held_rows();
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
        if let Some(&kind) = self.outline.summaries.get(&row.line) {
            self.keep_held_rows()?;
            if self.choice_for(row) == Some(true) {
                self.note_judged(row, true);
                return self.keep(row);
            }
            self.note_judged(row, false);
            self.report(kind, row);
            if self.outline.has_summaries_below && kind == RemarkKind::GroupRows {
                self.totals.end_group();
            }
            return Ok(());
        }
        if !self.held.is_empty() {
            match self.judge(row) {
                Verdict::Total | Verdict::UnprovenTotal | Verdict::Summary => {
                    self.leave_out_held_rows();
                }
                Verdict::SummaryIfLast if self.held.len() < MAX_FOOTER_ROWS => {}
                _ => self.keep_held_rows()?,
            }
        }
        match self.judge(row) {
            Verdict::Data => self.keep(row)?,
            Verdict::KeptByChoice => {
                self.note_judged(row, true);
                self.keep(row)?;
            }
            Verdict::MaybeTotal => self.keep_in_doubt(row)?,
            Verdict::Total => self.leave_out(RemarkKind::Totals, row),
            Verdict::UnprovenTotal => self.leave_out(RemarkKind::UnprovenTotals, row),
            Verdict::Summary => self.leave_out(RemarkKind::Summaries, row),
            Verdict::TotalIfLast => self.hold(RemarkKind::Totals, row),
            Verdict::UnprovenTotalIfLast => self.hold(RemarkKind::UnprovenTotals, row),
            Verdict::SummaryIfLast => self.hold(RemarkKind::Summaries, row),
        }
        Ok(())
    }

    /// The person's choice outranks the evidence.
    fn judge(&self, row: &Row) -> Verdict {
        let verdict = match self.totals.judge(row) {
            Verdict::Data if self.outline.doubtful.contains_key(&row.line) => Verdict::MaybeTotal,
            verdict => verdict,
        };
        if verdict == Verdict::Data {
            return verdict;
        }
        match self.choice_for(row).or(self.choices.keep_totals) {
            Some(true) => Verdict::KeptByChoice,
            Some(false) => Verdict::Total,
            None => verdict,
        }
    }

    fn choice_for(&self, row: &Row) -> Option<bool> {
        let choices = &self.choices.keep_rows;
        if choices.is_empty() {
            return None;
        }
        choices.get(&judged_text(row)).copied()
    }

    fn note_judged(&mut self, row: &Row, is_kept: bool) {
        let rows = &mut self.leftovers.judged_rows;
        if rows.iter().filter(|row| row.is_kept == is_kept).count() < MAX_JUDGED_ROWS {
            rows.push(JudgedRow {
                line: row.line,
                text: judged_text(row),
                is_kept,
            });
        }
    }

    fn keep(&mut self, row: &Row) -> Result<()> {
        self.check_length(row);
        // A total does not count « dont export » again.
        if self.outline.doubtful.get(&row.line) != Some(&RemarkKind::PartialRows) {
            self.totals.add(slice::from_ref(row));
        }
        self.last_totals.clear();
        match self.outline.labels.get(&row.line) {
            Some(labels) => (self.on_data)(&[row.with_labels(labels)]),
            None => (self.on_data)(slice::from_ref(row)),
        }
    }

    fn keep_in_doubt(&mut self, row: &Row) -> Result<()> {
        let kind = self.outline.doubtful.get(&row.line).copied();
        self.report(kind.unwrap_or(RemarkKind::MaybeTotals), row);
        self.note_judged(row, true);
        self.keep(row)
    }

    fn leave_out(&mut self, kind: RemarkKind, row: &Row) {
        self.report(kind, row);
        self.note_judged(row, false);
        if kind == RemarkKind::Summaries {
            return;
        }
        self.last_totals.add(row);
        self.totals.end_group();
    }

    fn hold(&mut self, kind: RemarkKind, row: &Row) {
        self.held.push((row.clone(), kind));
        self.totals.hold();
    }

    fn keep_held_rows(&mut self) -> Result<()> {
        for (row, _) in mem::take(&mut self.held) {
            self.keep_in_doubt(&row)?;
        }
        Ok(())
    }

    fn leave_out_held_rows(&mut self) {
        for (row, kind) in mem::take(&mut self.held) {
            self.leave_out(kind, &row);
        }
    }

    fn has_usual_length(&self, row: &Row) -> bool {
        let width = self.layout.names.len();
        !self.is_delimited || width == 0 || row.fields.len() == width
    }

    fn check_length(&mut self, row: &Row) {
        if self.has_usual_length(row) {
            return;
        }
        let is_longer_than = |header: &Row| row.width() > header.fields.len();
        if row.fields.len() < self.layout.names.len() {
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

fn judged_text(row: &Row) -> String {
    clip(&one_line(&row.excerpt()), MAX_JUDGED_BYTES).into()
}
