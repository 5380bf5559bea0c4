//! Begins and saves turns. A turn's steps and requests only ever grow, so each is written once.

use std::time::Duration;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

use super::clock::expiry;
use super::conversations;
use super::holder::Holder;
use super::leases::{self, Availability};
use crate::domain::{ConversationKey, Feedback, Turn};
use crate::store::requests::RequestDelta;
use crate::store::{Begun, Lease, Opening};

/// What the file already holds about a turn that is being saved.
struct TurnRow {
    number: i64,
    stop_requested: bool,
    saved_steps: u32,
    saved_requests: u32,
}

pub fn begin(
    connection: &mut Connection,
    holder: &Holder,
    key: &ConversationKey,
    opening: &Opening,
) -> Result<Begun> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let Some(conversation) = conversations::number_of(&transaction, key)? else {
        return Ok(Begun::NoConversation);
    };
    if leases::clear_if_stale(&transaction, holder, conversation)? == Availability::Busy {
        return Ok(Begun::Busy);
    }
    if let Some(replaced_id) = &opening.replaces {
        transaction.execute(
            "DELETE FROM turns WHERE conversation = ? AND id = ?",
            params![conversation, replaced_id],
        )?;
    }
    let turn = &opening.turn;
    let sql = "INSERT INTO turns (conversation, id, body, lease_holder, lease_expires_at) VALUES (?, ?, ?, ?, ?)";
    transaction.prepare_cached(sql)?.execute(params![
        conversation,
        turn.id,
        serde_json::to_string(turn)?,
        holder.id,
        expiry(opening.lease),
    ])?;
    conversations::record_question(&transaction, conversation, &opening.title, &turn.question)?;
    transaction.commit()?;
    Ok(Begun::Running)
}

/// `new_tables` are the JSON of the tables of the turn's last steps. They cover at least those that are not saved yet.
pub fn save(
    connection: &mut Connection,
    holder: &Holder,
    turn: &Turn,
    new_tables: &[String],
    lease: Duration,
) -> Result<Lease> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let Some(row) = update_body_and_lease(&transaction, holder, turn, lease)? else {
        return Ok(Lease::Lost);
    };
    insert_new_steps(&transaction, turn, new_tables, &row)?;
    insert_new_requests(&transaction, turn, &row)?;
    transaction.commit()?;
    if row.stop_requested {
        return Ok(Lease::StopRequested);
    }
    Ok(Lease::Held)
}

/// Returns `None` if this process no longer holds the turn's lease.
fn update_body_and_lease(
    connection: &Connection,
    holder: &Holder,
    turn: &Turn,
    lease: Duration,
) -> Result<Option<TurnRow>> {
    let mut update = connection.prepare_cached(
        "UPDATE turns SET body = ?, lease_holder = ?, lease_expires_at = ?
         WHERE id = ? AND lease_holder = ?
         RETURNING number, stop_requested,
             (SELECT count(*) FROM steps WHERE steps.turn = turns.number) AS saved_steps,
             (SELECT count(*) FROM requests WHERE requests.turn = turns.number) AS saved_requests",
    )?;
    let body = serde_json::to_string(turn)?;
    let next_holder = if turn.is_running() {
        Some(&holder.id)
    } else {
        None
    };
    let values = params![body, next_holder, expiry(lease), turn.id, holder.id];
    let updated = update.query_row(values, |row| {
        Ok(TurnRow {
            number: row.get("number")?,
            stop_requested: row.get("stop_requested")?,
            saved_steps: row.get("saved_steps")?,
            saved_requests: row.get("saved_requests")?,
        })
    });
    Ok(updated.optional()?)
}

fn insert_new_steps(
    connection: &Connection,
    turn: &Turn,
    new_tables: &[String],
    row: &TurnRow,
) -> Result<()> {
    let mut insert = connection
        .prepare_cached("INSERT INTO steps (turn, position, body, result) VALUES (?, ?, ?, ?)")?;
    let unsaved = row.saved_steps..u32::try_from(turn.steps.len())?;
    for (position, table) in unsaved.rev().zip(new_tables.iter().rev()) {
        let body = serde_json::to_string(&turn.steps[position as usize])?;
        insert.execute(params![row.number, position, body, table])?;
    }
    Ok(())
}

fn insert_new_requests(connection: &Connection, turn: &Turn, row: &TurnRow) -> Result<()> {
    let mut insert = connection.prepare_cached(
        "INSERT INTO requests (turn, position, repeated_bytes, rest) VALUES (?, ?, ?, ?)",
    )?;
    for position in row.saved_requests..u32::try_from(turn.requests.len())? {
        let delta = RequestDelta::at(&turn.requests, position as usize);
        let repeated_bytes = i64::try_from(delta.repeated_bytes)?;
        insert.execute(params![row.number, position, repeated_bytes, delta.rest])?;
    }
    Ok(())
}

pub fn request_stop(connection: &Connection, key: &ConversationKey, turn_id: &str) -> Result<()> {
    let conversation = conversations::number_of(connection, key)?;
    connection.execute(
        "UPDATE turns SET stop_requested = 1 WHERE conversation = ? AND id = ?",
        params![conversation, turn_id],
    )?;
    Ok(())
}

pub fn set_feedback(
    connection: &Connection,
    key: &ConversationKey,
    turn_id: &str,
    feedback: &Feedback,
) -> Result<()> {
    // One statement, because a conversation's number can be reused once another process has deleted it.
    let mut update = connection.prepare_cached(
        "UPDATE turns SET feedback = ?
         WHERE id = ? AND conversation = (SELECT number FROM conversations WHERE owner = ? AND id = ?)",
    )?;
    let feedback = serde_json::to_string(feedback)?;
    update.execute([&feedback, turn_id, key.owner.as_str(), &key.id])?;
    Ok(())
}
