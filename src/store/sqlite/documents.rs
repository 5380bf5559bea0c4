//! Documents, as the rows of one table.

use async_trait::async_trait;
use rusqlite::{Connection, OptionalExtension, Row, TransactionBehavior};

use super::SqliteStore;
use crate::domain::Owner;
use crate::store::Result;
use crate::store::documents::{
    Document, DocumentKind, Documents, StoredDocument, Version, WriteError, WriteResult,
};
use crate::store::records::DocumentRecord;

#[async_trait]
impl Documents for SqliteStore {
    async fn document(&self, kind: DocumentKind, id: &str) -> Result<Option<StoredDocument>> {
        let id = id.to_owned();
        let record = self
            .run(move |connection| read(connection, kind, &id))
            .await?;
        record.map(|record| record.parse(kind)).transpose()
    }

    async fn documents(
        &self,
        kind: DocumentKind,
        scope: &str,
        owner: Option<&Owner>,
    ) -> Result<Vec<StoredDocument>> {
        let scope = scope.to_owned();
        let owner = owner.cloned();
        let records = self
            .run(move |connection| list(connection, kind, &scope, owner.as_ref()))
            .await?;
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
        let document = document.clone();
        let expected = expected.cloned();
        let new_version = self
            .run(move |connection| write(connection, &document, expected))
            .await?;
        new_version.ok_or(WriteError::Conflict)
    }

    async fn delete_document(
        &self,
        kind: DocumentKind,
        id: &str,
        expected: &Version,
    ) -> WriteResult<()> {
        let id = id.to_owned();
        let expected = expected.clone();
        let was_deleted = self
            .run(move |connection| delete(connection, kind, &id, &expected))
            .await?;
        if !was_deleted {
            return Err(WriteError::Conflict);
        }
        Ok(())
    }
}

fn read(
    connection: &Connection,
    kind: DocumentKind,
    id: &str,
) -> anyhow::Result<Option<DocumentRecord>> {
    let mut select =
        connection.prepare_cached("SELECT * FROM documents WHERE kind = ? AND id = ?")?;
    Ok(select.query_row([kind.as_str(), id], from_row).optional()?)
}

fn list(
    connection: &Connection,
    kind: DocumentKind,
    scope: &str,
    owner: Option<&Owner>,
) -> anyhow::Result<Vec<DocumentRecord>> {
    // One statement for both cases would read everyone's documents to find one owner's.
    let mut values = vec![kind.as_str(), scope];
    let sql = match owner {
        Some(owner) => {
            values.push(owner.as_str());
            "SELECT * FROM documents WHERE kind = ? AND scope = ? AND owner = ? ORDER BY number DESC"
        }
        None => "SELECT * FROM documents WHERE kind = ? AND scope = ? ORDER BY number DESC",
    };
    let mut select = connection.prepare_cached(sql)?;
    let records = select.query_map(rusqlite::params_from_iter(values), from_row)?;
    Ok(records.collect::<rusqlite::Result<_>>()?)
}

/// Returns the new version, or `None` if the current one is not the expected one.
fn write(
    connection: &mut Connection,
    document: &Document,
    expected: Option<Version>,
) -> anyhow::Result<Option<Version>> {
    // An immediate transaction takes the write lock first, so no other process can write after the check.
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let current = read(&transaction, document.kind, &document.id)?;
    if current.map(|record| Version::from(record.version)) != expected {
        return Ok(None);
    }
    let version = Version::random();
    let sql = "INSERT OR REPLACE INTO documents (kind, id, owner, scope, version, body) VALUES (?, ?, ?, ?, ?, ?)";
    transaction.prepare_cached(sql)?.execute([
        document.kind.as_str(),
        &document.id,
        document.owner.as_str(),
        &document.scope,
        version.as_str(),
        &document.body.to_string(),
    ])?;
    transaction.commit()?;
    Ok(Some(version))
}

/// Returns whether there was such a document at the expected version.
fn delete(
    connection: &Connection,
    kind: DocumentKind,
    id: &str,
    expected: &Version,
) -> anyhow::Result<bool> {
    let deleted = connection
        .prepare_cached("DELETE FROM documents WHERE kind = ? AND id = ? AND version = ?")?
        .execute([kind.as_str(), id, expected.as_str()])?;
    Ok(deleted > 0)
}

fn from_row(row: &Row) -> rusqlite::Result<DocumentRecord> {
    Ok(DocumentRecord {
        id: row.get("id")?,
        owner: row.get("owner")?,
        scope: row.get("scope")?,
        version: row.get("version")?,
        body: row.get("body")?,
    })
}
