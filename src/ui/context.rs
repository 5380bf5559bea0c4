//! What the components of a turn need to know about their place in a conversation.

use std::sync::Arc;

use super::paths;
use crate::domain::{Held, Report, SavedQuestion, Step, Turn};
use crate::render::Translator;

/// What all the turns of a conversation share.
#[derive(Clone)]
pub struct TurnContext {
    pub t: Translator,
    pub conversation_id: String,
    /// Followed by a trace's id, this is the URL of that trace.
    pub trace_link_prefix: Option<String>,
    pub max_export_rows: usize,
    /// The reader's saved questions about this data.
    pub saved: Arc<[SavedQuestion]>,
    pub dataset_id: String,
    /// All the reports that the reader has or is shown, whatever their data.
    pub reports: Arc<[Held<Report>]>,
    /// The reader may not add to the conversation.
    pub is_read_only: bool,
}

impl TurnContext {
    pub(super) fn turn_path(&self, turn: &Turn, action: &str) -> String {
        paths::turn(&self.conversation_id, &turn.id, action)
    }

    /// `index` is that of one of the turn's steps.
    pub(super) fn step(&self, turn: &Turn, index: usize) -> StepContext {
        StepContext {
            context: self.clone(),
            turn_id: turn.id.clone(),
            index,
            step: turn.steps[index].clone(),
        }
    }
}

/// A step, with the turn and the conversation that it belongs to.
#[derive(Clone)]
pub struct StepContext {
    pub context: TurnContext,
    pub turn_id: String,
    pub index: usize,
    pub step: Arc<Step>,
}

impl StepContext {
    pub fn path(&self) -> String {
        let index = self.index.to_string();
        paths::step(&self.context.conversation_id, &self.turn_id, &index)
    }
}
