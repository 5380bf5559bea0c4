//! Chooses charts from the shape of a result.

use std::collections::HashSet;

use crate::domain::text::{folded_words, is_among};
use crate::domain::{ChartKind, Step, Value, cell_text};
use crate::language::numbers;

/// The palette has this many colours that can be told apart.
pub const MAX_SERIES: usize = 8;
const MAX_BARS: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Time {
    Date(usize),
    /// A year, a month, a week or an hour, as a number.
    Count(usize),
    YearAndMonth(usize, usize),
}

/// The part that each column can play, by its index.
pub struct Shape<'a> {
    step: &'a Step,
    pub time: Option<Time>,
    pub labels: Vec<usize>,
    pub measures: Vec<usize>,
}

impl<'a> Shape<'a> {
    pub fn of(step: &'a Step) -> Self {
        let mut shape = Self {
            step,
            time: None,
            labels: Vec::new(),
            measures: Vec::new(),
        };
        let mut counts = Vec::new();
        // A column that never changes, such as the town that was asked about, draws nothing.
        for (index, column) in step
            .table
            .columns
            .iter()
            .enumerate()
            .filter(|&(index, column)| distinct(step, &[index]) > 1 || column.is_float())
        {
            let is_number = |cell: &Value| cell.is_null() || number(cell).is_some();
            if column.is_date()
                || (column.is_text() && shape.cells(index).all(|cell| iso_date(cell).is_some()))
            {
                shape.time = shape.time.or(Some(Time::Date(index)));
            } else if column.is_numeric() && shape.is_calendar(index) {
                counts.push(index);
            } else if column.is_numeric()
                && !numbers::is_code(column)
                && shape
                    .cells(index)
                    .any(|cell| !cell.is_null() && is_number(cell))
            {
                shape.measures.push(index);
            } else if !shape
                .cells(index)
                .any(|cell| cell.is_array() || cell.is_object() || cell.is_f64())
            {
                shape.labels.push(index);
            }
        }
        let (year, month) = (
            counts.iter().find(|&&index| shape.is_year(index)),
            counts.iter().find(|&&index| shape.is_month(index)),
        );
        match (shape.time, year.zip(month)) {
            (None, Some((&year, &month))) => shape.time = Some(Time::YearAndMonth(year, month)),
            (None, None) => shape.time = counts.first().copied().map(Time::Count),
            (Some(_), _) => {}
        }
        shape
    }

    /// The charts that suit the result, the best first.
    pub fn kinds(&self) -> Vec<ChartKind> {
        let rows = self.step.table.rows.len();
        if rows < 2 || self.measures.is_empty() {
            return Vec::new();
        }
        let has_line = self.time.is_some() && self.is_unique_by(&self.time_columns());
        let has_bars =
            rows <= MAX_BARS && self.bar_axis().is_some_and(|axis| self.is_unique_by(&axis));
        let has_scatter = self.measures.len() > 1 || self.time.is_some();
        let mut kinds: Vec<_> = [
            (ChartKind::Line, has_line),
            (ChartKind::Bar, has_bars),
            (ChartKind::Scatter, has_scatter),
        ]
        .into_iter()
        .filter_map(|(kind, suits)| suits.then_some(kind))
        .collect();
        // The five hottest days are a ranking, although they have dates; and so are two or three years side by side.
        let is_ranking =
            has_bars && (self.is_ranked() || distinct(self.step, &self.time_columns()) < 3);
        let is_cloud =
            self.time.is_none() && self.measures.len() > 1 && rows > 15 && !self.is_ranked();
        let preferred = self.step.chart_hint.filter(|hint| kinds.contains(hint));
        let preferred = preferred
            .or(is_cloud.then_some(ChartKind::Scatter))
            .or(is_ranking.then_some(ChartKind::Bar));
        kinds.sort_by_key(|&kind| Some(kind) != preferred);
        kinds
    }

    pub fn time_columns(&self) -> Vec<usize> {
        match self.time {
            Some(Time::Date(index) | Time::Count(index)) => vec![index],
            Some(Time::YearAndMonth(year, month)) => vec![year, month],
            None => Vec::new(),
        }
    }

    /// The columns that name each bar.
    pub fn bar_axis(&self) -> Option<Vec<usize>> {
        let alone = self
            .labels
            .iter()
            .map(|&label| vec![label])
            .find(|label| distinct(self.step, label) == self.step.table.rows.len());
        alone
            .or(self.time.map(|_| self.time_columns()))
            .or(self.labels.first().map(|&label| vec![label]))
    }

    /// The label that tells apart the rows that share a place on the axis, if they need one.
    pub fn series(&self, axis: &[usize]) -> Option<usize> {
        let rows = self.step.table.rows.len();
        let separates = |label: &usize| {
            distinct(self.step, &[*label]) <= MAX_SERIES
                && distinct(self.step, &[axis, &[*label]].concat()) == rows
        };
        self.labels
            .iter()
            .copied()
            .find(separates)
            .filter(|_| distinct(self.step, axis) < rows)
    }

    pub fn colour(&self) -> Option<usize> {
        self.labels
            .iter()
            .copied()
            .find(|&label| distinct(self.step, &[label]) <= MAX_SERIES)
    }

    /// The measures that can share an axis with the first: degrees do not go with millimetres.
    pub fn comparable_measures(&self) -> Vec<usize> {
        let size = |index: usize| {
            self.cells(index)
                .filter_map(number)
                .map(f64::abs)
                .fold(0.0, f64::max)
        };
        let first = self.measures[0];
        let is_comparable = |&index: &usize| {
            let is_same_order = (0.1..=10.0).contains(&(size(index) / size(first)));
            index == first
                || (self.step.unit(index) == self.step.unit(first)
                    && (self.step.unit(first).is_some() || is_same_order))
        };
        self.measures
            .iter()
            .copied()
            .filter(is_comparable)
            .take(MAX_SERIES)
            .collect()
    }

    fn is_unique_by(&self, axis: &[usize]) -> bool {
        distinct(self.step, axis) == self.step.table.rows.len() || self.series(axis).is_some()
    }

    /// In the order of a measure, and not of time.
    fn is_ranked(&self) -> bool {
        let is_monotonic = |index: &usize| {
            let order = |cell: &Value| (number(cell), cell.as_str().map(String::from));
            let keys: Vec<_> = self.cells(*index).map(order).collect();
            keys.is_sorted() || keys.iter().rev().is_sorted()
        };
        self.measures.iter().any(is_monotonic)
            && !self.time_columns().first().is_some_and(is_monotonic)
    }

    fn cells(&self, index: usize) -> impl Iterator<Item = &'a Value> + use<'a> {
        self.step.table.rows.iter().map(move |row| &row[index])
    }

    /// Whether the column is named for one of these periods. « Nombre de jours » and « ventes par an » are measures.
    fn is_named(&self, index: usize, periods: &str) -> bool {
        let function = self
            .step
            .headings
            .get(index)
            .and_then(|heading| heading.function.as_deref());
        let words = folded_words(function.unwrap_or(&self.step.table.columns[index].name));
        let is_whole = self
            .cells(index)
            .all(|cell| number(cell).is_some_and(|value| value.fract() == 0.0));
        is_whole && words.first().is_some_and(|word| is_among(word, periods))
    }

    pub fn is_year(&self, index: usize) -> bool {
        let is_plausible = self
            .cells(index)
            .all(|cell| number(cell).is_some_and(|year| (1000.0..=2200.0).contains(&year)));
        is_plausible && self.is_named(index, "annee an year y yr exercice decennie decade")
    }

    pub fn is_month(&self, index: usize) -> bool {
        let is_plausible = self
            .cells(index)
            .all(|cell| number(cell).is_some_and(|month| (1.0..=12.0).contains(&month)));
        is_plausible && self.is_named(index, "mois month m")
    }

    fn is_calendar(&self, index: usize) -> bool {
        self.is_year(index)
            || self.is_month(index)
            || self.is_named(index, "trimestre quarter semaine week jour day heure hour")
    }
}

fn distinct(step: &Step, columns: &[usize]) -> usize {
    let key = |row: &Vec<Value>| {
        columns
            .iter()
            .map(|&index| cell_text(&row[index]).into_owned())
            .collect::<Vec<_>>()
    };
    step.table
        .rows
        .iter()
        .map(key)
        .collect::<HashSet<_>>()
        .len()
}

pub fn number(cell: &Value) -> Option<f64> {
    cell.as_f64()
        .or_else(|| cell.as_str()?.parse().ok())
        .filter(|number| number.is_finite())
}

/// Also takes `2023-08`, as `strftime` writes a month.
pub fn iso_date(cell: &Value) -> Option<jiff::civil::DateTime> {
    let text = cell
        .as_str()
        .filter(|text| text.as_bytes().get(4) == Some(&b'-'))?
        .trim_end_matches('Z');
    if text.len() == 7 {
        format!("{text}-01").parse().ok()
    } else {
        text.parse().ok()
    }
}
