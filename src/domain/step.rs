//! A step of a turn, and the ways in which its query can fail.

use serde::{Deserialize, Serialize};

use super::{ChartKind, Check, Filter, Heading, NextQuestion, Table};

/// A longer start of an error message is a sentence, which could quote a value, and not the name of a class.
const MAX_ERROR_CLASS_BYTES: usize = 31;

/// One use of a tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The tool's name, as the model calls it.
    pub tool: String,
    #[serde(default)]
    pub kind: StepKind,
    /// The query that really ran, after any substitutions.
    pub sql: String,
    /// The Python code that was given the query's rows, if any. `table` is then the code's result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    pub error: Option<QueryError>,
    /// Empty when there is an error. Stored apart, since it can be large.
    #[serde(skip)]
    pub table: Table,
    /// The size of the stored table, if it was left in the store. `table` is then empty.
    #[serde(skip)]
    pub unread_bytes: Option<usize>,
    /// One for each column of the table.
    pub headings: Vec<Heading>,
    pub chart_hint: Option<ChartKind>,
    /// The column that someone chose for its chart.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chart_measure: Option<usize>,
    /// The title that the model gave to the result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub next_questions: Vec<NextQuestion>,
    /// The conditions of the query. `None` when they could not be read.
    pub filters: Option<Vec<Filter>>,
    pub substitutions: Vec<Substitution>,
    /// For each value that the data lacks, the stored one that is nearest. It is only offered to the person.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suggestions: Vec<Substitution>,
    /// The checks that the query called for, and that could not be made.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped_checks: Vec<Check>,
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

    /// The names of the metrics of the notes that it computes.
    pub fn metrics(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for name in self
            .headings
            .iter()
            .filter_map(|heading| heading.metric.as_deref())
        {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// Whether it gave rows of the data, or found that there are none.
    pub fn has_result(&self) -> bool {
        self.error.is_none() && !self.is_lookup()
    }
}

/// A value that the data lacks, and the stored one that can take its place.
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
    /// It failed on the data. This is the only kind whose message may quote stored values.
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

    /// The engine's name for this sort of error, such as `Conversion Error`, or else our own code. Unlike the message,
    /// it never quotes a value.
    pub fn class(&self) -> &str {
        let is_from_engine = matches!(self.kind, QueryErrorKind::Invalid | QueryErrorKind::Failed);
        let start = self.message.split(':').next().unwrap_or_default();
        let is_class = start.ends_with(" Error") && start.len() <= MAX_ERROR_CLASS_BYTES;
        if is_from_engine && is_class {
            start
        } else {
            self.code()
        }
    }

    /// Whether the database was out of reach, so that the query is not at fault.
    pub fn is_of_connection(&self) -> bool {
        self.class() == "Connection Error"
    }
}
