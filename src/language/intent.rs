//! Guesses what a message is for, from a few French and English words.
//!
//! The guesses decide what the model is reminded of, and whether it gets a second chance. Only the
//! model decides whether to run a query.

use super::detection::language_of;
use super::lexicon::WordList;
use crate::domain::text::folded_words;

/// How many words count as the opening of a message.
const OPENING_WORDS: usize = 3;
/// A message of at most this many words is too short to be a whole question.
const MAX_FRAGMENT_WORDS: usize = 4;
/// The limit is higher for an unknown language, where length is the only clue.
const MAX_FRAGMENT_WORDS_IN_UNKNOWN_LANGUAGE: usize = 6;

/// Whether a message is a question or an order, rather than a courtesy or a statement.
pub fn asks_something(message: &str) -> bool {
    let words = folded_words(message);
    if words.iter().all(|word| WordList::Courtesy.contains(word)) {
        return false;
    }
    message.contains(['?', '？', '¿'])
        || WordList::Request.contains_any(words.iter().take(OPENING_WORDS))
        || has_word_at(&words, 0, WordList::And)
}

/// Whether a message that follows an answer from the data asks for more. Such a request needs no
/// question mark: « la moins ventée », « même chose à Caen ».
pub fn goes_on(message: &str, is_about_data: &dyn Fn(&str) -> bool) -> bool {
    let words = folded_words(message);
    if WordList::ThanksOrGreeting.contains_any(&words) || is_personal(message) {
        return false;
    }
    WordList::Continuation.contains_any(&words) || words.iter().any(|word| is_about_data(word))
}

/// Whether a message needs the one before it to be understood.
pub fn is_elliptical(message: &str) -> bool {
    let words = folded_words(message);
    let max_fragment_words = match language_of(message) {
        Some(_) => MAX_FRAGMENT_WORDS,
        None => MAX_FRAGMENT_WORDS_IN_UNKNOWN_LANGUAGE,
    };
    words.len() <= max_fragment_words
        || has_word_at(&words, 0, WordList::Continuation)
        || has_word_at(&words, 1, WordList::ContinuationSecondWord)
        || WordList::BackReference.contains_any(&words)
}

/// Whether a message is about the person who wrote it.
pub fn is_personal(message: &str) -> bool {
    for (index, word) in folded_words(message).iter().enumerate() {
        // An early "me", as in "show me", belongs to an ordinary request.
        let is_part_of_request = word == "me" && index < OPENING_WORDS;
        if WordList::FirstPerson.contains(word) && !is_part_of_request {
            return true;
        }
    }
    false
}

fn has_word_at(words: &[String], index: usize, list: WordList) -> bool {
    words.get(index).is_some_and(|word| list.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_are_told_from_courtesies() {
        for request in [
            "Et la plus ventée ?",
            "et à Caen",
            "Montre le détail",
            "Merci ! Et en mars ?",
            "What about Metz",
            "売上は？",
        ] {
            assert!(asks_something(request), "{request}");
        }
        for courtesy in [
            "Merci bien !",
            "Salut, comment ça va ?",
            "Hi, how are you?",
            "OK",
            "Mon prénom est Inès.",
            "👍",
        ] {
            assert!(!asks_something(courtesy), "{courtesy}");
        }
    }
}
