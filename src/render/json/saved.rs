//! The JSON of a saved question.

use serde::Serialize;
use utoipa::ToSchema;

use crate::domain;

#[derive(Serialize, ToSchema)]
pub struct SavedQuestion {
    id: String,
    question: String,
    /// The first of its queries.
    sql: String,
    queries: Vec<String>,
    /// For each query, the Python code that is given its rows, or `null`.
    code: Vec<Option<String>>,
}

impl From<domain::SavedQuestion> for SavedQuestion {
    fn from(saved: domain::SavedQuestion) -> Self {
        Self {
            id: saved.id,
            question: saved.question,
            sql: saved
                .queries
                .first()
                .map(|query| query.sql.clone())
                .unwrap_or_default(),
            code: saved
                .queries
                .iter()
                .map(|query| query.code.clone())
                .collect(),
            queries: saved.queries.into_iter().map(|query| query.sql).collect(),
        }
    }
}
