//! A conversation is discarded at once, by taking its owner away, then purged a few turns at a time.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, TransactionBehavior};

use super::holder::Holder;
use super::{leases, turns};
use crate::domain::ConversationKey;

const BATCH: i64 = 50;

/// Returns whether it existed.
pub fn discard(connection: &mut Connection, key: &ConversationKey) -> Result<bool> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let Some(number) = turns::number_of(&transaction, key)? else {
        return Ok(false);
    };
    transaction.execute(
        "UPDATE conversations SET owner = NULL WHERE number = ?",
        [number],
    )?;
    transaction.execute(
        "DELETE FROM turns WHERE conversation = ? AND lease_holder IS NOT NULL",
        [number],
    )?;
    transaction.commit()?;
    Ok(true)
}

/// Discards one batch, and returns its size.
pub fn discard_old(connection: &Connection, holder: &Holder, cutoff: Timestamp) -> Result<usize> {
    leases::settle_all(connection, holder)?;
    let mut update = connection.prepare_cached(
        "UPDATE conversations SET owner = NULL WHERE number IN (
             SELECT number FROM conversations AS old WHERE updated_at < ? AND owner IS NOT NULL AND NOT EXISTS (
                 SELECT 1 FROM turns WHERE conversation = old.number AND lease_holder IS NOT NULL
             ) LIMIT ?
         )",
    )?;
    Ok(update.execute([cutoff.as_microsecond(), BATCH])?)
}

/// Returns whether there may be more to purge.
pub fn purge_some(connection: &mut Connection) -> Result<bool> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let sql = "DELETE FROM turns WHERE number IN (
                   SELECT number FROM turns
                   WHERE conversation IN (SELECT number FROM conversations WHERE owner IS NULL) LIMIT ?
               )";
    let has_more = transaction.prepare_cached(sql)?.execute([BATCH])? == usize::try_from(BATCH)?;
    if !has_more {
        transaction
            .prepare_cached("DELETE FROM conversations WHERE owner IS NULL")?
            .execute([])?;
    }
    transaction.commit()?;
    Ok(has_more)
}
