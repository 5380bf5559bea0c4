//! Ranks the tables of a large schema by the words that they share with a text.

use crate::domain::text::folded_words;
use crate::domain::text::split_camel_case;
use crate::domain::{Language, Notes, Schema, TableSchema, Wording};
use crate::language::stemming::{Stems, stems};

/// Bounds the cost of a long text.
const MAX_SEARCHED_STEMS: usize = 50;
/// A match on the table's own name counts for this much more than one on its columns.
const NAME_WEIGHT: f64 = 2.0;
// Stems drop numbers and endings, which may be all that tells two tables apart. These two bonuses
// look at whole words.
const BONUS_IF_NAME_HOLDS_TEXT: f64 = 1.0;
const BONUS_IF_TEXT_HOLDS_NAME: f64 = 3.0;

/// In the order of the schema's tables.
pub struct TableSearch(Vec<TableWords>);

struct TableWords {
    name_words: Vec<String>,
    name_stems: Stems,
    /// Of its name, its columns and their descriptions.
    all_stems: Stems,
}

struct WeightedStem {
    stem: String,
    weight: f64,
}

impl TableSearch {
    pub fn new(schema: &Schema, notes: &Notes) -> Self {
        Self(
            schema
                .tables
                .iter()
                .map(|table| TableWords::new(table, notes))
                .collect(),
        )
    }

    /// The positions in the schema of the tables that match, the best first.
    pub fn search(&self, text: &str) -> Vec<usize> {
        let words = folded_words(text);
        let stems: Vec<_> = stems(&split_camel_case(text))
            .into_iter()
            .take(MAX_SEARCHED_STEMS)
            .map(|stem| self.weighted(stem))
            .collect();
        let scores: Vec<_> = self
            .0
            .iter()
            .map(|table| table.score(&stems, &words))
            .collect();
        let mut positions: Vec<_> = (0..scores.len())
            .filter(|&position| scores[position] > 0.0)
            .collect();
        positions.sort_by(|&one, &other| scores[other].total_cmp(&scores[one]));
        positions
    }

    /// The more tables have a stem, the less it says.
    fn weighted(&self, stem: String) -> WeightedStem {
        let tables = self
            .0
            .iter()
            .filter(|table| table.all_stems.contains(&stem))
            .count();
        WeightedStem {
            stem,
            weight: 1.0 / (1.0 + tables as f64).sqrt(),
        }
    }
}

impl TableWords {
    fn new(table: &TableSchema, notes: &Notes) -> Self {
        let description = notes
            .table(&table.name)
            .and_then(|notes| notes.description.as_ref());
        let mut all_stems = described_stems(&table.name, description);
        for described in &table.columns {
            all_stems.extend(column_stems(notes, table, &described.column.name));
        }
        Self {
            name_words: folded_words(&table.name),
            name_stems: described_stems(&table.name, None),
            all_stems,
        }
    }

    fn score(&self, searched: &[WeightedStem], words: &[String]) -> f64 {
        let weight_in = |stems: &Stems| -> f64 {
            let shared = searched
                .iter()
                .filter(|searched| stems.contains(&searched.stem));
            shared.map(|searched| searched.weight).sum()
        };
        let name_score =
            NAME_WEIGHT * weight_in(&self.name_stems) / self.name_stems.len().max(1) as f64;

        let mut bonus = 0.0;
        let is_in_name = |word: &String| self.name_words.iter().any(|part| part.contains(word));
        if !words.is_empty() && words.iter().all(is_in_name) {
            bonus += BONUS_IF_NAME_HOLDS_TEXT;
        }
        if !self.name_words.is_empty() && self.name_words.iter().all(|word| words.contains(word)) {
            bonus += BONUS_IF_TEXT_HOLDS_NAME;
        }
        weight_in(&self.all_stems) + name_score + bonus
    }
}

/// The stems of a column's name, and of what the notes say of it.
pub fn column_stems(notes: &Notes, table: &TableSchema, column: &str) -> Stems {
    let notes = notes.column(&table.name, column);
    described_stems(column, notes.and_then(|notes| notes.description.as_ref()))
}

fn described_stems(name: &str, description: Option<&Wording>) -> Stems {
    let mut all = stems(&split_camel_case(name));
    if let Some(description) = description {
        all.extend(stems(description.text(Language::French)));
        all.extend(stems(description.text(Language::English)));
    }
    all
}
