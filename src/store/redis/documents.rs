//! Documents, as one hash each, listed in a sorted set for each scope and another for each owner in that scope.

use async_trait::async_trait;

use super::{RedisStore, scripts};
use crate::domain::Owner;
use crate::store::Result;
use crate::store::documents::{
    Document, DocumentKind, Documents, StoredDocument, Version, WriteError, WriteResult,
};
use crate::store::records::DocumentRecord;

#[async_trait]
impl Documents for RedisStore {
    async fn document(&self, kind: DocumentKind, id: &str) -> Result<Option<StoredDocument>> {
        let arguments = (kind.as_str(), id);
        let record: Option<DocumentRecord> = self.redis.run(&scripts::DOCUMENT, arguments).await?;
        record.map(|record| record.parse(kind)).transpose()
    }

    async fn documents(
        &self,
        kind: DocumentKind,
        scope: &str,
        owner: Option<&Owner>,
    ) -> Result<Vec<StoredDocument>> {
        let arguments = (kind.as_str(), scope, owner.map(Owner::as_str));
        let records: Vec<DocumentRecord> = self.redis.run(&scripts::DOCUMENTS, arguments).await?;
        records
            .into_iter()
            .map(|record| record.parse(kind))
            .collect()
    }

    async fn write_document(
        &self,
        document: &Document,
        expected: Option<&Version>,
    ) -> WriteResult<Version> {
        // The version is chosen here, so that the script can recognise its own write if it is run a second time.
        let version = Version::random();
        let arguments = (
            document.kind.as_str(),
            &document.id,
            document.owner.as_str(),
            &document.scope,
            document.body.to_string(),
            version.as_str(),
            expected.map(Version::as_str),
        );
        let was_written: bool = self.redis.run(&scripts::WRITE_DOCUMENT, arguments).await?;
        if !was_written {
            return Err(WriteError::Conflict);
        }
        Ok(version)
    }

    async fn delete_document(
        &self,
        kind: DocumentKind,
        id: &str,
        expected: &Version,
    ) -> WriteResult<()> {
        let arguments = (kind.as_str(), id, expected.as_str());
        let was_deleted: bool = self.redis.run(&scripts::DELETE_DOCUMENT, arguments).await?;
        if !was_deleted {
            return Err(WriteError::Conflict);
        }
        Ok(())
    }
}
