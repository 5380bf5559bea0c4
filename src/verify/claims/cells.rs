//! The figures that a turn's results hold.

use std::cmp::Reverse;

use super::claim::Claim;
use crate::domain::text::{clip, folded_words};
use crate::domain::{CellRef, Origin, Table, Value, cell_text};
use crate::language::calendar;
use crate::language::mentions::{Mentioned, Number, mentions};

/// A model is never shown more of a cell than this.
const MAX_CELL_BYTES: usize = 1000;
/// Each item of a list takes at least two of those bytes, with its comma.
const MAX_LIST_ITEMS: usize = MAX_CELL_BYTES / 2;
/// A float holds this many digits. Longer numbers are also compared as text.
const FLOAT_DIGITS: usize = 15;
/// A longer text is more than the name of a month.
const MAX_MONTH_NAME_BYTES: usize = 11;

#[derive(Clone, Default)]
pub struct Cells {
    numbers: Vec<NumberInCell>,
    /// The cells that hold a negative number.
    negative: Vec<CellRef>,
    dates_and_times: Vec<DateOrTimeInCell>,
    labels: Vec<Label>,
}

#[derive(Clone)]
struct NumberInCell {
    /// Without its sign.
    value: f64,
    digits: String,
    cell: CellRef,
}

#[derive(Clone)]
struct DateOrTimeInCell {
    value: Mentioned,
    cell: CellRef,
}

/// A cell of text. It tells which row a sentence is about.
#[derive(Clone)]
struct Label {
    lower_case: String,
    cell: CellRef,
}

impl Cells {
    /// Adds the first `rows` rows of a step's table.
    pub fn add(&mut self, step: usize, table: &Table, rows: usize) {
        for (row, values) in table.rows.iter().take(rows).enumerate() {
            for (column, (value, definition)) in values.iter().zip(&table.columns).enumerate() {
                let cell = CellRef { step, row, column };
                match value {
                    // Decimals and very large integers come as strings.
                    Value::String(text) if definition.is_numeric() => self.add_number(text, cell),
                    _ => self.add_value(value, cell),
                }
            }
        }
    }

    fn add_value(&mut self, value: &Value, cell: CellRef) {
        match value {
            Value::Null | Value::Bool(_) => {}
            Value::Number(_) => self.add_number(&cell_text(value), cell),
            Value::String(text) => self.add_text(&clip(text, MAX_CELL_BYTES), cell),
            Value::Array(items) => {
                for item in items.iter().take(MAX_LIST_ITEMS) {
                    self.add_value(item, cell);
                }
            }
            Value::Object(fields) => {
                for field in fields.values() {
                    self.add_value(field, cell);
                }
            }
        }
    }

    fn add_number(&mut self, text: &str, cell: CellRef) {
        if text.starts_with('-') {
            self.negative.push(cell);
        }
        if let Ok(value) = text.parse::<f64>()
            && value.is_finite()
        {
            self.numbers.push(NumberInCell {
                value: value.abs(),
                digits: text.chars().filter(char::is_ascii_digit).collect(),
                cell,
            });
        }
    }

    fn add_text(&mut self, text: &str, cell: CellRef) {
        for mention in mentions(text) {
            match mention.value {
                Mentioned::Number(number) => {
                    for reading in &number.readings {
                        self.numbers.push(NumberInCell {
                            value: reading.value,
                            digits: number.digits.clone(),
                            cell,
                        });
                    }
                }
                value => self.dates_and_times.push(DateOrTimeInCell { value, cell }),
            }
        }
        self.labels.push(Label {
            lower_case: text.to_lowercase(),
            cell,
        });
    }

    /// The cell that a claimed number was read from. It may be the year or the day of a date.
    pub fn find_number(&self, claim: &Claim, number: &Number) -> Option<Origin> {
        let intervals = claim.intervals();
        let is_in_range = |value: f64| intervals.iter().any(|interval| interval.contains(&value));
        let significant_digits = number.digits.trim_end_matches('0');
        let mut matching = Vec::new();
        for known in &self.numbers {
            // A share stored as 0.25 may be written as 25 %.
            let is_near = is_in_range(known.value)
                || (number.is_percent() && is_in_range(known.value * 100.0));
            if !is_near {
                continue;
            }
            let has_wrong_sign =
                self.negative.contains(&known.cell) && claim.is_positive_temperature();
            let has_wrong_digits = significant_digits.len() > FLOAT_DIGITS
                && !known.digits.starts_with(significant_digits);
            if !has_wrong_sign && !has_wrong_digits {
                matching.push(known.cell);
            }
        }
        if !matching.is_empty() {
            return self.likeliest(claim, matching);
        }
        self.find_date_or_time(claim, |known| match known {
            Mentioned::Date(dates) => dates.iter().any(|date| claim.is_part_of(date)),
            _ => false,
        })
    }

    pub fn find_date_or_time(
        &self,
        claim: &Claim,
        matches: impl Fn(&Mentioned) -> bool,
    ) -> Option<Origin> {
        let matching = self
            .dates_and_times
            .iter()
            .filter(|known| matches(&known.value));
        self.likeliest(claim, matching.map(|known| known.cell))
    }

    /// Finds a row that holds all these integers, as when a date is split into columns. Gives the cell of the first.
    pub fn find_row_with(&self, integers: &[i64]) -> Option<Origin> {
        let (&first, others) = integers.split_first()?;
        self.cells_holding(first)
            .find(|&cell| others.iter().all(|&other| self.row_holds(cell, other)))
            .map(Origin::Cell)
    }

    pub fn names_month(&self, month: i8) -> bool {
        self.labels
            .iter()
            .filter(|label| label.lower_case.len() <= MAX_MONTH_NAME_BYTES)
            .flat_map(|label| folded_words(&label.lower_case))
            .any(|word| calendar::month_in_date(&word) == Some(month))
    }

    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty() && self.labels.is_empty()
    }

    pub fn has_dates_or_times(&self) -> bool {
        !self.dates_and_times.is_empty()
    }

    /// The first number that a cell holds, without its sign.
    pub fn number_at(&self, cell: CellRef) -> Option<f64> {
        let known = self.numbers.iter().find(|known| known.cell == cell)?;
        Some(known.value)
    }

    fn cells_holding(&self, integer: i64) -> impl Iterator<Item = CellRef> {
        self.numbers
            .iter()
            .filter(move |known| known.value == integer as f64)
            .map(|known| known.cell)
    }

    fn row_holds(&self, cell: CellRef, integer: i64) -> bool {
        self.cells_holding(integer)
            .any(|other| are_in_same_row(cell, other))
    }

    /// Chooses among cells that hold the same figure. A row that the sentence names is preferred, and then the latest
    /// result.
    fn likeliest(&self, claim: &Claim, cells: impl IntoIterator<Item = CellRef>) -> Option<Origin> {
        let sentence = claim.sentence().to_lowercase();
        cells
            .into_iter()
            .min_by_key(|&cell| Reverse((self.is_row_named(cell, &sentence), cell.step)))
            .map(Origin::Cell)
    }

    fn is_row_named(&self, cell: CellRef, sentence: &str) -> bool {
        self.labels
            .iter()
            .any(|label| are_in_same_row(label.cell, cell) && sentence.contains(&label.lower_case))
    }
}

fn are_in_same_row(one: CellRef, other: CellRef) -> bool {
    one.step == other.step && one.row == other.row
}
