//! The forms of the main page. Each is answered with a redirection, or with the page and a notice.

use axum::Router;
use axum::extract::rejection::FormRejection;
use axum::extract::{Form, Path, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Redirect, Response};
use axum::routing::post;
use serde::Deserialize;
use tower_sessions::Session;

use super::chat::{
    self, Content, redirect_to_conversation, redirect_to_welcome, return_to_conversation,
    return_to_welcome, show_conversation_error, show_welcome_error,
};
use super::visitor::{self, Visitor};
use crate::domain::{Language, Principal, Rating};
use crate::service::{Service, ServiceError, checked_question};
use crate::telemetry::RemoteParent;
use crate::ui::paths;
use crate::web::headers::remote_parent;
use crate::web::{AppRouter, AppState};

/// A conversation's id and a turn's id.
type TurnPath = Path<(String, String)>;

pub fn routes() -> AppRouter {
    Router::new()
        .route(paths::ASK, post(ask).get(async || Redirect::to("/")))
        .route(&paths::action("{id}", "stop"), post(stop))
        .route(&paths::action("{id}", "rename"), post(rename))
        .route(&paths::action("{id}", "delete"), post(delete))
        .route(&paths::action("{id}", "query"), post(run_edited_query))
        .route(&paths::turn("{id}", "{turn}", "retry"), post(retry))
        .route(&paths::turn("{id}", "{turn}", "feedback"), post(feedback))
        .route(&paths::turn("{id}", "{turn}", "save"), post(save))
        .route(&paths::saved("{id}", "run"), post(run_saved))
        .route(&paths::saved("{id}", "delete"), post(delete_saved))
        .route(paths::LANGUAGE, post(choose_language))
        .route(paths::MODEL_RETRY, post(retry_model_setup))
}

/// The fields of all these forms. Each handler reads the ones that its form has.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    question: String,
    #[serde(rename = "conversation")]
    conversation_id: Option<String>,
    /// The upload that a new conversation is about.
    #[serde(rename = "data")]
    upload_id: Option<String>,
    title: String,
    sql: String,
    rating: Option<Rating>,
    comment: Option<String>,
    language: Language,
}

async fn ask(
    State(service): AppState,
    visitor: Visitor,
    headers: HeaderMap,
    form: Result<Form<Fields>, FormRejection>,
) -> Response {
    let fields = match form {
        Ok(Form(fields)) => fields,
        Err(rejection) if rejection.status() == StatusCode::PAYLOAD_TOO_LARGE => {
            return show_welcome_error(&service, &visitor, None, ServiceError::LongQuestion).await;
        }
        Err(_) => Fields::default(),
    };
    match start_turn(
        &service,
        &visitor.principal,
        &fields,
        remote_parent(&headers),
    )
    .await
    {
        Ok(conversation_id) => redirect_to_conversation(&conversation_id),
        Err(error) => {
            let content = Content {
                conversation_id: fields.conversation_id,
                upload_id: fields.upload_id,
                error: Some(error),
                draft: fields.question,
                ..Content::default()
            };
            chat::show(&service, &visitor, content).await
        }
    }
}

/// Asks the form's question in its conversation, or in a new one. Returns the conversation's id.
async fn start_turn(
    service: &Service,
    principal: &Principal,
    fields: &Fields,
    parent: RemoteParent,
) -> Result<String, ServiceError> {
    let question = &fields.question;
    if let Some(id) = &fields.conversation_id {
        service.turns.ask(principal, id, question, parent).await?;
        return Ok(id.clone());
    }
    // A question that is refused must not leave an empty conversation behind.
    checked_question(question)?;
    let upload_id = fields.upload_id.as_deref();
    let id = service.conversations.create(principal, upload_id).await?;
    if let Err(error) = service.turns.ask(principal, &id, question, parent).await {
        let _ = service.conversations.delete(principal, &id).await;
        return Err(error);
    }
    Ok(id)
}

async fn stop(State(service): AppState, visitor: Visitor, Path(id): Path<String>) -> Response {
    let outcome = service.turns.stop_last(&visitor.principal, &id).await;
    return_to_conversation(&service, &visitor, id, outcome).await
}

async fn rename(
    State(service): AppState,
    visitor: Visitor,
    Path(id): Path<String>,
    Form(fields): Form<Fields>,
) -> Response {
    let outcome = service
        .conversations
        .rename(&visitor.principal, &id, &fields.title)
        .await;
    return_to_conversation(&service, &visitor, id, outcome).await
}

async fn delete(State(service): AppState, visitor: Visitor, Path(id): Path<String>) -> Response {
    let outcome = service.conversations.delete(&visitor.principal, &id).await;
    return_to_welcome(&service, &visitor, None, outcome).await
}

async fn run_edited_query(
    State(service): AppState,
    visitor: Visitor,
    headers: HeaderMap,
    Path(id): Path<String>,
    Form(fields): Form<Fields>,
) -> Response {
    let question = match fields.title.trim() {
        "" => visitor.t.get("edited-query"),
        title => title.into(),
    };
    let parent = remote_parent(&headers);
    let outcome = service
        .turns
        .run_query(&visitor.principal, &id, &question, &fields.sql, parent)
        .await;
    return_to_conversation(&service, &visitor, id, outcome).await
}

async fn retry(
    State(service): AppState,
    visitor: Visitor,
    headers: HeaderMap,
    Path((id, turn_id)): TurnPath,
) -> Response {
    let parent = remote_parent(&headers);
    let outcome = service
        .turns
        .retry(&visitor.principal, &id, &turn_id, parent)
        .await;
    return_to_conversation(&service, &visitor, id, outcome).await
}

async fn feedback(
    State(service): AppState,
    visitor: Visitor,
    Path((id, turn_id)): TurnPath,
    Form(fields): Form<Fields>,
) -> Response {
    let Some(rating) = fields.rating else {
        return show_conversation_error(&service, &visitor, id, ServiceError::BadForm).await;
    };
    let comment = fields.comment.as_deref();
    let outcome = service
        .library
        .give_feedback(&visitor.principal, &id, &turn_id, rating, comment)
        .await;
    return_to_conversation(&service, &visitor, id, outcome).await
}

async fn save(
    State(service): AppState,
    visitor: Visitor,
    Path((id, turn_id)): TurnPath,
    Form(fields): Form<Fields>,
) -> Response {
    let wording = Some(fields.question.as_str());
    let outcome = service
        .library
        .save_question(&visitor.principal, &id, &turn_id, wording)
        .await;
    return_to_conversation(&service, &visitor, id, outcome).await
}

async fn run_saved(
    State(service): AppState,
    visitor: Visitor,
    headers: HeaderMap,
    Path(saved_id): Path<String>,
    Form(fields): Form<Fields>,
) -> Response {
    let upload_id = fields.upload_id.as_deref();
    let parent = remote_parent(&headers);
    match start_saved_turn(&service, &visitor.principal, upload_id, &saved_id, parent).await {
        Ok(conversation_id) => redirect_to_conversation(&conversation_id),
        Err(error) => show_welcome_error(&service, &visitor, fields.upload_id, error).await,
    }
}

/// Runs a saved question in a new conversation, and returns that conversation's id.
async fn start_saved_turn(
    service: &Service,
    principal: &Principal,
    upload_id: Option<&str>,
    saved_id: &str,
    parent: RemoteParent,
) -> Result<String, ServiceError> {
    let dataset_id = service.catalog.dataset_id(principal, upload_id).await?;
    let saved = service
        .library
        .saved_question(principal, &dataset_id, saved_id)
        .await?;
    let id = service.conversations.create(principal, upload_id).await?;
    service
        .turns
        .run_query(principal, &id, &saved.question, &saved.sql, parent)
        .await?;
    Ok(id)
}

async fn delete_saved(
    State(service): AppState,
    visitor: Visitor,
    Path(saved_id): Path<String>,
    Form(fields): Form<Fields>,
) -> Response {
    let outcome = service
        .library
        .delete_saved_question(&visitor.principal, &saved_id)
        .await;
    return_to_welcome(&service, &visitor, fields.upload_id, outcome).await
}

/// It extracts the visitor without using it, because that is what gives a new browser its id.
async fn choose_language(_: Visitor, session: Session, Form(fields): Form<Fields>) -> Response {
    visitor::choose_language(&session, fields.language).await;
    match fields.conversation_id {
        Some(id) => redirect_to_conversation(&id),
        None => redirect_to_welcome(fields.upload_id.as_deref()),
    }
}

async fn retry_model_setup(State(service): AppState) -> Redirect {
    service.retry_model_setup();
    Redirect::to("/")
}
