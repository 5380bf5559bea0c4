//! How a model is prompted, and how its replies are read. The loop is the same for every model, and
//! all that differs between them is here.

mod guided;
mod native;
mod safeguards;
mod text_forms;
mod written_calls;

pub use self::guided::Guided;
pub use self::native::Native;
use self::safeguards::Safeguards;
use super::context::disclosure::RowFormat;
use super::context::history::Exchange;
use super::context::knowledge::Knowledge;
use super::context::prompt::{Prompt, SchemaSection};
use super::context::turn::{Brief, TurnContext};
use super::context::window::Window;
use super::tools::{self, Capabilities};
use super::view::Unanswerable;
use crate::domain::{Answer, Step, Uncertainty};
use crate::model::{Message, Model, Profile, Reply, ToolDefinition};

/// The default methods suit a capable model, which needs no help.
pub trait Strategy: Send + Sync {
    fn prompt(&self) -> &Prompt;

    fn safeguards(&self) -> &Safeguards;

    /// The model as the loop sees it, which always takes tools and replies with tool calls.
    fn adapt<'a>(&'a self, model: &'a dyn Model) -> Box<dyn Model + 'a>;

    /// Whether the model has shown that it cannot work this way, and needs [`Guided`].
    fn is_too_hard(&self) -> bool {
        false
    }

    fn brief(&self, turn: &TurnContext) -> Brief;

    /// Every message up to and including the question.
    fn opening(&self, turn: &TurnContext, history: &[Exchange]) -> Opening;

    /// The query to run in the place of one that the model wrote, if it is not that one.
    fn real_sql(&self, _turn: &TurnContext, _sql: &str) -> Result<Option<String>, Unanswerable> {
        Ok(None)
    }

    /// What there is reason to doubt in the query of a reply.
    fn uncertainty(&self, _turn: &TurnContext, _reply: &Reply) -> Option<Uncertainty> {
        None
    }

    fn row_format(&self, _turn: &TurnContext) -> RowFormat {
        RowFormat::Json
    }

    /// What the model reads after a step, given the tool's own text.
    fn tool_message(&self, _turn: &TurnContext, _step: &Step, text: String) -> String {
        text
    }

    /// Tells the model of a query that was run without it. Some providers refuse a tool call that they did not sign,
    /// so this is not written as one.
    fn recount(&self, messages: &mut Vec<Message>, sql: String, result: String) {
        if let Some(Message::User(question)) = messages.last_mut() {
            *question += &format!(
                "\n\n<result from=\"application\">\nThis query was run for the question. Run no other, and answer in two or \
                 three sentences.\n{sql}\n{result}\n</result>"
            );
        }
    }

    /// What the model reads after a call that was not run.
    fn error_message(&self, _turn: &TurnContext, error: String) -> String {
        error
    }

    /// What the model reads when its answer is sent back.
    fn objection_message(&self, _turn: &TurnContext, explanation: String) -> String {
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
    fn schema_bytes(&self) -> usize {
        Window::of(self.profile).schema_bytes(self.schema_tokens)
    }

    fn tools(&self, schema: &SchemaSection) -> Vec<ToolDefinition> {
        let capabilities = Capabilities {
            schema_is_in_prompt: schema.is_whole(),
            has_sandbox: self.has_sandbox,
        };
        tools::offered(&capabilities, self.knowledge.dialect)
    }
}
