//! Versioned JSON documents, for everything that people make besides conversations.
//!
//! To store something new, add a [`DocumentKind`] and make its type a `Record`. The backends never look
//! inside a body, so they need no change.

use async_trait::async_trait;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Result, StoreError};
use crate::domain::{Owner, random_id};

/// A write names the version that it is based on. The check and the write are one atomic step, so of several
/// processes that read the same version, only one can change it.
///
/// Nothing here checks who is asking. The caller compares the owner before it shows or changes a document.
#[async_trait]
pub trait Documents: Send + Sync {
    async fn document(&self, kind: DocumentKind, id: &str) -> Result<Option<StoredDocument>>;

    /// Lists one owner's documents in a scope, or everyone's. The most recently written come first.
    async fn documents(
        &self,
        kind: DocumentKind,
        scope: &str,
        owner: Option<&Owner>,
    ) -> Result<Vec<StoredDocument>>;

    /// Replaces the document if it is still at the `expected` version, and returns its new version.
    /// With no expected version, creates the document if it does not exist.
    async fn write_document(
        &self,
        document: &Document,
        expected: Option<&Version>,
    ) -> WriteResult<Version>;

    /// Deletes the document if it is still at the `expected` version.
    async fn delete_document(
        &self,
        kind: DocumentKind,
        id: &str,
        expected: &Version,
    ) -> WriteResult<()>;
}

/// Returns whether this owner had such a document.
pub async fn delete_own(
    store: &dyn Documents,
    kind: DocumentKind,
    owner: &Owner,
    id: &str,
) -> Result<bool> {
    loop {
        let stored = store.document(kind, id).await?;
        let Some(stored) = stored.filter(|stored| stored.document.owner == *owner) else {
            return Ok(false);
        };
        match store.delete_document(kind, id, &stored.version).await {
            Ok(()) => return Ok(true),
            Err(WriteError::Conflict) => continue,
            Err(WriteError::Store(error)) => return Err(error),
        }
    }
}

/// Parses a body whose `format` is at most `newest_format`.
pub fn read_body<T: DeserializeOwned>(
    kind: DocumentKind,
    id: &str,
    body: Value,
    newest_format: u64,
) -> Result<T> {
    let name = kind.as_str().replace('_', " ");
    // Checked first, because a newer format may have other fields.
    if let Some(format) = body["format"].as_u64()
        && format > newest_format
    {
        return Err(StoreError(format!(
            "the {name} {id} has format {format} and this Causette reads up to {newest_format}: upgrade Causette"
        )));
    }
    serde_json::from_value(body).map_err(|error| {
        StoreError(format!(
            "the {name} {id} is unreadable ({error}): delete it"
        ))
    })
}

/// The names of these variants are stored, in snake case, so they must not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum DocumentKind {
    SavedQuestion,
    Report,
    ReportRun,
    Person,
    ApiToken,
    Share,
    Flag,
    Approval,
    #[cfg(test)]
    Example,
}

impl DocumentKind {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    pub kind: DocumentKind,
    /// Unique among the documents of its kind, whatever their owner and scope.
    pub id: String,
    pub owner: Owner,
    /// What the document is listed under, such as the id of its data set.
    pub scope: String,
    pub body: Value,
}

/// A document as it was read, with the version that a later write must name.
#[derive(Clone, Debug, PartialEq)]
pub struct StoredDocument {
    pub document: Document,
    pub version: Version,
}

/// Identifies one write of a document. It is random and not a count, so that it can never match a document that was
/// deleted and created again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version(String);

impl Version {
    pub(super) fn random() -> Self {
        Self(random_id())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<String> for Version {
    fn from(text: String) -> Self {
        Self(text)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// Nothing was written.
    #[error("the document was created, changed or deleted since it was read")]
    Conflict,
    #[error(transparent)]
    Store(#[from] StoreError),
}

pub type WriteResult<T> = std::result::Result<T, WriteError>;
