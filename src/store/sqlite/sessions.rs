//! The sessions behind browsers' cookies.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, params};

use super::clock::now;
use crate::store::Session;
use crate::store::records::timestamp;

/// Also deletes the sessions that have expired, which nothing else does.
pub fn save(connection: &Connection, id: &str, session: &Session) -> Result<()> {
    connection
        .prepare_cached("DELETE FROM sessions WHERE expires_at <= ?")?
        .execute([now()])?;
    let expires_at = session.expires_at.as_microsecond();
    connection
        .prepare_cached("INSERT OR REPLACE INTO sessions (id, body, expires_at) VALUES (?, ?, ?)")?
        .execute(params![id, session.json, expires_at])?;
    Ok(())
}

pub fn read(connection: &Connection, id: &str) -> Result<Option<Session>> {
    let mut select = connection
        .prepare_cached("SELECT body, expires_at FROM sessions WHERE id = ? AND expires_at > ?")?;
    let found = select.query_row(params![id, now()], |row| {
        Ok(Session {
            json: row.get("body")?,
            expires_at: timestamp(row.get("expires_at")?),
        })
    });
    Ok(found.optional()?)
}

pub fn delete(connection: &Connection, id: &str) -> Result<()> {
    connection
        .prepare_cached("DELETE FROM sessions WHERE id = ?")?
        .execute([id])?;
    Ok(())
}
