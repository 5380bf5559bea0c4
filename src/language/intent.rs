//! Guesses what a message is for, from a few French and English words.
//!
//! The guesses decide what the model is reminded of, and whether it gets a second chance. Only the
//! model decides whether to run a query.

use super::detection::{is_foreign, language_of};
use super::lexicon::{WordList, small_number};
use crate::domain::text::folded_words;

/// How many words count as the opening of a message.
const OPENING_WORDS: usize = 3;
/// A message of at most this many words is too short to be a whole question.
const MAX_FRAGMENT_WORDS: usize = 4;
/// A longer message that starts like « trie par… » says what it is about.
const MAX_INSTRUCTION_WORDS: usize = 10;
/// The limit is higher for an unknown language, where length is the only clue.
const MAX_FRAGMENT_WORDS_IN_UNKNOWN_LANGUAGE: usize = 6;

/// Whether a message is a question or an order, rather than a courtesy or a statement.
pub fn asks_something(message: &str) -> bool {
    let words = folded_words(message);
    if is_courtesy(message) {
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

/// Whether a message has nothing but thanks or greetings.
pub fn is_courtesy(message: &str) -> bool {
    WordList::Courtesy.contains_all(folded_words(message))
}

/// Whether a message has a word that needs the question before it, such as « et » or "those".
pub fn points_back(message: &str) -> bool {
    let words = folded_words(message);
    let has_phrase = |list: WordList| {
        words
            .array_windows()
            .any(|[first, second]| list.contains_phrase(first, second))
    };
    if has_phrase(WordList::NewSubject) {
        return false;
    }
    let opens_follow_up = (has_phrase(WordList::CountsAgain) && !WordList::Of.contains_any(&words))
        || has_word_at(&words, 0, WordList::Continuation)
        || has_word_at(&words, 1, WordList::ContinuationSecondWord)
        || (has_word_at(&words, 0, WordList::OpensFollowUp)
            && words.len() <= MAX_INSTRUCTION_WORDS);
    let refers_back = |(index, word): (usize, &String)| {
        // « Le CA » is turnover, and not « ça ».
        let follows = |list| index > 0 && has_word_at(&words, index - 1, list);
        if word == "ca" && (message.contains("CA") || follows(WordList::DefiniteArticle)) {
            return false;
        }
        // « Cette année » is today's, and the « elle » of « a-t-elle » has its noun in the same question.
        let next = words.get(index + 1);
        let is_period = |next: &String| {
            WordList::CurrentPeriod.contains(next) || WordList::OneYear.contains(next)
        };
        // In "the shop that sells most", it has its noun just before.
        let is_relative = word == "that"
            && index > 0
            && next.is_some()
            && !has_word_at(&words, index - 1, WordList::StopWord)
            && !has_word_at(&words, index - 1, WordList::CommonWord);
        let is_current = next.is_some_and(is_period)
            && !has_word_at(&words, index + 2, WordList::DefiniteArticle);
        let is_inverted = message.to_lowercase().contains(&format!("-{word}"))
            && words.len() > MAX_INSTRUCTION_WORDS / 2;
        (WordList::BackReference.contains(word) && !is_current && !is_relative)
            || (WordList::PointsBack.contains(word) && !is_inverted)
    };
    opens_follow_up || words.iter().enumerate().any(refers_back)
}

/// Whether a message is too short to be a whole question.
pub fn is_fragment(message: &str) -> bool {
    let max_words = match language_of(message) {
        Some(_) => MAX_FRAGMENT_WORDS,
        None => MAX_FRAGMENT_WORDS_IN_UNKNOWN_LANGUAGE,
    };
    folded_words(message).len() <= max_words
}

/// Whether some folded words ask for the first of a ranking.
pub fn has_superlative(words: &[String]) -> bool {
    let is_adverb = |word: &str| WordList::More.contains(word) || WordList::Less.contains(word);
    let has_adverb = words.array_windows().any(|[article, word]| {
        is_adverb(word)
            && (WordList::DefiniteArticle.contains(article)
                || WordList::Of.contains(article)
                || WordList::Ours.contains(article)
                || WordList::Possessive.contains(article)
                || small_number(article).is_some()
                || article.parse::<u8>().is_ok())
    });
    has_adverb
        || words
            .iter()
            .any(|word| is_one_word_superlative(word) || WordList::Superlative.contains(word))
}

/// Such as "cheapest".
pub fn is_one_word_superlative(word: &str) -> bool {
    word.ends_with("est") && word.len() > "quest".len()
}

/// Whether a question says something like "yesterday" or "this month". A model that is told the date for any other
/// question filters on it.
pub fn depends_on_today(question: &str) -> bool {
    let words = folded_words(question);
    let is_current_period = |[first, second]: &[String; 2]| {
        WordList::This.contains(first)
            && (WordList::CurrentPeriod.contains(second) || WordList::OneYear.contains(second))
    };
    WordList::RelativeDate.contains_any(&words)
        || words.array_windows().any(is_current_period)
        || is_foreign(question)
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
    fn turnover_does_not_point_back() {
        assert!(!points_back("Quel est le ca par rayon ?"));
        assert!(!points_back("CA par vendeur depuis mars"));
        assert!(points_back("ca fait combien par rayon ?"));
    }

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
