//! What the two processes say to each other: one JSON value a line, over a socket that is the child's standard input.

use serde::{Deserialize, Serialize};

use crate::domain::{LoadProblem, QueryError, Schema, Table, Value};
use crate::import::{LoadRequest, Progress};
use crate::source::QueryRequest;

pub const ENGINE_ARGUMENT: &str = "--internal-engine";

#[derive(Serialize, Deserialize)]
pub enum Order {
    Load(LoadRequest),
    Query {
        id: u64,
        request: QueryRequest,
        in_batches: bool,
    },
    /// The last batch was taken, so another may follow. A slow reader thus holds up no other query.
    More(u64),
    Cancel(u64),
}

#[derive(Serialize, Deserialize)]
pub enum Report {
    Progress(Progress),
    Loaded(Result<Schema, LoadProblem>),
    Query(u64, Part),
}

#[derive(Serialize, Deserialize)]
pub enum Part {
    Batch(Vec<Vec<Value>>),
    End(Result<Table, QueryError>),
}

pub fn line(message: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}
