//! Tells rows of totals from data. A label is not enough, since Total is a company too: the figures must add up.

use super::classes::{Class, Classes};
use super::row::Row;
use super::total_labels::{TotalLabel, may_contain_label};
use crate::import::cell::{ByMark, Cell, DecimalMark, Number};

/// A total of totals reaches back past the groups inside it.
const REMEMBERED_GROUPS: usize = 200;
/// A total may have been rounded, by a thousandth of itself at most and never by more than to one decimal.
const RELATIVE_ROUNDING: f64 = 1e-3;
const MAX_ROUNDING: f64 = 0.051;
/// The error of adding up floats, which grows with their sum.
const RELATIVE_FLOAT_ERROR: f64 = 1e-9;

#[derive(Clone, Copy)]
pub enum Verdict {
    Data,
    /// Its figures are the sums of rows above it.
    Total,
    /// It is labelled as a total and names nothing else, but its figures do not add up.
    UnprovenTotal,
    /// It has some sign of a total, and could as well be data.
    MaybeTotal,
}

/// The running sum of a column.
#[derive(Clone, Copy, Default)]
struct Sum {
    value: ByMark<f64>,
    /// How many numbers went into it, zeros apart.
    terms: u64,
}

/// How a row's figures compare with the sums of a group of rows.
#[derive(Default)]
struct Comparison {
    figures: usize,
    matching_figures: usize,
    /// The most terms in any sum that a figure matches.
    terms: u64,
}

pub struct Totals<'a> {
    classes: &'a Classes,
    sums: Vec<Sum>,
    /// The sums as they were at the top, and after each row of totals.
    group_starts: Vec<Vec<Sum>>,
    /// The columns that say what a row is about: those of text, codes and dates.
    key_columns: Vec<usize>,
    has_rows: bool,
}

impl<'a> Totals<'a> {
    pub fn new(classes: &'a Classes, is_named: impl Fn(usize) -> bool) -> Self {
        let width = classes.columns.len();
        let named: Vec<_> = (0..width).filter(|&index| is_named(index)).collect();
        let mut key_columns = named.clone();
        key_columns.retain(|&index| classes.get(index) != Class::Number);
        // In a table of numbers alone, the first column is the key.
        if key_columns.is_empty() && width > 1 {
            key_columns.extend(named.first());
        }
        let sums = vec![Sum::default(); width];
        Self {
            classes,
            group_starts: vec![sums.clone()],
            sums,
            key_columns,
            has_rows: false,
        }
    }

    pub fn add(&mut self, row: &Row) {
        self.has_rows = true;
        for (sum, cell) in self.sums.iter_mut().zip(&row.cells) {
            let Cell::Number(number) = cell else { continue };
            let value = number.value(DecimalMark::Point);
            sum.value.point += value;
            sum.value.comma += if number.is_ambiguous() {
                number.value(DecimalMark::Comma)
            } else {
                value
            };
            if number.digits != 0 {
                sum.terms += 1;
            }
        }
    }

    pub fn end_group(&mut self) {
        if self.group_starts.len() > REMEMBERED_GROUPS {
            // The top of the table stays, for the grand total.
            self.group_starts.remove(1);
        }
        self.group_starts.push(self.sums.clone());
    }

    pub fn judge(&self, row: &Row) -> Verdict {
        match strongest_label(row) {
            Some((label, column)) => self.judge_labelled(row, label, column),
            None => self.judge_unlabelled(row),
        }
    }

    /// With no label, a row can be a total only if it names nothing, or nothing but its group.
    fn judge_unlabelled(&self, row: &Row) -> Verdict {
        let empty_keys = self.count_empty_keys(row);
        let filled_keys = self.key_columns.len() - empty_keys;
        if empty_keys == 0 || filled_keys > 1 || has_date(row) {
            return Verdict::Data;
        }
        if filled_keys == 0 && self.mostly_adds_up(row, 2) {
            return Verdict::Total;
        }
        let lacks_last_key = self
            .key_columns
            .last()
            .is_some_and(|&column| is_empty(row, column));
        if lacks_last_key && self.wholly_adds_up(row) {
            return Verdict::Total;
        }
        // Such as « Solde au 31/03 », where a date should be.
        let has_words_for_date = text_columns(row).any(|column| {
            self.classes.get(column) == Class::Date
                && !row.text(column).starts_with(char::is_numeric)
        });
        if has_words_for_date {
            Verdict::MaybeTotal
        } else {
            Verdict::Data
        }
    }

    fn judge_labelled(&self, row: &Row, label: TotalLabel, label_column: usize) -> Verdict {
        let empty_keys = self.count_empty_keys(row);
        let other_keys = self
            .key_columns
            .iter()
            .filter(|&&column| column != label_column)
            .count();
        let mut later_keys = self
            .key_columns
            .iter()
            .filter(|&&column| column > label_column);
        let names_little_else = empty_keys > 0
            && empty_keys * 2 >= other_keys
            && later_keys.all(|&column| is_empty(row, column))
            && !has_date(row);
        let is_label_misplaced = self.classes.get(label_column) != Class::Text;
        let is_unlike_data = is_label_misplaced || names_little_else;

        // A group of one row proves nothing, unless other groups have had their totals.
        let has_seen_totals = self.group_starts.len() > 1;
        let min_terms = if is_unlike_data || has_seen_totals {
            1
        } else {
            2
        };
        if self.mostly_adds_up(row, min_terms) {
            return Verdict::Total;
        }
        let is_label_convincing = match label {
            TotalLabel::Plain | TotalLabel::WithName => true,
            TotalLabel::Average => empty_keys == other_keys,
            TotalLabel::Ambiguous => false,
        };
        if is_unlike_data && is_label_convincing && self.has_rows {
            return Verdict::UnprovenTotal;
        }
        let reads_as_subtotal = label == TotalLabel::WithName
            && !has_date(row)
            && begins_or_ends_with_total(row.text(label_column));
        if label == TotalLabel::Plain || is_unlike_data || reads_as_subtotal {
            Verdict::MaybeTotal
        } else {
            Verdict::Data
        }
    }

    fn count_empty_keys(&self, row: &Row) -> usize {
        self.key_columns
            .iter()
            .filter(|&&column| is_empty(row, column))
            .count()
    }

    /// Half of the figures are enough, since a row of totals may hold rates and averages too.
    fn mostly_adds_up(&self, row: &Row, min_terms: u64) -> bool {
        self.group_starts.iter().any(|start| {
            let comparison = self.compare(row, start);
            comparison.matching_figures * 2 >= comparison.figures && comparison.terms >= min_terms
        })
    }

    /// A stricter test: every figure must be a sum of the whole table, or of the last group.
    fn wholly_adds_up(&self, row: &Row) -> bool {
        let starts = [self.group_starts.first(), self.group_starts.last()];
        starts.into_iter().flatten().any(|start| {
            let comparison = self.compare(row, start);
            // A single figure is too often the sum of two others by chance.
            let min_terms = if comparison.figures > 1 { 2 } else { 3 };
            comparison.matching_figures == comparison.figures && comparison.terms >= min_terms
        })
    }

    fn compare(&self, row: &Row, group_start: &[Sum]) -> Comparison {
        let mut comparison = Comparison::default();
        for ((cell, end), start) in row.cells.iter().zip(&self.sums).zip(group_start) {
            let Cell::Number(number) = cell else { continue };
            comparison.figures += 1;
            if is_sum_between(number, start, end) {
                comparison.matching_figures += 1;
                comparison.terms = comparison.terms.max(end.terms - start.terms);
            }
        }
        comparison
    }
}

fn is_sum_between(number: &Number, start: &Sum, end: &Sum) -> bool {
    [DecimalMark::Point, DecimalMark::Comma]
        .into_iter()
        .any(|mark| {
            let value = number.value(mark);
            let sum = end.value[mark] - start.value[mark];
            let rounding = (value.abs() * RELATIVE_ROUNDING).min(MAX_ROUNDING);
            (value - sum).abs() <= rounding.max(value.abs() * RELATIVE_FLOAT_ERROR)
        })
}

/// The label, with its column.
fn strongest_label(row: &Row) -> Option<(TotalLabel, usize)> {
    if !may_contain_label(row.fields.as_slice()) {
        return None;
    }
    text_columns(row)
        .filter_map(|column| Some((TotalLabel::of(row.text(column))?, column)))
        .max()
}

fn begins_or_ends_with_total(text: &str) -> bool {
    let text = text.to_lowercase();
    text.starts_with("total ") || text.ends_with(" total")
}

fn text_columns(row: &Row) -> impl Iterator<Item = usize> {
    (0..row.cells.len()).filter(|&column| matches!(row.cell(column), Cell::Text))
}

fn is_empty(row: &Row, column: usize) -> bool {
    matches!(row.cell(column), Cell::Empty)
}

fn has_date(row: &Row) -> bool {
    row.cells.iter().any(|cell| matches!(cell, Cell::Moment(_)))
}
