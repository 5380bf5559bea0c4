//! Finds the terms of the glossary and the metrics that a message uses.

use crate::domain::Notes;
use crate::domain::text::folded_words;
use crate::language::stemming::{Stems, stem, stems};

/// An entry of the glossary or a metric, under one of its names.
pub struct Term {
    pub name: String,
    pub meaning: String,
    /// The key of the metric, if it is one.
    pub metric: Option<String>,
    pub(super) stems: Stems,
}

impl Term {
    fn is_used(&self, message_words: &[String], message_stems: &Stems) -> bool {
        if !self.stems.is_empty() {
            return self.stems.is_subset(message_stems);
        }
        // A name such as « en été » has only stop words, so it must be there word for word.
        let name = folded_words(&self.name);
        !name.is_empty() && message_words.windows(name.len()).any(|run| run == name)
    }

    /// Whether a message has its words in a row, whatever their number.
    pub fn is_quoted_in(&self, message: &str) -> bool {
        let stems_in_order = |text| {
            folded_words(text)
                .iter()
                .map(|word| stem(word))
                .collect::<Vec<_>>()
        };
        let name = stems_in_order(&self.name);
        !name.is_empty()
            && stems_in_order(message)
                .windows(name.len())
                .any(|run| run == name)
    }

    /// Whether the other term has all the stems of this one, and more.
    fn is_part_of(&self, other: &Self) -> bool {
        !self.stems.is_empty()
            && self.stems.len() < other.stems.len()
            && self.stems.is_subset(&other.stems)
    }
}

/// One term for each name of a metric, and for each name in the glossary, where commas separate synonyms.
pub fn all_terms(notes: &Notes) -> Vec<Term> {
    let term = |name: &str, meaning: &String, metric: Option<&String>| Term {
        name: name.into(),
        meaning: meaning.clone(),
        metric: metric.cloned(),
        stems: stems(name),
    };
    let mut terms = Vec::new();
    for (key, metric) in &notes.metrics {
        let names = metric.names_or_key(key);
        terms.extend(names.iter().map(|name| term(name, &metric.sql, Some(key))));
    }
    for (names, meaning) in &notes.glossary {
        terms.extend(
            names
                .split(',')
                .map(|name| term(name.trim(), meaning, None)),
        );
    }
    terms
}

/// The terms that a message uses, without repeated synonyms or parts of longer terms.
pub fn used_terms<'a>(glossary: &'a [Term], message: &str) -> Vec<&'a Term> {
    let message_words = folded_words(message);
    let message_stems = stems(message);
    let used: Vec<_> = glossary
        .iter()
        .filter(|term| term.is_used(&message_words, &message_stems))
        .collect();
    let mut kept = used.clone();
    kept.retain(|term| !used.iter().any(|other| term.is_part_of(other)));
    kept.dedup_by_key(|term| &term.meaning);
    kept
}
