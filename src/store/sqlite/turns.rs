//! Turns, with their steps and their requests.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rusqlite::types::Value;
use rusqlite::{Connection, OptionalExtension, Statement, TransactionBehavior, params};

use super::holder::Holder;
use super::{expiry, leases, now};
use crate::domain::text::folded_words;
use crate::domain::{ConversationKey, Step, Turn};
use crate::store::{Begun, Lease, Opening, Selection, read_turn, requests};

pub fn read(
    connection: &mut Connection,
    holder: &Holder,
    key: &ConversationKey,
    selection: &Selection,
) -> Result<Vec<Turn>> {
    let Some(conversation) = number_of(connection, key)? else {
        return Ok(Vec::new());
    };
    // A full disk keeps a lapsed lease from being cleared, which must not keep the conversation from being read.
    let is_settled = leases::settle(connection, holder, conversation).is_ok();
    let (ending, parameter, with_rows) = match selection {
        Selection::All => ("ORDER BY number DESC LIMIT ?", Value::Integer(-1), true),
        Selection::One(id) => ("AND id = ?", Value::Text(id.clone()), true),
        Selection::LatestWithoutRows(count) => (
            "ORDER BY number DESC LIMIT ?",
            Value::Integer(i64::try_from(*count)?),
            false,
        ),
    };
    // One view of the file, although another process may be writing.
    let view = connection.transaction()?;
    let mut select = view.prepare_cached(&format!(
        "SELECT number, body, feedback, lease_holder IS NOT NULL FROM turns WHERE conversation = ? {ending}"
    ))?;
    let mut select_steps = view.prepare_cached(
        "SELECT body, CASE WHEN ? THEN result END FROM steps WHERE turn = ? ORDER BY position",
    )?;
    let found = select.query_and_then(params![conversation, parameter], |row| {
        let turn = read_turn(
            row.get_ref(1)?.as_str()?,
            row.get_ref(2)?.as_str_or_null()?,
            is_settled && row.get(3)?,
        )?;
        Ok(Turn {
            steps: steps(&mut select_steps, row.get(0)?, with_rows)?,
            ..turn
        })
    })?;
    let mut turns = found.collect::<Result<Vec<_>>>()?;
    turns.reverse();
    Ok(turns)
}

fn steps(select: &mut Statement, turn: i64, with_rows: bool) -> Result<Vec<Arc<Step>>> {
    let found = select.query_and_then(params![with_rows, turn], |row| {
        let step = serde_json::from_str(row.get_ref(0)?.as_str()?)?;
        let table = row
            .get_ref(1)?
            .as_str_or_null()?
            .map(serde_json::from_str)
            .transpose()?;
        Ok(Arc::new(Step {
            table: table.unwrap_or_default(),
            ..step
        }))
    })?;
    found.collect()
}

pub fn requests(
    connection: &Connection,
    key: &ConversationKey,
    turn_id: &str,
) -> Result<Vec<String>> {
    let mut select = connection.prepare_cached(
        "SELECT repeated_bytes, rest FROM requests JOIN turns ON turns.number = requests.turn
         WHERE conversation = ? AND id = ? ORDER BY position",
    )?;
    let parts = select.query_map(params![number_of(connection, key)?, turn_id], |row| {
        row.try_into()
    })?;
    Ok(requests::restore(parts.collect::<rusqlite::Result<_>>()?))
}

pub fn begin(
    connection: &mut Connection,
    holder: &Holder,
    key: &ConversationKey,
    opening: &Opening,
) -> Result<Begun> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let Some(conversation) = number_of(&transaction, key)? else {
        return Ok(Begun::NoConversation);
    };
    if leases::settle(&transaction, holder, conversation)? {
        return Ok(Begun::Busy);
    }
    let Opening {
        turn,
        lease,
        title,
        replaces,
    } = opening;
    if let Some(replaced) = replaces {
        transaction.execute(
            "DELETE FROM turns WHERE conversation = ? AND id = ?",
            params![conversation, replaced],
        )?;
    }
    transaction
        .prepare_cached(
            "INSERT INTO turns (conversation, id, body, lease_holder, lease_expires_at) VALUES (?, ?, ?, ?, ?)",
        )?
        .execute(params![conversation, turn.id, serde_json::to_string(turn)?, holder.id, expiry(*lease)])?;
    transaction
        .prepare_cached("UPDATE conversations SET updated_at = ?, title = iif(title = '', ?, title) WHERE number = ?")?
        .execute(params![now(), title, conversation])?;
    transaction
        .prepare_cached("INSERT OR IGNORE INTO question_words SELECT ?, value FROM json_each(?)")?
        .execute(params![
            conversation,
            serde_json::to_string(&folded_words(&turn.question))?
        ])?;
    transaction.commit()?;
    Ok(Begun::Running)
}

pub fn save(
    connection: &mut Connection,
    holder: &Holder,
    turn: &Turn,
    lease: Duration,
) -> Result<Lease> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let next_holder = turn.is_running().then_some(&holder.id);
    let updated: Option<(i64, bool, u32, u32)> = transaction
        .prepare_cached(
            "UPDATE turns SET body = ?, lease_holder = ?, lease_expires_at = ? WHERE id = ? AND lease_holder = ?
             RETURNING number, stop_requested, (SELECT count(*) FROM steps WHERE steps.turn = turns.number),
                 (SELECT count(*) FROM requests WHERE requests.turn = turns.number)",
        )?
        .query_row(params![serde_json::to_string(turn)?, next_holder, expiry(lease), turn.id, holder.id], |row| {
            row.try_into()
        })
        .optional()?;
    let Some((number, stop_requested, saved_steps, saved_requests)) = updated else {
        return Ok(Lease::Lost);
    };
    for (position, step) in (0_u32..).zip(&turn.steps).skip(saved_steps as usize) {
        let values = params![
            number,
            position,
            serde_json::to_string(step)?,
            serde_json::to_string(&step.table)?
        ];
        transaction
            .prepare_cached("INSERT INTO steps VALUES (?, ?, ?, ?)")?
            .execute(values)?;
    }
    for position in saved_requests..u32::try_from(turn.requests.len())? {
        let (repeated, rest) = requests::shorten(&turn.requests, position as usize);
        let values = params![number, position, i64::try_from(repeated)?, rest];
        transaction
            .prepare_cached("INSERT INTO requests VALUES (?, ?, ?, ?)")?
            .execute(values)?;
    }
    transaction.commit()?;
    Ok(if stop_requested {
        Lease::StopRequested
    } else {
        Lease::Held
    })
}

pub fn request_stop(connection: &Connection, key: &ConversationKey, turn_id: &str) -> Result<()> {
    let sql = "UPDATE turns SET stop_requested = 1 WHERE conversation = ? AND id = ?";
    connection.execute(sql, params![number_of(connection, key)?, turn_id])?;
    Ok(())
}

pub fn number_of(connection: &Connection, key: &ConversationKey) -> Result<Option<i64>> {
    let mut select =
        connection.prepare_cached("SELECT number FROM conversations WHERE owner = ? AND id = ?")?;
    Ok(select
        .query_row([key.owner.as_str(), &key.id], |row| row.get(0))
        .optional()?)
}
