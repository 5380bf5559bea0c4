//! Removes conversations in two stages, so that a long one does not keep the file locked.
//!
//! Discarding a conversation takes its owner away, which hides it at once. Purging then deletes it, a few turns at a
//! time.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, TransactionBehavior, params};

use super::holder::Holder;
use super::{conversations, leases};
use crate::domain::ConversationKey;

/// How many conversations or turns one transaction removes.
const BATCH_SIZE: u16 = 50;

/// Returns whether the conversation existed.
pub fn discard(connection: &mut Connection, key: &ConversationKey) -> Result<bool> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let Some(conversation) = conversations::number_of(&transaction, key)? else {
        return Ok(false);
    };
    transaction.execute(
        "UPDATE conversations SET owner = NULL WHERE number = ?",
        [conversation],
    )?;
    // A running turn is deleted now, so that its next save finds that it has lost its lease.
    transaction.execute(
        "DELETE FROM turns WHERE conversation = ? AND lease_holder IS NOT NULL",
        [conversation],
    )?;
    transaction.commit()?;
    Ok(true)
}

/// Discards some of the conversations that are older than `cutoff` and have no running turn. Returns how many.
pub fn discard_old_batch(
    connection: &Connection,
    holder: &Holder,
    cutoff: Timestamp,
) -> Result<usize> {
    leases::clear_all_stale(connection, holder)?;
    let mut update = connection.prepare_cached(
        "UPDATE conversations SET owner = NULL WHERE number IN (
             SELECT number FROM conversations AS old
             WHERE updated_at < ? AND owner IS NOT NULL AND NOT EXISTS (
                 SELECT 1 FROM turns WHERE conversation = old.number AND lease_holder IS NOT NULL
             )
             LIMIT ?
         )",
    )?;
    Ok(update.execute(params![cutoff.as_microsecond(), BATCH_SIZE])?)
}

/// Deletes some turns of discarded conversations, and the conversations themselves once no turn is left.
/// Returns whether there may be more to purge.
pub fn purge_batch(connection: &mut Connection) -> Result<bool> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let sql = "DELETE FROM turns WHERE number IN (
                   SELECT number FROM turns
                   WHERE conversation IN (SELECT number FROM conversations WHERE owner IS NULL)
                   LIMIT ?
               )";
    let deleted_turns = transaction.prepare_cached(sql)?.execute([BATCH_SIZE])?;
    let has_more = deleted_turns == usize::from(BATCH_SIZE);
    if !has_more {
        transaction
            .prepare_cached("DELETE FROM conversations WHERE owner IS NULL")?
            .execute([])?;
    }
    transaction.commit()?;
    Ok(has_more)
}
