//! Walks the rows under the header, and sets aside those that are not data. Each one that goes is in a remark.

use std::ops::ControlFlow;

use super::ahead::each_row;
use super::classes::{Class, has_values};
use super::layout::{Layout, is_note};
use super::row::{Grid, Row};
use super::totals::Totals;
use crate::domain::{Remark, RemarkKind};
use crate::import::Result;
use crate::import::cell::Cell;

/// More doubtful rows in a row than this are data.
const MAX_FOOTER_ROWS: usize = 30;

pub type Keep<'a> = &'a mut dyn FnMut(&Row) -> Result<()>;

#[derive(Default)]
pub struct Walked {
    pub remarks: Vec<Remark>,
    /// The line where another table begins.
    pub next_table: Option<u64>,
}

struct Walk<'a> {
    layout: &'a Layout,
    is_delimited: bool,
    keep_totals: Option<bool>,
    totals: Totals,
    /// Rows that are a footer if no data follows them.
    doubtful: Vec<Row>,
    keep: Keep<'a>,
    walked: Walked,
}

pub fn walk(
    grid: &dyn Grid,
    layout: &Layout,
    keep_totals: Option<bool>,
    max_rows: usize,
    keep: Keep,
) -> Result<Walked> {
    let is_named = |index| {
        layout.header.is_empty()
            || layout
                .names
                .get(index)
                .is_some_and(|name: &String| !name.is_empty())
    };
    let (totals, is_delimited) = (Totals::new(&layout.classes, is_named), grid.is_delimited());
    let mut walk = Walk {
        layout,
        is_delimited,
        keep_totals,
        totals,
        doubtful: Vec::new(),
        keep,
        walked: Walked::default(),
    };
    let mut count = 0;
    each_row(grid, layout.first_line, |row| {
        walk.consider(row)?;
        count += 1;
        Ok(if count < max_rows && walk.walked.next_table.is_none() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        })
    })?;
    walk.end()?;
    Ok(walk.walked)
}

impl Walk<'_> {
    fn consider(&mut self, row: &Row) -> Result<()> {
        let is_header =
            |header: &Row| (0..header.span()).all(|index| header.text(index) == row.text(index));
        if self
            .layout
            .header
            .iter()
            .any(|header| header.span() > 1 && is_header(header))
        {
            self.note(RemarkKind::RepeatedHeaders, row);
            return Ok(());
        }
        if self.is_doubtful(row) && self.doubtful.len() < MAX_FOOTER_ROWS {
            self.doubtful.push(row.clone());
            return Ok(());
        }
        if !self.doubtful.is_empty() {
            self.settle_doubts(row)?;
        }
        if self.walked.next_table.is_some() {
            Ok(())
        } else {
            self.accept(row)
        }
    }

    fn is_doubtful(&self, row: &Row) -> bool {
        if self.layout.classes.usual_count == 1 {
            return false;
        }
        match row.filled().take(3).count() {
            1 => row.cells.iter().any(|cell| matches!(cell, Cell::Text)),
            count => {
                let may_be_header = row.blanks_before > 0 || !self.doubtful.is_empty();
                (count == 2 && !has_values(row) && is_note(row))
                    || (may_be_header && self.is_header(row))
            }
        }
    }

    fn is_header(&self, row: &Row) -> bool {
        row.count() > 1
            && !is_note(row)
            && !has_values(row)
            && self.layout.classes.fit(row).clashes > 0
    }

    /// Data follows the doubtful rows, so they are data too, or comments, or the top of another table.
    fn settle_doubts(&mut self, next: &Row) -> Result<()> {
        let doubtful = std::mem::take(&mut self.doubtful);
        let gap = doubtful.iter().position(|row| row.blanks_before > 0);
        let heads_a_table =
            doubtful.last().is_some_and(|row| self.is_header(row)) && has_values(next);
        let end = gap.filter(|_| heads_a_table);
        self.walked.next_table = end.map(|end| doubtful[end].line);
        for row in &doubtful[..end.unwrap_or(doubtful.len())] {
            if row.count() <= 2 && self.cannot_be_data(row) {
                self.note(RemarkKind::Footers, row)
            } else {
                self.accept(row)?
            }
        }
        Ok(())
    }

    fn cannot_be_data(&self, row: &Row) -> bool {
        let is_misplaced = row
            .filled()
            .all(|index| self.layout.classes.get(index) != Class::Text);
        is_note(row) || (row.count() == 1 && is_misplaced)
    }

    fn end(&mut self) -> Result<()> {
        let mut is_footer = false;
        for row in std::mem::take(&mut self.doubtful) {
            // A last row that has a name and nothing else may well be a record.
            let is_sentence =
                row.first_text().split_whitespace().count() > 4 || row.first_text().contains(':');
            let is_unpadded = self.is_delimited && row.fields.len() == 1;
            is_footer |=
                row.blanks_before > 0 || is_sentence || is_unpadded || self.cannot_be_data(&row);
            if is_footer {
                self.note(RemarkKind::Footers, &row)
            } else {
                self.accept(&row)?
            }
        }
        Ok(())
    }

    fn accept(&mut self, row: &Row) -> Result<()> {
        if row.blanks_before > 0 {
            let remark = self.remark(RemarkKind::EmptyRows);
            remark.count += row.blanks_before;
        }
        match (
            self.totals.judge(row, &self.layout.classes),
            self.keep_totals,
        ) {
            (None, _) | (_, Some(true)) => {}
            (Some(RemarkKind::MaybeTotals), None) => self.note(RemarkKind::MaybeTotals, row),
            (Some(kind), choice) => {
                self.note(
                    if choice.is_some() {
                        RemarkKind::Totals
                    } else {
                        kind
                    },
                    row,
                );
                self.totals.end_group();
                return Ok(());
            }
        }
        let width = self.layout.names.len();
        if self.is_delimited && width > 0 && row.fields.len() != width {
            if row.fields.len() < width {
                self.note(RemarkKind::ShortRows, row);
            } else if row.span()
                > self
                    .layout
                    .header
                    .iter()
                    .map(|header| header.fields.len())
                    .max()
                    .unwrap_or(0)
            {
                self.note(RemarkKind::LongRows, row);
            }
        }
        self.totals.add(row);
        (self.keep)(row)
    }

    fn note(&mut self, kind: RemarkKind, row: &Row) {
        let remark = self.remark(kind);
        let quote = if remark.count < 10 {
            row.quote()
        } else {
            String::new()
        };
        remark.add(row.line, &quote);
    }

    fn remark(&mut self, kind: RemarkKind) -> &mut Remark {
        let remarks = &mut self.walked.remarks;
        let index = remarks
            .iter()
            .position(|remark| remark.kind == kind)
            .unwrap_or_else(|| {
                remarks.push(Remark::new(kind, ""));
                remarks.len() - 1
            });
        &mut remarks[index]
    }
}
