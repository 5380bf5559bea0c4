//! What the model has already tried in this turn, so that it does not go round in circles.

/// A reply that is neither an answer nor a usable call. The model is told about each kind once, and
/// the same mistake again ends the turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mistake {
    EmptyReply,
    BadArguments,
    UnknownTool,
    RepeatedFailure,
    /// A query on the flat view that no query on the tables can stand for.
    Unanswerable,
}

/// Queries are known by their [fingerprint](crate::agent::tools::Tool::fingerprint).
#[derive(Default)]
pub struct Attempts {
    pub mistakes: Vec<Mistake>,
    pub successful_queries: Vec<String>,
    pub failed_queries: Vec<String>,
}

impl Attempts {
    pub fn has_queried(&self) -> bool {
        !self.successful_queries.is_empty() || !self.failed_queries.is_empty()
    }
}
