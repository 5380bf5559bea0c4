//! The figures that a turn's results hold.

use super::written::Written;
use crate::domain::text::{clip, folded_words};
use crate::domain::{CellRef, Origin, Table, Value, cell_text};
use crate::language::calendar;
use crate::language::mentions::{Mentioned, Number, mentions};

/// No more of a cell than this is ever shown to a model.
const READ_BYTES: usize = 1000;
/// A float holds this many digits; longer numbers are compared as text.
const FLOAT_DIGITS: usize = 15;

#[derive(Clone, Default)]
pub struct Cells {
    /// Without their signs, each with its digits.
    numbers: Vec<(f64, String, CellRef)>,
    negative: Vec<CellRef>,
    /// Dates and times.
    moments: Vec<(Mentioned, CellRef)>,
    /// Text cells, in lower case. They tell which row a sentence is about.
    labels: Vec<(String, CellRef)>,
}

impl Cells {
    pub fn add(&mut self, step: usize, table: &Table, rows: usize) {
        for (row, values) in table.rows.iter().take(rows).enumerate() {
            for (column, (value, described)) in values.iter().zip(&table.columns).enumerate() {
                self.add_cell(value, described.is_numeric(), CellRef { step, row, column });
            }
        }
    }

    fn add_cell(&mut self, value: &Value, is_numeric: bool, cell: CellRef) {
        match value {
            Value::Null | Value::Bool(_) => {}
            Value::Array(items) => items
                .iter()
                .take(READ_BYTES / 2)
                .for_each(|item| self.add_cell(item, false, cell)),
            Value::Object(fields) => fields
                .values()
                .for_each(|field| self.add_cell(field, false, cell)),
            Value::String(text) if !is_numeric => {
                let text = clip(text, READ_BYTES);
                for mention in mentions(&text) {
                    match mention.value {
                        Mentioned::Number(Number {
                            readings, digits, ..
                        }) => {
                            self.numbers.extend(
                                readings
                                    .iter()
                                    .map(|reading| (reading.value, digits.clone(), cell)),
                            );
                        }
                        moment => self.moments.push((moment, cell)),
                    }
                }
                self.labels.push((text.to_lowercase(), cell));
            }
            number => {
                let text = cell_text(number);
                self.negative.extend(text.starts_with('-').then_some(cell));
                let digits = text.replace(|letter: char| !letter.is_ascii_digit(), "");
                self.numbers.extend(
                    text.parse::<f64>()
                        .ok()
                        .filter(|value| value.is_finite())
                        .map(|value| (value.abs(), digits, cell)),
                );
            }
        }
    }

    pub fn with_number(&self, figure: &Written, number: &Number) -> Option<Origin> {
        let significant = number.digits.trim_end_matches('0');
        let spans: Vec<_> = number
            .readings
            .iter()
            .map(|&reading| figure.span(reading))
            .collect();
        let is_within = |value: f64| {
            spans
                .iter()
                .any(|&(low, high)| (low..=high).contains(&value))
        };
        let fitting = self.numbers.iter().filter(|(value, digits, cell)| {
            let is_near = is_within(*value) || (number.is_percent() && is_within(value * 100.0));
            is_near
                && !(self.negative.contains(cell) && figure.is_plainly_above_zero())
                && (significant.len() <= FLOAT_DIGITS || digits.starts_with(significant))
        });
        let as_date_part = || {
            self.with_value(
                figure,
                |value| matches!(value, Mentioned::Date(dates) if dates.iter().any(|date| figure.is_part_of(date))),
            )
        };
        self.likeliest(figure, fitting.map(|&(.., cell)| cell))
            .or_else(as_date_part)
    }

    pub fn with_value(
        &self,
        figure: &Written,
        fits: impl Fn(&Mentioned) -> bool,
    ) -> Option<Origin> {
        self.likeliest(
            figure,
            self.moments
                .iter()
                .filter(|(value, _)| fits(value))
                .map(|&(_, cell)| cell),
        )
    }

    /// A row that holds all these integers, as when a date is split into columns.
    pub fn with_integers(&self, integers: &[i64]) -> Option<Origin> {
        let holding = |integer: i64| {
            self.numbers
                .iter()
                .filter(move |(value, ..)| *value == integer as f64)
                .map(|&(.., cell)| cell)
        };
        let (&first, others) = integers.split_first()?;
        let is_complete = |cell: &CellRef| {
            others
                .iter()
                .all(|&other| holding(other).any(|beside| same_row(beside, *cell)))
        };
        holding(first).find(is_complete).map(Origin::Cell)
    }

    pub fn names_month(&self, month: i8) -> bool {
        self.labels.iter().any(|(label, _)| {
            label.len() < 12
                && folded_words(label)
                    .iter()
                    .any(|word| calendar::month_in_date(word) == Some(month))
        })
    }

    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty() && self.labels.is_empty()
    }

    pub fn has_dates(&self) -> bool {
        !self.moments.is_empty()
    }

    /// The exact number that a figure was rounded from.
    pub fn value_at(&self, cell: CellRef) -> Option<f64> {
        self.numbers
            .iter()
            .find(|&&(.., other)| other == cell)
            .map(|&(value, ..)| value)
    }

    /// Among cells that hold the same figure: one in a row that the sentence names, from the latest result.
    fn likeliest(&self, figure: &Written, cells: impl Iterator<Item = CellRef>) -> Option<Origin> {
        let sentence = figure.sentence().to_lowercase();
        let is_named = |cell: CellRef| {
            self.labels
                .iter()
                .any(|(label, beside)| same_row(*beside, cell) && sentence.contains(label))
        };
        cells
            .min_by_key(|&cell| (!is_named(cell), std::cmp::Reverse(cell.step)))
            .map(Origin::Cell)
    }
}

fn same_row(one: CellRef, other: CellRef) -> bool {
    (one.step, one.row) == (other.step, other.row)
}
