//! Gives up on a request whose body has stopped arriving, or only trickles in.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use axum::body::{Body, HttpBody};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use tokio::time::timeout;

use super::error::ApiError;

/// A body that comes more slowly uses up its patience.
const MIN_BYTES_PER_SECOND: f64 = 4000.0;

/// `max_patience` is the longest silence that is allowed.
pub async fn limit_reading(
    State(max_patience): State<Duration>,
    request: Request,
    next: Next,
) -> Response {
    if request.body().is_end_stream() {
        return next.run(request).await;
    }
    let has_timed_out = Arc::new(AtomicBool::new(false));
    let request = request.map(|body| watched(body, max_patience, has_timed_out.clone()));
    let response = next.run(request).await;
    if !has_timed_out.load(Ordering::Relaxed) {
        return response;
    }
    let message =
        "The request stopped arriving, or came too slowly (--read-timeout). Send it again.";
    ApiError::new(StatusCode::REQUEST_TIMEOUT, "request_timeout", message).into_response()
}

/// Waiting costs patience, and each byte earns some back. The time that the server takes between reads does not count.
fn watched(body: Body, max_patience: Duration, has_timed_out: Arc<AtomicBool>) -> Body {
    let mut chunks = body.into_data_stream();
    Body::from_stream(async_stream::stream! {
        let mut patience = max_patience;
        loop {
            let started = Instant::now();
            match timeout(patience, chunks.next()).await {
                Ok(Some(Ok(chunk))) => {
                    let earned = Duration::from_secs_f64(chunk.len() as f64 / MIN_BYTES_PER_SECOND);
                    patience = max_patience.min(patience.saturating_sub(started.elapsed()) + earned);
                    yield Ok(chunk);
                }
                Ok(Some(Err(error))) => break yield Err(error),
                Ok(None) => break,
                Err(elapsed) => {
                    has_timed_out.store(true, Ordering::Relaxed);
                    break yield Err(axum::Error::new(elapsed));
                }
            }
        }
    })
}
