//! The messages that a turn begins with, fitted to the context window.

use super::Run;
use crate::agent::context::knowledge::Linked;
use crate::agent::context::{follow_up, history};
use crate::agent::{BYTES_PER_TOKEN, spans};
use crate::domain::text::clip;
use crate::domain::{Event, Failure, FailureKind, Turn};
use crate::language::intent;

/// Past these, more history or more rows cost money and add little.
const MAX_HISTORY_BYTES: usize = 24_000;
const MAX_RESULT_BYTES: usize = 8000;
const MIN_RESULT_BYTES: usize = 300;
/// The hints and examples that come with a question.
const CONTEXT_BYTES: usize = 1000;

impl Run<'_> {
    pub(super) async fn open(&mut self) -> Result<(), Failure> {
        let Some(room) = self
            .window_bytes()
            .checked_sub(self.prompt.bytes() + self.asked.len() + CONTEXT_BYTES)
        else {
            let detail = "The description of the data and the question do not fit in the context window. Raise --context-tokens.";
            return Err(Failure::new(FailureKind::ContextOverflow, detail));
        };
        if let Some(whole) = self.restated().await? {
            (self.emit)(Event::Restated(whole.clone()));
            self.asked = whole;
        }
        let earlier = self.question.earlier;
        let history = history::recall(
            earlier,
            self.agent.disclosure,
            (room / 2).min(MAX_HISTORY_BYTES),
        );
        let (messages, exchanges) = self.prompt.opening(
            self.knowledge,
            &history,
            &self.link(&self.asked),
            self.question,
        );
        self.messages = messages;
        // Each step was a call and its result; each turn, a question and its answer.
        let pruned = earlier
            .iter()
            .map(|turn| 2 * turn.steps.len())
            .sum::<usize>()
            + 2 * (earlier.len() - exchanges);
        spans::opened(self.span, self.model.profile(), pruned);
        Ok(())
    }

    /// A result may take a third of what is left, so that there is always room to go on.
    pub(super) fn result_bytes(&self) -> usize {
        let used = self.prompt.system.len()
            + self
                .messages
                .iter()
                .map(crate::model::Message::bytes)
                .sum::<usize>();
        (self.window_bytes().saturating_sub(used) / 3).clamp(MIN_RESULT_BYTES, MAX_RESULT_BYTES)
    }

    fn window_bytes(&self) -> usize {
        let profile = self.model.profile();
        (profile.context_tokens - profile.max_output_tokens.min(profile.context_tokens / 2))
            * BYTES_PER_TOKEN
    }

    pub(super) fn link<'text>(&self, text: &'text str) -> Linked<'text> {
        self.knowledge.link(text, self.question.today)
    }

    /// The whole question behind a follow-up. Models with tool calls work that out themselves.
    async fn restated(&mut self) -> Result<Option<String>, Failure> {
        let message = self.question.text;
        // A query that the person edited has a title, not a question.
        let is_a_question = |turn: &Turn| {
            turn.given_sql.is_none() || self.knowledge.is_about_data(&self.link(&turn.question))
        };
        let last_about_data = self.question.earlier.iter().rfind(|turn| {
            (!turn.steps.is_empty() || turn.restated.is_some()) && is_a_question(turn)
        });
        let Some(previous) = last_about_data.filter(|_| self.is_text_mode()) else {
            return Ok(None);
        };
        let whole = previous
            .restated
            .as_ref()
            .filter(|_| self.agent.disclosure.may_recall(previous));
        let previous = clip(whole.unwrap_or(&previous.question), 600);
        let (previous, message) = (self.link(&previous), self.link(message));

        if let Some(whole) = follow_up::by_substitution(&previous, &message) {
            return Ok(Some(whole));
        }
        let is_follow_up =
            intent::asks_something(message.text) && intent::is_elliptical(message.text);
        let is_about_the_person =
            intent::is_personal(message.text) && !self.knowledge.is_about_data(&message);
        if !is_follow_up || is_about_the_person {
            return Ok(None);
        }
        // The query and the answer need a call each.
        let rewritten = match self.agent.max_steps {
            3.. if !follow_up::only_asks_for_more(&message) => {
                self.ask_aside(follow_up::request(previous.text, message.text))
                    .await?
            }
            _ => String::new(),
        };
        Ok(Some(follow_up::checked(
            &self.link(&rewritten),
            &previous,
            &message,
        )))
    }
}
