//! Divides the first rows of a grid into titles, a header, captions and data.

use std::ops::Range;

use super::classes::{Class, Classes, has_values};
use super::notations::Notations;
use super::roles::Roles;
use super::row::Row;
use super::{header, names};
use crate::domain::{Remark, RemarkKind};
use crate::import::cell::Cell;

const MAX_PREAMBLE_ROWS: usize = 20;
const MAX_HEADER_ROWS: usize = 3;
const MAX_CAPTION_ROWS: usize = 5;
/// The `header_row` with which a person says that there is no header.
const NO_HEADER: u64 = 0;

/// What is known of a table before its rows are looked at.
#[derive(Clone, Copy, Default)]
pub struct Givens {
    /// The line that the person chose, if any.
    pub header_row: Option<u64>,
    pub counts_from_1904: bool,
    /// As in the first release, the header has two rows at most, and no column has a notation.
    pub keeps_first_columns: bool,
}

pub struct Layout {
    /// As the header has them, so some may be blank or repeated.
    pub names: Vec<String>,
    /// Up to three rows, or none.
    pub header: Vec<Row>,
    /// The rows above the header.
    pub titles: Vec<Row>,
    /// Those between the header and the data.
    pub captions: Vec<Row>,
    pub notations: Notations,
    pub first_data_line: u64,
    pub classes: Classes,
    pub roles: Roles,
    pub remarks: Vec<Remark>,
}

impl Layout {
    pub fn find(head: &[Row], givens: Givens) -> Self {
        let header_row = givens.header_row;
        let max_header_rows = MAX_HEADER_ROWS - usize::from(givens.keeps_first_columns);
        let start = match header_row {
            Some(line) => head.iter().position(|row| row.line >= line).unwrap_or(0),
            None => preamble_length(head),
        };
        let (preamble, after_preamble) = head.split_at(start);
        let rows = first_table(after_preamble);
        let classes = Classes::of(rows);

        let header_range = match header_row {
            Some(NO_HEADER) => 0..0,
            Some(_) => 0..1,
            None => header::guess(rows, &classes, max_header_rows)
                .unwrap_or_else(|| empty_range_before_data(rows, &classes)),
        };
        let header = &rows[header_range.clone()];
        let is_guessed = header_row.is_none();
        let mut captions: &[Row] = &[];
        if is_guessed && !header.is_empty() {
            captions = leading_captions(&rows[header_range.end..], &classes);
        }
        let first_data_line = match captions.last().or(rows[..header_range.end].last()) {
            Some(row_above) => row_above.line + 1,
            None => rows.first().map_or(0, |row| row.line),
        };

        let header_kind = match header {
            [] => RemarkKind::NoHeader,
            [row] if is_guessed => confidence_in_header(row, after_preamble, &classes),
            [_] => RemarkKind::Header,
            [_, _] => RemarkKind::TwoRowHeader,
            _ => RemarkKind::ThreeRowHeader,
        };
        let titles = [preamble, &rows[..header_range.start]].concat();
        let mut remarks = vec![remark_quoting(header_kind, header)];
        remarks.extend(remark_quoting(RemarkKind::Titles, titles.iter().chain(captions)).if_any());
        let names = names::from_header(header);

        let first_data = header_range.end + captions.len();
        let mut notations = Notations::default();
        if !givens.keeps_first_columns {
            notations = Notations::find(&rows[first_data..], &names, givens.counts_from_1904);
        }
        // A notation turns texts into values, so the columns are judged again.
        let mut read_rows = rows.to_vec();
        for row in &mut read_rows[first_data..] {
            notations.apply(row);
        }
        let classes = Classes::of(&read_rows);
        Self {
            roles: Roles::of(&read_rows[first_data..], &classes, &names),
            names,
            header: header.to_vec(),
            titles,
            captions: captions.to_vec(),
            notations,
            first_data_line,
            classes,
            remarks,
        }
    }

    /// Whether a row is one of the header's, printed again.
    #[inline]
    pub fn repeats_header(&self, row: &Row) -> bool {
        self.header.iter().any(|header| {
            let has_same_text = |index| header.text(index) == row.text(index);
            // Lengths are quicker to compare, and tell most rows apart.
            header.text_length(0) == row.text_length(0)
                && header.width() > 1
                && (0..header.width()).all(has_same_text)
        })
    }

    /// `None` if the header gives that column no name.
    pub fn name_in_header(&self, index: usize) -> Option<&String> {
        self.names.get(index).filter(|name| !name.is_empty())
    }
}

fn remark_quoting<'a>(kind: RemarkKind, rows: impl IntoIterator<Item = &'a Row>) -> Remark {
    let mut remark = Remark::new(kind, "");
    for row in rows {
        remark.add(row.line, &row.excerpt());
    }
    remark
}

fn confidence_in_header(header: &Row, rows: &[Row], classes: &Classes) -> RemarkKind {
    if classes.fit(header).matches == 1 {
        RemarkKind::MaybeHeader
    } else if classes.are_all_text() && !names::look_like_names(header, rows) {
        RemarkKind::AssumedHeader
    } else {
        RemarkKind::Header
    }
}

/// Where the header would be, if there were one.
fn empty_range_before_data(rows: &[Row], classes: &Classes) -> Range<usize> {
    let is_data = |row: &Row| {
        row.filled_count() > 1 || classes.is_single_column() || classes.fit(row).matches > 0
    };
    let first_data = rows.iter().position(is_data).unwrap_or(0);
    first_data..first_data
}

/// A few narrow rows, then a blank one, are a preamble even if they hold values.
fn preamble_length(head: &[Row]) -> usize {
    (1..head.len().min(MAX_PREAMBLE_ROWS))
        .rfind(|&index| ends_preamble(head, index))
        .unwrap_or(0)
}

/// Whether the rows before `index` are a preamble.
fn ends_preamble(head: &[Row], index: usize) -> bool {
    let (above, table) = head.split_at(index);
    let first = &table[0];
    let table_width = table
        .iter()
        .take(2)
        .map(Row::filled_count)
        .max()
        .unwrap_or(0);
    if first.blanks_before == 0 || table_width <= 1 || first.is_note() {
        return false;
    }
    let is_narrow =
        |row: &Row| row.is_note() || (row.filled_count() <= 2 && row.filled_count() < table_width);
    if !above.iter().all(is_narrow) || are_a_table(above) {
        return false;
    }
    if !has_values(first) {
        return true;
    }
    // A blank row may also separate a header from its data, or two rows of data.
    let previous = &above[index - 1];
    let may_follow_header = previous.filled_count() > 1 && !previous.is_note();
    !may_follow_header && !above.iter().any(has_values)
}

/// Whether the rows hold a column of numbers, as a table does and a list of details about an export does not.
fn are_a_table(rows: &[Row]) -> bool {
    let has_number = |row: &Row| {
        row.cells
            .iter()
            .skip(1)
            .any(|cell| matches!(cell, Cell::Number(_)))
    };
    rows.iter()
        .filter(|row| has_number(row) && !row.is_note())
        .count()
        >= 2
}

/// The rows before any second table, whose columns may hold other things.
fn first_table(rows: &[Row]) -> &[Row] {
    for (index, row) in rows.iter().enumerate() {
        let may_be_header = row.blanks_before > 0 && row.filled_count() > 1 && !has_values(row);
        if may_be_header && are_a_table(&rows[..index]) {
            return &rows[..index];
        }
    }
    rows
}

fn leading_captions<'a>(rows: &'a [Row], classes: &Classes) -> &'a [Row] {
    let captions = rows
        .iter()
        .take(MAX_CAPTION_ROWS)
        .take_while(|row| is_caption(row, classes));
    &rows[..captions.count()]
}

/// Units or details under the header: words where there should be values, and nothing else.
fn is_caption(row: &Row, classes: &Classes) -> bool {
    let fit = classes.fit(row);
    let may_be_unit =
        |index| classes.get(index) != Class::Text || row.text(index).starts_with(['(', '[', '-']);
    let is_dashes = row
        .filled()
        .all(|index| row.text(index).bytes().all(|byte| byte == b'-'));
    let is_heading = row.width() == 1 && !row.text(0).starts_with(['(', '[', '-']);
    !classes.is_single_column()
        && !is_heading
        && fit.matches == 0
        && (fit.clashes > 0 || is_dashes)
        && row.filled().all(may_be_unit)
}
