//! Streams of HTML for the page's script. Each message is a whole element, so a reader can join or rejoin at any time.

use std::time::Duration;

use axum::Router;
use axum::extract::{Path, State};
use axum::response::Response;
use axum::response::sse::Event;
use axum::routing::get;
use futures::{FutureExt, StreamExt};
use leptos::prelude::*;
use tokio::time::sleep;

use super::views::turn_context;
use super::visitor::Visitor;
use crate::domain::{Readiness, Turn};
use crate::render::Translator;
use crate::scheduling::sized;
use crate::service::TurnStream;
use crate::ui::{self, ModelBanner, TurnContext, TurnView, paths};
use crate::web::error::ApiError;
use crate::web::sse::event_stream;
use crate::web::{AppRouter, AppState};

/// A turn is rendered at most this often, however fast the model writes. It is enough to look fluid.
const TURN_FRAME_INTERVAL: Duration = Duration::from_millis(50);
const MODEL_FRAME_INTERVAL: Duration = Duration::from_millis(300);

pub fn routes() -> AppRouter {
    Router::new()
        .route(&paths::turn("{id}", "{turn}", "stream"), get(follow_turn))
        .route(paths::MODEL_STREAM, get(follow_model_setup))
}

async fn follow_turn(
    State(service): AppState,
    visitor: Visitor,
    Path((id, turn_id)): Path<(String, String)>,
) -> Result<Response, ApiError> {
    let mut stream = service
        .turns
        .follow(&visitor.principal, &id, &turn_id)
        .await?;
    let context = turn_context(&service, &visitor, id).await;
    let frames = async_stream::stream! {
        loop {
            let (turn, context) = (stream.turn.clone(), context.clone());
            // Tables are shown only once the turn has ended.
            let bytes = if turn.is_running() { 0 } else { turn.table_bytes() };
            yield sized(bytes, || turn_frame(turn, context)).await;
            sleep(TURN_FRAME_INTERVAL).await;
            if stream.next().await.is_none() {
                break;
            }
            apply_waiting_events(&mut stream);
        }
    };
    Ok(event_stream(frames))
}

fn turn_frame(turn: Turn, context: TurnContext) -> Event {
    let id = turn.last_event.to_string();
    let html = ui::fragment(|| view! { <TurnView turn context /> });
    Event::default().id(id).data(html)
}

/// Applies the events that have already arrived, so that one frame shows them all.
fn apply_waiting_events(stream: &mut TurnStream) {
    while let Some(Some(_event)) = stream.next().now_or_never() {}
}

async fn follow_model_setup(State(service): AppState, visitor: Visitor) -> Response {
    let until_closed = {
        let service = service.clone();
        async move { service.closed().await }
    };
    let frames = async_stream::stream! {
        loop {
            let shown = service.model_readiness();
            yield model_frame(visitor.t, shown.clone());
            if !matches!(shown, Readiness::Preparing(_)) {
                break;
            }
            while service.model_readiness() == shown {
                sleep(MODEL_FRAME_INTERVAL).await;
            }
            sleep(MODEL_FRAME_INTERVAL).await;
        }
    };
    event_stream(frames.take_until(until_closed))
}

fn model_frame(t: Translator, status: Readiness) -> Event {
    let html = ui::fragment(|| view! { <ModelBanner t status /> });
    Event::default().data(html)
}
