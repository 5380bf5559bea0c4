//! How a model is prompted, and how its replies are read. The loop is the same for every model, and
//! all that differs between them is here.

mod guided;
mod native;
mod safeguards;

use std::sync::Arc;

use async_trait::async_trait;

use self::guided::Guided;
use self::native::Native;
use self::safeguards::Safeguards;
use super::context::disclosure::RowFormat;
use super::context::history::Exchange;
use super::context::knowledge::Knowledge;
use super::context::prompt::{Prompt, SchemaSection};
use super::context::turn::TurnContext;
use super::context::window::Window;
use super::model_calls::ModelCalls;
use super::tools::{self, Capabilities};
use crate::config::ToolCalls;
use crate::domain::{Answer, Failure, Step};
use crate::model::{Message, Model, Profile, ToolDefinition};

pub fn choose(setup: &Setup) -> Arc<dyn Strategy> {
    match setup.profile.tool_calls {
        ToolCalls::Native => Arc::new(Native::new(setup)),
        ToolCalls::Text => Arc::new(Guided::new(setup)),
    }
}

/// The default methods suit a capable model, which needs no help.
#[async_trait]
pub trait Strategy: Send + Sync {
    fn prompt(&self) -> &Prompt;

    fn safeguards(&self) -> &Safeguards;

    /// The model as the loop sees it, which always takes tools and replies with tool calls.
    fn adapt<'a>(&self, model: &'a dyn Model) -> Box<dyn Model + 'a>;

    /// The whole question behind a follow-up, for a model that cannot work it out.
    async fn restate(
        &self,
        _turn: &TurnContext<'_>,
        _model: &mut ModelCalls<'_>,
    ) -> Result<Option<String>, Failure> {
        Ok(None)
    }

    /// Every message up to and including the question.
    fn opening(&self, turn: &TurnContext, history: &[Exchange]) -> Opening;

    fn row_format(&self, _turn: &TurnContext) -> RowFormat {
        RowFormat::Json
    }

    /// What the model reads after a step, given the tool's own text.
    fn tool_message(&self, _turn: &TurnContext, _step: &Step, text: String) -> String {
        text
    }

    /// What the model reads after a call that was not run.
    fn error_message(&self, _turn: &TurnContext, error: String) -> String {
        error
    }

    /// What the model reads when its answer is sent back. `last_result` is the tool message that
    /// the answer followed, if there is data to answer from.
    fn objection_message(
        &self,
        _turn: &TurnContext,
        explanation: String,
        _last_result: Option<&str>,
    ) -> String {
        explanation
    }

    /// Corrects the form of an accepted answer. Its figures must keep their places in the text.
    fn polish(&self, _turn: &TurnContext, answer: Answer) -> Answer {
        answer
    }
}

pub struct Opening {
    pub messages: Vec<Message>,
    /// How many exchanges of the history are among the messages.
    pub remembered_turns: usize,
}

/// What a strategy is built from.
pub struct Setup<'a> {
    pub knowledge: &'a Knowledge,
    pub profile: &'a Profile,
    pub schema_tokens: usize,
    pub has_sandbox: bool,
}

impl Setup<'_> {
    fn schema_section(&self) -> SchemaSection {
        let max_bytes = Window::of(self.profile).schema_bytes(self.schema_tokens);
        SchemaSection::new(self.knowledge, max_bytes)
    }

    fn tools(&self, schema: &SchemaSection) -> Vec<ToolDefinition> {
        let capabilities = Capabilities {
            schema_is_in_prompt: schema.is_whole(),
            has_sandbox: self.has_sandbox,
        };
        tools::offered(&capabilities, self.knowledge.dialect)
    }
}
