//! The questions that people saved, each with the query that answered it.

use std::sync::Arc;

use super::{Result, Store};
use crate::domain::{Owner, SavedQuestion};

#[derive(Clone)]
pub struct SavedQuestions(Arc<dyn Store>);

impl SavedQuestions {
    pub fn new(store: Arc<dyn Store>) -> Self {
        Self(store)
    }

    /// Replaces one that has the same id.
    pub async fn save(&self, owner: &Owner, dataset: &str, saved: &SavedQuestion) -> Result<()> {
        self.0.save_question(owner, dataset, saved).await
    }

    /// One owner's, or everyone's. The latest come first.
    pub async fn list(&self, owner: Option<&Owner>, dataset: &str) -> Result<Vec<SavedQuestion>> {
        self.0.saved_questions(owner, dataset).await
    }

    /// Returns whether it existed.
    pub async fn delete(&self, owner: &Owner, id: &str) -> Result<bool> {
        self.0.delete_saved_question(owner, id).await
    }

    pub async fn delete_all(&self, owner: &Owner, dataset: &str) -> Result<()> {
        self.0.delete_saved_questions(owner, dataset).await
    }
}
