//! Tells which language a message is in.
//!
//! It counts common words, because statistical detectors need longer texts than a question.

use std::cmp::Ordering;

use super::lexicon::WordList;
use crate::domain::Language;
use crate::domain::text::folded_words;

/// In Unicode, the Greek alphabet is the first that follows the Latin one.
const FIRST_NON_LATIN_LETTER: char = '\u{370}';

/// The language of a message, if it is clearly French or English.
pub fn language_of(message: &str) -> Option<Language> {
    let words = folded_words(message);
    let french = count_common_words(&words, Language::French);
    let english = count_common_words(&words, Language::English);
    match french.cmp(&english) {
        Ordering::Greater => Some(Language::French),
        Ordering::Less => Some(Language::English),
        Ordering::Equal => None,
    }
}

fn count_common_words(words: &[String], language: Language) -> usize {
    words
        .iter()
        .filter(|word| WordList::CommonWord.contains_in(language, word))
        .count()
}

/// Whether a message is clearly in neither French nor English.
pub fn is_foreign(message: &str) -> bool {
    let looks_foreign = message.contains(is_foreign_character)
        || WordList::ForeignWord.contains_any(folded_words(message));
    looks_foreign && language_of(message).is_none()
}

fn is_foreign_character(character: char) -> bool {
    character == '¿' || (character.is_alphabetic() && character >= FIRST_NON_LATIN_LETTER)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Language::{English, French};

    #[test]
    fn short_messages_get_their_language_or_none() {
        assert_eq!(language_of("Et pour Caen ?"), Some(French));
        assert_eq!(
            language_of("And in Le Puy, for the same year?"),
            Some(English)
        );
        assert_eq!(language_of("¿Cuánto llovió en Caen?"), None);
        assert!(is_foreign("売上は?") && is_foreign("Wie viel Regen fiel in Caen?"));
        assert!(!is_foreign("pluie totale a caen en 2000"));
    }
}
