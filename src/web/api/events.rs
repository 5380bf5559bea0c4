//! A turn as server-sent events.

use axum::Json;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response, sse};
use serde_json::{Value, json};

use crate::domain::{Activity, Event, Turn};
use crate::render::{Translator, json};
use crate::service::TurnStream;
use crate::web::fragments::event_stream;
use crate::web::header_text;

pub fn are_wanted(headers: &HeaderMap) -> bool {
    header_text(headers, "accept").is_some_and(|accept| accept.contains("text/event-stream"))
}

/// The turn's events, or the turn once it has ended, as the caller asked.
pub async fn outcome(turn: TurnStream, headers: &HeaderMap) -> Response {
    if are_wanted(headers) {
        stream(turn)
    } else {
        Json(json::Turn::from(&turn.ended().await)).into_response()
    }
}

pub fn stream(mut stream: TurnStream) -> Response {
    event_stream(async_stream::stream! {
        let mut next = Some(Event::Snapshot(stream.turn.clone().into()));
        while let Some(event) = next {
            let (name, data) = public_event(&event, &stream.turn);
            yield sse::Event::default().id(stream.turn.last_event.to_string()).event(name).data(data.to_string());
            next = stream.next().await;
        }
    })
}

fn public_event(event: &Event, turn: &Turn) -> (&'static str, Value) {
    match event {
        Event::Snapshot(_) => (
            if turn.is_running() { "turn" } else { "done" },
            json!(json::Turn::from(turn)),
        ),
        Event::Activity(activity @ Activity::Querying { sql }) => {
            ("activity", json!({"activity": activity.code(), "sql": sql}))
        }
        Event::Activity(activity) => ("activity", json!({"activity": activity.code()})),
        Event::Step(step) => (
            "step",
            json!(json::Step::new(
                step,
                Translator::for_question(&turn.question)
            )),
        ),
        Event::AnswerGrew(text) => ("delta", json!({"text": text})),
        Event::AnswerReplaced(text) => ("answer", json!({"text": text})),
        Event::Restated(question) => ("restated", json!({"text": question})),
        Event::Usage(usage) => ("usage", json!(json::Usage::from(*usage))),
        Event::Sent(body) => ("sent", json!({"bytes": body.len()})),
    }
}
