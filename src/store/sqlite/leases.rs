//! Takes a lease from a process that has stalled or died.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};

use super::holder::Holder;
use super::now;

/// Clears the conversation's lease if it has lapsed, and returns whether a turn still holds it.
pub fn settle(connection: &Connection, holder: &Holder, conversation: i64) -> Result<bool> {
    let sql = "SELECT number, lease_holder, lease_expires_at FROM turns WHERE conversation = ? AND lease_holder IS NOT NULL";
    let lease: Option<(i64, String, i64)> = connection
        .prepare_cached(sql)?
        .query_row([conversation], |row| row.try_into())
        .optional()?;
    let Some((turn, holder_id, expires_at)) = lease else {
        return Ok(false);
    };
    if expires_at > now() && holder.sees_alive(&holder_id) {
        return Ok(true);
    }
    // If the holder saved in the meantime, the expiry has changed and its save stands.
    let sql = "UPDATE turns SET lease_holder = NULL WHERE number = ? AND lease_expires_at = ?";
    Ok(connection.execute(sql, [turn, expires_at])? == 0)
}

pub fn settle_all(connection: &Connection, holder: &Holder) -> Result<()> {
    let mut select = connection
        .prepare_cached("SELECT conversation FROM turns WHERE lease_holder IS NOT NULL")?;
    let held: Vec<i64> = select
        .query_map([], |row| row.get(0))?
        .collect::<rusqlite::Result<_>>()?;
    held.into_iter()
        .try_for_each(|conversation| settle(connection, holder, conversation).map(drop))
}
