//! What a browser opens from a conversation: a result's rows, chart and export, the requests that were sent to the
//! model, and the transcript.

use axum::Router;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use axum::routing::get;
use leptos::prelude::*;

use super::chat::{show_conversation_error, show_welcome_error};
use super::views::turn_context;
use super::visitor::Visitor;
use crate::render::paging::Paging;
use crate::ui::{ResultPage, SentPage, StepContext, paths};
use crate::web::downloads::{self, ChartChoice, FormatChoice};
use crate::web::error::ApiError;
use crate::web::html::render;
use crate::web::{AppRouter, AppState};

/// A conversation's id, a turn's id and a step's index.
type StepPath = Path<(String, String, usize)>;

pub fn routes() -> AppRouter {
    let step = paths::step("{id}", "{turn}", "{index}");
    Router::new()
        .route(&paths::action("{id}", "export"), get(transcript))
        .route(&paths::turn("{id}", "{turn}", "sent"), get(model_requests))
        .route(&step, get(rows))
        .route(&format!("{step}/chart"), get(chart))
        .route(&format!("{step}/export"), get(export))
}

async fn transcript(
    State(service): AppState,
    visitor: Visitor,
    Path(id): Path<String>,
) -> Response {
    match downloads::transcript(&service, &visitor.principal, &id, visitor.t).await {
        Ok(file) => file,
        Err(error) => show_welcome_error(&service, &visitor, None, error).await,
    }
}

async fn model_requests(
    State(service): AppState,
    visitor: Visitor,
    Path((id, turn_id)): Path<(String, String)>,
) -> Response {
    let conversations = &service.conversations;
    let bodies = match conversations
        .model_requests(&visitor.principal, &id, &turn_id)
        .await
    {
        Ok(bodies) => bodies,
        Err(error) => return show_conversation_error(&service, &visitor, id, error).await,
    };
    let t = visitor.t;
    render(move || view! { <SentPage t conversation_id=id bodies /> }.into_any()).await
}

async fn rows(
    State(service): AppState,
    visitor: Visitor,
    Path((id, turn_id, index)): StepPath,
    Query(paging): Query<Paging>,
) -> Response {
    let conversations = &service.conversations;
    let step = match conversations
        .result(&visitor.principal, &id, &turn_id, index)
        .await
    {
        Ok(step) => step,
        Err(error) => return show_conversation_error(&service, &visitor, id, error).await,
    };
    let result = StepContext {
        context: turn_context(&service, &visitor, id).await,
        turn_id,
        index,
        step,
    };
    render(move || view! { <ResultPage result paging /> }.into_any()).await
}

async fn chart(
    State(service): AppState,
    visitor: Visitor,
    Path((id, turn_id, index)): StepPath,
    Query(choice): Query<ChartChoice>,
) -> Result<Response, ApiError> {
    let step = service
        .conversations
        .result(&visitor.principal, &id, &turn_id, index)
        .await?;
    downloads::chart(step, choice, visitor.t).await
}

async fn export(
    State(service): AppState,
    visitor: Visitor,
    Path((id, turn_id, index)): StepPath,
    Query(FormatChoice { format }): Query<FormatChoice>,
) -> Response {
    let principal = &visitor.principal;
    match downloads::rows(&service, principal, &id, &turn_id, index, format, visitor.t).await {
        Ok(file) => file,
        Err(error) => show_conversation_error(&service, &visitor, id, error).await,
    }
}
