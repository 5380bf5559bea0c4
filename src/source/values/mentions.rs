//! Finds the stored values that a message names, and tells them from common words.

use std::cmp::Reverse;
use std::ops::Range;

use super::index::{StoredValue, ValueIndex};
use crate::domain::text::{Word, words};
use crate::language::lexicon::WordList;
use crate::language::spelling::{key, key_of_words};

const MAX_WORDS_IN_VALUE: usize = 6;
/// Looking for a typo costs far more than a lookup, so it stops after the length of a real question.
const WORDS_CHECKED_FOR_TYPOS: usize = 40;
/// Shorter keys match by accident.
const MIN_KEY_BYTES: usize = 3;
/// A single word with a shorter key could be a common one, such as « tours » or « somme ».
const MIN_DISTINCTIVE_KEY_BYTES: usize = 7;
/// How many words before a value are searched for the name of its column.
const COLUMN_NAME_LOOKBACK: usize = 3;

#[derive(Clone, Debug)]
pub struct ValueMention {
    /// Where it is in the message, in bytes.
    pub range: Range<usize>,
    pub stored: StoredValue,
    /// The value is only near what was typed, which may be another name.
    pub is_misspelled: bool,
}

impl ValueIndex {
    /// Like [`Self::mentions`], with no search for typos.
    pub fn exact_mentions(&self, message: &str) -> Vec<ValueMention> {
        self.mentions(message, &|_| true)
    }

    /// The stored values that a message names. A folded word for which `is_schema_word` holds is
    /// about the columns, so it is never taken for a misspelled value.
    pub fn mentions(
        &self,
        message: &str,
        is_schema_word: &dyn Fn(&str) -> bool,
    ) -> Vec<ValueMention> {
        let search = Search {
            index: self,
            message,
            words: words(message),
            is_schema_word,
        };
        let mut found = Vec::new();
        let mut end_of_last_found = 0;
        for (start, word) in search.words.iter().enumerate() {
            if word.range.start >= end_of_last_found
                && let Some(mention) = search.mention_at(start)
            {
                end_of_last_found = mention.range.end;
                found.push(mention);
            }
        }
        found
    }
}

/// The search of one message. Its methods take positions in `words`.
struct Search<'a> {
    index: &'a ValueIndex,
    message: &'a str,
    words: Vec<Word>,
    is_schema_word: &'a dyn Fn(&str) -> bool,
}

impl Search<'_> {
    /// The longest value that starts at a word. Failing that, the shortest misspelled one.
    fn mention_at(&self, start: usize) -> Option<ValueMention> {
        let last_end = self.words.len().min(start + MAX_WORDS_IN_VALUE);
        let mut phrases = (start + 1..=last_end).map(|end| start..end);
        for phrase in phrases.clone().rev() {
            if let Some(mention) = self.mention(phrase, ValueIndex::with_key) {
                return Some(mention);
            }
        }
        if !self.may_be_misspelled(start) {
            return None;
        }
        phrases.find_map(|phrase| self.mention(phrase, ValueIndex::nearest))
    }

    fn may_be_misspelled(&self, position: usize) -> bool {
        // In « et à Alençon », the preposition is not an extra letter of the name.
        position < WORDS_CHECKED_FOR_TYPOS
            && !WordList::StopWord.contains(&self.words[position].folded)
            && self.looks_like_a_name(position)
            && !(self.is_schema_word)(&self.words[position].folded)
    }

    /// The value that a phrase names, among those that `look_up` gives for its key.
    fn mention(
        &self,
        phrase: Range<usize>,
        look_up: fn(&ValueIndex, &str) -> Vec<StoredValue>,
    ) -> Option<ValueMention> {
        let words = &self.words[phrase.clone()];
        let typed_key = searchable_key(words)?;
        let range = words.first()?.range.start..words.last()?.range.end;
        let candidates = look_up(self.index, &typed_key);
        let stored = self.choose(candidates, phrase.start, &self.message[range.clone()])?;

        let is_plausible = words.len() > 1
            || typed_key.len() >= MIN_DISTINCTIVE_KEY_BYTES
            || self.looks_like_a_name(phrase.start)
            || self.follows_column_name(phrase.start, &stored)
            || stored.value.starts_with(char::is_lowercase);
        if !is_plausible {
            return None;
        }
        let is_misspelled = key(&stored.value) != typed_key;
        Some(ValueMention {
            range,
            stored,
            is_misspelled,
        })
    }

    /// Chooses among the values that match the text typed at `start`.
    fn choose(
        &self,
        candidates: Vec<StoredValue>,
        start: usize,
        typed: &str,
    ) -> Option<StoredValue> {
        // If two different values are equally near, a guess would be worse than no hint.
        let first_key = key(&candidates.first()?.value);
        if candidates
            .iter()
            .any(|other| key(&other.value) != first_key)
        {
            return None;
        }
        // A named column wins, then the exact spelling, then the first column of the schema.
        candidates.into_iter().min_by_key(|stored| {
            let column_is_named = self.follows_column_name(start, stored);
            Reverse((column_is_named, stored.value == typed))
        })
    }

    /// As in « le département de Paris ».
    fn follows_column_name(&self, position: usize, stored: &StoredValue) -> bool {
        let column = key(&stored.column);
        let before = &self.words[position.saturating_sub(COLUMN_NAME_LOOKBACK)..position];
        before.iter().any(|word| word.folded == column)
    }

    fn looks_like_a_name(&self, position: usize) -> bool {
        if position == 0 {
            // A capital proves nothing here. In « Somme des ventes », the next word shows a noun.
            let next = self.words.get(1);
            return next.is_none_or(|next| !WordList::Of.contains(&next.folded));
        }
        // The preposition tells « à tours » from « la somme ».
        let previous = &self.words[position - 1].folded;
        self.words[position].is_capitalised || WordList::BeforeStoredValue.contains(previous)
    }
}

/// The key of a phrase, unless the phrase cannot be a value.
fn searchable_key(words: &[Word]) -> Option<String> {
    // An article in lower case belongs to the sentence, and not to the name after it.
    if let [first, _, ..] = words
        && !first.is_capitalised
        && WordList::DefiniteArticle.contains(&first.folded)
    {
        return None;
    }
    let folded: Vec<_> = words.iter().map(|word| &word.folded).collect();
    let key = key_of_words(&folded);
    if key.len() < MIN_KEY_BYTES || key.chars().all(char::is_numeric) {
        return None;
    }
    Some(key)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::source::values::index::Coverage;
    use crate::testing::seeded;

    fn index() -> ValueIndex {
        let mut index = ValueIndex::default();
        let towns = [
            "Saint-Étienne",
            "Le Havre",
            "Aix-en-Provence",
            "Tours",
            "Paris",
            "Besançon",
            "Dupont",
            "Dupond",
        ];
        let departments = ["Somme", "Paris", "Côte-d'Or", "Zone 10001"];
        index.add("t", "ville", towns, Coverage::Complete);
        index.add("t", "departement", departments, Coverage::Complete);
        index
    }

    fn linked(message: &str) -> Vec<String> {
        let mentions = index().mentions(message, &|_| false).into_iter();
        mentions
            .map(|mention| format!("{}={}", mention.stored.column, mention.stored.value))
            .collect()
    }

    #[test]
    fn values_are_found_however_they_are_typed() {
        assert_eq!(
            linked("ventes a st etienne et au Havre"),
            ["ville=Saint-Étienne", "ville=Le Havre"]
        );
        assert_eq!(
            linked("AIX EN PROVENCE ou la cote d’or ?"),
            ["ville=Aix-en-Provence", "departement=Côte-d'Or"]
        );
        assert_eq!(
            linked("Et pour Bezancon, puis à tours ?"),
            ["ville=Besançon", "ville=Tours"]
        );
        assert_eq!(
            linked("Paris, puis le département de Paris"),
            ["ville=Paris", "departement=Paris"]
        );
    }

    #[test]
    fn common_words_and_doubtful_typos_are_left_alone() {
        for message in [
            "Somme des ventes",
            "la somme de tous les jours",
            "Et pour Dupons ?",
            "dans la Zone 10002",
        ] {
            assert_eq!(linked(message), [""; 0], "{message}");
        }
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn one_typo_still_finds_a_long_name(position in 1_usize..8, letter in "[a-z]?") {
            let mut typed = "besancon".to_owned();
            typed.replace_range(position..=position, &letter);
            prop_assert_eq!(linked(&format!("Total pour {typed} ?")), ["ville=Besançon"]);
        }
    }
}
