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
use crate::web::charts::{self, ChartChoice};
use crate::web::downloads::{self, FormatChoice};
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
        .route(&paths::turn("{id}", "{turn}", "chart"), get(shared_chart))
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
        .with_results(&visitor.principal, &id, &turn_id, &[index])
        .await
    {
        Ok(turn) => turn.steps[index].clone(),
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
    let (principal, t) = (&visitor.principal, visitor.t);
    charts::chart(&service, principal, &id, &turn_id, vec![index], choice, t).await
}

/// The one chart of the results that an answer compares.
async fn shared_chart(
    State(service): AppState,
    visitor: Visitor,
    Path((id, turn_id)): Path<(String, String)>,
    Query(choice): Query<ChartChoice>,
) -> Result<Response, ApiError> {
    let (principal, t) = (&visitor.principal, visitor.t);
    let turn = service
        .conversations
        .turn_outline(principal, &id, &turn_id)
        .await?;
    let steps = turn
        .shown_steps()
        .into_iter()
        .map(|(index, _)| index)
        .collect();
    charts::chart(&service, principal, &id, &turn_id, steps, choice, t).await
}

async fn export(
    State(service): AppState,
    visitor: Visitor,
    Path((id, turn_id, index)): StepPath,
    Query(mut choice): Query<FormatChoice>,
) -> Response {
    let principal = &visitor.principal;
    choice.labels = true;
    match downloads::rows(&service, principal, &id, &turn_id, index, choice, visitor.t).await {
        Ok(file) => file,
        Err(error) => show_conversation_error(&service, &visitor, id, error).await,
    }
}
