//! The routes that send a browser to the OpenID Connect provider, and take it back.

use std::sync::Arc;

use anyhow::Context;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Extension, Router};
use serde::Deserialize;
use tower_sessions::Session;

use super::oidc::{Attempt, Provider, UnverifiedEmail};
use super::oidc_session;
use super::sign_in::{on_this_server, page};
use crate::config::Access;
use crate::ui::paths;
use crate::web::language::translator_of;
use crate::web::protection::own_address;
use crate::web::{AppRouter, AppState};

/// The session's entry for the attempts that are under way, each with the address to go to afterwards.
const ATTEMPTS_KEY: &str = "sign_in_attempts";
/// One for each tab that is signing in.
const MAX_ATTEMPTS: usize = 5;

type Attempts = Vec<(Attempt, String)>;

pub fn routes() -> AppRouter {
    Router::new()
        .route(paths::OIDC_START, get(start))
        .route(paths::OIDC_CALLBACK, get(callback))
}

/// Each handler reads those that its route has.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Parameters {
    next: String,
    state: String,
    code: Option<String>,
}

async fn start(
    Extension(access): Extension<Arc<Access>>,
    session: Session,
    headers: HeaderMap,
    Query(given): Query<Parameters>,
) -> Response {
    let Some(oidc) = &access.oidc else {
        return Redirect::to("/").into_response();
    };
    let begin = async {
        let callback = own_address(&headers, &access.settings.public_urls)
            .context("the request names no host")?
            .join(paths::OIDC_CALLBACK)?;
        // Otherwise the next person at this browser would be let in as the last.
        let must_ask = oidc_session::signed_out(&session).await.is_some();
        let (url, attempt) = Provider::discover(oidc).await?.begin(callback, must_ask);
        let mut attempts: Attempts = session.get(ATTEMPTS_KEY).await?.unwrap_or_default();
        attempts.truncate(MAX_ATTEMPTS - 1);
        attempts.insert(0, (attempt, on_this_server(&given.next).into()));
        session.insert(ATTEMPTS_KEY, attempts).await?;
        anyhow::Ok(url)
    };
    match begin.await {
        Ok(url) => Redirect::to(url.as_str()).into_response(),
        Err(error) => failure(&access, &session, &headers, &given.next, error).await,
    }
}

async fn callback(
    State(service): AppState,
    Extension(access): Extension<Arc<Access>>,
    session: Session,
    headers: HeaderMap,
    Query(given): Query<Parameters>,
) -> Response {
    let (Some(oidc), Some((attempt, next))) =
        (&access.oidc, take_attempt(&session, &given.state).await)
    else {
        return refusal(
            &access,
            &session,
            &headers,
            "/",
            StatusCode::BAD_REQUEST,
            "sign-in-expired",
        )
        .await;
    };
    let Some(code) = given.code else {
        return refusal(
            &access,
            &session,
            &headers,
            &next,
            StatusCode::UNAUTHORIZED,
            "sign-in-refused",
        )
        .await;
    };
    let finish = async {
        let identity = Provider::discover(oidc)
            .await?
            .finish(attempt, code)
            .await?;
        let principal = service
            .people
            .welcome(&identity.name, &identity.groups)
            .await?;
        anyhow::Ok(
            oidc_session::begin(
                oidc,
                &session,
                principal.id().clone(),
                identity.sign_out_url,
            )
            .await?,
        )
    };
    match finish.await {
        Ok(()) => Redirect::to(&next).into_response(),
        Err(error) => failure(&access, &session, &headers, &next, error).await,
    }
}

/// A state serves once, and only in the browser that it was made for.
async fn take_attempt(session: &Session, state: &str) -> Option<(Attempt, String)> {
    let mut attempts: Attempts = session.get(ATTEMPTS_KEY).await.ok()??;
    let taken = attempts.remove(
        attempts
            .iter()
            .position(|(attempt, _)| attempt.state == state)?,
    );
    session.insert(ATTEMPTS_KEY, attempts).await.ok()?;
    Some(taken)
}

async fn failure(
    access: &Access,
    session: &Session,
    headers: &HeaderMap,
    next: &str,
    error: anyhow::Error,
) -> Response {
    if error.is::<UnverifiedEmail>() {
        return refusal(
            access,
            session,
            headers,
            next,
            StatusCode::UNAUTHORIZED,
            "sign-in-unverified",
        )
        .await;
    }
    tracing::error!("A sign-in failed: {error:#}");
    refusal(
        access,
        session,
        headers,
        next,
        StatusCode::BAD_GATEWAY,
        "sign-in-failed",
    )
    .await
}

async fn refusal(
    access: &Access,
    session: &Session,
    headers: &HeaderMap,
    next: &str,
    status: StatusCode,
    message_id: &str,
) -> Response {
    let t = translator_of(session, headers).await;
    page(access, session, t, next, status, Some(t.get(message_id))).await
}
