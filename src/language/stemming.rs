//! Reduces words to stems, so that « pluie » matches « pluies ». One rough rule serves both French
//! and English.

use std::collections::BTreeSet;

use crate::domain::text::folded_words;
use crate::language::calendar;
use crate::language::lexicon::WordList;

const MAX_STEM_LETTERS: usize = 5;
/// A word of at most this many bytes keeps its ending, and no adjective is cut down to it.
const SHORT_WORD_BYTES: usize = 3;

pub type Stems = BTreeSet<String>;

/// The stems of the words of a text, without stop words, numbers and months.
pub fn stems(text: &str) -> Stems {
    folded_words(text)
        .iter()
        .filter(|word| carries_meaning(word))
        .map(|word| stem(word))
        .collect()
}

fn carries_meaning(word: &str) -> bool {
    !WordList::StopWord.contains(word)
        && !word.starts_with(char::is_numeric)
        && calendar::month(word).is_none()
}

/// The stem of a folded word.
pub fn stem(word: &str) -> String {
    // Names of columns shorten « maximale » and "minimum" in this way.
    if word.starts_with("maxim") {
        return "max".into();
    }
    if word.starts_with("minim") {
        return "min".into();
    }
    let root = without_adjective_suffix(without_inflection(without_participle_suffix(word)));
    root.chars().take(MAX_STEM_LETTERS).collect()
}

/// Removes the marks of the plural and of the feminine.
pub fn without_inflection(word: &str) -> &str {
    // Without its last letter, « plus » would match « plu », which is about rain.
    if word.len() <= SHORT_WORD_BYTES || word == "plus" {
        return word;
    }
    word.trim_end_matches(['s', 'x']).trim_end_matches('e')
}

/// As [`without_inflection`], and "countries" gives "country".
pub fn singular(word: &str) -> String {
    let root = without_inflection(word);
    root.strip_suffix('i')
        .map_or(root.into(), |start| format!("{start}y"))
}

/// So that "billed" matches `bill_rate`.
fn without_participle_suffix(word: &str) -> &str {
    let root = word.strip_suffix("ed");
    root.filter(|root| root.len() > SHORT_WORD_BYTES)
        .unwrap_or(word)
}

/// Removes what is left of « -euse » and « -eux », so that « venteuse » matches « vent ».
fn without_adjective_suffix(word: &str) -> &str {
    match word.strip_suffix("eus").or(word.strip_suffix("eu")) {
        Some(root) if root.len() > SHORT_WORD_BYTES => root,
        _ => word,
    }
}
