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

/// How many of a row's cells suit their column of numbers or dates, and how many do not.
#[derive(Clone, Copy, Default)]
pub struct Fit {
    pub matches: usize,
    pub clashes: usize,
}

fn class(row: &Row, index: usize) -> Option<Class> {
    let text = row.text(index);
    Some(match row.cell(index) {
        Cell::Empty | Cell::Missing(_) => return None,
        Cell::Number(_) | Cell::Bound => Class::Number,
        Cell::Code => Class::Code,
        Cell::Moment(_) | Cell::Time(_) => Class::Date,
        Cell::Text if text.len() == 7 && text.starts_with(char::is_numeric) && is_month(text) => {
            Class::Date
        }
        Cell::Text | Cell::Boolean(_) => Class::Text,
    })
}

pub fn has_values(row: &Row) -> bool {
    row.filled()
        .any(|index| class(row, index).is_some_and(|class| class != Class::Text))
}

impl Classes {
    pub fn of(head: &[Row]) -> Self {
        let mut counts: Vec<_> = head
            .iter()
            .map(Row::count)
            .filter(|count| *count > 1)
            .collect();
        counts.sort_unstable();
        let usual_count = counts.get(counts.len() / 2).copied().unwrap_or(1);
        let mut classes = Self {
            columns: Vec::new(),
            usual_count,
        };
        let wide: Vec<_> = head.iter().filter(|row| classes.is_wide(row)).collect();
        let valued: Vec<_> = wide.iter().filter(|row| has_values(row)).collect();
        let column = |index| {
            let count = |wanted| {
                valued
                    .iter()
                    .filter(|row| class(row, index) == Some(wanted))
                    .count()
            };
            let (texts, codes, dates) =
                (count(Class::Text), count(Class::Code), count(Class::Date));
            let numbers = count(Class::Number) + codes;
            match numbers.max(dates) {
                most if most <= texts || valued.len() * 4 < wide.len() => Class::Text,
                most if most == dates => Class::Date,
                _ if codes > 1 => Class::Code,
                _ => Class::Number,
            }
        };
        classes.columns = (0..head.iter().map(Row::span).max().unwrap_or(0))
            .map(column)
            .collect();
        classes
    }

    pub fn get(&self, index: usize) -> Class {
        self.columns.get(index).copied().unwrap_or(Class::Text)
    }

    pub fn are_all_text(&self) -> bool {
        self.columns.iter().all(|class| *class == Class::Text)
    }

    pub fn is_wide(&self, row: &Row) -> bool {
        row.count() * 2 > self.usual_count
    }

    pub fn fit(&self, row: &Row) -> Fit {
        let mut fit = Fit::default();
        for index in row.filled() {
            match (self.get(index), class(row, index)) {
                (Class::Text, _) | (_, None) | (Class::Number, Some(Class::Code)) => {}
                (Class::Code, Some(Class::Number)) => fit.matches += 1,
                (column, Some(cell)) if column == cell => fit.matches += 1,
                _ => fit.clashes += 1,
            }
        }
        fit
    }
}
