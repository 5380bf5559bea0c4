//! Streams of HTML for the page's script. Each message is a whole element, so a reader can join or rejoin at any time.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{Path, State};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use futures::{FutureExt, Stream, StreamExt};
use leptos::prelude::*;

use super::Shared;
use super::error::ApiError;
use super::pages::turn_context;
use super::visitor::Visitor;
use crate::domain::Readiness;
use crate::service::Service;
use crate::ui::{self, ModelBanner, TurnView, paths};

/// Often enough to look fluid, however fast the model writes.
const TURN_FRAME: Duration = Duration::from_millis(50);
const MODEL_FRAME: Duration = Duration::from_millis(300);

pub fn routes() -> Router<Arc<Service>> {
    Router::new()
        .route(&paths::turn("{id}", "{turn}", "stream"), get(turn))
        .route(paths::MODEL_STREAM, get(model))
}

pub fn event_stream(events: impl Stream<Item = Event> + Send + 'static) -> Response {
    // The header stops nginx from holding the stream back.
    (
        [("x-accel-buffering", "no")],
        Sse::new(events.map(Ok::<_, Infallible>)).keep_alive(KeepAlive::default()),
    )
        .into_response()
}

async fn turn(
    State(service): Shared,
    visitor: Visitor,
    Path((id, turn)): Path<(String, String)>,
) -> Result<Response, ApiError> {
    let mut stream = service.follow(&visitor.key(id.clone()), &turn).await?;
    let context = turn_context(&service, &visitor, id, None).await;
    Ok(event_stream(async_stream::stream! {
        loop {
            let html = ui::fragment(|| view! { <TurnView turn=stream.turn.clone() context=context.clone() /> });
            yield Event::default().id(stream.turn.last_event.to_string()).data(html);
            tokio::time::sleep(TURN_FRAME).await;
            if stream.next().await.is_none() {
                break;
            }
            while let Some(Some(_)) = stream.next().now_or_never() {}
        }
    }))
}

async fn model(State(service): Shared, Visitor { t, .. }: Visitor) -> Response {
    let closing = service.clone();
    let banners = async_stream::stream! {
        loop {
            let status = service.model.readiness();
            yield Event::default().data(ui::fragment(|| view! { <ModelBanner t status=status.clone() /> }));
            if !matches!(status, Readiness::Preparing(_)) {
                break;
            }
            while service.model.readiness() == status {
                tokio::time::sleep(MODEL_FRAME).await;
            }
            tokio::time::sleep(MODEL_FRAME).await;
        }
    };
    event_stream(banners.take_until(async move { closing.closing().await }))
}
