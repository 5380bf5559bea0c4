//! HTTP: the page for browsers, and the API for programs.

mod access;
mod api;
mod data;
mod downloads;
mod error;
mod forms;
mod fragments;
mod multipart;
mod pages;
mod protection;
mod visitor;

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Extension, Router, middleware};

use self::error::ApiError;
use crate::config::Access;
use crate::domain::Language;
use crate::render::Translator;
use crate::service::Service;
use crate::ui::paths;

const MAX_REQUEST_BYTES: usize = 256 << 10;

type Shared = State<Arc<Service>>;

pub fn router(service: Arc<Service>, access: Access) -> Router {
    // Leptos renders on this executor. It is an error to set it twice, and a harmless one.
    let _ = any_spawner::Executor::init_tokio();
    let pages = pages::routes()
        .merge(forms::routes())
        .merge(data::routes())
        .merge(fragments::routes())
        .layer(middleware::from_fn_with_state(
            service.clone(),
            access::admit_browser,
        ))
        .merge(access::routes())
        .layer(visitor::sessions(service.store.clone()));
    Router::new()
        .route("/healthz", get(health))
        .merge(api::routes().route_layer(middleware::from_fn_with_state(
            service.clone(),
            access::admit_program,
        )))
        .merge(assets())
        .merge(pages)
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .layer(middleware::from_fn(protection::protect))
        .layer(Extension(Arc::new(access)))
        .with_state(service)
}

async fn health(State(service): Shared) -> Result<&'static str, ApiError> {
    service.check_health().await?;
    let message = "There is no model to ask yet. The page says why.";
    let not_ready = || ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "model_not_ready", message);
    service
        .model
        .readiness()
        .is_ready()
        .then_some("ok\n")
        .ok_or_else(not_ready)
}

fn assets() -> Router<Arc<Service>> {
    paths::assets().fold(Router::new(), |router, asset| {
        let headers = [
            (header::CONTENT_TYPE, asset.content_type),
            (header::CACHE_CONTROL, "max-age=31536000, immutable"),
        ];
        router.route(
            &asset.path,
            get(async move || (headers, asset.content).into_response()),
        )
    })
}

fn remote_parent(headers: &header::HeaderMap) -> crate::telemetry::RemoteParent {
    crate::telemetry::RemoteParent::read(|name| header_text(headers, name))
}

/// Browsers list their languages from the most wanted down.
fn translator(headers: &header::HeaderMap) -> Translator {
    let mut tags = header_text(headers, "accept-language")
        .unwrap_or_default()
        .split(',');
    Translator(tags.find_map(Language::from_tag).unwrap_or_default())
}

fn header_text<'a>(headers: &'a header::HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}
