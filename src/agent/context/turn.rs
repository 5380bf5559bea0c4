//! The question of the current turn, with what is known of its data and its language.

use super::follow_up;
use super::knowledge::{Knowledge, Linked};
use super::linking::Term;
use crate::agent::Question;
use crate::agent::view::Wishes;
use crate::domain::text::clip;
use crate::domain::{Language, Uncertainty};
use crate::language::detection::{is_foreign, language_of};
use crate::language::periods::periods;

/// How many earlier questions a follow-up can keep conditions from.
const MAX_INHERITED_TURNS: usize = 4;
const MAX_QUESTION_BYTES: usize = 1000;

pub struct TurnContext<'a> {
    pub knowledge: &'a Knowledge,
    pub question: &'a Question<'a>,
    /// The question as the model is asked it. A follow-up may have been restated.
    pub whole_question: String,
    /// `None` for a language that is neither French nor English.
    pub language: Option<Language>,
    pub brief: Brief,
}

/// What a strategy has made of the question, before the model is called.
#[derive(Default)]
pub struct Brief {
    /// The whole question behind a follow-up, for a model that cannot work it out.
    pub restated: Option<String>,
    /// The question as it is put to the model, with its hints.
    pub question: String,
    /// For the replies until a query has given a result.
    pub grammar: Option<String>,
    pub later_grammar: Option<String>,
    pub is_about_data: bool,
    pub wishes: Wishes,
    /// What was in doubt in the query that a follow-up repeats with other conditions.
    pub inherited_doubt: Option<Uncertainty>,
}

impl<'a> TurnContext<'a> {
    pub fn new(knowledge: &'a Knowledge, question: &'a Question<'a>) -> Self {
        Self {
            knowledge,
            question,
            whole_question: question.text.into(),
            language: language(question),
            brief: Brief::default(),
        }
    }

    /// The question with the conditions that it keeps from those before it: « Et pour Lyon ? » is still about 2023.
    pub fn with_inherited_conditions(&self) -> String {
        let about_data = self
            .question
            .earlier
            .iter()
            .filter(|turn| turn.is_real_question() && !turn.steps.is_empty());
        let recent: Vec<_> = about_data
            .rev()
            .take(MAX_INHERITED_TURNS)
            .map(|turn| match turn.repeats {
                Some(_) => turn.whole_question(),
                None => &turn.question,
            })
            .collect();
        let mut whole = String::new();
        for question in recent.into_iter().rev().chain([self.question.text]) {
            let question = clip(question, MAX_QUESTION_BYTES);
            let substituted = follow_up::by_substitution(
                &self.link_exactly(&whole),
                &self.link_exactly(&question),
            );
            whole = substituted.unwrap_or_else(|| question.into_owned());
        }
        whole
    }

    /// The metrics that the question names. A follow-up that names none keeps those of the question that it continues.
    pub fn named_metrics(&self) -> Vec<&'a Term> {
        if self.knowledge.notes.metrics.is_empty() {
            return Vec::new();
        }
        let text = self.with_inherited_conditions();
        let mut terms = self.knowledge.vocabulary.terms(&text);
        terms.retain(|term| term.metric.is_some() && term.is_quoted_in(&text));
        terms
    }

    fn link_exactly<'text>(&self, text: &'text str) -> Linked<'text> {
        Linked {
            text,
            values: self.knowledge.values.exact_mentions(text),
            periods: periods(text, self.question.today),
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
