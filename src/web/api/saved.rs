//! The API's routes for saved questions.

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::events::events_or_ended_turn;
use super::extract::{ApiPath, ApiQuery, DatasetChoice, JsonBody, TurnPath};
use super::{ApiResult, ApiRouter};
use crate::domain::Principal;
use crate::render::json::{SavedQuestion, Turn};
use crate::service;
use crate::web::AppState;
use crate::web::headers::remote_parent;

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(save_question))
        .routes(routes!(list_saved))
        .routes(routes!(reword_saved, delete_saved))
        .routes(routes!(run_saved))
}

#[derive(Deserialize, ToSchema)]
struct Saving {
    /// The wording to save. By default, it is the turn's question, made whole if it is a follow-up.
    question: Option<String>,
}

/// Save a turn's question, with the queries that its answer rests on
///
/// It replaces a saved question that has the same wording.
#[utoipa::path(
    post,
    path = "/conversations/{id}/turns/{turn}/save",
    params(TurnPath),
    request_body = Saving,
    responses((status = 200, body = SavedQuestion)),
)]
async fn save_question(
    State(service): AppState,
    principal: Principal,
    ApiPath(TurnPath { id, turn }): ApiPath<TurnPath>,
    JsonBody(body): JsonBody<Saving>,
) -> ApiResult<Json<SavedQuestion>> {
    let wording = body.question.as_deref();
    let saved = service
        .library
        .save_question(&principal, &id, &turn, wording, service::Saving::ByWording)
        .await?;
    Ok(Json(SavedQuestion::from(saved)))
}

#[derive(Serialize, ToSchema)]
struct SavedQuestions {
    questions: Vec<SavedQuestion>,
}

/// List the saved questions
#[utoipa::path(
    get,
    path = "/saved-questions",
    params(DatasetChoice),
    responses((status = 200, body = SavedQuestions)),
)]
async fn list_saved(
    State(service): AppState,
    principal: Principal,
    ApiQuery(choice): ApiQuery<DatasetChoice>,
) -> ApiResult<Json<SavedQuestions>> {
    let upload_id = choice.dataset.as_deref();
    let dataset_id = service.catalog.dataset_id(&principal, upload_id).await?;
    let saved = service
        .library
        .saved_questions(&principal, &dataset_id)
        .await?;
    let questions = saved.into_iter().map(SavedQuestion::from).collect();
    Ok(Json(SavedQuestions { questions }))
}

#[derive(Deserialize, ToSchema)]
struct Rewording {
    question: String,
}

/// Reword a saved question
#[utoipa::path(
    patch,
    path = "/saved-questions/{saved}",
    params(("saved" = String, Path), DatasetChoice),
    request_body = Rewording,
    responses((status = 200, body = SavedQuestion)),
)]
async fn reword_saved(
    State(service): AppState,
    principal: Principal,
    ApiPath(saved_id): ApiPath<String>,
    ApiQuery(choice): ApiQuery<DatasetChoice>,
    JsonBody(body): JsonBody<Rewording>,
) -> ApiResult<Json<SavedQuestion>> {
    let dataset_id = service
        .catalog
        .dataset_id(&principal, choice.dataset.as_deref())
        .await?;
    let library = &service.library;
    let saved = library
        .reword_saved_question(&principal, &dataset_id, &saved_id, &body.question)
        .await?;
    Ok(Json(SavedQuestion::from(saved)))
}

/// Remove a saved question
#[utoipa::path(
    delete,
    path = "/saved-questions/{saved}",
    params(("saved" = String, Path)),
    responses((status = 204)),
)]
async fn delete_saved(
    State(service): AppState,
    principal: Principal,
    ApiPath(saved_id): ApiPath<String>,
) -> ApiResult<StatusCode> {
    service
        .library
        .delete_saved_question(&principal, &saved_id)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Run a saved question as a turn, with no model
#[utoipa::path(
    post,
    path = "/conversations/{id}/saved-questions/{saved}",
    params(("id" = String, Path), ("saved" = String, Path)),
    responses((status = 200, body = Turn)),
)]
async fn run_saved(
    State(service): AppState,
    principal: Principal,
    ApiPath((id, saved_id)): ApiPath<(String, String)>,
    headers: HeaderMap,
) -> ApiResult {
    let dataset_id = service.conversations.dataset_id(&principal, &id).await?;
    let saved = service
        .library
        .saved_question(&principal, &dataset_id, &saved_id)
        .await?;
    let parent = remote_parent(&headers);
    let stream = service
        .turns
        .start(&principal, &id, saved.into(), parent)
        .await?;
    Ok(events_or_ended_turn(stream, &headers).await)
}
