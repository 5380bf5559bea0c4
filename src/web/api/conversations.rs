//! The API's routes for conversations.

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::extract::{ApiPath, ApiQuery, DatasetChoice, JsonBody};
use super::{ApiResult, ApiRouter};
use crate::domain::{Principal, random_id};
use crate::render::json::{Conversation, ConversationList};
use crate::service::Service;
use crate::web::headers::translator;
use crate::web::{AppState, downloads};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(list_conversations, create_conversation))
        .routes(routes!(
            read_conversation,
            rename_conversation,
            delete_conversation
        ))
        .routes(routes!(export_conversation))
        .routes(routes!(copy_conversation))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Search {
    /// Words that the title or the questions must contain.
    search: Option<String>,
}

/// List the 200 latest conversations
#[utoipa::path(
    get,
    path = "/conversations",
    params(Search),
    responses((status = 200, body = ConversationList)),
)]
async fn list_conversations(
    State(service): AppState,
    principal: Principal,
    ApiQuery(query): ApiQuery<Search>,
) -> ApiResult {
    let search = query.search.unwrap_or_default();
    let conversations = service.conversations.list(&principal, &search).await?;
    Ok(Json(ConversationList::new(&conversations)).into_response())
}

#[derive(Serialize, ToSchema)]
struct Created {
    id: String,
}

/// Start a conversation
#[utoipa::path(
    post,
    path = "/conversations",
    request_body = DatasetChoice,
    responses((status = 200, body = Created)),
)]
async fn create_conversation(
    State(service): AppState,
    principal: Principal,
    JsonBody(body): JsonBody<DatasetChoice>,
) -> ApiResult<Json<Created>> {
    let upload_id = body.dataset.as_deref();
    let id = service.conversations.create(&principal, upload_id).await?;
    Ok(Json(Created { id }))
}

/// Copy a conversation, as you see it, to go on with it
#[utoipa::path(post, path = "/conversations/{id}/copy", params(("id" = String, Path)), responses((status = 200, body = Created)))]
async fn copy_conversation(
    State(service): AppState,
    principal: Principal,
    ApiPath(original): ApiPath<String>,
) -> ApiResult<Json<Created>> {
    let id = random_id();
    service
        .conversations
        .copy(&principal, &original, &id)
        .await?;
    Ok(Json(Created { id }))
}

/// Read a conversation
#[utoipa::path(
    get,
    path = "/conversations/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = Conversation)),
)]
async fn read_conversation(
    State(service): AppState,
    principal: Principal,
    ApiPath(id): ApiPath<String>,
) -> ApiResult {
    conversation_json(&service, &principal, &id).await
}

#[derive(Deserialize, ToSchema)]
struct Renaming {
    title: String,
}

/// Rename a conversation
#[utoipa::path(
    patch,
    path = "/conversations/{id}",
    params(("id" = String, Path)),
    request_body = Renaming,
    responses((status = 200, body = Conversation)),
)]
async fn rename_conversation(
    State(service): AppState,
    principal: Principal,
    ApiPath(id): ApiPath<String>,
    JsonBody(body): JsonBody<Renaming>,
) -> ApiResult {
    service
        .conversations
        .rename(&principal, &id, &body.title)
        .await?;
    conversation_json(&service, &principal, &id).await
}

/// Delete a conversation
#[utoipa::path(
    delete,
    path = "/conversations/{id}",
    params(("id" = String, Path)),
    responses((status = 204)),
)]
async fn delete_conversation(
    State(service): AppState,
    principal: Principal,
    ApiPath(id): ApiPath<String>,
) -> ApiResult<StatusCode> {
    service.conversations.delete(&principal, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Download a conversation as Markdown
#[utoipa::path(
    get,
    path = "/conversations/{id}/export",
    params(("id" = String, Path)),
    responses((status = 200, body = String, content_type = "text/markdown")),
)]
async fn export_conversation(
    State(service): AppState,
    principal: Principal,
    ApiPath(id): ApiPath<String>,
    headers: HeaderMap,
) -> ApiResult {
    Ok(downloads::transcript(&service, &principal, &id, translator(&headers)).await?)
}

async fn conversation_json(service: &Service, principal: &Principal, id: &str) -> ApiResult {
    let conversation = service.conversations.read(principal, id).await?.item;
    let turns = service.conversations.whole_turns(principal, id).await?;
    let (start, end) = Conversation::around_turns(&conversation);
    let body = downloads::body_of_turns(start, turns, Conversation::turn_item, end);
    Ok(([(header::CONTENT_TYPE, "application/json")], body).into_response())
}
