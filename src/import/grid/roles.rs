//! Which columns say what a row is about, and which hold figures that could be added up.

use super::classes::{Class, Classes};
use super::row::Row;
use super::summary_labels::SummaryLabel;
use crate::domain::text::folded_words;
use crate::import::cell::{Cell, Unit};
use crate::language::lexicon::WordList;

pub struct Roles {
    /// The columns of numbers, less those that identify something.
    pub measures: Vec<usize>,
    /// All the others.
    pub dimensions: Vec<usize>,
    /// The dimensions that a record is expected to fill. An optional comment is not among them.
    pub keys: Vec<usize>,
    /// The measures that are not rates or prices, so that a row of totals holds their sums.
    pub amounts: Vec<usize>,
    /// Its rows are dated entries, among which a balance stands out.
    pub is_ledger: bool,
}

impl Roles {
    /// `rows` are the first ones under the header.
    pub fn of(rows: &[Row], classes: &Classes, names: &[String]) -> Self {
        let count_filled = |column: usize| {
            let cells = rows.iter().map(|row| row.cell(column));
            cells.filter(|cell| !matches!(cell, Cell::Empty)).count()
        };
        let is_usually_filled = |column: usize| count_filled(column) * 2 > rows.len();
        let columns: Vec<_> = (0..classes.columns.len())
            .filter(|&column| count_filled(column) > 0)
            .collect();

        let (mut measures, others): (Vec<usize>, Vec<usize>) = columns
            .iter()
            .partition(|&&column| classes.get(column) == Class::Number);
        let has_only_numbers = !others.into_iter().any(is_usually_filled);
        let last_number = measures.last().copied();
        measures.retain(|&column| {
            let is_first = columns.first() == Some(&column);
            let is_named_as_key = names.get(column).is_some_and(|name| names_a_key(name));
            let is_identifier = (is_first || is_named_as_key) && holds_integers(rows, column);
            !(is_identifier || (is_first && has_only_numbers))
        });
        if measures.is_empty() {
            measures.extend(last_number);
        }

        let mut dimensions = columns;
        dimensions.retain(|column| measures.binary_search(column).is_err());
        // A group's label may be written only once, but it comes before the key of its rows.
        let last_key = dimensions
            .iter()
            .rposition(|&column| is_usually_filled(column));
        let is_amount = |column: &usize| {
            !names.get(*column).is_some_and(|name| names_a_rate(name))
                && !holds_percentages(rows, *column)
        };
        let is_balance =
            |row: &&Row| matches!(SummaryLabel::in_row(row), Some((SummaryLabel::Balance, _)));
        Self {
            amounts: measures.iter().copied().filter(is_amount).collect(),
            is_ledger: classes.columns.contains(&Class::Date)
                && rows.iter().filter(is_balance).count() < rows.len(),
            keys: dimensions[..last_key.map_or(0, |last| last + 1)].to_vec(),
            measures,
            dimensions,
        }
    }
}

/// Such as `client_id` or « Code client ».
fn names_a_key(name: &str) -> bool {
    let words = folded_words(name);
    let mut ends = words.first().into_iter().chain(words.last());
    ends.any(|word| WordList::KeyColumn.contains(word))
}

fn names_a_rate(name: &str) -> bool {
    let words = folded_words(name);
    name.contains('%')
        || WordList::RatioColumn.contains_any(&words)
        || WordList::PriceColumn.contains_any(&words)
}

fn holds_percentages(rows: &[Row], column: usize) -> bool {
    rows.iter().any(|row| match row.cell(column) {
        Cell::Number(number) => matches!(number.unit, Some(Unit::Percent | Unit::Fraction)),
        _ => false,
    })
}

fn holds_integers(rows: &[Row], column: usize) -> bool {
    rows.iter().all(|row| match row.cell(column) {
        Cell::Number(number) => number.whole().is_some(),
        _ => true,
    })
}
