//! The forms that create, change and delete an upload.

use axum::extract::rejection::FormRejection;
use axum::extract::{DefaultBodyLimit, Form, Path, Request, State};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;

use super::chat::{redirect_to_welcome, return_to_welcome, show_welcome_error};
use super::data::return_to_upload;
use super::visitor::Visitor;
use crate::domain::{Orphan, Principal};
use crate::service::{OnLoss, Progress, Revision};
use crate::ui::paths;
use crate::web::{AppRouter, AppState, multipart};

/// An upload's id and a file's id.
type FilePath = Path<(String, String)>;

pub fn routes() -> AppRouter {
    // The routes that receive files are limited by `--max-upload-size` instead.
    let receiving_files = Router::new()
        .route(paths::UPLOADS, post(create))
        .route(&paths::upload("{id}", "files"), post(add_files))
        .route(
            &paths::upload_file("{id}", "{file}", "replace"),
            post(replace_file),
        )
        .layer(DefaultBodyLimit::disable());
    receiving_files
        .route(paths::UPLOAD_PROGRESS, get(progress))
        .route(
            &paths::upload_file("{id}", "{file}", "delete"),
            post(remove_file),
        )
        .route(&paths::upload("{id}", "orphan"), post(bequeath))
        .route(&paths::upload("{id}", "confirm"), post(confirm))
        .route(&paths::upload("{id}", "cancel"), post(cancel))
        .route(&paths::upload("{id}", "undo"), post(undo))
        .route(&paths::upload("{id}", "delete"), post(delete))
}

async fn progress(State(service): AppState, principal: Principal) -> Json<Option<Progress>> {
    Json(service.uploads.progress(&principal))
}

async fn create(State(service): AppState, visitor: Visitor, request: Request) -> Response {
    match multipart::create_upload(&service, &visitor.principal, true, request).await {
        Ok(dataset) => {
            // The next page shows the main warnings, and does not wait for any.
            dataset.inspected_schema().await;
            redirect_to_welcome(dataset.upload().map(|upload| upload.id.as_str()))
        }
        Err(error) => show_welcome_error(&service, &visitor, None, error).await,
    }
}

async fn add_files(
    State(service): AppState,
    visitor: Visitor,
    Path(id): Path<String>,
    request: Request,
) -> Response {
    let outcome = multipart::add_files(
        &service,
        &visitor.principal,
        &id,
        None,
        OnLoss::Ask,
        request,
    )
    .await;
    return_to_upload(&service, &visitor, &id, outcome).await
}

async fn replace_file(
    State(service): AppState,
    visitor: Visitor,
    Path((id, file_id)): FilePath,
    request: Request,
) -> Response {
    let principal = &visitor.principal;
    let outcome = multipart::add_files(
        &service,
        principal,
        &id,
        Some(file_id),
        OnLoss::Ask,
        request,
    )
    .await;
    return_to_upload(&service, &visitor, &id, outcome).await
}

async fn remove_file(
    State(service): AppState,
    visitor: Visitor,
    Path((id, file_id)): FilePath,
) -> Response {
    let outcome = service
        .uploads
        .remove_file(&visitor.principal, &id, file_id, OnLoss::Ask)
        .await;
    return_to_upload(&service, &visitor, &id, outcome).await
}

async fn delete(State(service): AppState, visitor: Visitor, Path(id): Path<String>) -> Response {
    let outcome = service.uploads.delete(&visitor.principal, &id).await;
    return_to_welcome(&service, &visitor, None, outcome).await
}

async fn confirm(State(service): AppState, visitor: Visitor, Path(id): Path<String>) -> Response {
    let outcome = service.uploads.confirm(&visitor.principal, &id).await;
    return_to_upload(&service, &visitor, &id, outcome).await
}

async fn cancel(State(service): AppState, visitor: Visitor, Path(id): Path<String>) -> Response {
    let outcome = service.uploads.cancel(&visitor.principal, &id).await;
    return_to_upload(&service, &visitor, &id, outcome).await
}

#[derive(Deserialize)]
struct UndoFields {
    version: Option<String>,
}

async fn undo(
    State(service): AppState,
    visitor: Visitor,
    Path(id): Path<String>,
    form: Result<Form<UndoFields>, FormRejection>,
) -> Response {
    let version = form.ok().and_then(|Form(fields)| fields.version);
    let outcome = service.uploads.undo(&visitor.principal, &id, version).await;
    return_to_upload(&service, &visitor, &id, outcome).await
}

#[derive(Deserialize)]
struct OrphanFields {
    table: String,
    column: Option<String>,
    /// The table or the column that gets the notes. With none, they are deleted.
    heir: Option<String>,
}

async fn bequeath(
    State(service): AppState,
    visitor: Visitor,
    Path(id): Path<String>,
    Form(fields): Form<OrphanFields>,
) -> Response {
    let OrphanFields {
        table,
        column,
        heir,
    } = fields;
    let revision = Revision {
        notes: Some(Box::new(move |notes| {
            notes.bequeath(&Orphan { table, column }, heir.as_deref())
        })),
        ..Revision::default()
    };
    // The notes on the columns that the heir lacks are orphans in turn, and are offered next.
    let outcome = service
        .uploads
        .revise(&visitor.principal, &id, revision, OnLoss::Proceed)
        .await;
    return_to_upload(&service, &visitor, &id, outcome).await
}
