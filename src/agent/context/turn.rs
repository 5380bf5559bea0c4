//! The question of the current turn, with what is known of its data and its language.

use super::knowledge::{Knowledge, Linked};
use crate::agent::Question;
use crate::domain::Language;
use crate::language::detection::{is_foreign, language_of};

pub struct TurnContext<'a> {
    pub knowledge: &'a Knowledge,
    pub question: &'a Question<'a>,
    /// The question as the model is asked it. A follow-up may have been restated.
    pub whole_question: String,
    /// `None` for a language that is neither French nor English.
    pub language: Option<Language>,
}

impl<'a> TurnContext<'a> {
    pub fn new(knowledge: &'a Knowledge, question: &'a Question<'a>) -> Self {
        Self {
            knowledge,
            question,
            whole_question: question.text.into(),
            language: language(question),
        }
    }

    /// Finds the stored values and the periods that a text names.
    pub fn link<'text>(&self, text: &'text str) -> Linked<'text> {
        self.knowledge.link(text, self.question.today)
    }
}

/// The message's language, else the conversation's, else French.
fn language(question: &Question) -> Option<Language> {
    if is_foreign(question.text) {
        return None;
    }
    let earlier = question
        .earlier
        .iter()
        .rev()
        .map(|turn| turn.question.as_str());
    let mut latest_first = std::iter::once(question.text).chain(earlier);
    Some(latest_first.find_map(language_of).unwrap_or_default())
}
