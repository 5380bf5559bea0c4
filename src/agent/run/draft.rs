//! The part of the answer that readers have seen so far.

use crate::agent::Emit;
use crate::domain::Event;

pub struct Draft<'a> {
    shown: String,
    emit: Emit<'a>,
}

impl<'a> Draft<'a> {
    pub fn new(emit: Emit<'a>) -> Self {
        Self {
            shown: String::new(),
            emit,
        }
    }

    /// Sends readers only what is new, unless some of what they have must be taken back.
    pub fn show(&mut self, text: &str) {
        match text.strip_prefix(self.shown.as_str()) {
            Some("") => return,
            Some(added) => (self.emit)(Event::AnswerGrew(added.into())),
            None => (self.emit)(Event::AnswerReplaced(text.into())),
        }
        text.clone_into(&mut self.shown);
    }

    pub fn clear(&mut self) {
        self.show("");
    }
}
