//! The page that describes a data set: its tables, its notes and, for an upload, its files.

use axum::Router;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use leptos::prelude::*;
use serde::Deserialize;

use super::chat::show_welcome_error;
use super::views;
use super::visitor::Visitor;
use crate::domain::Changes;
use crate::service::{Service, ServiceError};
use crate::ui::{DataPage, Edit, FormState, NotesForm, paths};
use crate::web::error::{notice, status_of};
use crate::web::html::render;
use crate::web::{AppRouter, AppState};

pub fn routes() -> AppRouter {
    Router::new()
        .route(paths::UPLOADS, get(page))
        .route(&paths::data_table(Some("{id}"), None), get(page))
}

#[derive(Deserialize)]
struct Parameters {
    table: Option<String>,
    saved: Option<NotesForm>,
}

/// What to show on the page.
#[derive(Default)]
pub struct Content {
    pub table: Option<String>,
    pub error: Option<ServiceError>,
    /// The form that has just been sent. With an error, it gets its edits back.
    pub sent: Option<(NotesForm, Vec<Edit>)>,
}

async fn page(
    State(service): AppState,
    visitor: Visitor,
    upload_id: Option<Path<String>>,
    Query(parameters): Query<Parameters>,
) -> Response {
    let upload_id = upload_id.as_ref().map(|Path(id)| id.as_str());
    let content = Content {
        table: parameters.table,
        error: None,
        sent: parameters.saved.map(|form| (form, Vec::new())),
    };
    show(&service, &visitor, upload_id, content).await
}

/// Ends a change to an upload: it redirects to the upload's page, or shows that page with the error.
pub async fn return_to_upload<T>(
    service: &Service,
    visitor: &Visitor,
    upload_id: &str,
    outcome: Result<T, ServiceError>,
) -> Response {
    let Err(error) = outcome else {
        return Redirect::to(&paths::data_table(Some(upload_id), None)).into_response();
    };
    let content = Content {
        error: Some(error),
        ..Content::default()
    };
    show(service, visitor, Some(upload_id), content).await
}

pub async fn show(
    service: &Service,
    visitor: &Visitor,
    upload_id: Option<&str>,
    content: Content,
) -> Response {
    let Content {
        table,
        mut error,
        sent,
    } = content;
    let principal = &visitor.principal;
    let data = match service.catalog.open(principal, upload_id).await {
        Ok(dataset) => {
            dataset.inspected_schema().await;
            views::data_view(service, visitor, &dataset).await
        }
        Err(cause) => {
            error.get_or_insert(cause);
            views::unavailable_data_view(service, visitor, upload_id).await
        }
    };
    let upload_is_gone = upload_id.is_some() && data.upload.is_none();
    if upload_is_gone && let Some(error) = error {
        return show_welcome_error(service, visitor, None, error).await;
    }

    let changes = match data.upload_id() {
        Some(id) => service.uploads.changes(principal, id).await,
        None => Changes::default(),
    };
    let t = visitor.t;
    let offer = views::upload_offer(service);
    let status = error.as_ref().map_or(StatusCode::OK, status_of);
    let mut notice = error.map(|error| notice(t, &error));
    let has_form =
        |(form, _): &(NotesForm, _)| *form != NotesForm::Table || !data.schema.tables.is_empty();
    let sent = sent
        .filter(has_form)
        .map(|(form, edits)| match notice.take() {
            Some(notice) => (form, FormState::Refused(notice, edits)),
            // A change that waits for an answer is not saved yet.
            None if !changes.pending_losses.is_empty() => (form, FormState::Unsent),
            None => (form, FormState::Saved),
        });
    let html =
        render(move || view! { <DataPage t data table changes offer notice sent /> }.into_any())
            .await;
    (status, html).into_response()
}
