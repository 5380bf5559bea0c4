//! The page on which an owner shares something, and takes that back.

use axum::Router;
use axum::extract::{Form, Path, State};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use serde::Deserialize;

use super::chat::show_welcome_error;
use super::views::page_with_error;
use super::visitor::Visitor;
use crate::domain::{Audience, Grant, ResourceKind, Right};
use crate::service::{Service, ServiceError};
use crate::ui::{SharingView, TypedAudience, paths, sharing_page};
use crate::web::{AppRouter, AppState};

type SharePath = Path<(ResourceKind, String)>;

pub fn routes() -> AppRouter {
    Router::new().route(&paths::sharing("{kind}", "{id}"), get(page).post(change))
}

#[derive(Deserialize)]
struct Fields {
    #[serde(flatten)]
    typed: TypedAudience,
    right: Option<Right>,
    /// Whose grant to take back, in place of giving one.
    revoke: Option<Audience>,
}

async fn page(State(service): AppState, visitor: Visitor, Path((kind, id)): SharePath) -> Response {
    show(&service, &visitor, kind, id, TypedAudience::default(), None).await
}

async fn change(
    State(service): AppState,
    visitor: Visitor,
    Path((kind, id)): SharePath,
    Form(fields): Form<Fields>,
) -> Response {
    let (shares, principal) = (&service.shares, &visitor.principal);
    let outcome = match (&fields.revoke, fields.typed.audience().zip(fields.right)) {
        (Some(audience), _) => shares.revoke(principal, kind, &id, audience).await,
        (None, Some((to, right))) => {
            shares
                .grant(principal, kind, &id, &Grant { to, right })
                .await
        }
        (None, None) => Err(ServiceError::BadGrant),
    };
    match outcome {
        Ok(_) => Redirect::to(&paths::sharing(kind.into(), &id)).into_response(),
        Err(error) => show(&service, &visitor, kind, id, fields.typed, Some(error)).await,
    }
}

async fn show(
    service: &Service,
    visitor: &Visitor,
    kind: ResourceKind,
    id: String,
    typed: TypedAudience,
    error: Option<ServiceError>,
) -> Response {
    let (shares, principal) = (&service.shares, &visitor.principal);
    let shareable = match shares.read(principal, kind, &id).await {
        Ok(shareable) => shareable,
        Err(error) => return show_welcome_error(service, visitor, None, error).await,
    };
    let upload_id = shareable.upload_id.as_deref().unwrap_or_default();
    let view = SharingView {
        owns_data: shares
            .read(principal, ResourceKind::Dataset, upload_id)
            .await
            .is_ok(),
        knows_names: visitor.knows_names,
        has_admins: shares.has_admins(),
        kind,
        id,
        shareable,
        typed,
        notice: None,
    };
    page_with_error(visitor, error, move |t, notice| {
        sharing_page(t, SharingView { notice, ..view })
    })
    .await
}
