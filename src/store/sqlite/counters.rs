//! Totals that expire.

use std::time::Duration;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

use super::clock::{expiry, now};

/// Returns the new total.
pub fn add(
    connection: &mut Connection,
    name: &str,
    amount: u64,
    lifetime: Duration,
) -> Result<u64> {
    if amount == 0 {
        let total = read_total(connection, name, now())?;
        return Ok(total.try_into()?);
    }
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let now = now();
    transaction
        .prepare_cached("DELETE FROM counters WHERE expires_at <= ?")?
        .execute([now])?;
    let total = read_total(&transaction, name, now)?.saturating_add_unsigned(amount);
    // A counter that exists keeps its expiry.
    let sql = "INSERT INTO counters (name, total, expires_at) VALUES (?, ?, ?)
               ON CONFLICT DO UPDATE SET total = excluded.total";
    transaction
        .prepare_cached(sql)?
        .execute(params![name, total, expiry(lifetime)])?;
    transaction.commit()?;
    Ok(total.try_into()?)
}

fn read_total(connection: &Connection, name: &str, now: i64) -> Result<i64> {
    let mut select = connection
        .prepare_cached("SELECT total FROM counters WHERE name = ? AND expires_at > ?")?;
    let total = select.query_row(params![name, now], |row| row.get("total"));
    Ok(total.optional()?.unwrap_or(0))
}
