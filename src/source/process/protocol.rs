//! What the two processes say to each other: one JSON value a line, over a socket that is the
//! child's standard input.

use serde::{Deserialize, Serialize};

use crate::domain::{LoadProblem, QueryError, Schema, Table, Value, row_bytes};
use crate::import::{LoadRequest, Progress};
use crate::source::QueryRequest;

/// The argument that makes the program run as the child.
pub const ENGINE_ARGUMENT: &str = "--internal-engine";

pub type QueryId = u64;

#[derive(Serialize, Deserialize)]
pub enum ToChild {
    /// Always the first message.
    Load(LoadRequest),
    Query {
        id: QueryId,
        request: QueryRequest,
        is_streamed: bool,
    },
    /// The last batch was taken, so another may follow. This way, a slow reader holds up no other
    /// query.
    NextBatch(QueryId),
    Cancel(QueryId),
}

#[derive(Serialize, Deserialize)]
pub enum ToParent {
    Progress(Progress),
    Loaded(Result<Schema, LoadProblem>),
    /// The next line is a [`QueryReply`]. It may be long, so it is parsed by whoever waits for it, and holds up no
    /// other reply.
    ReplyTo(QueryId),
}

#[derive(Serialize, Deserialize)]
pub enum QueryReply {
    Batch(Vec<Vec<Value>>),
    End(Result<Table, QueryError>),
}

impl QueryReply {
    /// Roughly its size as JSON.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Batch(rows) => rows.iter().map(|row| row_bytes(row)).sum(),
            Self::End(outcome) => outcome.as_ref().map_or(0, Table::bytes),
        }
    }
}

pub fn to_line(message: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}
