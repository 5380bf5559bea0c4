//! The questions that people saved, each with the queries that answered it. Each is a document, scoped to its data set.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::documents::{Document, DocumentKind, Documents, WriteError};
use super::{Result, Store, StoreError};
use crate::domain::{Owner, SavedQuestion};

const KIND: DocumentKind = DocumentKind::SavedQuestion;
/// The newest format of [`Body`]. Raise it for a change that an older release would misread.
const BODY_FORMAT: u64 = 2;
/// A question with one query is still written in this format.
const ONE_QUERY_FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Body {
    format: u64,
    question: String,
    sql: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    more_sql: Vec<String>,
}

/// A saved question is replaced whole and never edited, so the last write wins: after a conflict, each method reads
/// the current version and tries again.
#[derive(Clone)]
pub struct SavedQuestions {
    store: Arc<dyn Documents>,
}

impl SavedQuestions {
    pub fn new(store: Arc<dyn Store>) -> Self {
        Self { store }
    }

    /// Replaces any saved question that has the same id.
    pub async fn save(&self, owner: &Owner, dataset: &str, saved: &SavedQuestion) -> Result<()> {
        let document = to_document(owner, dataset, saved);
        loop {
            let current = self.store.document(KIND, &saved.id).await?;
            let version = current.as_ref().map(|stored| &stored.version);
            match self.store.write_document(&document, version).await {
                Ok(_) => return Ok(()),
                Err(WriteError::Conflict) => continue,
                Err(WriteError::Store(error)) => return Err(error),
            }
        }
    }

    /// Lists one owner's saved questions, or everyone's. The latest come first.
    pub async fn list(&self, owner: Option<&Owner>, dataset: &str) -> Result<Vec<SavedQuestion>> {
        let listed = self.store.documents(KIND, dataset, owner).await?;
        listed
            .into_iter()
            .map(|stored| from_document(stored.document))
            .collect()
    }

    /// Returns whether this owner had a saved question with this id.
    pub async fn delete(&self, owner: &Owner, id: &str) -> Result<bool> {
        loop {
            let Some(stored) = self.store.document(KIND, id).await? else {
                return Ok(false);
            };
            if stored.document.owner != *owner {
                return Ok(false);
            }
            match self.store.delete_document(KIND, id, &stored.version).await {
                Ok(()) => return Ok(true),
                Err(WriteError::Conflict) => continue,
                Err(WriteError::Store(error)) => return Err(error),
            }
        }
    }

    /// Deletes all that this owner saved about a data set.
    pub async fn delete_all(&self, owner: &Owner, dataset: &str) -> Result<()> {
        for stored in self.store.documents(KIND, dataset, Some(owner)).await? {
            self.delete(owner, &stored.document.id).await?;
        }
        Ok(())
    }
}

fn to_document(owner: &Owner, dataset: &str, saved: &SavedQuestion) -> Document {
    let mut queries = saved.queries.iter().cloned();
    let body = Body {
        format: if queries.len() > 1 {
            BODY_FORMAT
        } else {
            ONE_QUERY_FORMAT
        },
        question: saved.question.clone(),
        sql: queries.next().unwrap_or_default(),
        more_sql: queries.collect(),
    };
    Document {
        kind: KIND,
        id: saved.id.clone(),
        owner: owner.clone(),
        scope: dataset.to_owned(),
        body: json!(body),
    }
}

fn from_document(Document { id, body, .. }: Document) -> Result<SavedQuestion> {
    // Checked first, because a newer format may have other fields.
    if let Some(format) = body["format"].as_u64()
        && format > BODY_FORMAT
    {
        return Err(StoreError(format!(
            "the saved question {id} has format {format} and this Causette reads up to {BODY_FORMAT}: upgrade Causette"
        )));
    }
    let body: Body = serde_json::from_value(body).map_err(|error| {
        StoreError(format!(
            "the saved question {id} is unreadable ({error}): delete it"
        ))
    })?;
    Ok(SavedQuestion {
        id,
        question: body.question,
        queries: [vec![body.sql], body.more_sql].concat(),
    })
}
