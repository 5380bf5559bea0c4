//! What each column mostly holds, judged from the first rows. It tells rows of values from rows of labels.

use super::row::Row;
use crate::import::cell::{Cell, is_month};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Text,
    Number,
    Code,
    Date,
}

pub struct Classes {
    pub columns: Vec<Class>,
    /// How many cells an ordinary row fills.
    pub usual_count: usize,
}

/// How many of a row's cells suit their column of numbers, codes or dates, and how many do not.
#[derive(Clone, Copy, Default)]
pub struct Fit {
    pub matches: usize,
    pub clashes: usize,
}

impl Classes {
    pub fn of(head: &[Row]) -> Self {
        let width = head.iter().map(Row::width).max().unwrap_or(0);
        let mut classes = Self {
            columns: vec![Class::Text; width],
            usual_count: usual_count(head),
        };
        let full_rows: Vec<_> = head.iter().filter(|row| classes.is_full(row)).collect();
        let rows_with_values: Vec<_> = full_rows
            .iter()
            .copied()
            .filter(|row| has_values(row))
            .collect();
        // A table of text may have a few values here and there.
        if rows_with_values.len() * 4 >= full_rows.len() {
            classes.columns = (0..width)
                .map(|index| class_of_column(&rows_with_values, index))
                .collect();
        }
        classes
    }

    pub fn get(&self, index: usize) -> Class {
        self.columns.get(index).copied().unwrap_or(Class::Text)
    }

    pub fn are_all_text(&self) -> bool {
        self.columns.iter().all(|class| *class == Class::Text)
    }

    pub fn is_single_column(&self) -> bool {
        self.usual_count == 1
    }

    /// Whether a row fills more than half of the cells that an ordinary row does.
    pub fn is_full(&self, row: &Row) -> bool {
        row.filled_count() * 2 > self.usual_count
    }

    /// Whether a row has words, and nothing else, where values are expected.
    pub fn look_like_header(&self, row: &Row) -> bool {
        row.filled_count() > 1 && !row.is_note() && !has_values(row) && self.fit(row).clashes > 0
    }

    pub fn fit(&self, row: &Row) -> Fit {
        let mut fit = Fit::default();
        for index in row.filled() {
            match (self.get(index), class_of_cell(row, index)) {
                (Class::Text, _) | (_, None) | (Class::Number, Some(Class::Code)) => {}
                (Class::Code, Some(Class::Number)) => fit.matches += 1,
                (column, Some(cell)) if column == cell => fit.matches += 1,
                _ => fit.clashes += 1,
            }
        }
        fit
    }
}

/// Whether a row holds a number, a code or a date.
pub fn has_values(row: &Row) -> bool {
    let mut classes = row.filled().filter_map(|index| class_of_cell(row, index));
    classes.any(|class| class != Class::Text)
}

/// The median, among the rows that fill several cells.
fn usual_count(rows: &[Row]) -> usize {
    let mut counts: Vec<_> = rows
        .iter()
        .map(Row::filled_count)
        .filter(|count| *count > 1)
        .collect();
    counts.sort_unstable();
    counts.get(counts.len() / 2).copied().unwrap_or(1)
}

fn class_of_column(rows: &[&Row], index: usize) -> Class {
    let count = |class| {
        rows.iter()
            .filter(|row| class_of_cell(row, index) == Some(class))
            .count()
    };
    let codes = count(Class::Code);
    let numbers = count(Class::Number) + codes;
    let dates = count(Class::Date);
    if count(Class::Text) >= numbers.max(dates) {
        Class::Text
    } else if dates >= numbers {
        Class::Date
    } else if codes > 1 {
        Class::Code
    } else {
        Class::Number
    }
}

fn class_of_cell(row: &Row, index: usize) -> Option<Class> {
    match row.cell(index) {
        Cell::Empty | Cell::Missing(_) => None,
        Cell::Number(_) | Cell::Bound => Some(Class::Number),
        Cell::Code => Some(Class::Code),
        Cell::Moment(_) | Cell::Time(_) => Some(Class::Date),
        Cell::Text if is_numeric_month(row.text(index)) => Some(Class::Date),
        Cell::Text | Cell::Boolean(_) => Some(Class::Text),
    }
}

fn is_numeric_month(text: &str) -> bool {
    text.len() == "2025-01".len() && text.starts_with(char::is_numeric) && is_month(text)
}
