//! Reads, begins and saves turns. A turn is one hash, which also holds its steps, their results and its requests.

use std::sync::Arc;
use std::time::Duration;

use redis::{FromRedisValue, ParsingError, Value, from_redis_value};
use serde::Serialize;

use super::connection::Connection;
use super::scripts;
use super::wire::{BATCH_SIZE, FIRST_PAGE, Page};
use crate::domain::{ConversationKey, Step, Turn};
use crate::store::records::{TurnRecord, complete_step, search_words};
use crate::store::requests::RequestDelta;
use crate::store::{Begun, Lease, Opening, Result, Selection, StoreError};

/// A turn as `turns.lua` returns it. Every string is JSON.
struct TurnReply {
    body: String,
    feedback: Option<String>,
    holds_lease: bool,
    steps: String,
    /// The table of each step. Empty if rows were not asked for.
    results: Vec<String>,
}

impl FromRedisValue for TurnReply {
    fn from_redis_value(reply: Value) -> std::result::Result<Self, ParsingError> {
        let (body, feedback, holds_lease, steps, results) = from_redis_value(reply)?;
        Ok(Self {
            body,
            feedback,
            holds_lease,
            steps,
            results,
        })
    }
}

impl TurnReply {
    fn parse(self) -> serde_json::Result<Turn> {
        let record = TurnRecord {
            body: &self.body,
            feedback: self.feedback.as_deref(),
            holds_lease: self.holds_lease,
        };
        let mut turn = record.parse()?;
        let steps: Vec<Step> = serde_json::from_str(&self.steps)?;
        for (position, step) in steps.into_iter().enumerate() {
            let table = self.results.get(position).map(String::as_str);
            turn.steps.push(Arc::new(complete_step(step, table)?));
        }
        Ok(turn)
    }
}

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
    let limit = match selection {
        Selection::All => usize::MAX,
        Selection::One(_) => 1,
        Selection::LatestWithoutRows(count) => *count,
    };
    let only_id = match selection {
        Selection::One(id) => Some(id),
        _ => None,
    };
    let mut turns = Vec::new();
    let mut cursor = FIRST_PAGE.to_owned();
    while turns.len() < limit {
        let page_size = BATCH_SIZE.min(limit - turns.len());
        let arguments = (key, selection.includes_rows(), &cursor, page_size, only_id);
        let page: Page<TurnReply> = redis.run(&scripts::TURNS, arguments).await?;
        for reply in page.items {
            turns.push(reply.parse().map_err(|error| unreadable(redis, &error))?);
        }
        match page.next_cursor {
            Some(next) => cursor = next,
            None => break,
        }
    }
    turns.reverse();
    Ok(turns)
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
        new_fields(turn, &saved)?,
    );
    let outcome: String = redis.run(&scripts::SAVE_TURN, arguments).await?;
    match outcome.as_str() {
        "held" => Ok(Lease::Held),
        "stop_requested" => Ok(Lease::StopRequested),
        _ => Ok(Lease::Lost),
    }
}

/// The names and values of the hash fields for the steps and requests that Redis does not have yet.
fn new_fields(turn: &Turn, saved: &SavedCounts) -> Result<Vec<(String, String)>> {
    let mut fields = Vec::new();
    if turn.steps.len() > saved.results {
        fields.push(("steps".into(), to_json(&turn.steps)?));
        fields.push(("results".into(), turn.steps.len().to_string()));
    }
    for (position, step) in turn.steps.iter().enumerate().skip(saved.results) {
        fields.push((format!("result:{position}"), to_json(&step.table)?));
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

fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value)
        .map_err(|error| StoreError(format!("the turn cannot be stored: {error}")))
}

fn microseconds(duration: Duration) -> u64 {
    duration.as_micros().try_into().unwrap_or(u64::MAX)
}
