//! The forms that save a question, run it, remove it and put it back.

use axum::Router;
use axum::extract::{Form, Path, State};
use axum::http::HeaderMap;
use axum::response::Response;
use axum::routing::post;
use serde::Deserialize;

use super::chat::{
    self, Content, redirect_to_conversation, return_to_conversation, return_to_welcome,
    show_welcome_error,
};
use super::visitor::Visitor;
use crate::domain::{Principal, SavedQuestion};
use crate::service::{Destination, Saving, Service, ServiceError};
use crate::ui::paths;
use crate::web::headers::remote_parent;
use crate::web::{AppRouter, AppState};

pub fn routes() -> AppRouter {
    Router::new()
        .route(&paths::turn("{id}", "{turn}", "save"), post(save))
        .route(&paths::saved("{id}", "run"), post(run))
        .route(&paths::saved("{id}", "delete"), post(delete))
        .route(paths::SAVED_RESTORE, post(restore))
}

/// Each handler reads the fields that its form has.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    question: String,
    #[serde(rename = "data")]
    upload_id: Option<String>,
    /// The id of the saved question to remove, in place of saving.
    unsave: Option<String>,
    /// A JSON list.
    queries: String,
    key: Option<String>,
}

async fn save(
    State(service): AppState,
    visitor: Visitor,
    Path((id, turn_id)): Path<(String, String)>,
    Form(fields): Form<Fields>,
) -> Response {
    let (library, principal) = (&service.library, &visitor.principal);
    let outcome = match &fields.unsave {
        Some(saved_id) => remove(&service, principal, saved_id).await,
        None => {
            let wording = Some(fields.question.as_str());
            library
                .save_question(principal, &id, &turn_id, wording, Saving::ByQueries)
                .await
                .map(drop)
        }
    };
    return_to_conversation(&service, &visitor, id, outcome).await
}

async fn run(
    State(service): AppState,
    visitor: Visitor,
    headers: HeaderMap,
    Path(saved_id): Path<String>,
    Form(fields): Form<Fields>,
) -> Response {
    let (principal, upload_id) = (&visitor.principal, fields.upload_id.as_deref());
    let start = async {
        let (_, saved) = find(&service, principal, upload_id, &saved_id).await?;
        let (key, parent) = (fields.key.as_deref(), remote_parent(&headers));
        service
            .turns
            .submit(
                principal,
                Destination::New { upload_id },
                saved.into(),
                key,
                parent,
            )
            .await
    };
    match start.await {
        Ok(conversation_id) => redirect_to_conversation(&conversation_id),
        Err(error) => show_welcome_error(&service, &visitor, fields.upload_id, error).await,
    }
}

/// The reply is the page itself, since nothing is kept from which another request could offer to undo this.
async fn delete(
    State(service): AppState,
    visitor: Visitor,
    Path(saved_id): Path<String>,
    Form(fields): Form<Fields>,
) -> Response {
    let principal = &visitor.principal;
    let found = find(&service, principal, fields.upload_id.as_deref(), &saved_id).await;
    match (remove(&service, principal, &saved_id).await, found) {
        (Ok(()), Ok(removed)) => {
            let content = Content {
                upload_id: fields.upload_id,
                removed: Some(removed),
                ..Content::default()
            };
            chat::show(&service, &visitor, content).await
        }
        (outcome, _) => return_to_welcome(&service, &visitor, fields.upload_id, outcome).await,
    }
}

async fn restore(
    State(service): AppState,
    visitor: Visitor,
    Form(fields): Form<Fields>,
) -> Response {
    let principal = &visitor.principal;
    let save_again = async {
        let queries = serde_json::from_str(&fields.queries).map_err(|_| ServiceError::BadForm)?;
        let dataset_id = service
            .catalog
            .dataset_id(principal, fields.upload_id.as_deref())
            .await?;
        service
            .library
            .restore_saved_question(principal, &dataset_id, &fields.question, queries)
            .await
    };
    let outcome = save_again.await.map(drop);
    return_to_welcome(&service, &visitor, fields.upload_id, outcome).await
}

/// One that another tab has removed already is as good as removed.
async fn remove(service: &Service, principal: &Principal, id: &str) -> Result<(), ServiceError> {
    match service.library.delete_saved_question(principal, id).await {
        Err(ServiceError::NotFound) => Ok(()),
        outcome => outcome,
    }
}

/// A saved question, with its place in the list.
async fn find(
    service: &Service,
    principal: &Principal,
    upload_id: Option<&str>,
    id: &str,
) -> Result<(usize, SavedQuestion), ServiceError> {
    let dataset_id = service.catalog.dataset_id(principal, upload_id).await?;
    let questions = service
        .library
        .saved_questions(principal, &dataset_id)
        .await?;
    let found = questions
        .into_iter()
        .enumerate()
        .find(|(_, saved)| saved.id == id);
    found.ok_or(ServiceError::NotFound)
}
