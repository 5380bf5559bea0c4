//! The events of a running turn, and how each one changes it.

use std::sync::Arc;

use super::{Activity, Step, Turn, Usage};

/// Something that happened in a turn. The page, the API and the terminal all read these.
#[derive(Clone, Debug)]
pub enum Event {
    /// The whole turn. A stream starts with a snapshot, and ends with a snapshot of the finished turn.
    Snapshot(Arc<Turn>),
    Activity(Activity),
    /// The question, reworded so that it can be understood without the conversation.
    Restated(String),
    /// See [`Turn::switched_to_text`].
    SwitchedToText,
    Step(Arc<Step>),
    /// Text to add to the end of the answer.
    AnswerGrew(String),
    /// Takes the place of the answer so far, which may have been a preamble to a query.
    AnswerReplaced(String),
    /// The body of a request to the model.
    Sent(Arc<str>),
    /// The total so far.
    Usage(Usage),
}

#[derive(Clone, Debug)]
pub struct NumberedEvent {
    pub number: u64,
    pub event: Event,
}

impl Turn {
    /// Updates the turn with an event. Every reader of a stream rebuilds the turn this way, so they all agree.
    pub fn apply(&mut self, number: u64, event: &Event) {
        match event {
            Event::Snapshot(turn) => *self = Self::clone(turn),
            Event::Activity(activity) => self.activity = Some(activity.clone()),
            Event::Restated(question) => self.restated = Some(question.clone()),
            Event::SwitchedToText => self.switched_to_text = true,
            Event::Step(step) => self.steps.push(step.clone()),
            Event::AnswerGrew(text) => self.answer.text.push_str(text),
            Event::AnswerReplaced(text) => self.answer.text.clone_from(text),
            Event::Sent(body) => self.requests.push(body.clone()),
            Event::Usage(usage) => self.usage = *usage,
        }
        self.last_event = number;
    }
}
