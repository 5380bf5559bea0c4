//! HTTP: the page for browsers, and the API for programs.

mod access;
mod api;
mod charts;
mod connections;
mod deadlines;
mod downloads;
mod error;
mod headers;
mod html;
mod language;
mod multipart;
mod page;
mod protection;
mod report_files;
mod sessions;
mod sse;

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::{StatusCode, header};
use axum::middleware::{from_fn, from_fn_with_state};
use axum::routing::get;
use axum::{Extension, Router};
use tokio::net::TcpListener;

use self::error::ApiError;
pub use self::report_files::{ReportFormat, report_bytes};
use crate::config::Access;
use crate::service::Service;
use crate::ui::paths;

const MAX_REQUEST_BYTES: usize = 256 * 1024;
const HEALTH_PATH: &str = "/healthz";
/// An asset's address changes with its content, so browsers can keep it for a year.
const ASSET_CACHE_CONTROL: &str = "max-age=31536000, immutable";

type AppState = State<Arc<Service>>;
type AppRouter = Router<Arc<Service>>;

/// Returns once the service has closed, and the last responses have been sent.
pub async fn serve(
    listener: TcpListener,
    service: Arc<Service>,
    access: Access,
    read_timeout: Duration,
) {
    let router = router(service.clone(), access, read_timeout);
    connections::serve(listener, router, service, read_timeout).await;
}

fn router(service: Arc<Service>, access: Access, read_timeout: Duration) -> Router {
    // Leptos renders on this executor. Setting it fails only if it is set already, which is harmless.
    let _ = any_spawner::Executor::init_tokio();

    let pages = page::routes()
        .layer(from_fn_with_state(service.clone(), access::admit_browser))
        .merge(access::sign_in_routes())
        .layer(sessions::layer(service.access.clone()));
    let api = api::routes().route_layer(from_fn_with_state(service.clone(), access::admit_program));
    Router::new()
        .route(HEALTH_PATH, get(health))
        .merge(api)
        .merge(asset_routes())
        .merge(pages)
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .layer(from_fn_with_state(read_timeout, deadlines::limit_reading))
        .layer(from_fn(protection::protect))
        .layer(Extension(Arc::new(access)))
        .with_state(service)
}

async fn health(State(service): AppState) -> Result<&'static str, ApiError> {
    service.check_health().await?;
    if !service.model_readiness().is_ready() {
        return Err(ApiError::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "model_not_ready",
            "There is no model to ask yet. The page says why.",
        ));
    }
    Ok("ok\n")
}

fn asset_routes() -> AppRouter {
    let mut router = Router::new();
    for asset in paths::assets() {
        let headers = [
            (header::CONTENT_TYPE, asset.content_type),
            (header::CACHE_CONTROL, ASSET_CACHE_CONTROL),
        ];
        router = router.route(&asset.path, get(async move || (headers, asset.content)));
    }
    router
}
