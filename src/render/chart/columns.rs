//! Reads the columns of a result: their numbers and dates, and whether they count periods.
//!
//! In this folder, a column is given by its index in the result.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use jiff::civil::DateTime;

use crate::domain::text::folded_words;
use crate::domain::{Step, Value, cell_number, cell_text};
use crate::language::lexicon::WordList;

const PLAUSIBLE_YEARS: RangeInclusive<f64> = 1000.0..=2200.0;
const MONTHS: RangeInclusive<f64> = 1.0..=12.0;

pub fn cells(step: &Step, column: usize) -> impl Iterator<Item = &Value> {
    step.table.rows.iter().map(move |row| &row[column])
}

/// How many different combinations of values these columns have.
pub fn distinct_count(step: &Step, columns: &[usize]) -> usize {
    let mut combinations = HashSet::new();
    for row in &step.table.rows {
        let texts = columns.iter().map(|&column| cell_text(&row[column]));
        combinations.insert(texts.collect::<Vec<_>>());
    }
    combinations.len()
}

/// A cell as a date. `2023-08` is accepted too, since that is how `strftime` writes a month.
pub fn iso_date(cell: &Value) -> Option<DateTime> {
    let text = cell.as_str()?.trim_end_matches('Z');
    // The parser would also accept `20230801`, which is more likely to be a code.
    if text.as_bytes().get("YYYY".len()) != Some(&b'-') {
        return None;
    }
    if text.len() == "YYYY-MM".len() {
        format!("{text}-01").parse().ok()
    } else {
        text.parse().ok()
    }
}

pub fn is_year(step: &Step, column: usize) -> bool {
    is_within(step, column, PLAUSIBLE_YEARS) && counts_period(step, column, WordList::YearColumn)
}

pub fn is_month(step: &Step, column: usize) -> bool {
    is_within(step, column, MONTHS) && counts_period(step, column, WordList::MonthColumn)
}

/// Whether the column holds years, quarters, months, weeks, days or hours, as numbers.
pub fn is_period(step: &Step, column: usize) -> bool {
    is_year(step, column)
        || is_month(step, column)
        || counts_period(step, column, WordList::OtherPeriodColumn)
}

fn is_within(step: &Step, column: usize, range: RangeInclusive<f64>) -> bool {
    cells(step, column).all(|cell| cell_number(cell).is_some_and(|value| range.contains(&value)))
}

/// Whether the column holds whole numbers and is named after one of these periods.
///
/// Only the first word of its name counts, because "sales per year" is a measure.
fn counts_period(step: &Step, column: usize, period_names: WordList) -> bool {
    let heading = step.headings.get(column);
    let function = heading
        .and_then(|heading| heading.function)
        .map(|function| function.to_string());
    let words = folded_words(
        function
            .as_ref()
            .unwrap_or(&step.table.columns[column].name),
    );
    let is_named = words
        .first()
        .is_some_and(|word| period_names.contains(word));
    let is_whole = |cell| cell_number(cell).is_some_and(|value| value.fract() == 0.0);
    is_named && cells(step, column).all(is_whole)
}
