//! The words of the schema and the notes, used to find the columns that a question is about.

use std::collections::BTreeSet;

use super::glossary::{Term, all_terms, used_terms};
use crate::domain::text::folded_words;
use crate::domain::{Column, Language, Notes, Schema, TableSchema};
use crate::language::lexicon::WordList;
use crate::language::stemming::{Stems, stem, stems};

/// A stem that this many columns share says nothing about which one is meant.
const COLUMNS_OF_A_COMMON_STEM: usize = 4;

pub struct Vocabulary {
    columns: Vec<ColumnWords>,
    glossary: Vec<Term>,
    /// The stems of the tables, the columns and the glossary, except the vague ones.
    known_stems: Stems,
}

struct ColumnWords {
    column: Column,
    name_stems: Stems,
    /// The stems of its name and of its description.
    stems: Stems,
    /// The folded words of its name and of its description, except stop words.
    words: BTreeSet<String>,
}

/// What a message offers for choosing a column.
struct Clues<'a> {
    stems: Stems,
    words: Vec<String>,
    preferred_stem: Option<&'a str>,
}

/// How well a column matches a message. Each field only breaks a tie in those before it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    is_named_in_full: bool,
    rarity_of_shared_stems: usize,
    has_preferred_stem: bool,
    shared_words: usize,
}

impl ColumnWords {
    fn new(table: &TableSchema, column: &Column, notes: &Notes) -> Self {
        let mut text = column.name.clone();
        if let Some(column_notes) = notes.column(&table.name, &column.name)
            && let Some(description) = &column_notes.description
        {
            let french = description.text(Language::French);
            let english = description.text(Language::English);
            text = format!("{french} {english} {text}");
        }
        let words = folded_words(&text)
            .into_iter()
            .filter(|word| !WordList::StopWord.contains(word))
            .collect();
        Self {
            column: column.clone(),
            name_stems: stems(&column.name),
            stems: stems(&text),
            words,
        }
    }

    fn has_only_name_stem(&self, stem: &str) -> bool {
        self.name_stems.len() == 1 && self.name_stems.contains(stem)
    }
}

impl Vocabulary {
    pub fn new(schema: &Schema, notes: &Notes) -> Self {
        let columns: Vec<_> = schema
            .columns()
            .map(|(table, column)| ColumnWords::new(table, column, notes))
            .collect();
        let glossary = all_terms(notes);

        let mut known_stems = Stems::new();
        known_stems.extend(schema.tables.iter().flat_map(|table| stems(&table.name)));
        known_stems.extend(columns.iter().flat_map(|column| column.stems.clone()));
        known_stems.extend(glossary.iter().flat_map(|term| term.stems.clone()));
        known_stems.retain(|stem| !WordList::VagueStem.contains(stem));
        Self {
            columns,
            glossary,
            known_stems,
        }
    }

    /// Whether a folded word is about the data.
    pub fn knows(&self, word: &str) -> bool {
        !WordList::StopWord.contains(word) && self.known_stems.contains(&stem(word))
    }

    /// The terms of the glossary that a message uses.
    pub fn terms(&self, message: &str) -> Vec<&Term> {
        used_terms(&self.glossary, message)
    }

    /// The columns that a word of the message points to more than to any other column. The words
    /// of `terms` are ignored. `preferred_stem` only breaks ties: "min" for « la plus basse ».
    pub fn columns(
        &self,
        message: &str,
        terms: &[&Term],
        preferred_stem: Option<&str>,
    ) -> Vec<&Column> {
        let mut stems = stems(message);
        stems.retain(|stem| !terms.iter().any(|term| term.stems.contains(stem)));
        let clues = Clues {
            stems,
            words: folded_words(message),
            preferred_stem,
        };
        let (qualifiers, nouns): (Vec<_>, Vec<_>) = clues
            .stems
            .iter()
            .filter(|stem| self.is_distinctive(stem))
            .partition(|stem| WordList::QualifierStem.contains(stem));

        let mut found = Vec::new();
        let mut names_a_measure = !terms.is_empty();
        for stem in nouns {
            let best = self.best_columns(stem, &clues);
            names_a_measure |= best.first().is_some_and(|column| column.is_numeric());
            push_if_unambiguous(&mut found, &best);
        }
        // « La maximale » names a column, but in « la pression maximale » it only qualifies one.
        if !names_a_measure {
            for stem in qualifiers {
                push_if_unambiguous(&mut found, &self.best_columns(stem, &clues));
            }
        }
        found
    }

    /// Whether a stem can tell one column from the others.
    fn is_distinctive(&self, stem: &str) -> bool {
        let mut columns = self.columns.iter();
        columns.any(|column| column.has_only_name_stem(stem))
            || (self.rarity(stem) > 0 && !WordList::VagueStem.contains(stem))
    }

    /// Among the columns that have a stem, those that tie for the best score, in schema order.
    fn best_columns(&self, stem: &str, clues: &Clues) -> Vec<&Column> {
        let scored: Vec<_> = self
            .columns_with(stem)
            .map(|words| (self.score(words, clues), &words.column))
            .collect();
        let best_score = scored.iter().map(|(score, _)| score).max();
        scored
            .iter()
            .filter(|(score, _)| Some(score) == best_score)
            .map(|&(_, column)| column)
            .collect()
    }

    fn score(&self, column: &ColumnWords, clues: &Clues) -> Score {
        let name = &column.name_stems;
        let shared_stems = column.stems.intersection(&clues.stems);
        let words = clues.words.iter();
        Score {
            is_named_in_full: !name.is_empty() && name.is_subset(&clues.stems),
            rarity_of_shared_stems: shared_stems.map(|stem| self.rarity(stem)).sum(),
            has_preferred_stem: clues.preferred_stem.is_some_and(|stem| name.contains(stem)),
            shared_words: words.filter(|word| column.words.contains(*word)).count(),
        }
    }

    /// Highest for a stem that one column has. Zero if none has it, or if too many do.
    fn rarity(&self, stem: &str) -> usize {
        match self.columns_with(stem).count() {
            0 => 0,
            count => COLUMNS_OF_A_COMMON_STEM.saturating_sub(count),
        }
    }

    fn columns_with(&self, stem: &str) -> impl Iterator<Item = &ColumnWords> {
        let columns = self.columns.iter();
        columns.filter(move |column| column.stems.contains(stem))
    }
}

/// Adds the best column for a stem, unless several tie or it was already found.
fn push_if_unambiguous<'a>(found: &mut Vec<&'a Column>, best: &[&'a Column]) {
    if let [column] = best
        && !found.contains(column)
    {
        found.push(column);
    }
}
