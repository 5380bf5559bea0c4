//! Reads turns, with their steps and their requests to the model.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, params};

use super::holder::Holder;
use super::{conversations, leases};
use crate::domain::ConversationKey;
use crate::store::Selection;
use crate::store::records::{TableRecord, TurnRecord};
use crate::store::requests::{RequestDelta, restore};

const SELECT_TURNS: &str = "
    SELECT number, body, feedback, lease_holder IS NOT NULL AS has_lease FROM turns
    WHERE conversation = ?1 AND number <= iif(?2 IS NULL, 1 << 62,
        (SELECT number FROM turns WHERE conversation = ?1 AND id = ?2))
    ORDER BY number DESC LIMIT ?3";
/// `octet_length` does not read the text that it measures.
const SELECT_STEPS: &str = "
    SELECT body, octet_length(result) AS bytes, iif(octet_length(result) <= ?, result, NULL) AS result
    FROM steps WHERE turn = ? ORDER BY position";

/// The latest comes first.
pub fn turns(
    connection: &mut Connection,
    holder: &Holder,
    key: &ConversationKey,
    selection: &Selection,
) -> Result<Vec<TurnRecord>> {
    let Some(conversation) = conversations::number_of(connection, key)? else {
        return Ok(Vec::new());
    };
    // On a full disk a stale lease cannot be cleared. The conversation is still read, as if it had been.
    let stale_lease_remains = leases::clear_if_stale(connection, holder, conversation).is_err();
    let count = i64::try_from(selection.count()).unwrap_or(i64::MAX);
    let max_table_bytes = i64::try_from(selection.max_table_bytes())?;

    // The transaction keeps turns and steps consistent while another process writes.
    let snapshot = connection.transaction()?;
    let mut select_turns = snapshot.prepare_cached(SELECT_TURNS)?;
    let mut select_steps = snapshot.prepare_cached(SELECT_STEPS)?;
    let mut rows = select_turns.query(params![conversation, selection.last_id(), count])?;
    let mut turns = Vec::new();
    while let Some(row) = rows.next()? {
        let mut steps: Vec<String> = Vec::new();
        let mut tables = Vec::new();
        let mut step_rows = select_steps.query([max_table_bytes, row.get("number")?])?;
        while let Some(step) = step_rows.next()? {
            steps.push(step.get("body")?);
            tables.push(TableRecord {
                bytes: step.get::<_, i64>("bytes")?.try_into()?,
                json: step.get("result")?,
            });
        }
        let has_lease: bool = row.get("has_lease")?;
        turns.push(TurnRecord {
            body: row.get("body")?,
            feedback: row.get("feedback")?,
            holds_lease: has_lease && !stale_lease_remains,
            steps: format!("[{}]", steps.join(",")),
            tables,
        });
    }
    Ok(turns)
}

pub fn table_json(
    connection: &Connection,
    key: &ConversationKey,
    turn_id: &str,
    step: usize,
) -> Result<Option<String>> {
    let conversation = conversations::number_of(connection, key)?;
    let mut select = connection.prepare_cached(
        "SELECT result FROM steps JOIN turns ON turns.number = steps.turn
         WHERE conversation = ? AND id = ? AND position = ?",
    )?;
    let values = params![conversation, turn_id, i64::try_from(step)?];
    Ok(select
        .query_row(values, |row| row.get("result"))
        .optional()?)
}

pub fn count_steps(connection: &Connection, turn_id: &str) -> Result<usize> {
    let mut select = connection.prepare_cached(
        "SELECT count(*) FROM steps JOIN turns ON turns.number = steps.turn WHERE id = ?",
    )?;
    let count: i64 = select.query_row([turn_id], |row| row.get(0))?;
    Ok(count.try_into()?)
}

pub fn requests(
    connection: &Connection,
    key: &ConversationKey,
    turn_id: &str,
) -> Result<Vec<String>> {
    let conversation = conversations::number_of(connection, key)?;
    let mut select = connection.prepare_cached(
        "SELECT repeated_bytes, rest FROM requests JOIN turns ON turns.number = requests.turn
         WHERE conversation = ? AND id = ? ORDER BY position",
    )?;
    let mut rows = select.query(params![conversation, turn_id])?;
    let mut deltas = Vec::new();
    while let Some(row) = rows.next()? {
        let repeated_bytes: i64 = row.get("repeated_bytes")?;
        deltas.push(RequestDelta {
            repeated_bytes: repeated_bytes.try_into()?,
            rest: row.get("rest")?,
        });
    }
    Ok(restore(deltas))
}
