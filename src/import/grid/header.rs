//! Guesses which of the first rows of a table are its header.

use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};

use super::classes::{Classes, has_values};
use super::row::Row;
use crate::import::cell::{Cell, Origin};

const YEARS: RangeInclusive<i128> = 1900..=2100;
const NEAR_YEARS: RangeInclusive<i128> = 1500..=2500;
/// How many columns it takes to trust a header of 1, 2, 3…
const MIN_NUMBERED_COLUMNS: usize = 4;
/// How many later rows are compared with a header of numbers.
const COMPARED_ROWS: usize = 3;
/// How far down a title that holds a value is looked for.
const MAX_DATED_TITLE_ROWS: usize = 3;

/// The positions of the rows of the header, if there is one.
pub fn guess(rows: &[Row], classes: &Classes, max_rows: usize) -> Option<Range<usize>> {
    let table = Table {
        rows,
        classes,
        max_rows,
    };
    if classes.are_all_text() {
        table.header_above_text()
    } else {
        table.header_above_values()
    }
}

struct Table<'a> {
    rows: &'a [Row],
    classes: &'a Classes,
    /// How many rows the header may have.
    max_rows: usize,
}

/// How well a row would do as the header. The fields are compared in order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_not_note: bool,
    labels: usize,
}

impl Table<'_> {
    /// With no values to go by, the header is the first full row that is not a title.
    fn header_above_text(&self) -> Option<Range<usize>> {
        let has_room_for_titles = self.rows.len() >= 3;
        let is_skipped =
            |row: &Row| has_room_for_titles && (row.is_note() || self.is_scattered_title(row));
        let index = self
            .rows
            .iter()
            .position(|row| self.classes.is_full(row) && !is_skipped(row))?;
        let row = &self.rows[index];
        let below = &self.rows[index + 1..];
        if recurs(row, below) {
            return None;
        }
        let has_two_rows = row.has_merged_cells()
            && below
                .first()
                .is_some_and(|next| are_one_header(row, next) && names_only_groups(row, next));
        Some(if has_two_rows {
            index..index + 2
        } else {
            index..index + 1
        })
    }

    /// Such as « Liste du personnel », then empty cells, then « Confidentiel ».
    fn is_scattered_title(&self, row: &Row) -> bool {
        let has_gaps = row.filled_count() < row.width().min(self.classes.usual_count);
        has_gaps && !row.text(0).is_empty() && !row.has_merged_cells()
    }

    /// The header is the fullest row of labels above the data, with the row above or below it if they go together.
    fn header_above_values(&self) -> Option<Range<usize>> {
        let count = self.rows.len();
        let first_data = (0..count)
            .find(|&index| self.is_data(index))
            .unwrap_or(count);
        let candidates = (0..first_data).filter(|&index| self.may_be_header(index));
        // Of equals, `max_by_key` gives the last. We want the first, except above a single column, where a title is
        // as full as the header.
        let best = if self.classes.is_single_column() {
            candidates.max_by_key(|&index| self.rank(index))?
        } else {
            candidates.rev().max_by_key(|&index| self.rank(index))?
        };
        for upper in best.saturating_sub(1)..=best {
            let lower = upper + 1;
            if lower < first_data
                && self.holds_labels(lower)
                && are_one_header(&self.rows[upper], &self.rows[lower])
            {
                return Some(self.with_third_row(upper..lower + 1));
            }
        }
        Some(best..best + 1)
    }

    fn with_third_row(&self, header: Range<usize>) -> Range<usize> {
        let has_row_of_groups = header.len() < self.max_rows
            && header.start > 0
            && names_groups_of(&self.rows[header.start - 1], &self.rows[header.start]);
        if has_row_of_groups {
            header.start - 1..header.end
        } else {
            header
        }
    }

    fn holds_labels(&self, index: usize) -> bool {
        let row = &self.rows[index];
        let fit = self.classes.fit(row);
        (fit.clashes > 0 && fit.clashes >= fit.matches)
            || has_numbers_as_labels(row, &self.rows[index + 1..])
    }

    fn is_data(&self, index: usize) -> bool {
        let row = &self.rows[index];
        self.classes.is_full(row)
            && self.classes.fit(row).matches > 0
            && !self.holds_labels(index)
            && !row.is_note()
            && !self.is_dated_title(index)
    }

    /// A title may hold a date or a number. It is told from data by the fuller row of labels under it.
    fn is_dated_title(&self, index: usize) -> bool {
        let Some(next) = self.rows.get(index + 1) else {
            return false;
        };
        index < MAX_DATED_TITLE_ROWS
            && next.filled_count() > self.rows[index].filled_count()
            && !has_values(next)
            && self.holds_labels(index + 1)
    }

    fn may_be_header(&self, index: usize) -> bool {
        let row = &self.rows[index];
        let reaches_past_the_middle = row.width() * 2 > self.classes.columns.len();
        self.holds_labels(index) && (self.classes.is_full(row) || reaches_past_the_middle)
    }

    fn rank(&self, index: usize) -> Rank {
        let row = &self.rows[index];
        let mut labels = row.filled_count();
        // A header often leaves its first cell empty, above the names of the rows.
        if row.text(0).is_empty() {
            labels += 1;
        }
        Rank {
            is_not_note: !row.is_note(),
            labels,
        }
    }
}

/// Whether one of the row's texts comes back among its column's values, as the name of a column does not.
fn recurs(row: &Row, below: &[Row]) -> bool {
    row.filled().any(|index| {
        let other_rows = below.iter().filter(|other| other.fields != row.fields);
        other_rows
            .filter(|other| other.text(index) == row.text(index))
            .count()
            > 1
    })
}

/// Years, or 1, 2, 3…, above columns that hold other numbers.
fn has_numbers_as_labels(row: &Row, below: &[Row]) -> bool {
    let columns: Vec<_> = row
        .filled()
        .filter(|&index| !matches!(row.cell(index), Cell::Text))
        .collect();
    if columns.is_empty() || below.is_empty() || !is_series(row, &columns) {
        return false;
    }
    let is_alike = |other: &Row| match columns[..] {
        // One year alone is weak evidence, so the column must be nothing like it.
        [column] => integer_at(other, column).is_some_and(|value| NEAR_YEARS.contains(&value)),
        _ => is_series(other, &columns),
    };
    !below.iter().take(COMPARED_ROWS).any(is_alike)
}

fn is_series(row: &Row, columns: &[usize]) -> bool {
    let values: Option<Vec<_>> = columns
        .iter()
        .map(|&index| integer_at(row, index))
        .collect();
    let Some(values) = values else {
        return false;
    };
    let are_years = values.iter().all(|value| YEARS.contains(value));
    let counts_up = values.len() >= MIN_NUMBERED_COLUMNS
        && columns[0] > 0
        && values.windows(2).all(|pair| pair[1] == pair[0] + 1);
    are_years || counts_up
}

fn integer_at(row: &Row, index: usize) -> Option<i128> {
    match row.cell(index) {
        Cell::Number(number) => number.whole(),
        _ => None,
    }
}

/// Whether `upper` names groups of the columns that `lower` names.
fn are_one_header(upper: &Row, lower: &Row) -> bool {
    let is_title = upper.filled_count() <= 1 && upper.filled().next() == lower.filled().next();
    if lower.blanks_before > 0 || is_title || upper.is_note() {
        return false;
    }
    upper.has_merged_cells()
        || has_repeated_text(upper)
        || (upper.filled_count() < lower.filled_count() && has_repeated_text(lower))
        || (fills_a_gap_in(upper, lower) && fills_a_gap_in(lower, upper))
}

/// A stricter test, since what stands above two rows of a header is most often a title.
fn names_groups_of(upper: &Row, lower: &Row) -> bool {
    let groups: Vec<_> = upper.filled().filter(|&index| index > 0).collect();
    let has_groups = groups.len() > 1 || (groups.len() == 1 && upper.has_merged_cells());
    has_groups
        && groups.iter().all(|&index| !lower.is_empty_at(index))
        && are_one_header(upper, lower)
}

/// A name that covers one column needs no second one. If the row under it has one, that row is a record.
fn names_only_groups(upper: &Row, lower: &Row) -> bool {
    let mut single_names = upper
        .filled()
        .filter(|&index| upper.origin(index + 1) != Origin::Merged);
    single_names.all(|index| lower.is_empty_at(index) || lower.text(index) == upper.text(index))
}

fn has_repeated_text(row: &Row) -> bool {
    let texts: HashSet<_> = row.filled().map(|index| row.text(index)).collect();
    texts.len() < row.filled_count()
}

fn fills_a_gap_in(row: &Row, other: &Row) -> bool {
    row.filled().any(|index| other.text(index).is_empty())
}
