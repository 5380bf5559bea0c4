//! Documents whose body is one of Causette's types, as it serialises.

use std::marker::PhantomData;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::documents::{
    Document, DocumentKind, Documents, StoredDocument, Version, WriteError, WriteResult, read_body,
};
use super::{Result, Store};
use crate::domain::{ApiToken, Approval, Flag, Listed, Owner, Person, Report, Run, Share};

pub trait Record: Serialize + DeserializeOwned {
    const KIND: DocumentKind;
    /// The newest format. Raise it for a change that an older release would misread.
    const FORMAT: u64 = 1;
}

impl Record for Report {
    const KIND: DocumentKind = DocumentKind::Report;
}

impl Record for Run {
    const KIND: DocumentKind = DocumentKind::ReportRun;
}

impl Record for Person {
    const KIND: DocumentKind = DocumentKind::Person;
}

impl Record for ApiToken {
    const KIND: DocumentKind = DocumentKind::ApiToken;
}

impl Record for Share {
    const KIND: DocumentKind = DocumentKind::Share;
}

impl Record for Flag {
    const KIND: DocumentKind = DocumentKind::Flag;
}

impl Record for Approval {
    const KIND: DocumentKind = DocumentKind::Approval;
}

/// The scope of the records that are not listed by anything but their owner.
pub const ONE_SCOPE: &str = "all";

/// A record, and where it is filed.
pub struct Filed<T> {
    pub id: String,
    pub owner: Owner,
    pub scope: String,
    pub record: T,
    /// The one that was last read or written. `None` until it is stored.
    version: Option<Version>,
}

impl<T> Filed<T> {
    pub fn new(id: &str, owner: &Owner, scope: &str, record: T) -> Self {
        Self {
            id: id.into(),
            owner: owner.clone(),
            scope: scope.into(),
            record,
            version: None,
        }
    }
}

impl<T> From<Filed<T>> for Listed<T> {
    fn from(Filed { id, record, .. }: Filed<T>) -> Self {
        Self { id, record }
    }
}

/// Nothing here checks who is asking.
#[derive(Clone)]
pub struct Collection<T> {
    store: Arc<dyn Documents>,
    records: PhantomData<fn() -> T>,
}

impl<T: Record> Collection<T> {
    pub fn new(store: Arc<dyn Store>) -> Self {
        Self {
            store,
            records: PhantomData,
        }
    }

    pub async fn read(&self, id: &str) -> Result<Option<Filed<T>>> {
        self.store
            .document(T::KIND, id)
            .await?
            .map(parse)
            .transpose()
    }

    /// One owner's records in a scope, or everyone's. The most recently written come first.
    pub async fn list(&self, scope: &str, owner: Option<&Owner>) -> Result<Vec<Filed<T>>> {
        self.store
            .documents(T::KIND, scope, owner)
            .await?
            .into_iter()
            .map(parse)
            .collect()
    }

    /// Returns whether it was written, which it is not if its id was taken, changed or deleted since it was read.
    pub async fn write(&self, filed: &mut Filed<T>) -> Result<bool> {
        let mut body = json!(filed.record);
        body["format"] = T::FORMAT.into();
        let document = Document {
            kind: T::KIND,
            id: filed.id.clone(),
            owner: filed.owner.clone(),
            scope: filed.scope.clone(),
            body,
        };
        let written = self
            .store
            .write_document(&document, filed.version.as_ref())
            .await;
        let Some(version) = unless_conflict(written)? else {
            return Ok(false);
        };
        filed.version = Some(version);
        Ok(true)
    }

    /// Replaces any record that has the same id.
    pub async fn overwrite(&self, mut filed: Filed<T>) -> Result<()> {
        while !self.write(&mut filed).await? {
            filed.version = self
                .store
                .document(T::KIND, &filed.id)
                .await?
                .map(|stored| stored.version);
        }
        Ok(())
    }

    pub async fn delete(&self, id: &str) -> Result<()> {
        while let Some(stored) = self.store.document(T::KIND, id).await? {
            unless_conflict(
                self.store
                    .delete_document(T::KIND, id, &stored.version)
                    .await,
            )?;
        }
        Ok(())
    }

    pub async fn delete_scope(&self, scope: &str) -> Result<()> {
        for stored in self.store.documents(T::KIND, scope, None).await? {
            self.delete(&stored.document.id).await?;
        }
        Ok(())
    }
}

fn unless_conflict<T>(outcome: WriteResult<T>) -> Result<Option<T>> {
    match outcome {
        Ok(value) => Ok(Some(value)),
        Err(WriteError::Conflict) => Ok(None),
        Err(WriteError::Store(error)) => Err(error),
    }
}

fn parse<T: Record>(StoredDocument { document, version }: StoredDocument) -> Result<Filed<T>> {
    Ok(Filed {
        record: read_body(T::KIND, &document.id, document.body, T::FORMAT)?,
        id: document.id,
        owner: document.owner,
        scope: document.scope,
        version: Some(version),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    /// Nothing that the body holds is dropped by reading it.
    fn assert_reads_whole<T: Record>(bodies: &Value) {
        let body = &bodies[T::KIND.as_str()];
        let record: T = read_body(T::KIND, "fixture", body.clone(), T::FORMAT).unwrap();
        let written = json!(record);
        for (key, value) in body
            .as_object()
            .unwrap()
            .iter()
            .filter(|(key, _)| *key != "format")
        {
            assert_eq!(written[key], *value, "{key}");
        }
    }

    #[test]
    fn every_record_of_format_1_is_read_whole() {
        let bodies =
            serde_json::from_str(include_str!("../../tests/fixtures/stores/documents-1.json"))
                .unwrap();
        assert_reads_whole::<Report>(&bodies);
        assert_reads_whole::<Run>(&bodies);
        assert_reads_whole::<Person>(&bodies);
        assert_reads_whole::<ApiToken>(&bodies);
        assert_reads_whole::<Share>(&bodies);
        assert_reads_whole::<Flag>(&bodies);
        assert_reads_whole::<Approval>(&bodies);
    }
}
