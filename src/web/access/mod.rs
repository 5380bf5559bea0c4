//! Decides who is let in: a browser by OpenID Connect, the shared password or a proxy's header, and a program by a
//! token or that header.
//!
//! Each middleware records how the request was admitted. The `Principal` extractor then turns that into who is asking.

mod oidc;
mod oidc_session;
mod oidc_sign_in;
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

pub use self::oidc::Provider;
pub use self::principal::AdmittedAs;
use super::error::{ApiError, session_failure};
use super::headers::header_text;
use super::language::translator_of;
use super::{AppRouter, AppState};
use crate::config::Access;
use crate::domain::Principal;
use crate::service::{Service, ServiceError};

pub fn sign_in_routes() -> AppRouter {
    sign_in::routes().merge(oidc_sign_in::routes())
}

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
    let t = translator_of(&session, request.headers()).await;
    match named_person(&service, &access, peer, request.headers(), &session).await {
        Ok(Some(admitted_as)) => return admit(admitted_as, request, next).await,
        Ok(None) => {}
        Err(error) => return session_failure(t, error).into_response(),
    }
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

async fn named_person(
    service: &Service,
    access: &Access,
    peer: SocketAddr,
    headers: &HeaderMap,
    session: &Session,
) -> anyhow::Result<Option<AdmittedAs>> {
    if let Some((name, groups)) = proxy::named_user(access, peer.ip(), headers) {
        return Ok(Some(AdmittedAs::Vouched(
            service.people.welcome(&name, &groups).await?,
        )));
    }
    let Some(id) = oidc_session::person(access, session).await? else {
        return Ok(None);
    };
    Ok(Some(AdmittedAs::SignedInPerson(
        service.people.as_last_seen(id).await?,
    )))
}

pub async fn admit_program(
    State(service): AppState,
    Extension(access): Extension<Arc<Access>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    Ok(
        match caller(&service, &access, peer, request.headers()).await? {
            Some(principal) => admit(AdmittedAs::Vouched(principal), request, next).await,
            None => token_required(),
        },
    )
}

async fn caller(
    service: &Service,
    access: &Access,
    peer: SocketAddr,
    headers: &HeaderMap,
) -> Result<Option<Principal>, ServiceError> {
    if !access.is_set() {
        return Ok(Some(Principal::local()));
    }
    let Some(given) = bearer_token(headers) else {
        let Some((name, groups)) = proxy::named_user(access, peer.ip(), headers) else {
            return Ok(None);
        };
        return service.people.welcome(&name, &groups).await.map(Some);
    };
    // A person's token is too long to guess, so a colleague's wrong ones from the same address do not shut it out.
    if access.knows_names()
        && let Some(holder) = service.people.holder_of(given).await?
    {
        return Ok(Some(holder));
    }
    let Some(token) = &access.api_token else {
        return Ok(None);
    };
    let client = format!("api:{}", proxy::client_address(access, peer.ip(), headers));
    if !secrets::matches(token, given) {
        service.access.count_attempt(&client).await?;
        return Ok(None);
    }
    // After too many wrong tokens the right one is refused too. Otherwise the client could go on guessing.
    service.access.check_attempts(&client).await?;
    Ok(Some(Principal::local()))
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
    let message = "Send Authorization: Bearer, with a token from your account's page or the server's CAUSETTE_API_TOKEN. A person's token stops when it is revoked, or until they sign in again after a long absence.";
    let error = ApiError::new(StatusCode::UNAUTHORIZED, "unauthorized", message);
    ([(header::WWW_AUTHENTICATE, "Bearer")], error).into_response()
}
