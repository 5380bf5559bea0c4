//! The sign-in page, signing in with the shared password, and signing out.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{ConnectInfo, Form, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
use jiff::Timestamp;
use leptos::prelude::*;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use tower_sessions::{Session, session};

use super::principal::browser_id;
use super::{oidc_session, proxy, secrets};
use crate::config::Access;
use crate::domain::Principal;
use crate::render::Translator;
use crate::service::Service;
use crate::ui::{SignInPage, WaysIn, paths};
use crate::web::error::{TextError, notice, session_failure, status_of};
use crate::web::headers::translator;
use crate::web::html::render;
use crate::web::language::translator_of;
use crate::web::{AppRouter, AppState};

/// The session's entry for the fingerprint of the password that the browser gave.
const SIGNED_IN_KEY: &str = "signed_in";
/// This is too few for a good password to be recovered from a stored session.
const FINGERPRINT_DIGITS: usize = 6;
/// The session's entry for the second at which the browser signed out.
const SIGNED_OUT_KEY: &str = "signed_out_at";
/// After this long, whoever is at the browser may not be the one whose data it holds.
const FORGETTING_SECONDS: i64 = 600;

pub fn routes() -> AppRouter {
    Router::new()
        .route(
            paths::SIGN_IN,
            get(async || Redirect::to("/")).post(sign_in),
        )
        .route(paths::SIGN_OUT, post(sign_out))
        .route(paths::FORGET, post(forget))
}

pub async fn is_signed_in(
    service: &Service,
    access: &Access,
    session: &Session,
) -> Result<bool, session::Error> {
    let Some(password) = &access.password else {
        return Ok(false);
    };
    let stored = session.get::<String>(SIGNED_IN_KEY).await?;
    Ok(stored == Some(fingerprint(service, password)))
}

/// Sessions hold this instead of a flag, so that changing the password signs everyone out.
fn fingerprint(service: &Service, password: &SecretString) -> String {
    let digest = Sha256::new()
        .chain_update(service.access.installation_id())
        .chain_update(password.expose_secret())
        .finalize();
    let mut hex = format!("{digest:x}");
    hex.truncate(FINGERPRINT_DIGITS);
    hex
}

#[derive(Deserialize)]
struct Credentials {
    password: String,
    #[serde(default)]
    next: String,
}

async fn sign_in(
    State(service): AppState,
    Extension(access): Extension<Arc<Access>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    session: Session,
    headers: HeaderMap,
    Form(given): Form<Credentials>,
) -> Response {
    let t = translator_of(&session, &headers).await;
    let client = proxy::client_address(&access, peer.ip(), &headers);
    let refuse =
        async |status, notice| page(&access, &session, t, &given.next, status, Some(notice)).await;
    if let Err(error) = service.access.count_attempt(&client).await {
        return refuse(status_of(&error), notice(t, &error).text).await;
    }
    let password = match &access.password {
        Some(password) if secrets::matches(password, given.password.trim()) => password,
        _ => return refuse(StatusCode::UNAUTHORIZED, t.get("wrong-password")).await,
    };
    match record_sign_in(&session, fingerprint(&service, password)).await {
        Ok(()) => Redirect::to(on_this_server(&given.next)).into_response(),
        Err(error) => session_failure(t, error).into_response(),
    }
}

/// The address if it is a path of this server, or else that of the first page. Browsers read `/\host` as `//host`.
pub fn on_this_server(address: &str) -> &str {
    let is_plain = address
        .bytes()
        .all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if is_plain && address.starts_with('/') && !address.starts_with("//") {
        address
    } else {
        "/"
    }
}

async fn record_sign_in(session: &Session, fingerprint: String) -> Result<(), session::Error> {
    // Someone else may know the old cookie. The new one keeps the session's content, and so the browser's history.
    session.cycle_id().await?;
    session.remove_value(SIGNED_OUT_KEY).await?;
    session.insert(SIGNED_IN_KEY, fingerprint).await
}

async fn sign_out(session: Session, headers: HeaderMap) -> Result<Redirect, TextError> {
    let record = async {
        oidc_session::end(&session).await?;
        if session.remove_value(SIGNED_IN_KEY).await?.is_some() {
            session
                .insert(SIGNED_OUT_KEY, Timestamp::now().as_second())
                .await?;
        }
        Ok::<_, session::Error>(Redirect::to("/"))
    };
    record
        .await
        .map_err(|error| session_failure(translator(&headers), error))
}

async fn has_just_signed_out(session: &Session) -> bool {
    let signed_out_at = session.get::<i64>(SIGNED_OUT_KEY).await.ok().flatten();
    signed_out_at.is_some_and(|second| Timestamp::now().as_second() - second <= FORGETTING_SECONDS)
}

/// Deletes what the browser has stored, so that the next person to sign in on it starts with nothing.
async fn forget(
    State(service): AppState,
    Extension(access): Extension<Arc<Access>>,
    session: Session,
    headers: HeaderMap,
) -> Response {
    let t = translator_of(&session, &headers).await;
    let say = async |status, text| page(&access, &session, t, "/", status, Some(text)).await;
    if !has_just_signed_out(&session).await {
        return say(StatusCode::UNAUTHORIZED, t.get("forget-too-late")).await;
    }
    let browser = match browser_id(&session).await {
        Ok(id) => Principal::new(id),
        Err(error) => return session_failure(t, error).into_response(),
    };
    if let Err(error) = service.erase(&browser).await {
        return say(status_of(&error), notice(t, &error).text).await;
    }
    match session.flush().await {
        Ok(()) => say(StatusCode::OK, t.get("forgotten")).await,
        Err(error) => session_failure(t, error).into_response(),
    }
}

/// The page for a browser that is not let in. It offers the ways in, or says why there is none.
pub async fn page(
    access: &Access,
    session: &Session,
    t: Translator,
    next: &str,
    status: StatusCode,
    mut notice: Option<String>,
) -> Response {
    let offers_forgetting = has_just_signed_out(session).await;
    let next = on_this_server(next).to_owned();
    let ways = WaysIn {
        takes_password: access.password.is_some(),
        has_provider: access.oidc.is_some(),
        provider_sign_out: oidc_session::signed_out(session)
            .await
            .and_then(|signed_out| signed_out.sign_out_url),
    };
    if notice.is_none() && !ways.takes_password && !ways.has_provider {
        let reason = match access.settings.user_header {
            Some(_) => "sign-in-by-proxy",
            None => "sign-in-closed",
        };
        notice = Some(t.get(reason));
    }
    let html =
        render(move || view! { <SignInPage t ways notice next offers_forgetting /> }.into_any())
            .await;
    (status, html).into_response()
}
