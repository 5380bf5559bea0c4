use serde::{Deserialize, Serialize};

use super::{ChartKind, Filter, Heading, Table};

/// One use of a tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The name that the model calls it by.
    pub tool: String,
    #[serde(default)]
    pub kind: StepKind,
    /// What was really run, substitutions included.
    pub sql: String,
    /// The Python that was given the query's rows. The table is then its result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    pub error: Option<QueryError>,
    /// Empty when there is an error. Stored apart, since it can be large.
    #[serde(skip)]
    pub table: Table,
    /// One for each column of the table.
    pub headings: Vec<Heading>,
    pub chart_hint: Option<ChartKind>,
    /// The conditions of the query. `None` when they could not be read.
    pub filters: Option<Vec<Filter>>,
    pub substitutions: Vec<Substitution>,
    /// No stored row met the filters, even if the query turned that into a row of NULL or 0.
    pub nothing_matched: bool,
    /// The model was shown only part of the table.
    pub excerpted: bool,
    pub duration_ms: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepKind {
    /// It ran a query, and its table is data.
    #[default]
    Query,
    /// It read the schema, and its table lists the tables that it found.
    Lookup,
}

impl Step {
    pub fn is_lookup(&self) -> bool {
        self.kind == StepKind::Lookup
    }

    /// Whether it gave rows of the data, or found that there are none.
    pub fn has_result(&self) -> bool {
        self.error.is_none() && !self.is_lookup()
    }

    pub fn unit(&self, column: usize) -> Option<&str> {
        self.headings.get(column)?.unit.as_deref()
    }
}

/// A value that the data lacks, and the stored one that was used in its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Substitution {
    pub written: String,
    pub stored: String,
    /// Where the stored value is, which may not be where the query looked.
    pub column: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct QueryError {
    pub kind: QueryErrorKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum QueryErrorKind {
    /// The guard did not let it through.
    Refused,
    /// The engine turned it down before reading any row.
    Invalid,
    /// It failed on the data. This kind's message alone may quote stored values.
    Failed,
    Timeout,
}

impl QueryError {
    pub fn new(kind: QueryErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
        }
    }

    pub fn code(&self) -> &'static str {
        match self.kind {
            QueryErrorKind::Refused => "query_refused",
            QueryErrorKind::Invalid | QueryErrorKind::Failed => "query_failed",
            QueryErrorKind::Timeout => "query_timeout",
        }
    }

    /// The engine's name for this sort of error, such as `Conversion Error`, which quotes nothing.
    pub fn class(&self) -> &str {
        let is_class = |start: &&str| start.ends_with(" Error") && start.len() < 32;
        let is_engines = matches!(self.kind, QueryErrorKind::Invalid | QueryErrorKind::Failed);
        self.message
            .split(':')
            .next()
            .filter(is_class)
            .filter(|_| is_engines)
            .unwrap_or(self.code())
    }
}
