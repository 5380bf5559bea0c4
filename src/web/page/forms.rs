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
use super::visitor::Visitor;
use crate::domain::{Language, Rating, Right, Upload};
use crate::service::{Destination, Service, ServiceError, Task};
use crate::ui::paths;
use crate::web::headers::remote_parent;
use crate::web::{AppRouter, AppState, language};

/// A conversation's id and a turn's id.
type TurnPath = Path<(String, String)>;

pub fn routes() -> AppRouter {
    Router::new()
        .route(paths::ASK, post(ask).get(async || Redirect::to("/")))
        .route(&paths::action("{id}", "stop"), post(stop))
        .route(&paths::action("{id}", "rename"), post(rename))
        .route(&paths::action("{id}", "delete"), post(delete))
        .route(&paths::action("{id}", "copy"), post(copy))
        .route(&paths::action("{id}", "query"), post(run_edited_query))
        .route(&paths::turn("{id}", "{turn}", "retry"), post(retry))
        .route(&paths::turn("{id}", "{turn}", "feedback"), post(feedback))
        .route(&paths::turn("{id}", "{turn}", "why"), post(explain_change))
        .route(paths::LANGUAGE, post(choose_language))
        .route(paths::MODEL_RETRY, post(retry_model_setup))
}

/// The fields of all these forms. Each handler reads the ones that its form has.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    /// An index in a turn's changes.
    change: usize,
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
    /// The same for each sending of one form.
    key: Option<String>,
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
    let destination = match &fields.conversation_id {
        Some(id) => Destination::Conversation(id),
        None => Destination::New {
            upload_id: fields.upload_id.as_deref(),
        },
    };
    let task = Task::Question(fields.question.clone());
    let (key, parent) = (fields.key.as_deref(), remote_parent(&headers));
    match service
        .turns
        .submit(&visitor.principal, destination, task, key, parent)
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

async fn copy(
    State(service): AppState,
    visitor: Visitor,
    Path(id): Path<String>,
    Form(fields): Form<Fields>,
) -> Response {
    let copy_id = visitor.id_for(fields.key.as_deref(), &id);
    match service
        .conversations
        .copy(&visitor.principal, &id, &copy_id)
        .await
    {
        Ok(()) => redirect_to_conversation(&copy_id),
        Err(error) => show_conversation_error(&service, &visitor, id, error).await,
    }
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
    let task = Task::Queries {
        question,
        queries: vec![fields.sql.into()],
    };
    go_on(&service, &visitor, &headers, id, Ok(task), fields.key).await
}

async fn explain_change(
    State(service): AppState,
    visitor: Visitor,
    headers: HeaderMap,
    Path((id, turn_id)): TurnPath,
    Form(fields): Form<Fields>,
) -> Response {
    let task = service
        .turns
        .explanation(&visitor.principal, &id, &turn_id, fields.change)
        .await;
    go_on(&service, &visitor, &headers, id, task, fields.key).await
}

/// Starts a turn that follows from one of a conversation. A report's run has no title and must stay as it was, so what
/// follows from it goes to a new conversation, as does what follows from one that can only be read.
async fn go_on(
    service: &Service,
    visitor: &Visitor,
    headers: &HeaderMap,
    id: String,
    task: Result<Task, ServiceError>,
    key: Option<String>,
) -> Response {
    let principal = &visitor.principal;
    let conversation = match service.conversations.read(principal, &id).await {
        Ok(conversation) => conversation,
        Err(error) => return show_conversation_error(service, visitor, id, error).await,
    };
    let upload_id = Upload::id_in(&conversation.item.dataset);
    let is_run = conversation.item.title.is_empty();
    let destination = if is_run || conversation.right == Right::Read {
        Destination::New { upload_id }
    } else {
        Destination::Conversation(&id)
    };
    let submit = async {
        service
            .turns
            .submit(
                principal,
                destination,
                task?,
                key.as_deref(),
                remote_parent(headers),
            )
            .await
    };
    match submit.await {
        Ok(id) => redirect_to_conversation(&id),
        Err(error) if is_run => {
            show_welcome_error(service, visitor, upload_id.map(String::from), error).await
        }
        Err(error) => show_conversation_error(service, visitor, id, error).await,
    }
}

async fn retry(
    State(service): AppState,
    visitor: Visitor,
    headers: HeaderMap,
    Path((id, turn_id)): TurnPath,
    form: Result<Form<Fields>, FormRejection>,
) -> Response {
    let key = form.ok().and_then(|Form(fields)| fields.key);
    let parent = remote_parent(&headers);
    let destination = Destination::Conversation(&id);
    let outcome = service
        .turns
        .submit(
            &visitor.principal,
            destination,
            Task::Retry(turn_id),
            key.as_deref(),
            parent,
        )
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

/// It extracts the visitor without using it, because that is what gives a new browser its id.
async fn choose_language(_: Visitor, session: Session, Form(fields): Form<Fields>) -> Response {
    language::choose(&session, fields.language).await;
    match fields.conversation_id {
        Some(id) => redirect_to_conversation(&id),
        None => redirect_to_welcome(fields.upload_id.as_deref()),
    }
}

async fn retry_model_setup(State(service): AppState) -> Redirect {
    service.retry_model_setup();
    Redirect::to("/")
}
