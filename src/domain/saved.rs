//! What people keep or say about an answer: saved questions and feedback.

use serde::{Deserialize, Serialize};

use super::GivenQuery;

/// A question that was answered well, kept with the queries that answered it.
#[derive(Clone, Debug, PartialEq)]
pub struct SavedQuestion {
    pub id: String,
    pub question: String,
    /// There is at least one.
    pub queries: Vec<GivenQuery>,
}

impl SavedQuestion {
    /// Its queries, unless Python works on their rows. They alone would then not answer it.
    pub fn plain_sql(&self) -> Vec<&String> {
        if self.queries.iter().any(|query| query.code.is_some()) {
            return Vec::new();
        }
        self.queries.iter().map(|query| &query.sql).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Feedback {
    pub rating: Rating,
    pub comment: String,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Rating {
    Up,
    Down,
}
