//! Signing in and out with the shared password.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{ConnectInfo, Form, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
use leptos::prelude::*;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use tower_sessions::{Session, session};

use super::{proxy, secrets};
use crate::config::Access;
use crate::render::Translator;
use crate::service::Service;
use crate::ui::{SignInPage, paths};
use crate::web::error::{TextError, notice, session_failure, status_of};
use crate::web::headers::translator;
use crate::web::html::render;
use crate::web::{AppRouter, AppState};

/// The session's entry for the fingerprint of the password that the browser gave.
const SIGNED_IN_KEY: &str = "signed_in";
/// This is too few for a good password to be recovered from a stored session.
const FINGERPRINT_DIGITS: usize = 6;

pub fn routes() -> AppRouter {
    Router::new()
        .route(
            paths::SIGN_IN,
            get(async || Redirect::to("/")).post(sign_in),
        )
        .route(paths::SIGN_OUT, post(sign_out))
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
}

async fn sign_in(
    State(service): AppState,
    Extension(access): Extension<Arc<Access>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    session: Session,
    headers: HeaderMap,
    Form(given): Form<Credentials>,
) -> Response {
    let t = translator(&headers);
    let client = proxy::client_address(&access, peer.ip(), &headers);
    if let Err(error) = service.access.count_attempt(&client).await {
        return page(&access, t, status_of(&error), Some(notice(t, &error))).await;
    }
    let password = match &access.password {
        Some(password) if secrets::matches(password, given.password.trim()) => password,
        _ => {
            let notice = t.get("wrong-password");
            return page(&access, t, StatusCode::UNAUTHORIZED, Some(notice)).await;
        }
    };
    match record_sign_in(&session, fingerprint(&service, password)).await {
        Ok(()) => Redirect::to("/").into_response(),
        Err(error) => session_failure(t, error).into_response(),
    }
}

async fn record_sign_in(session: &Session, fingerprint: String) -> Result<(), session::Error> {
    // Someone else may know the old cookie. The new one keeps the session's content, and so the browser's history.
    session.cycle_id().await?;
    session.insert(SIGNED_IN_KEY, fingerprint).await
}

async fn sign_out(session: Session, headers: HeaderMap) -> Result<Redirect, TextError> {
    match session.remove_value(SIGNED_IN_KEY).await {
        Ok(_) => Ok(Redirect::to("/")),
        Err(error) => Err(session_failure(translator(&headers), error)),
    }
}

/// The page for a browser that is not let in. It asks for the password, or says why there is none to give.
pub async fn page(
    access: &Access,
    t: Translator,
    status: StatusCode,
    mut notice: Option<String>,
) -> Response {
    let takes_password = access.password.is_some();
    if notice.is_none() && !takes_password {
        let reason = match access.settings.user_header {
            Some(_) => "sign-in-by-proxy",
            None => "sign-in-closed",
        };
        notice = Some(t.get(reason));
    }
    let html = render(move || view! { <SignInPage t takes_password notice /> }.into_any()).await;
    (status, html).into_response()
}
