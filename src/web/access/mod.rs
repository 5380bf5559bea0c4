//! Decides who is let in: a browser by the shared password or a proxy's header, and a program by a token.
//!
//! Each middleware records how the request was admitted. The `Principal` extractor then turns that into who is asking.

mod principal;
mod proxy;
mod secrets;
mod sign_in;

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Extension;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tower_sessions::Session;

pub use self::principal::AdmittedAs;
pub use self::sign_in::routes as sign_in_routes;
use super::AppState;
use super::error::{ApiError, session_failure};
use super::headers::header_text;
use super::language::translator_of;
use crate::config::Access;

pub async fn admit_browser(
    State(service): AppState,
    Extension(access): Extension<Arc<Access>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    session: Session,
    request: Request,
    next: Next,
) -> Response {
    if !access.is_set() {
        return admit(AdmittedAs::AnonymousBrowser, request, next).await;
    }
    if let Some(name) = proxy::named_user(&access, peer.ip(), request.headers()) {
        return admit(AdmittedAs::NamedUser(name), request, next).await;
    }
    let t = translator_of(&session, request.headers()).await;
    match sign_in::is_signed_in(&service, &access, &session).await {
        Ok(true) => admit(AdmittedAs::SignedInBrowser, request, next).await,
        Ok(false) => {
            // A form cannot be sent again by going to its address.
            let asked = request
                .uri()
                .path_and_query()
                .filter(|_| request.method().is_safe());
            let next = asked.map_or("/", |address| address.as_str()).to_owned();
            sign_in::page(&access, &session, t, &next, StatusCode::UNAUTHORIZED, None).await
        }
        Err(error) => session_failure(t, error).into_response(),
    }
}

pub async fn admit_program(
    State(service): AppState,
    Extension(access): Extension<Arc<Access>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    if !access.is_set() {
        return Ok(admit(AdmittedAs::Program, request, next).await);
    }
    let Some(token) = &access.api_token else {
        return Ok(token_required());
    };
    let Some(given) = bearer_token(request.headers()) else {
        return Ok(token_required());
    };
    let address = proxy::client_address(&access, peer.ip(), request.headers());
    let client = format!("api:{address}");
    if !secrets::matches(token, given) {
        service.access.count_attempt(&client).await?;
        return Ok(token_required());
    }
    // After too many wrong tokens the right one is refused too. Otherwise the client could go on guessing.
    service.access.check_attempts(&client).await?;
    Ok(admit(AdmittedAs::Program, request, next).await)
}

async fn admit(admitted_as: AdmittedAs, mut request: Request, next: Next) -> Response {
    request.extensions_mut().insert(admitted_as);
    next.run(request).await
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = header_text(headers, "authorization")?.split_once(' ')?;
    if !scheme.eq_ignore_ascii_case("bearer") {
        return None;
    }
    Some(token.trim())
}

fn token_required() -> Response {
    let message = "Send Authorization: Bearer, with the server's CAUSETTE_API_TOKEN. If it has none, its API is closed.";
    let error = ApiError::new(StatusCode::UNAUTHORIZED, "unauthorized", message);
    ([(header::WWW_AUTHENTICATE, "Bearer")], error).into_response()
}
