//! Replies with a turn, either as JSON or as server-sent events.

use std::sync::Arc;

use axum::Json;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response, sse};
use serde_json::{Value, json};

use crate::domain::{Activity, Event, Turn};
use crate::render::{Translator, json};
use crate::scheduling::sized;
use crate::service::TurnStream;
use crate::web::headers::header_text;
use crate::web::sse::event_stream;

pub fn accepts_events(headers: &HeaderMap) -> bool {
    header_text(headers, "accept").is_some_and(|accept| accept.contains("text/event-stream"))
}

/// Replies with the turn's events if the caller accepts them, and otherwise with the turn once it has ended.
pub async fn events_or_ended_turn(stream: TurnStream, headers: &HeaderMap) -> Response {
    if accepts_events(headers) {
        turn_events(stream)
    } else {
        turn_json(stream.ended().await).await
    }
}

pub async fn turn_json(turn: Turn) -> Response {
    sized(turn.table_bytes(), move || {
        Json(json::Turn::from(&turn)).into_response()
    })
    .await
}

/// The stream opens with the whole turn, so a caller that reconnects loses nothing.
pub fn turn_events(mut stream: TurnStream) -> Response {
    event_stream(async_stream::stream! {
        yield written_event(Event::Snapshot(Arc::new(stream.turn.clone())), &stream.turn).await;
        while let Some(event) = stream.next().await {
            yield written_event(event, &stream.turn).await;
        }
    })
}

/// An event that holds tables may take long to write.
async fn written_event(event: Event, turn: &Turn) -> sse::Event {
    let bytes = match &event {
        Event::Snapshot(turn) => turn.table_bytes(),
        Event::Step(step) => step.table.bytes(),
        _ => return public_event(&event, turn),
    };
    let turn = turn.clone();
    sized(bytes, move || public_event(&event, &turn)).await
}

/// `turn` already has the event applied to it.
fn public_event(event: &Event, turn: &Turn) -> sse::Event {
    let (name, data) = match event {
        Event::Snapshot(_) => return snapshot_event(turn),
        Event::Activity(activity @ Activity::Querying { sql }) => {
            ("activity", json!({"activity": activity.code(), "sql": sql}))
        }
        Event::Activity(activity) => ("activity", json!({"activity": activity.code()})),
        Event::Step(step) => {
            let t = Translator::for_question(&turn.question);
            ("step", json!(json::Step::new(step, t)))
        }
        Event::AnswerGrew(text) => ("delta", json!({"text": text})),
        Event::AnswerReplaced(text) => ("answer", json!({"text": text})),
        Event::Restated(question) => ("restated", json!({"text": question})),
        Event::SwitchedToText => (
            "notice",
            json!({"text": Translator::for_question(&turn.question).notice(turn)}),
        ),
        Event::Usage(usage) => ("usage", json!(json::Usage::from(*usage))),
        Event::Sent(body) => ("sent", json!({"bytes": body.len()})),
    };
    numbered_event(turn, name, &data)
}

fn snapshot_event(turn: &Turn) -> sse::Event {
    let name = if turn.is_running() { "turn" } else { "done" };
    numbered_event(turn, name, &json!(json::Turn::from(turn)))
}

fn numbered_event(turn: &Turn, name: &str, data: &Value) -> sse::Event {
    sse::Event::default()
        .id(turn.last_event.to_string())
        .event(name)
        .data(data.to_string())
}
