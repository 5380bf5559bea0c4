//! The spans of a turn, by OpenTelemetry's conventions for generative AI and for databases.

mod chat;
mod tool;
mod turn;

pub(super) use self::chat::Chat;
pub(super) use self::tool::{audited, end_query, end_tool, python, query, tool};
pub use self::turn::{end_turn, feedback, turn};
pub(super) use self::turn::{opened, sent_back};
use crate::domain::Failure;
use crate::telemetry::Span;

const OPERATION: &str = "gen_ai.operation.name";
const CONVERSATION: &str = "gen_ai.conversation.id";

fn fail(span: &Span, failure: &Failure) {
    span.fail(failure.kind.code(), failure.headline(), &failure.detail);
}
