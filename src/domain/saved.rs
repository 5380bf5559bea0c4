//! What people keep or say about an answer: saved questions and feedback.

use serde::{Deserialize, Serialize};

/// A question that was answered well, kept with the queries that answered it.
#[derive(Clone, Debug, PartialEq)]
pub struct SavedQuestion {
    pub id: String,
    pub question: String,
    /// There is at least one.
    pub queries: Vec<String>,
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
