//! Reads turns, with their steps and their requests to the model.

use std::sync::Arc;

use anyhow::Result;
use rusqlite::types::Value;
use rusqlite::{Connection, Statement, params};

use super::holder::Holder;
use super::{conversations, leases};
use crate::domain::{ConversationKey, Step, Turn};
use crate::store::Selection;
use crate::store::records::{TurnRecord, complete_step};
use crate::store::requests::{RequestDelta, restore};

const SELECT_LATEST: &str = "
    SELECT number, body, feedback, lease_holder IS NOT NULL AS has_lease FROM turns
    WHERE conversation = ? ORDER BY number DESC LIMIT ?";
const SELECT_ONE: &str = "
    SELECT number, body, feedback, lease_holder IS NOT NULL AS has_lease FROM turns
    WHERE conversation = ? AND id = ?";
/// SQLite reads a negative LIMIT as none.
const NO_LIMIT: i64 = -1;

const SELECT_STEPS: &str = "SELECT body, result FROM steps WHERE turn = ? ORDER BY position";
const SELECT_STEPS_WITHOUT_ROWS: &str =
    "SELECT body, NULL AS result FROM steps WHERE turn = ? ORDER BY position";

pub fn turns(
    connection: &mut Connection,
    holder: &Holder,
    key: &ConversationKey,
    selection: &Selection,
) -> Result<Vec<Turn>> {
    let Some(conversation) = conversations::number_of(connection, key)? else {
        return Ok(Vec::new());
    };
    // On a full disk a stale lease cannot be cleared. The conversation is still read, as if it had been.
    let stale_lease_remains = leases::clear_if_stale(connection, holder, conversation).is_err();

    let (turns_sql, id_or_limit) = match selection {
        Selection::All => (SELECT_LATEST, Value::Integer(NO_LIMIT)),
        Selection::One(id) => (SELECT_ONE, Value::Text(id.clone())),
        Selection::LatestWithoutRows(count) => {
            (SELECT_LATEST, Value::Integer(i64::try_from(*count)?))
        }
    };
    let steps_sql = if selection.includes_rows() {
        SELECT_STEPS
    } else {
        SELECT_STEPS_WITHOUT_ROWS
    };

    // The transaction keeps turns and steps consistent while another process writes.
    let snapshot = connection.transaction()?;
    let mut select_turns = snapshot.prepare_cached(turns_sql)?;
    let mut select_steps = snapshot.prepare_cached(steps_sql)?;
    let mut rows = select_turns.query(params![conversation, id_or_limit])?;
    let mut turns = Vec::new();
    while let Some(row) = rows.next()? {
        let has_lease: bool = row.get("has_lease")?;
        let record = TurnRecord {
            body: row.get_ref("body")?.as_str()?,
            feedback: row.get_ref("feedback")?.as_str_or_null()?,
            holds_lease: has_lease && !stale_lease_remains,
        };
        let mut turn = record.parse()?;
        turn.steps = steps(&mut select_steps, row.get("number")?)?;
        turns.push(turn);
    }
    turns.reverse();
    Ok(turns)
}

fn steps(select: &mut Statement, turn: i64) -> Result<Vec<Arc<Step>>> {
    let mut rows = select.query([turn])?;
    let mut steps = Vec::new();
    while let Some(row) = rows.next()? {
        let step = serde_json::from_str(row.get_ref("body")?.as_str()?)?;
        let table = row.get_ref("result")?.as_str_or_null()?;
        steps.push(Arc::new(complete_step(step, table)?));
    }
    Ok(steps)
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
