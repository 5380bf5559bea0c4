//! `/mcp`: the Model Context Protocol over HTTP. It is admitted like the API.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::post;
use axum::{Extension, Router};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::error::ApiError;
use super::headers::remote_parent;
use super::protection::own_address;
use super::{AppRouter, AppState, MAX_REQUEST_BYTES};
use crate::config::Access;
use crate::domain::Principal;
use crate::mcp::Server;

pub fn routes() -> AppRouter {
    Router::new().route("/mcp", post(handle))
}

async fn handle(
    State(service): AppState,
    Extension(access): Extension<Arc<Access>>,
    principal: Principal,
    request: Request,
) -> Result<impl IntoResponse, ApiError> {
    let page = own_address(request.headers(), &access.settings.public_urls).ok_or_else(|| {
        ApiError::new(
            StatusCode::BAD_REQUEST,
            "unknown_host",
            "Send a Host header.",
        )
    })?;
    let server = Server {
        service: Arc::new(service.into()),
        principal,
        page,
        parent: remote_parent(request.headers()),
    };
    let config = StreamableHttpServerConfig::default()
        // With no sessions, any replica can answer, and each request is judged by its own token.
        .with_legacy_session_mode(false)
        .with_json_response(true)
        // `protection` has checked the host and the origin, as for every route.
        .disable_allowed_hosts()
        .with_max_request_body_bytes(MAX_REQUEST_BYTES);
    let transport = StreamableHttpService::new(
        move || Ok(server.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    Ok(transport.handle(request).await)
}
