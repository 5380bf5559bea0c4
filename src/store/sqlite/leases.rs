//! Takes leases away from processes that have stalled or died.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};

use super::clock::now;
use super::holder::Holder;

#[derive(PartialEq, Eq)]
pub enum Availability {
    Free,
    /// A running turn holds the conversation.
    Busy,
}

struct LeaseRow {
    turn: i64,
    holder_id: String,
    expires_at: i64,
}

/// Clears the conversation's lease if it has expired or its process has died.
pub fn clear_if_stale(
    connection: &Connection,
    holder: &Holder,
    conversation: i64,
) -> Result<Availability> {
    let Some(lease) = read(connection, conversation)? else {
        return Ok(Availability::Free);
    };
    if lease.expires_at > now() && holder.sees_alive(&lease.holder_id) {
        return Ok(Availability::Busy);
    }
    // If its process has saved the turn since the read above, the expiry has changed and the lease is kept.
    let cleared = connection.execute(
        "UPDATE turns SET lease_holder = NULL WHERE number = ? AND lease_expires_at = ?",
        [lease.turn, lease.expires_at],
    )?;
    if cleared == 0 {
        return Ok(Availability::Busy);
    }
    Ok(Availability::Free)
}

pub fn clear_all_stale(connection: &Connection, holder: &Holder) -> Result<()> {
    let mut select = connection
        .prepare_cached("SELECT conversation FROM turns WHERE lease_holder IS NOT NULL")?;
    let conversations: Vec<i64> = select
        .query_map([], |row| row.get("conversation"))?
        .collect::<rusqlite::Result<_>>()?;
    for conversation in conversations {
        clear_if_stale(connection, holder, conversation)?;
    }
    Ok(())
}

fn read(connection: &Connection, conversation: i64) -> Result<Option<LeaseRow>> {
    let mut select = connection.prepare_cached(
        "SELECT number, lease_holder, lease_expires_at FROM turns
         WHERE conversation = ? AND lease_holder IS NOT NULL",
    )?;
    let lease = select.query_row([conversation], |row| {
        Ok(LeaseRow {
            turn: row.get("number")?,
            holder_id: row.get("lease_holder")?,
            expires_at: row.get("lease_expires_at")?,
        })
    });
    Ok(lease.optional()?)
}
