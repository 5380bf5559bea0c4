//! What a table seems to be about, from its names and types alone. Starter questions and examples are built on it.

use crate::domain::text::{folded_words, is_among};
use crate::domain::{Column, Schema, TableSchema};

const NOT_A_QUANTITY: &str = "id code cp num numero no ref siret siren annee year mois month jour day date latitude \
    longitude lat lon column zip key tel telephone phone";
const NOT_A_CATEGORY: &str = "id code ref email mail url tel telephone phone adresse address commentaire comment description column";
const AMOUNTS: &str = "montant amount total ca revenue sales ventes";

pub struct Outline<'a> {
    pub table: &'a TableSchema,
    /// The main one first.
    pub measures: Vec<&'a Column>,
    pub categories: Vec<&'a Column>,
    pub date: Option<&'a Column>,
}

impl<'a> Outline<'a> {
    /// The tables that have most to say come first.
    pub fn of(schema: &'a Schema) -> Vec<Self> {
        let mut outlines: Vec<_> = schema.tables.iter().map(Self::of_table).collect();
        outlines.sort_by_key(|one| {
            std::cmp::Reverse((
                !one.measures.is_empty(),
                one.date.is_some(),
                !one.categories.is_empty(),
            ))
        });
        outlines
    }

    fn of_table(table: &'a TableSchema) -> Self {
        let is_key = |name: &String| {
            table.primary_key.contains(name)
                || table
                    .foreign_keys
                    .iter()
                    .any(|key| key.columns.contains(name))
        };
        let columns = || table.columns.iter().map(|described| &described.column);
        let others = |words| {
            columns().filter(move |column| {
                !is_key(&column.name) && !column.name.ends_with("Id") && !is_named(column, words)
            })
        };
        let mut measures: Vec<_> = others(NOT_A_QUANTITY)
            .filter(|column| column.is_numeric())
            .collect();
        measures.sort_by_key(|column| (!is_named(column, AMOUNTS), column.is_integer()));
        let categories = others(NOT_A_CATEGORY)
            .filter(|column| column.is_text())
            .collect();
        Self {
            table,
            measures,
            categories,
            date: columns().find(|column| column.is_date()),
        }
    }
}

fn is_named(column: &Column, words: &str) -> bool {
    folded_words(&column.name)
        .iter()
        .any(|word| is_among(word, words))
}
