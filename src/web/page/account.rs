//! The page of a signed-in person, where they make and revoke their API tokens.

use axum::Router;
use axum::extract::{Form, Path, State};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use serde::Deserialize;

use super::chat::show_welcome_error;
use super::views::page_with_error;
use super::visitor::Visitor;
use crate::service::{Service, ServiceError};
use crate::ui::{AccountView, account_page, paths};
use crate::web::{AppRouter, AppState};

pub fn routes() -> AppRouter {
    Router::new()
        .route(paths::ACCOUNT, get(page))
        .route(
            paths::TOKENS,
            post(create_token).get(async || Redirect::to(paths::ACCOUNT)),
        )
        .route(&paths::token("{token}"), post(revoke_token))
}

#[derive(Deserialize)]
struct Fields {
    #[serde(default)]
    name: String,
}

async fn page(State(service): AppState, visitor: Visitor) -> Response {
    show(&service, &visitor, Ok(None)).await
}

/// The reply is the page itself, since the token is kept nowhere for another request to show.
async fn create_token(
    State(service): AppState,
    visitor: Visitor,
    Form(fields): Form<Fields>,
) -> Response {
    let outcome = service
        .people
        .create_token(&visitor.principal, &fields.name)
        .await;
    show(&service, &visitor, outcome.map(|(_, secret)| Some(secret))).await
}

async fn revoke_token(
    State(service): AppState,
    visitor: Visitor,
    Path(id): Path<String>,
) -> Response {
    match service.people.revoke_token(&visitor.principal, &id).await {
        Ok(()) => Redirect::to(paths::ACCOUNT).into_response(),
        Err(error) => show(&service, &visitor, Err(error)).await,
    }
}

/// `outcome` has the token that has just been made, if any.
async fn show(
    service: &Service,
    visitor: &Visitor,
    outcome: Result<Option<String>, ServiceError>,
) -> Response {
    let principal = visitor.principal.clone();
    let tokens = match service.people.tokens(&principal).await {
        Ok(_) if principal.id().name().is_none() => {
            return show_welcome_error(service, visitor, None, ServiceError::NoAccount).await;
        }
        Ok(tokens) => tokens,
        Err(error) => return show_welcome_error(service, visitor, None, error).await,
    };
    let is_admin = service.people.is_admin(&principal);
    let secret = outcome.as_ref().ok().cloned().flatten();
    page_with_error(visitor, outcome.err(), move |t, notice| {
        account_page(
            t,
            AccountView {
                principal,
                is_admin,
                tokens,
                secret,
                notice,
            },
        )
    })
    .await
}
