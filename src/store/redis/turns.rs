//! Turns, with their steps and their requests.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use super::link::Link;
use super::{BATCH, scripts, search_words};
use crate::domain::{ConversationKey, Step, Turn};
use crate::store::{Begun, Lease, Opening, Result, Selection, StoreError, read_turn, requests};

/// Its body, its feedback, whether it holds the lease, its steps, and their results if they were asked for.
type StoredTurn = (String, Option<String>, bool, String, Vec<String>);

pub async fn read(link: &Link, key: &ConversationKey, selection: &Selection) -> Result<Vec<Turn>> {
    let (only, limit, with_rows) = match selection {
        Selection::All => (None, usize::MAX, true),
        Selection::One(id) => (Some(id), 1, true),
        Selection::LatestWithoutRows(count) => (None, *count, false),
    };
    let (mut turns, mut next) = (Vec::new(), Some("+inf".to_owned()));
    while let Some(from) = next.take().filter(|_| turns.len() < limit) {
        let arguments = (
            key.owner.as_str(),
            &key.id,
            with_rows,
            from,
            BATCH.min(limit - turns.len()),
            only,
        );
        let batch: Vec<StoredTurn>;
        (next, batch) = link.run(&scripts::TURNS, arguments).await?;
        for stored in batch {
            turns.push(parse(stored).map_err(|error| link.unreadable(&error))?);
        }
    }
    turns.reverse();
    Ok(turns)
}

fn parse((body, feedback, holds_lease, steps, results): StoredTurn) -> serde_json::Result<Turn> {
    let mut steps: Vec<Step> = serde_json::from_str(&steps)?;
    for (step, result) in steps.iter_mut().zip(results) {
        step.table = serde_json::from_str(&result)?;
    }
    Ok(Turn {
        steps: steps.into_iter().map(Arc::new).collect(),
        ..read_turn(&body, feedback.as_deref(), holds_lease)?
    })
}

pub async fn begin(
    link: &Link,
    holder: &str,
    key: &ConversationKey,
    opening: &Opening,
) -> Result<Begun> {
    let Opening {
        turn,
        lease,
        title,
        replaces,
    } = opening;
    let (words, replaced) = (
        search_words(&turn.question),
        replaces.as_deref().unwrap_or_default(),
    );
    let arguments = (
        key.owner.as_str(),
        &key.id,
        &turn.id,
        json(turn)?,
        holder,
        microseconds(*lease),
        title,
        words,
        replaced,
    );
    Ok(
        match link
            .run::<String>(&scripts::BEGIN_TURN, arguments)
            .await?
            .as_str()
        {
            "running" => Begun::Running,
            "busy" => Begun::Busy,
            _ => Begun::NoConversation,
        },
    )
}

pub async fn save(link: &Link, holder: &str, turn: &Turn, lease: Duration) -> Result<Lease> {
    let saved: (usize, usize) = link.run(&scripts::SAVED_PARTS, &turn.id).await?;
    let arguments = (
        &turn.id,
        holder,
        microseconds(lease),
        turn.is_running(),
        json(turn)?,
        saved,
    );
    Ok(
        match link
            .run::<String>(&scripts::SAVE_TURN, (arguments, new_fields(turn, saved)?))
            .await?
            .as_str()
        {
            "held" => Lease::Held,
            "stop_requested" => Lease::StopRequested,
            _ => Lease::Lost,
        },
    )
}

fn new_fields(
    turn: &Turn,
    (saved_results, saved_requests): (usize, usize),
) -> Result<Vec<(String, String)>> {
    let mut fields = Vec::new();
    if turn.steps.len() > saved_results {
        fields.push(("steps".into(), json(&turn.steps)?));
        fields.push(("results".into(), turn.steps.len().to_string()));
    }
    for (position, step) in turn.steps.iter().enumerate().skip(saved_results) {
        fields.push((format!("result:{position}"), json(&step.table)?));
    }
    if turn.requests.len() > saved_requests {
        fields.push(("requests".into(), turn.requests.len().to_string()));
    }
    for position in saved_requests..turn.requests.len() {
        let (repeated, rest) = requests::shorten(&turn.requests, position);
        fields.push((format!("repeated_bytes:{position}"), repeated.to_string()));
        fields.push((format!("request:{position}"), rest.into()));
    }
    Ok(fields)
}

fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value)
        .map_err(|error| StoreError(format!("the turn cannot be stored: {error}")))
}

fn microseconds(duration: Duration) -> u64 {
    duration.as_micros().try_into().unwrap_or(u64::MAX)
}
