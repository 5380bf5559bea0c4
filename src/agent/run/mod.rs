//! One turn: ask the model, act on its reply, and go round again until it answers or runs out of steps.

pub mod arguments;
mod calling;
mod opening;
pub mod python;
mod tools;

use super::context::knowledge::Knowledge;
use super::context::prompt;
use super::context::prompt::Prompt;
use super::review::{Review, Verdict};
use super::{Agent, Emit, Ending, Question, spans};
use crate::config::ToolCalls;
use crate::domain::{Answer, Failure, FailureKind, Language, Usage};
use crate::model::{Finish, Message, Model};
use crate::telemetry::Span;

/// A reply that is neither an answer nor a usable call. The model is told once; the same one again ends the turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Misstep {
    EmptyReply,
    BadArguments,
    UnknownTool,
    RepeatedFailure,
}

pub struct Run<'a> {
    agent: &'a Agent,
    knowledge: &'a Knowledge,
    prompt: &'a Prompt,
    model: &'a dyn Model,
    question: &'a Question<'a>,
    span: &'a Span,
    emit: Emit<'a>,
    /// The question as the model is asked it, which is whole even if the person's was a follow-up.
    asked: String,
    language: Option<Language>,
    messages: Vec<Message>,
    review: Review,
    /// One for each call to the model.
    usages: Vec<Usage>,
    /// Each query as the model wrote it, and whether it worked.
    tried: Vec<(String, bool)>,
    missteps: Vec<Misstep>,
    /// The part of the answer that readers have.
    shown: String,
}

impl<'a> Run<'a> {
    pub fn new(
        agent: &'a Agent,
        knowledge: &'a Knowledge,
        prompt: &'a Prompt,
        model: &'a dyn Model,
        question: &'a Question<'a>,
        span: &'a Span,
        emit: Emit<'a>,
    ) -> Self {
        let language = language(question);
        let is_measure = |word: &str| knowledge.vocabulary.knows(word);
        let review = Review::new(
            agent.disclosure,
            question,
            language.unwrap_or_default(),
            &knowledge.stated,
            &is_measure,
        );
        let (messages, usages, tried, missteps, shown) = Default::default();
        let asked = question.text.into();
        Self {
            agent,
            knowledge,
            prompt,
            model,
            question,
            span,
            emit,
            asked,
            language,
            messages,
            review,
            usages,
            tried,
            missteps,
            shown,
        }
    }

    pub async fn finish(mut self) -> Result<Ending, Failure> {
        self.open().await?;
        while self.has_steps_left() {
            let reply = self.ask_model().await?;
            let ending = match reply.finish {
                Finish::Filtered => {
                    self.show("");
                    return Err(Failure::new(
                        FailureKind::ContentFiltered,
                        "The provider's filter stopped the reply.",
                    ));
                }
                Finish::Length if self.is_text_mode() && self.review.has_result() => {
                    Some(Ending::Answered(Review::table_alone()))
                }
                Finish::Length => {
                    let limit = self.model.profile().max_output_tokens;
                    return Err(Failure::new(
                        FailureKind::OutputLimit,
                        format!("The reply reached {limit} tokens (--max-output-tokens)."),
                    ));
                }
                Finish::Complete if !reply.message.calls.is_empty() => {
                    self.act(reply.message).await?
                }
                Finish::Complete if reply.message.text.is_empty() => self.nudge()?,
                Finish::Complete => self.consider(reply.message.text)?,
            };
            if let Some(ending) = ending {
                return Ok(ending);
            }
            self.show("");
        }
        Ok(Ending::OutOfSteps)
    }

    fn consider(&mut self, written: String) -> Result<Option<Ending>, Failure> {
        match self.review.judge(&written, self.has_steps_left()) {
            // A weak model whose queries all failed has only an apology to offer, and rarely in the right language.
            Verdict::Stands(_)
                if self.model.profile().is_weak
                    && !self.tried.is_empty()
                    && !self.review.has_result() =>
            {
                self.show("");
                Ok(Some(Ending::OutOfSteps))
            }
            Verdict::Stands(answer) => {
                let answer = self.polished(answer);
                // An unverified figure reaches readers only in the finished turn, where it has its mark.
                self.show(
                    &answer.text[..answer
                        .unverified()
                        .next()
                        .map_or(answer.text.len(), |figure| figure.range.start)],
                );
                Ok(Some(Ending::Answered(answer)))
            }
            Verdict::Withheld => {
                self.show("");
                Err(Failure::new(
                    FailureKind::AnswerWithheld,
                    "The model stated figures that no query supports.",
                ))
            }
            Verdict::SendBack(objection, mut message) => {
                spans::sent_back(self.span, objection.into(), self.review.raised.len());
                if self.is_text_mode() {
                    // A small model answers the last thing that it read.
                    message = match (self.review.has_result(), self.messages.last()) {
                        (true, Some(Message::ToolResult { text, .. })) => {
                            format!("Wrong: copy from the result only.\n{text}")
                        }
                        _ => format!("Write a query for this: {}", self.asked_with_hints()),
                    };
                }
                self.messages
                    .extend([Message::assistant(written), Message::User(message)]);
                Ok(None)
            }
        }
    }

    /// A small model writes « 42.4 » or « 33,567,5 » in French, whatever it was shown.
    fn polished(&self, mut answer: Answer) -> Answer {
        for figure in answer.figures.iter().filter(|figure| {
            figure.cell().is_some()
                && self.is_text_mode()
                && self.language == Some(Language::French)
        }) {
            let text = &answer.text[figure.range.clone()];
            if text.parse::<f64>().is_ok()
                && text
                    .split_once('.')
                    .is_some_and(|(_, decimals)| decimals.len() != 3)
            {
                answer
                    .text
                    .replace_range(figure.range.clone(), &text.replace('.', ","));
            } else if let Some((whole, decimals)) = text
                .rsplit_once(',')
                .filter(|(_, decimals)| decimals.len() < 3)
            {
                answer.text.replace_range(
                    figure.range.clone(),
                    &format!("{},{decimals}", whole.replace(',', " ")),
                );
            }
        }
        answer
    }

    fn nudge(&mut self) -> Result<Option<Ending>, Failure> {
        if self.is_repeated(Misstep::EmptyReply) {
            return Err(Failure::new(
                FailureKind::ModelConfused,
                "The model sent two empty replies. --tool-calls text may suit it.",
            ));
        }
        // Some providers refuse a message of the user's right after a tool's.
        self.messages.extend([
            Message::assistant("…"),
            Message::User("Your reply was empty. Run a query, or answer the question.".into()),
        ]);
        Ok(None)
    }

    /// Notes a misstep, and returns whether the model has already been told about it.
    fn is_repeated(&mut self, misstep: Misstep) -> bool {
        let is_repeated = self.missteps.contains(&misstep);
        self.missteps.push(misstep);
        is_repeated
    }

    fn asked_with_hints(&self) -> String {
        prompt::with_hints(self.knowledge, &self.link(&self.asked))
    }

    fn has_steps_left(&self) -> bool {
        self.usages.len() < self.agent.max_steps
    }

    fn is_text_mode(&self) -> bool {
        self.model.profile().tool_calls == ToolCalls::Text
    }
}

/// The message's language, else the conversation's, else French. `None` for a language that is neither of ours.
fn language(question: &Question) -> Option<Language> {
    let inherited = || {
        question
            .earlier
            .iter()
            .rev()
            .find_map(|turn| crate::language::detection::language_of(&turn.question))
            .unwrap_or_default()
    };
    (!crate::language::detection::is_foreign(question.text))
        .then(|| crate::language::detection::language_of(question.text).unwrap_or_else(inherited))
}
