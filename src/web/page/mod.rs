//! The routes that a browser uses. Pages are rendered on the server, and every action is a plain form.

mod account;
mod chat;
mod data;
mod forms;
mod fragments;
mod notes_forms;
mod repeated_fields;
mod report_forms;
mod reports;
mod results;
mod reviews;
mod row_rules;
mod saved_forms;
mod sharing;
mod upload_forms;
mod views;
mod visitor;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};

use self::visitor::Visitor;
use super::headers::wants_page;
use super::{AppRouter, AppState};
use crate::service::ServiceError;

pub fn routes() -> AppRouter {
    chat::routes()
        .merge(results::routes())
        .merge(forms::routes())
        .merge(saved_forms::routes())
        .merge(reports::routes())
        .merge(report_forms::routes())
        .merge(notes_forms::routes())
        .merge(upload_forms::routes())
        .merge(data::routes())
        .merge(account::routes())
        .merge(sharing::routes())
        .merge(row_rules::routes())
        .merge(reviews::routes())
        .merge(fragments::routes())
        .fallback(not_found)
}

async fn not_found(State(service): AppState, visitor: Visitor, headers: HeaderMap) -> Response {
    if wants_page(&headers) {
        return chat::show_welcome_error(&service, &visitor, None, ServiceError::NotFound).await;
    }
    (
        StatusCode::NOT_FOUND,
        "There is no such page. Causette is at /.\n",
    )
        .into_response()
}
