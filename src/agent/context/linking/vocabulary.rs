//! The words of the schema and the notes, which tell a question about the data from one that is not.

use std::collections::BTreeSet;

use super::glossary::{Term, all_terms, used_terms};
use crate::domain::text::{folded_words, split_camel_case};
use crate::domain::{Language, Notes, Schema};
use crate::language::lexicon::WordList;
use crate::language::stemming::{Stems, stem, stems, without_inflection};

pub struct Vocabulary {
    glossary: Vec<Term>,
    /// The stems of the tables, the columns and the glossary, except the vague ones.
    known_stems: Stems,
    /// The words of the names of tables and columns, in the singular.
    name_words: BTreeSet<String>,
}

impl Vocabulary {
    pub fn new(schema: &Schema, notes: &Notes) -> Self {
        let glossary = all_terms(notes);
        let mut known_stems: Stems = glossary
            .iter()
            .flat_map(|term| term.stems.clone())
            .collect();
        let mut name_words = BTreeSet::new();
        for (table, column) in schema.columns() {
            let names = format!("{} {}", table.name, column.name);
            known_stems.extend(stems(&names));
            let words = folded_words(&split_camel_case(&names));
            name_words.extend(words.iter().map(|word| without_inflection(word).to_owned()));
            if let Some(description) = notes
                .column(&table.name, &column.name)
                .and_then(|notes| notes.description.as_ref())
            {
                known_stems.extend(stems(description.text(Language::French)));
                known_stems.extend(stems(description.text(Language::English)));
            }
        }
        known_stems.retain(|stem| !WordList::VagueStem.contains(stem));
        Self {
            glossary,
            known_stems,
            name_words,
        }
    }

    /// Whether a folded word is about the data.
    pub fn knows(&self, word: &str) -> bool {
        !WordList::StopWord.contains(word) && self.known_stems.contains(&stem(word))
    }

    /// Whether a folded word is in the name of a table or a column.
    pub fn has_word(&self, word: &str) -> bool {
        self.name_words.contains(without_inflection(word))
    }

    /// The terms of the glossary that a message uses.
    pub fn terms(&self, message: &str) -> Vec<&Term> {
        used_terms(&self.glossary, message)
    }
}
