//! How a question and a result are put to a small model, in the examples and in earnest alike.

use super::reading::Reading;
use crate::domain::Language;

pub fn with_hints(question: &str, reading: &Reading, has_grammar: bool) -> String {
    let hints = reading.hints(has_grammar);
    if hints.is_empty() {
        return format!("Q: {question}");
    }
    format!("Q: {question}\nHints: {}", hints.join("; "))
}

/// A result, and what to do with it. With no `language`, it is neither French nor English.
pub fn result_message(result: &str, language: Option<Language>) -> String {
    let language = match language {
        Some(Language::French) => "French",
        Some(Language::English) => "English",
        None => "the question's language",
    };
    format!("Result: {result}\nAnswer in {language}")
}
