//! Guesses the main columns of a table from their names and types alone. Starter questions and
//! worked examples are built on these guesses.

use std::cmp::Reverse;

use super::lexicon::WordList;
use crate::domain::text::folded_words;
use crate::domain::{Column, Schema, TableSchema};

pub struct Outline<'a> {
    pub table: &'a TableSchema,
    /// The columns worth adding up, the main one first.
    pub measures: Vec<&'a Column>,
    /// The columns worth grouping by.
    pub categories: Vec<&'a Column>,
    pub date: Option<&'a Column>,
}

impl<'a> Outline<'a> {
    /// Outlines every table. Those with a measure come first, then those with a date, then those
    /// with a category.
    pub fn of(schema: &'a Schema) -> Vec<Self> {
        let mut outlines: Vec<_> = schema.tables.iter().map(Self::of_table).collect();
        outlines.sort_by_key(|outline| {
            let has_measure = !outline.measures.is_empty();
            let has_date = outline.date.is_some();
            let has_category = !outline.categories.is_empty();
            Reverse((has_measure, has_date, has_category))
        });
        outlines
    }

    pub fn of_table(table: &'a TableSchema) -> Self {
        let columns = table.columns.iter().map(|described| &described.column);
        let date = columns.clone().find(|column| column.is_date());
        let mut measures = Vec::new();
        let mut categories = Vec::new();
        for column in columns.filter(|column| !is_key(table, column)) {
            if column.is_numeric() && !name_has(column, WordList::NonMeasureColumn) {
                measures.push(column);
            }
            if column.is_text() && !name_has(column, WordList::NonCategoryColumn) {
                categories.push(column);
            }
        }
        // Amounts of money come first, then numbers with decimals.
        measures.sort_by_key(|column| {
            let is_amount = name_has(column, WordList::AmountColumn);
            Reverse((is_amount, !column.is_integer()))
        });
        Self {
            table,
            measures,
            categories,
            date,
        }
    }
}

fn is_key(table: &TableSchema, column: &Column) -> bool {
    let name = &column.name;
    let mut foreign_keys = table.foreign_keys.iter();
    name.ends_with("Id")
        || table.primary_key.contains(name)
        || foreign_keys.any(|key| key.columns.contains(name))
}

fn name_has(column: &Column, list: WordList) -> bool {
    list.contains_any(folded_words(&column.name))
}
