//! The questions that people saved, each with the queries that answered it. Each is a document, scoped to its data set.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::documents::{Document, DocumentKind, Documents, WriteError, delete_own, read_body};
use super::{Result, Store};
use crate::domain::{GivenQuery, Owner, SavedQuestion};

const KIND: DocumentKind = DocumentKind::SavedQuestion;
/// The newest format of [`Body`]. Raise it for a change that an older release would misread.
const BODY_FORMAT: u64 = 2;
/// A question with one query and no Python is still written in this format.
const ONE_QUERY_FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Body {
    format: u64,
    question: String,
    sql: String,
    /// All its queries, unless `sql` says it all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    queries: Vec<GivenQuery>,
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
        delete_own(&*self.store, KIND, owner, id).await
    }

    /// Deletes all that one owner, or everyone, saved about a data set.
    pub async fn delete_all(&self, owner: Option<&Owner>, dataset: &str) -> Result<()> {
        for stored in self.store.documents(KIND, dataset, owner).await? {
            self.delete(&stored.document.owner, &stored.document.id)
                .await?;
        }
        Ok(())
    }
}

fn to_document(owner: &Owner, dataset: &str, saved: &SavedQuestion) -> Document {
    let is_plain = saved.plain_sql().len() == 1;
    let body = Body {
        format: if is_plain {
            ONE_QUERY_FORMAT
        } else {
            BODY_FORMAT
        },
        question: saved.question.clone(),
        sql: saved
            .queries
            .first()
            .map(|query| query.sql.clone())
            .unwrap_or_default(),
        queries: if is_plain {
            Vec::new()
        } else {
            saved.queries.clone()
        },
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
    let body: Body = read_body(KIND, &id, body, BODY_FORMAT)?;
    Ok(SavedQuestion {
        id,
        question: body.question,
        queries: if body.queries.is_empty() {
            vec![body.sql.into()]
        } else {
            body.queries
        },
    })
}
