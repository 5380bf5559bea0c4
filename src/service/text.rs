//! Checks and tidies the text that people type.

use super::error::{Result, ServiceError};
use super::limits::MAX_QUESTION_CHARACTERS;
use crate::domain::text::{clip, one_line};

const MAX_TITLE_BYTES: usize = 120;

/// Trims a question, and refuses one that is empty or too long. Titles and comments follow the same rule.
pub fn checked_question(question: &str) -> Result<String> {
    let question = question.trim().replace("\r\n", "\n");
    if question.is_empty() {
        return Err(ServiceError::EmptyQuestion);
    }
    if question.chars().count() > MAX_QUESTION_CHARACTERS {
        return Err(ServiceError::LongQuestion);
    }
    Ok(question)
}

/// Shortens text to one line that can name a conversation or an upload.
pub fn title_from(text: &str) -> String {
    clip(&one_line(text), MAX_TITLE_BYTES).into_owned()
}
