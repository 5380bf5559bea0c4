//! Reads, begins and saves turns. A turn is one hash, which also holds its steps, their results and its requests.

use std::time::Duration;

use super::connection::Connection;
use super::scripts;
use super::wire::{BATCH_SIZE, FIRST_PAGE, Page};
use crate::domain::{ConversationKey, Turn};
use crate::store::records::{TurnRecord, search_words, tables_json, to_json};
use crate::store::requests::RequestDelta;
use crate::store::{Begun, Lease, Opening, Result, Selection, StoreError};

/// How many of a turn's results and requests Redis already has. They are not sent again.
struct SavedCounts {
    results: usize,
    requests: usize,
}

pub async fn read(
    redis: &Connection,
    key: &ConversationKey,
    selection: &Selection,
) -> Result<Vec<Turn>> {
    let mut records = Vec::new();
    let mut cursor = FIRST_PAGE.to_owned();
    let mut last_id = selection.last_id();
    while records.len() < selection.count() {
        let page_size = BATCH_SIZE.min(selection.count() - records.len());
        let arguments = (
            key,
            selection.max_table_bytes(),
            &cursor,
            page_size,
            last_id.take(),
        );
        let page: Page<TurnRecord> = redis.run(&scripts::TURNS, arguments).await?;
        records.extend(page.items);
        match page.next_cursor {
            Some(next) => cursor = next,
            None => break,
        }
    }
    TurnRecord::parse_all(records)
        .await
        .map_err(|error| unreadable(redis, &error))
}

fn unreadable(redis: &Connection, error: &serde_json::Error) -> StoreError {
    let cause = format!("a turn is unreadable, {error}");
    redis.server.failure(&cause, "delete its conversation")
}

pub async fn begin(
    redis: &Connection,
    holder_id: &str,
    key: &ConversationKey,
    opening: &Opening,
) -> Result<Begun> {
    let turn = &opening.turn;
    let arguments = (
        key,
        &turn.id,
        to_json(turn)?,
        holder_id,
        microseconds(opening.lease),
        &opening.title,
        search_words(&turn.question),
        opening.replaces.as_deref(),
    );
    let outcome: String = redis.run(&scripts::BEGIN_TURN, arguments).await?;
    match outcome.as_str() {
        "running" => Ok(Begun::Running),
        "busy" => Ok(Begun::Busy),
        _ => Ok(Begun::NoConversation),
    }
}

pub async fn save(
    redis: &Connection,
    holder_id: &str,
    turn: &Turn,
    lease: Duration,
) -> Result<Lease> {
    let (results, requests) = redis.run(&scripts::SAVED_COUNTS, &turn.id).await?;
    let saved = SavedCounts { results, requests };
    let arguments = (
        &turn.id,
        holder_id,
        microseconds(lease),
        turn.is_running(),
        to_json(turn)?,
        saved.results,
        saved.requests,
        new_fields(turn, &saved).await?,
    );
    let outcome: String = redis.run(&scripts::SAVE_TURN, arguments).await?;
    match outcome.as_str() {
        "held" => Ok(Lease::Held),
        "stop_requested" => Ok(Lease::StopRequested),
        _ => Ok(Lease::Lost),
    }
}

/// The names and values of the hash fields for the steps and requests that Redis does not have yet.
async fn new_fields(turn: &Turn, saved: &SavedCounts) -> Result<Vec<(String, String)>> {
    let mut fields = Vec::new();
    if turn.steps.len() > saved.results {
        fields.push(("steps".into(), to_json(&turn.steps)?));
        fields.push(("results".into(), turn.steps.len().to_string()));
    }
    let new_tables = tables_json(turn.steps.get(saved.results..).unwrap_or_default()).await?;
    for (position, table) in (saved.results..).zip(new_tables) {
        fields.push((format!("result:{position}"), table));
    }
    if turn.requests.len() > saved.requests {
        fields.push(("requests".into(), turn.requests.len().to_string()));
    }
    for position in saved.requests..turn.requests.len() {
        let delta = RequestDelta::at(&turn.requests, position);
        let repeated_bytes = delta.repeated_bytes.to_string();
        fields.push((format!("repeated_bytes:{position}"), repeated_bytes));
        fields.push((format!("request:{position}"), delta.rest));
    }
    Ok(fields)
}

fn microseconds(duration: Duration) -> u64 {
    duration.as_micros().try_into().unwrap_or(u64::MAX)
}
