//! The follow-ups that are offered under an answer.

use super::Translator;
use crate::domain::{NextQuestion, Turn};
use crate::language::column_names::{in_words, uncapitalised};
use crate::language::when::When;

impl Translator {
    pub fn next_questions(self, turn: &Turn) -> Vec<String> {
        let Some((_, step)) = turn.main_step().filter(|_| turn.invites_follow_up()) else {
            return Vec::new();
        };
        let questions = step.next_questions.iter();
        questions
            .filter_map(|question| self.next_question(question))
            .collect()
    }

    fn next_question(self, question: &NextQuestion) -> Option<String> {
        let by = |groups: String| self.with("next-by", [("groups", groups.into())]);
        match *question {
            NextQuestion::Period {
                year,
                quarter,
                month,
            } => {
                let within_year = month.map(When::month).or(quarter.map(When::quarter));
                let when = When::year(year).with(within_year.unwrap_or_default());
                Some(self.with("next-period", [("period", self.during(&[when])?.into())]))
            }
            NextQuestion::Value(ref value) => {
                Some(self.with("suggestion-question", [("value", value.into())]))
            }
            NextQuestion::ByPeriod(grain) => Some(by(self.grain(grain))),
            NextQuestion::ByLabel(ref name) => {
                let name = in_words(&self.wording(name), None, self.language());
                Some(by(uncapitalised(&name)))
            }
        }
    }
}
