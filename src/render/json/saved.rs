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
}

impl From<domain::SavedQuestion> for SavedQuestion {
    fn from(saved: domain::SavedQuestion) -> Self {
        Self {
            id: saved.id,
            question: saved.question,
            sql: saved.queries.first().cloned().unwrap_or_default(),
            queries: saved.queries,
        }
    }
}
