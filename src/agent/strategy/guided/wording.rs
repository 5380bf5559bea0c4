//! How a question and a result are put to a small model, in the examples and in earnest alike.

use crate::agent::context::hints;
use crate::agent::context::knowledge::{Knowledge, Linked};
use crate::domain::Language;
use crate::domain::text::folded_words;
use crate::language::lexicon::WordList;

pub fn with_hints(knowledge: &Knowledge, question: &Linked) -> String {
    let hints = hints::detailed(knowledge, question);
    if hints.is_empty() {
        return question.text.into();
    }
    format!("{}\nHints: {}", question.text, hints.join("; "))
}

/// A result, and what to do with it. With no `language`, it is neither French nor English.
pub fn result_message(question: &str, result: &str, language: Option<Language>) -> String {
    let language = match language {
        Some(Language::French) => "in French",
        Some(Language::English) => "in English",
        None => "in the question's language",
    };
    format!("Question: {question}\nResult: {result}\nAnswer {language}, in one short sentence.")
}

/// Whether a question says something like "yesterday" or "this month".
pub fn is_relative_to_today(question: &str) -> bool {
    let words = folded_words(question);
    let is_current_period = |pair: &[String]| {
        WordList::This.contains(&pair[0]) && WordList::CurrentPeriod.contains(&pair[1])
    };
    WordList::RelativeDate.contains_any(&words) || words.windows(2).any(is_current_period)
}
