//! The numbers, dates and times that a turn's results hold outside their measures: in labels, periods and lists.

use super::claim::Claim;
use super::evidence::is_series;
use crate::domain::text::{clip, folded_words};
use crate::domain::{CellRef, Origin, Role, Table, Value, cell_text};
use crate::language::calendar;
use crate::language::mentions::{Mentioned, Number, mentions};
use crate::sql::analysis::Meaning;

/// A model is never shown more of a cell than this.
const MAX_CELL_BYTES: usize = 1000;
/// Each item of a list takes at least two of those bytes, with its comma.
const MAX_LIST_ITEMS: usize = MAX_CELL_BYTES / 2;
/// A float holds this many digits. Longer numbers are also compared as text.
const FLOAT_DIGITS: usize = 15;
/// A longer text is more than the name of a month.
const MAX_MONTH_NAME_BYTES: usize = 11;

/// Higher for a cell whose row the text names.
pub type Support<'a> = &'a dyn Fn(CellRef) -> usize;

#[derive(Clone, Default)]
pub struct Cells {
    numbers: Vec<NumberInCell>,
    dates_and_times: Vec<DateOrTimeInCell>,
    /// The months that cells name in words.
    months: Vec<i8>,
}

#[derive(Clone)]
struct NumberInCell {
    /// Without its sign.
    value: f64,
    digits: String,
    cell: CellRef,
    /// It numbers a period or a rank, so it is no source for « 3 °C » or « 12 jours ».
    is_ordinal: bool,
}

#[derive(Clone)]
struct DateOrTimeInCell {
    value: Mentioned,
    cell: CellRef,
}

impl Cells {
    /// Adds the first `rows` rows of a step's table.
    pub fn add(&mut self, step: usize, table: &Table, rows: usize, meanings: &[Meaning]) {
        for (column, (definition, meaning)) in table.columns.iter().zip(meanings).enumerate() {
            if is_series(definition, meaning) {
                continue;
            }
            // A column that only has the name of a period may hold a length of time.
            let is_ordinal = matches!(meaning.role, Role::Period(_) | Role::Rank)
                && meaning.stored().is_none()
                && !meaning.is_rescaled;
            for (row, values) in table.rows.iter().take(rows).enumerate() {
                let cell = CellRef { step, row, column };
                if definition.is_numeric() {
                    self.add_number(&cell_text(&values[column]), cell, is_ordinal);
                } else {
                    self.add_value(&values[column], cell);
                }
            }
        }
    }

    fn add_value(&mut self, value: &Value, cell: CellRef) {
        match value {
            Value::Null | Value::Bool(_) => {}
            Value::Number(_) => self.add_number(&cell_text(value), cell, false),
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

    fn add_number(&mut self, text: &str, cell: CellRef, is_ordinal: bool) {
        if let Ok(value) = text.parse::<f64>()
            && value.is_finite()
        {
            self.numbers.push(NumberInCell {
                value: value.abs(),
                digits: text.chars().filter(char::is_ascii_digit).collect(),
                cell,
                is_ordinal,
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
                            is_ordinal: false,
                        });
                    }
                }
                value => self.dates_and_times.push(DateOrTimeInCell { value, cell }),
            }
        }
        if text.len() <= MAX_MONTH_NAME_BYTES {
            let words = folded_words(text);
            self.months.extend(
                words
                    .iter()
                    .filter_map(|word| calendar::month_in_date(word)),
            );
        }
    }

    /// The cell that a claimed number was read from. It may be the year or the day of a date.
    pub fn find_number(
        &self,
        claim: &Claim,
        number: &Number,
        is_bare: bool,
        support: Support,
    ) -> Option<Origin> {
        let intervals = claim.intervals_of(&number.readings);
        let significant_digits = number.digits.trim_end_matches('0');
        let matches = |known: &&NumberInCell| {
            let is_near = intervals
                .iter()
                .any(|interval| interval.contains(&known.value));
            let has_wrong_digits = significant_digits.len() > FLOAT_DIGITS
                && !known.digits.starts_with(significant_digits);
            // « 14 h » may be an hour of the day.
            let may_be_ordinal = is_bare || number.unit == "h";
            is_near && !has_wrong_digits && (may_be_ordinal || !known.is_ordinal)
        };
        let matching = self.numbers.iter().filter(matches);
        likeliest(matching.map(|known| known.cell), support).or_else(|| {
            self.find_date_or_time(support, |known| match known {
                Mentioned::Date(dates) => dates.iter().any(|date| claim.is_part_of(date)),
                _ => false,
            })
        })
    }

    pub fn find_date_or_time(
        &self,
        support: Support,
        matches: impl Fn(&Mentioned) -> bool,
    ) -> Option<Origin> {
        let matching = self
            .dates_and_times
            .iter()
            .filter(|known| matches(&known.value));
        likeliest(matching.map(|known| known.cell), support)
    }

    /// Finds a row that holds all these integers, as when a date is split into columns. Gives the cell of the first.
    pub fn find_row_with(&self, integers: &[i64]) -> Option<Origin> {
        let (&first, others) = integers.split_first()?;
        self.cells_holding(first)
            .find(|&cell| others.iter().all(|&other| self.row_holds(cell, other)))
            .map(Origin::Cell)
    }

    pub fn names_month(&self, month: i8) -> bool {
        self.months.contains(&month)
    }

    pub fn has_dates_or_times(&self) -> bool {
        !self.dates_and_times.is_empty()
    }

    fn cells_holding(&self, integer: i64) -> impl Iterator<Item = CellRef> {
        self.numbers
            .iter()
            .filter(move |known| known.value == integer as f64)
            .map(|known| known.cell)
    }

    fn row_holds(&self, cell: CellRef, integer: i64) -> bool {
        self.cells_holding(integer)
            .any(|other| cell.step == other.step && cell.row == other.row)
    }
}

/// Chooses among cells that hold the same figure. A row that the text names is preferred, and then the latest result.
fn likeliest(cells: impl DoubleEndedIterator<Item = CellRef>, support: Support) -> Option<Origin> {
    let best = cells.rev().max_by_key(|&cell| (support(cell), cell.step));
    best.map(Origin::Cell)
}
