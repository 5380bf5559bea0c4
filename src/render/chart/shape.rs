//! The shape of a result: which columns give the time, which name things and which measure them.

use std::ops::RangeInclusive;

use super::columns::{cells, distinct_count, is_month, is_period, is_year, iso_date};
use super::vega_lite::MAX_SERIES;
use crate::domain::cell_number;
use crate::domain::{Step, Value};
use crate::language::numbers;

/// Measures that have no unit share an axis if the ratio of their sizes is in this range.
const COMPARABLE_RATIOS: RangeInclusive<f64> = 0.1..=10.0;

/// The columns that place a row in time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Time {
    Date(usize),
    /// A year, a month, a week or an hour, as a number.
    Period(usize),
    YearAndMonth {
        year: usize,
        month: usize,
    },
}

pub struct Shape<'a> {
    pub step: &'a Step,
    pub time: Option<Time>,
    pub labels: Vec<usize>,
    pub measures: Vec<usize>,
}

impl<'a> Shape<'a> {
    pub fn of(step: &'a Step) -> Self {
        let mut dates = Vec::new();
        let mut periods = Vec::new();
        let mut measures = Vec::new();
        let mut labels = Vec::new();
        for column in 0..step.table.columns.len() {
            match role(step, column) {
                Some(Role::Date) => dates.push(column),
                Some(Role::Period) => periods.push(column),
                Some(Role::Measure) => measures.push(column),
                Some(Role::Label) => labels.push(column),
                None => {}
            }
        }
        Self {
            step,
            time: choose_time(step, &dates, &periods),
            labels,
            measures,
        }
    }

    pub fn row_count(&self) -> usize {
        self.step.table.rows.len()
    }

    pub fn time_columns(&self) -> Vec<usize> {
        match self.time {
            Some(Time::Date(column) | Time::Period(column)) => vec![column],
            Some(Time::YearAndMonth { year, month }) => vec![year, month],
            None => Vec::new(),
        }
    }

    /// Whether no two rows have the same values in these columns.
    pub fn is_unique(&self, columns: &[usize]) -> bool {
        distinct_count(self.step, columns) == self.row_count()
    }

    /// The columns that name each bar.
    pub fn bar_axis(&self) -> Option<Vec<usize>> {
        if let Some(&label) = self.labels.iter().find(|&&label| self.is_unique(&[label])) {
            return Some(vec![label]);
        }
        if self.time.is_some() {
            return Some(self.time_columns());
        }
        self.labels.first().map(|&label| vec![label])
    }

    /// The label that separates rows with the same place on the axis, if there are such rows.
    pub fn series_label(&self, axis: &[usize]) -> Option<usize> {
        if self.is_unique(axis) {
            return None;
        }
        self.colourable_labels()
            .find(|&label| self.is_unique(&[axis, &[label]].concat()))
    }

    /// The labels that have few enough values to give each one a colour.
    pub fn colourable_labels(&self) -> impl Iterator<Item = usize> {
        let labels = self.labels.iter().copied();
        labels.filter(|&label| distinct_count(self.step, &[label]) <= MAX_SERIES)
    }

    /// The first measure, and those that can share its axis. Degrees do not go with millimetres.
    pub fn comparable_measures(&self) -> Vec<usize> {
        let Some(&first) = self.measures.first() else {
            return Vec::new();
        };
        let measures = self.measures.iter().copied();
        measures
            .filter(|&measure| measure == first || self.are_comparable(measure, first))
            .take(MAX_SERIES)
            .collect()
    }

    fn are_comparable(&self, one: usize, other: usize) -> bool {
        match (self.step.unit(one), self.step.unit(other)) {
            (None, None) => {
                let ratio = self.largest_magnitude(one) / self.largest_magnitude(other);
                COMPARABLE_RATIOS.contains(&ratio)
            }
            (unit, other_unit) => unit == other_unit,
        }
    }

    fn largest_magnitude(&self, column: usize) -> f64 {
        let values = cells(self.step, column).filter_map(cell_number);
        values.map(f64::abs).fold(0.0, f64::max)
    }
}

enum Role {
    Date,
    Period,
    Measure,
    Label,
}

/// `None` for a column that has no place in a chart.
fn role(step: &Step, index: usize) -> Option<Role> {
    let column = &step.table.columns[index];
    // A column that never changes, such as the town that was asked about, draws nothing.
    if !column.is_float() && distinct_count(step, &[index]) <= 1 {
        return None;
    }

    let is_date_as_text =
        column.is_text() && cells(step, index).all(|cell| iso_date(cell).is_some());
    if column.is_date() || is_date_as_text {
        return Some(Role::Date);
    }
    if column.is_numeric() {
        if is_period(step, index) {
            return Some(Role::Period);
        }
        let has_number = cells(step, index).any(|cell| cell_number(cell).is_some());
        if has_number && !numbers::is_code(column) {
            return Some(Role::Measure);
        }
    }
    if cells(step, index).all(can_be_label) {
        return Some(Role::Label);
    }
    None
}

fn can_be_label(cell: &Value) -> bool {
    !cell.is_array() && !cell.is_object() && !cell.is_f64()
}

/// Prefers a date, then a year with a month, then any period.
fn choose_time(step: &Step, dates: &[usize], periods: &[usize]) -> Option<Time> {
    if let Some(&date) = dates.first() {
        return Some(Time::Date(date));
    }
    if let Some(&year) = periods.iter().find(|&&column| is_year(step, column))
        && let Some(&month) = periods.iter().find(|&&column| is_month(step, column))
    {
        return Some(Time::YearAndMonth { year, month });
    }
    periods.first().copied().map(Time::Period)
}
