//! A response made of server-sent events.

use std::convert::Infallible;

use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures::{Stream, StreamExt};

pub fn event_stream(events: impl Stream<Item = Event> + Send + 'static) -> Response {
    // This header stops nginx from buffering the stream.
    let headers = [("x-accel-buffering", "no")];
    let body = Sse::new(events.map(Ok::<_, Infallible>)).keep_alive(KeepAlive::default());
    (headers, body).into_response()
}
