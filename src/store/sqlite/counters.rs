//! Totals that expire.

use std::time::Duration;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

use super::{expiry, now};

pub fn add(
    connection: &mut Connection,
    name: &str,
    amount: u64,
    lifetime: Duration,
) -> Result<u64> {
    if amount == 0 {
        return Ok(total(connection, name, now())?.try_into()?);
    }
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let now = now();
    transaction
        .prepare_cached("DELETE FROM counters WHERE expires_at <= ?")?
        .execute([now])?;
    let total = total(&transaction, name, now)?.saturating_add_unsigned(amount);
    transaction
        .prepare_cached("INSERT INTO counters VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET total = excluded.total")?
        .execute(params![name, total, expiry(lifetime)])?;
    transaction.commit()?;
    Ok(total.try_into()?)
}

fn total(connection: &Connection, name: &str, now: i64) -> Result<i64> {
    let mut select = connection
        .prepare_cached("SELECT total FROM counters WHERE name = ? AND expires_at > ?")?;
    Ok(select
        .query_row(params![name, now], |row| row.get(0))
        .optional()?
        .unwrap_or(0))
}
