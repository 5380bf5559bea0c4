//! Compares the ways in which a value can be spelled.

use std::collections::HashMap;

use crate::domain::text::folded_words;
use crate::language::lexicon::WordList;

/// A key is allowed one typo for each run of this many bytes.
const BYTES_PER_TYPO: usize = 5;
pub const MAX_TYPOS: usize = 2;
const MEANINGFUL_SYMBOLS: &str = "+#%<>=*€$£";

/// What the spellings of a value have in common. The key has no accents, capitals, punctuation,
/// spaces or leading article, and it writes « saint » in one way.
pub fn key(value: &str) -> String {
    key_of_words(&folded_words(value))
}

/// Like [`key`], for words that are already folded.
pub fn key_of_words(words: &[impl AsRef<str>]) -> String {
    let words = match words {
        [first, _, ..] if WordList::DefiniteArticle.contains(first.as_ref()) => &words[1..],
        _ => words,
    };
    let mut key = String::new();
    for word in words {
        if WordList::SaintVariant.contains(word.as_ref()) {
            key.push_str("saint");
        } else {
            key.push_str(word.as_ref());
        }
    }
    key
}

/// Whether two texts differ only by case, accents, spaces or punctuation.
pub fn are_spelled_alike(one: &str, other: &str) -> bool {
    let (words, other_words) = (folded_words(one), folded_words(other));
    // Punctuation is all that tells `1.5` from `15`, or `A+` from `A-`.
    let has_digit = one.contains(char::is_numeric);
    let has_same_words = if has_digit {
        words == other_words
    } else {
        words.concat() == other_words.concat()
    };
    !words.is_empty() && has_same_words && symbols(one) == symbols(other)
}

/// The groups of two values or more that are spelled alike. Groups and values keep their order.
pub fn spelled_alike<'a>(values: impl IntoIterator<Item = &'a str>) -> Vec<Vec<&'a str>> {
    let mut groups: Vec<Vec<&str>> = Vec::new();
    let mut by_letters: HashMap<String, usize> = HashMap::new();
    for value in values {
        let letters = folded_words(value).concat() + &symbols(value);
        let position = *by_letters.entry(letters).or_insert(groups.len());
        match groups.get_mut(position) {
            Some(group) if are_spelled_alike(group[0], value) => group.push(value),
            Some(_) => {}
            None => groups.push(vec![value]),
        }
    }
    groups.retain(|group| group.len() > 1);
    groups
}

/// The marks that change what a value means. A hyphen is one only at the start or the end.
fn symbols(value: &str) -> String {
    let value = value.trim();
    let is_symbol = |&(offset, character): &(usize, char)| match character {
        '-' => offset == 0 || offset + 1 == value.len(),
        _ => MEANINGFUL_SYMBOLS.contains(character),
    };
    let symbols = value.char_indices().filter(is_symbol);
    symbols.map(|(_, character)| character).collect()
}

/// The number of typos between two keys, if it is small enough for their length. A different
/// digit or first letter is never a typo.
pub fn typos_between(typed: &str, stored: &str) -> Option<usize> {
    let allowed = typed.len().min(stored.len()) / BYTES_PER_TYPO;
    // These cheap tests spare most keys the edit distance.
    if typed.len().abs_diff(stored.len()) > allowed || typed.chars().next() != stored.chars().next()
    {
        return None;
    }
    let typos = strsim::osa_distance(typed, stored);
    if typos > allowed.min(MAX_TYPOS) || !digits(typed).eq(digits(stored)) {
        return None;
    }
    Some(typos)
}

/// What two keys have in common if only typos tell them apart.
pub fn typo_invariant(key: &str) -> String {
    key.chars().take(1).chain(digits(key)).collect()
}

fn digits(key: &str) -> impl Iterator<Item = char> {
    key.chars().filter(|character| character.is_numeric())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_case_accents_and_punctuation_make_another_spelling() {
        for (one, other) in [("Île-de-France", "ile de france "), ("e-mail", "Email")] {
            assert!(are_spelled_alike(one, other), "{one}");
        }
        for (one, other) in [
            ("Martine", "Martin"),
            ("A+", "A-"),
            ("1.5", "15"),
            ("-", "?"),
        ] {
            assert!(!are_spelled_alike(one, other), "{one}");
        }
    }
}
