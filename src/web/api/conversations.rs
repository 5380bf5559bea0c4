use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::extract::{Body, DatasetChoice, Parameters, Target};
use super::{Reply, Routes};
use crate::domain::Owner;
use crate::render::json::{Conversation, ConversationList};
use crate::web::{Shared, downloads, translator};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_conversations, create_conversation))
        .routes(routes!(
            read_conversation,
            rename_conversation,
            delete_conversation
        ))
        .routes(routes!(export_conversation))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Search {
    /// Words that the title or the questions must hold.
    search: Option<String>,
}

/// List the 200 latest conversations
#[utoipa::path(get, path = "/conversations", params(Search), responses((status = 200, body = ConversationList)))]
async fn list_conversations(
    State(service): Shared,
    Parameters(Search { search }): Parameters<Search>,
) -> Reply {
    let found = service
        .conversations(&Owner::local(), &search.unwrap_or_default())
        .await?;
    Ok(Json(ConversationList::new(&found)).into_response())
}

#[derive(Serialize, ToSchema)]
struct Created {
    id: String,
}

/// Start a conversation
#[utoipa::path(post, path = "/conversations", request_body = DatasetChoice, responses((status = 200, body = Created)))]
async fn create_conversation(
    State(service): Shared,
    Body(choice): Body<DatasetChoice>,
) -> Reply<Json<Created>> {
    Ok(Json(Created {
        id: service
            .open_conversation(Owner::local(), None, choice.dataset.as_deref())
            .await?
            .id,
    }))
}

/// Read a conversation
#[utoipa::path(get, path = "/conversations/{id}", params(("id" = String, Path)), responses((status = 200, body = Conversation)))]
async fn read_conversation(State(service): Shared, target: Target) -> Reply {
    let (conversation, turns) = service.conversation(&target.key()).await?;
    Ok(Json(Conversation::new(&conversation, &turns)).into_response())
}

#[derive(Deserialize, ToSchema)]
struct Renaming {
    title: String,
}

/// Rename a conversation
#[utoipa::path(patch, path = "/conversations/{id}", params(("id" = String, Path)), request_body = Renaming, responses((status = 200, body = Conversation)))]
async fn rename_conversation(
    State(service): Shared,
    target: Target,
    Body(Renaming { title }): Body<Renaming>,
) -> Reply {
    service.rename(&target.key(), &title).await?;
    read_conversation(State(service), target).await
}

/// Delete a conversation
#[utoipa::path(delete, path = "/conversations/{id}", params(("id" = String, Path)), responses((status = 204)))]
async fn delete_conversation(State(service): Shared, target: Target) -> Reply<StatusCode> {
    service.delete_conversation(&target.key()).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Download a conversation as Markdown
#[utoipa::path(get, path = "/conversations/{id}/export", params(("id" = String, Path)), responses((status = 200, body = String, content_type = "text/markdown")))]
async fn export_conversation(State(service): Shared, target: Target, headers: HeaderMap) -> Reply {
    Ok(downloads::transcript(&service, &target.key(), translator(&headers)).await?)
}
