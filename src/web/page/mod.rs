//! The routes that a browser uses. Pages are rendered on the server, and every action is a plain form.

mod chat;
mod data;
mod forms;
mod fragments;
mod results;
mod upload_forms;
mod views;
mod visitor;

use axum::http::StatusCode;

use super::AppRouter;

pub fn routes() -> AppRouter {
    chat::routes()
        .merge(results::routes())
        .merge(forms::routes())
        .merge(upload_forms::routes())
        .merge(data::routes())
        .merge(fragments::routes())
        .fallback(not_found)
}

async fn not_found() -> (StatusCode, &'static str) {
    (
        StatusCode::NOT_FOUND,
        "There is no such page. Causette is at /.\n",
    )
}
