//! What the page posts. Each form is answered by a redirection, or by the page with a notice.

use std::sync::Arc;

use axum::Router;
use axum::extract::rejection::FormRejection;
use axum::extract::{Form, Path, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::post;
use serde::Deserialize;
use tower_sessions::Session;

use super::pages::{View, show};
use super::visitor::{self, Visitor};
use super::{Shared, remote_parent};
use crate::domain::{Language, Rating};
use crate::service::{Service, ServiceError, checked_question};
use crate::ui::paths;

type TurnPath = Path<(String, String)>;

pub fn routes() -> Router<Arc<Service>> {
    Router::new()
        .route(paths::ASK, post(ask).get(async || Redirect::to("/")))
        .route(&paths::action("{id}", "stop"), post(stop))
        .route(&paths::action("{id}", "rename"), post(rename))
        .route(&paths::action("{id}", "delete"), post(delete))
        .route(&paths::action("{id}", "query"), post(query))
        .route(&paths::turn("{id}", "{turn}", "retry"), post(retry))
        .route(&paths::turn("{id}", "{turn}", "feedback"), post(feedback))
        .route(&paths::turn("{id}", "{turn}", "save"), post(save))
        .route(&paths::saved("{id}", "run"), post(run_saved))
        .route(&paths::saved("{id}", "delete"), post(delete_saved))
        .route(paths::LANGUAGE, post(language))
        .route(paths::MODEL_RETRY, post(retry_model))
}

/// The fields of every form. Each handler reads its own.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    question: String,
    conversation: Option<String>,
    /// The upload that a new conversation is about.
    data: Option<String>,
    title: String,
    sql: String,
    rating: Option<Rating>,
    comment: Option<String>,
    language: Language,
}

async fn ask(
    State(service): Shared,
    visitor: Visitor,
    headers: HeaderMap,
    form: Result<Form<Fields>, FormRejection>,
) -> Response {
    let Fields {
        question,
        conversation,
        data,
        ..
    } = match form {
        Ok(Form(fields)) => fields,
        Err(rejection) if rejection.status() == StatusCode::PAYLOAD_TOO_LARGE => {
            return back(&service, &visitor, None, Some(ServiceError::LongQuestion)).await;
        }
        Err(_) => Fields::default(),
    };
    let started = async {
        // Checked first, so that a question that is turned down leaves no empty conversation.
        checked_question(&question)?;
        let key = match conversation.clone() {
            Some(id) => visitor.key(id),
            None => {
                service
                    .open_conversation(visitor.owner.clone(), None, data.as_deref())
                    .await?
            }
        };
        let asked = service.ask(&key, &question, remote_parent(&headers)).await;
        if asked.is_err() && conversation.is_none() {
            let _ = service.delete_conversation(&key).await;
        }
        asked.map(|_| key.id)
    };
    match started.await {
        Ok(id) => back(&service, &visitor, Some(id), None).await,
        Err(error) => {
            show(
                &service,
                &visitor,
                View {
                    conversation,
                    data,
                    error: Some(error),
                    draft: question,
                    ..View::default()
                },
            )
            .await
        }
    }
}

async fn stop(State(service): Shared, visitor: Visitor, Path(id): Path<String>) -> Response {
    let error = service.stop_latest(&visitor.key(id.clone())).await.err();
    back(&service, &visitor, Some(id), error).await
}

async fn rename(
    State(service): Shared,
    visitor: Visitor,
    Path(id): Path<String>,
    Form(fields): Form<Fields>,
) -> Response {
    let error = service
        .rename(&visitor.key(id.clone()), &fields.title)
        .await
        .err();
    back(&service, &visitor, Some(id), error).await
}

async fn delete(State(service): Shared, visitor: Visitor, Path(id): Path<String>) -> Response {
    back(
        &service,
        &visitor,
        None,
        service.delete_conversation(&visitor.key(id)).await.err(),
    )
    .await
}

async fn query(
    State(service): Shared,
    visitor: Visitor,
    headers: HeaderMap,
    Path(id): Path<String>,
    Form(fields): Form<Fields>,
) -> Response {
    let (key, question) = (visitor.key(id.clone()), visitor.t.get("edited-query"));
    let error = service
        .run_query(&key, &question, &fields.sql, remote_parent(&headers))
        .await
        .err();
    back(&service, &visitor, Some(id), error).await
}

async fn retry(
    State(service): Shared,
    visitor: Visitor,
    headers: HeaderMap,
    Path((id, turn)): TurnPath,
) -> Response {
    let error = service
        .retry(&visitor.key(id.clone()), &turn, remote_parent(&headers))
        .await
        .err();
    back(&service, &visitor, Some(id), error).await
}

async fn feedback(
    State(service): Shared,
    visitor: Visitor,
    Path((id, turn)): TurnPath,
    Form(fields): Form<Fields>,
) -> Response {
    let error = match fields.rating {
        Some(rating) => service
            .give_feedback(
                &visitor.key(id.clone()),
                &turn,
                rating,
                fields.comment.as_deref(),
            )
            .await
            .err(),
        None => Some(ServiceError::BadForm),
    };
    back(&service, &visitor, Some(id), error).await
}

async fn save(
    State(service): Shared,
    visitor: Visitor,
    Path((id, turn)): TurnPath,
    Form(fields): Form<Fields>,
) -> Response {
    let error = service
        .save_question(&visitor.key(id.clone()), &turn, Some(&fields.question))
        .await
        .err();
    back(&service, &visitor, Some(id), error).await
}

async fn run_saved(
    State(service): Shared,
    visitor: Visitor,
    headers: HeaderMap,
    Path(id): Path<String>,
    Form(fields): Form<Fields>,
) -> Response {
    let started = async {
        let (owner, upload) = (&visitor.owner, fields.data.as_deref());
        let saved = service
            .saved_question(
                owner,
                &service.checked_dataset_id(owner, upload).await?,
                &id,
            )
            .await?;
        let key = service
            .open_conversation(owner.clone(), None, upload)
            .await?;
        service
            .run_query(&key, &saved.question, &saved.sql, remote_parent(&headers))
            .await
            .map(|_| key.id)
    };
    match started.await {
        Ok(id) => back(&service, &visitor, Some(id), None).await,
        Err(error) => welcome(&service, &visitor, fields.data, Some(error)).await,
    }
}

async fn delete_saved(
    State(service): Shared,
    visitor: Visitor,
    Path(id): Path<String>,
    Form(fields): Form<Fields>,
) -> Response {
    welcome(
        &service,
        &visitor,
        fields.data,
        service.forget_question(&visitor.owner, &id).await.err(),
    )
    .await
}

async fn language(
    State(service): Shared,
    visitor: Visitor,
    session: Session,
    Form(fields): Form<Fields>,
) -> Response {
    visitor::choose_language(&session, fields.language).await;
    match fields.conversation {
        None => welcome(&service, &visitor, fields.data, None).await,
        conversation => back(&service, &visitor, conversation, None).await,
    }
}

async fn retry_model(State(service): Shared) -> Redirect {
    service.model.try_again();
    Redirect::to("/")
}

/// To the conversation, or to the first page.
pub async fn back(
    service: &Arc<Service>,
    visitor: &Visitor,
    conversation: Option<String>,
    error: Option<ServiceError>,
) -> Response {
    match error {
        None => Redirect::to(&plain(&conversation).map_or("/".into(), paths::conversation))
            .into_response(),
        error => {
            show(
                service,
                visitor,
                View {
                    conversation,
                    error,
                    ..View::default()
                },
            )
            .await
        }
    }
}

/// To the first page of a data set.
async fn welcome(
    service: &Arc<Service>,
    visitor: &Visitor,
    data: Option<String>,
    error: Option<ServiceError>,
) -> Response {
    match error {
        None => Redirect::to(&paths::welcome(plain(&data))).into_response(),
        error => {
            show(
                service,
                visitor,
                View {
                    data,
                    error,
                    ..View::default()
                },
            )
            .await
        }
    }
}

/// A browser's ids are random letters and digits; anything else has no place in a header.
fn plain(id: &Option<String>) -> Option<&str> {
    id.as_deref()
        .filter(|id| id.bytes().all(|byte| byte.is_ascii_alphanumeric()))
}
