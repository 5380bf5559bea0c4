//! The API's routes for turns: starting, following and stopping one, and reading what came of it.

use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::events::{accepts_events, events_or_ended_turn, turn_events, turn_json};
use super::extract::{ApiPath, ApiQuery, JsonBody, TurnPath};
use super::{ApiResult, ApiRouter};
use crate::domain::{Principal, Rating};
use crate::render::json::Turn;
use crate::service::Task;
use crate::web::AppState;
use crate::web::charts::{self, ChartChoice};
use crate::web::downloads::{self, FormatChoice};
use crate::web::headers::{remote_parent, translator};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(ask))
        .routes(routes!(run_query))
        .routes(routes!(read_turn))
        .routes(routes!(stop_turn))
        .routes(routes!(retry_turn))
        .routes(routes!(explain_change))
        .routes(routes!(read_sent))
        .routes(routes!(give_feedback))
        .routes(routes!(export_rows))
        .routes(routes!(read_chart))
}

#[derive(Deserialize, ToSchema)]
struct Asked {
    question: String,
}

/// Ask a question
///
/// The reply is the Turn, however it ended. With `Accept: text/event-stream`, it is a stream of server-sent events.
#[utoipa::path(
    post,
    path = "/conversations/{id}/turns",
    params(("id" = String, Path)),
    request_body = Asked,
    responses((status = 200, content((Turn = "application/json"), (String = "text/event-stream")))),
)]
async fn ask(
    State(service): AppState,
    principal: Principal,
    ApiPath(id): ApiPath<String>,
    headers: HeaderMap,
    JsonBody(body): JsonBody<Asked>,
) -> ApiResult {
    let parent = remote_parent(&headers);
    let stream = service
        .turns
        .ask(&principal, &id, &body.question, parent)
        .await?;
    Ok(events_or_ended_turn(stream, &headers).await)
}

#[derive(Deserialize, ToSchema)]
struct GivenQuery {
    sql: String,
    /// The text to show as the turn's question.
    question: Option<String>,
}

/// Run your own query as a turn, with no model
#[utoipa::path(
    post,
    path = "/conversations/{id}/queries",
    params(("id" = String, Path)),
    request_body = GivenQuery,
    responses((status = 200, body = Turn)),
)]
async fn run_query(
    State(service): AppState,
    principal: Principal,
    ApiPath(id): ApiPath<String>,
    headers: HeaderMap,
    JsonBody(body): JsonBody<GivenQuery>,
) -> ApiResult {
    let question = body
        .question
        .unwrap_or_else(|| translator(&headers).get("edited-query"));
    let parent = remote_parent(&headers);
    let task = Task::Queries {
        question,
        queries: vec![body.sql.into()],
    };
    let stream = service.turns.start(&principal, &id, task, parent).await?;
    Ok(events_or_ended_turn(stream, &headers).await)
}

/// Read a turn as it stands, or follow its events from there
#[utoipa::path(
    get,
    path = "/conversations/{id}/turns/{turn}",
    params(TurnPath),
    responses((status = 200, content((Turn = "application/json"), (String = "text/event-stream")))),
)]
async fn read_turn(
    State(service): AppState,
    principal: Principal,
    ApiPath(TurnPath { id, turn }): ApiPath<TurnPath>,
    headers: HeaderMap,
) -> ApiResult {
    let stream = service.turns.follow(&principal, &id, &turn).await?;
    if accepts_events(&headers) {
        return Ok(turn_events(stream));
    }
    Ok(turn_json(stream.turn).await)
}

/// Stop a turn
#[utoipa::path(
    post,
    path = "/conversations/{id}/turns/{turn}/stop",
    params(TurnPath),
    responses((status = 200, body = Turn)),
)]
async fn stop_turn(
    State(service): AppState,
    principal: Principal,
    ApiPath(TurnPath { id, turn }): ApiPath<TurnPath>,
) -> ApiResult {
    let stopped = service.turns.stop(&principal, &id, &turn).await?;
    Ok(turn_json(stopped).await)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct ChangePath {
    id: String,
    turn: String,
    /// An index in the turn's changes.
    index: usize,
}

/// Break down a change between two periods, with no model
///
/// The new turn's first step has the two figures. Each of the others is for one label, the most telling first.
#[utoipa::path(post, path = "/conversations/{id}/turns/{turn}/changes/{index}", params(ChangePath), responses((status = 200, body = Turn)))]
async fn explain_change(
    State(service): AppState,
    principal: Principal,
    headers: HeaderMap,
    ApiPath(ChangePath { id, turn, index }): ApiPath<ChangePath>,
) -> ApiResult {
    let task = service
        .turns
        .explanation(&principal, &id, &turn, index)
        .await?;
    let stream = service
        .turns
        .start(&principal, &id, task, remote_parent(&headers))
        .await?;
    Ok(events_or_ended_turn(stream, &headers).await)
}

/// Ask a turn's question again
///
/// A follow-up continues the turns that came before it the first time. If that turn is the last one and has no answer,
/// the new turn replaces it.
#[utoipa::path(
    post,
    path = "/conversations/{id}/turns/{turn}/retry",
    params(TurnPath),
    responses((status = 200, body = Turn)),
)]
async fn retry_turn(
    State(service): AppState,
    principal: Principal,
    ApiPath(TurnPath { id, turn }): ApiPath<TurnPath>,
    headers: HeaderMap,
) -> ApiResult {
    let parent = remote_parent(&headers);
    let stream = service
        .turns
        .start(&principal, &id, Task::Retry(turn), parent)
        .await?;
    Ok(events_or_ended_turn(stream, &headers).await)
}

/// Read exactly what a turn sent to the model
#[utoipa::path(
    get,
    path = "/conversations/{id}/turns/{turn}/sent",
    params(TurnPath),
    responses((status = 200, body = Object, description = "`requests` holds the body of each request.")),
)]
async fn read_sent(
    State(service): AppState,
    principal: Principal,
    ApiPath(TurnPath { id, turn }): ApiPath<TurnPath>,
) -> ApiResult {
    let bodies = service
        .conversations
        .model_requests(&principal, &id, &turn)
        .await?;
    // The bodies are JSON already, and are passed on byte for byte.
    let json = format!(r#"{{"requests":[{}]}}"#, bodies.join(","));
    Ok(([(header::CONTENT_TYPE, "application/json")], json).into_response())
}

#[derive(Deserialize, ToSchema)]
struct Opinion {
    rating: Rating,
    comment: Option<String>,
}

/// Rate a turn
#[utoipa::path(
    put,
    path = "/conversations/{id}/turns/{turn}/feedback",
    params(TurnPath),
    request_body = Opinion,
    responses((status = 200, body = Turn)),
)]
async fn give_feedback(
    State(service): AppState,
    principal: Principal,
    ApiPath(TurnPath { id, turn }): ApiPath<TurnPath>,
    JsonBody(body): JsonBody<Opinion>,
) -> ApiResult {
    let comment = body.comment.as_deref();
    let rated = service
        .library
        .give_feedback(&principal, &id, &turn, body.rating, comment)
        .await?;
    Ok(turn_json(rated).await)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct StepPath {
    id: String,
    turn: String,
    index: usize,
}

/// Download a step's whole result
///
/// CSV follows `Accept-Language`, and is French by default. The `X-Causette-Truncated` header says whether the export
/// reached its limit.
#[utoipa::path(
    get,
    path = "/conversations/{id}/turns/{turn}/steps/{index}/export",
    params(StepPath, FormatChoice),
    responses((
        status = 200,
        content((String = "text/csv"), ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")),
    )),
)]
async fn export_rows(
    State(service): AppState,
    principal: Principal,
    ApiPath(StepPath { id, turn, index }): ApiPath<StepPath>,
    headers: HeaderMap,
    ApiQuery(choice): ApiQuery<FormatChoice>,
) -> ApiResult {
    let t = translator(&headers);
    Ok(downloads::rows(&service, &principal, &id, &turn, index, choice, t).await?)
}

/// Get a step's chart, as Vega-Lite
#[utoipa::path(
    get,
    path = "/conversations/{id}/turns/{turn}/steps/{index}/chart",
    params(StepPath, ChartChoice),
    responses((status = 200, body = Object)),
)]
async fn read_chart(
    State(service): AppState,
    principal: Principal,
    ApiPath(StepPath { id, turn, index }): ApiPath<StepPath>,
    headers: HeaderMap,
    ApiQuery(choice): ApiQuery<ChartChoice>,
) -> ApiResult {
    let t = translator(&headers);
    charts::chart(&service, &principal, &id, &turn, vec![index], choice, t).await
}
