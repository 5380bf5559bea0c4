//! Who is let in: browsers by a shared password or a proxy's word, and programs by a token.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::extract::{ConnectInfo, Form, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
use leptos::prelude::*;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use tower_sessions::Session;

use super::error::{ApiError, notice, status_of};
use super::pages::render;
use super::visitor::Identity;
use super::{Shared, header_text, translator};
use crate::config::Access;
use crate::domain::Owner;
use crate::service::{Service, ServiceError};
use crate::ui::{SignInPage, paths};

const SIGNED_IN: &str = "signed_in";
const MAX_NAME_BYTES: usize = 320;

pub type Rules = Extension<Arc<Access>>;
type Peer = ConnectInfo<SocketAddr>;

pub fn routes() -> Router<Arc<Service>> {
    Router::new()
        .route(
            paths::SIGN_IN,
            get(async || Redirect::to("/")).post(sign_in),
        )
        .route(paths::SIGN_OUT, post(sign_out))
}

pub async fn admit_browser(
    State(service): Shared,
    Extension(access): Rules,
    ConnectInfo(peer): Peer,
    session: Session,
    mut request: Request,
    next: Next,
) -> Response {
    let identity = match (
        named_user(&access, peer.ip(), request.headers()),
        &access.password,
    ) {
        (Some(name), _) => Some(Identity::Named(Owner::named(&name))),
        (None, Some(password)) => match session.get::<String>(SIGNED_IN).await {
            Ok(mark) => {
                (mark == Some(signed_in_mark(password, &service))).then_some(Identity::SignedIn)
            }
            Err(error) => return unavailable(request.headers(), error),
        },
        (None, None) => (!access.is_set()).then_some(Identity::Anonymous),
    };
    let Some(identity) = identity else {
        return refusal(&access, request.headers(), StatusCode::UNAUTHORIZED, None).await;
    };
    request.extensions_mut().insert(identity);
    next.run(request).await
}

pub async fn admit_program(
    State(service): Shared,
    Extension(access): Rules,
    ConnectInfo(peer): Peer,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    if !access.is_set() {
        return Ok(next.run(request).await);
    }
    let given =
        header_text(request.headers(), "authorization").and_then(|value| value.split_once(' '));
    if let Some(((_, given), token)) = given
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .zip(access.api_token.as_ref())
    {
        let (client, is_right) = (
            format!("api:{}", client(&access, peer.ip(), request.headers())),
            matches(token, given.trim()),
        );
        // Past the limit the right token is refused too, or guessing could go on.
        service
            .check_attempts(&client, u64::from(!is_right))
            .await?;
        if is_right {
            return Ok(next.run(request).await);
        }
    }
    let message = "Send Authorization: Bearer, with the server's CAUSETTE_API_TOKEN. If it has none, its API is closed.";
    Ok((
        [(header::WWW_AUTHENTICATE, "Bearer")],
        ApiError::new(StatusCode::UNAUTHORIZED, "unauthorized", message),
    )
        .into_response())
}

fn named_user(access: &Access, peer: IpAddr, headers: &HeaderMap) -> Option<String> {
    let mut values = headers
        .get_all(
            access
                .settings
                .user_header
                .as_ref()
                .filter(|_| access.may_name_users(peer))?,
        )
        .iter();
    // With two, one is the client's own.
    let name = str::from_utf8(
        values
            .next()
            .filter(|_| values.next().is_none())?
            .as_bytes(),
    )
    .ok()?
    .trim();
    (1..=MAX_NAME_BYTES)
        .contains(&name.len())
        .then(|| name.into())
}

/// Whose attempts to count: the last address that is no proxy of ours.
fn client(access: &Access, peer: IpAddr, headers: &HeaderMap) -> String {
    let forwarded = headers
        .get_all("x-forwarded-for")
        .iter()
        .flat_map(|value| value.to_str().unwrap_or_default().split(','));
    let mut hops = [peer]
        .into_iter()
        .chain(forwarded.rev().map_while(|hop| hop.trim().parse().ok()));
    match hops
        .find(|hop| !access.is_stated_proxy(*hop))
        .unwrap_or(peer)
        .to_canonical()
    {
        IpAddr::V4(address) => address.to_string(),
        // One subscriber has a whole /64.
        IpAddr::V6(address) => format!("{:x}", address.to_bits() >> 64),
    }
}

fn matches(secret: &SecretString, given: &str) -> bool {
    Sha256::digest(secret.expose_secret())
        .as_slice()
        .ct_eq(Sha256::digest(given).as_slice())
        .into()
}

/// Changing the password signs everyone out. The mark is too short to recover a good password from.
fn signed_in_mark(password: &SecretString, service: &Service) -> String {
    format!(
        "{:x}",
        Sha256::digest(format!(
            "{}{}",
            service.store.id(),
            password.expose_secret()
        ))
    )[..6]
        .into()
}

#[derive(Deserialize)]
struct Credentials {
    password: String,
}

async fn sign_in(
    State(service): Shared,
    Extension(access): Rules,
    ConnectInfo(peer): Peer,
    session: Session,
    headers: HeaderMap,
    Form(given): Form<Credentials>,
) -> Response {
    let t = translator(&headers);
    if let Err(error) = service
        .check_attempts(&client(&access, peer.ip(), &headers), 1)
        .await
    {
        return refusal(
            &access,
            &headers,
            status_of(&error),
            Some(notice(t, &error)),
        )
        .await;
    }
    let Some(password) = access
        .password
        .as_ref()
        .filter(|password| matches(password, given.password.trim()))
    else {
        return refusal(
            &access,
            &headers,
            StatusCode::UNAUTHORIZED,
            Some(t.get("wrong-password")),
        )
        .await;
    };
    // A new cookie, since someone else may know the old one. The history goes with it.
    let renewed = async {
        session.cycle_id().await?;
        session
            .insert(SIGNED_IN, signed_in_mark(password, &service))
            .await
    };
    renewed.await.map_or_else(
        |error| unavailable(&headers, error),
        |()| Redirect::to("/").into_response(),
    )
}

async fn sign_out(session: Session, headers: HeaderMap) -> Response {
    session.remove_value(SIGNED_IN).await.map_or_else(
        |error| unavailable(&headers, error),
        |_| Redirect::to("/").into_response(),
    )
}

async fn refusal(
    access: &Access,
    headers: &HeaderMap,
    status: StatusCode,
    notice: Option<String>,
) -> Response {
    let (t, takes_password) = (translator(headers), access.password.is_some());
    let closed = if access.settings.user_header.is_some() {
        "sign-in-by-proxy"
    } else {
        "sign-in-closed"
    };
    let notice = notice.or_else(|| (!takes_password).then(|| t.get(closed)));
    (
        status,
        render(move || view! { <SignInPage t takes_password notice /> }.into_any()).await,
    )
        .into_response()
}

fn unavailable(headers: &HeaderMap, error: impl ToString) -> Response {
    let error = ServiceError::Session(error.to_string());
    (status_of(&error), notice(translator(headers), &error)).into_response()
}
