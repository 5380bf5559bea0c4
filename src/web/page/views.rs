//! Gathers the data for the components that several pages share.

use std::sync::Arc;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use leptos::prelude::AnyView;

use super::visitor::Visitor;
use crate::domain::{Held, Privacy, Right, Upload};
use crate::render::{Notice, Translator};
use crate::service::{ScopedDataset, Service, ServiceError};
use crate::ui::{DataView, Team, TurnContext, UploadOffer};
use crate::web::error::{notice, status_of};
use crate::web::html::render;

/// What is needed to show the turns of a conversation.
pub async fn turn_context(
    service: &Service,
    visitor: &Visitor,
    conversation_id: String,
) -> TurnContext {
    let conversation = service
        .conversations
        .read(&visitor.principal, &conversation_id)
        .await
        .ok();
    let dataset_id = conversation.as_ref().map_or("", |held| &held.item.dataset);
    TurnContext {
        is_read_only: conversation
            .as_ref()
            .is_some_and(|held| held.right == Right::Read),
        ..turn_context_on_dataset(service, visitor, conversation_id, dataset_id).await
    }
}

/// Like [`turn_context`], for a caller that already knows the data set.
pub async fn turn_context_on_dataset(
    service: &Service,
    visitor: &Visitor,
    conversation_id: String,
    dataset_id: &str,
) -> TurnContext {
    let saved = service
        .library
        .saved_questions(&visitor.principal, dataset_id)
        .await;
    TurnContext {
        t: visitor.t,
        conversation_id,
        trace_link_prefix: service.trace_link_prefix(),
        max_export_rows: service.exports.max_rows(),
        // If the store is failing, the read of the page's main content reports it.
        saved: saved.unwrap_or_default().into(),
        reports: service
            .reports
            .list(&visitor.principal)
            .await
            .unwrap_or_default()
            .into(),
        dataset_id: dataset_id.into(),
        is_read_only: false,
    }
}

/// A page that says, by its status and a notice, why the last request was refused.
pub async fn page_with_error(
    visitor: &Visitor,
    error: Option<ServiceError>,
    page: impl FnOnce(Translator, Option<Notice>) -> AnyView + Send + 'static,
) -> Response {
    let t = visitor.t;
    let status = error.as_ref().map_or(StatusCode::OK, status_of);
    let notice = error.map(|error| notice(t, &error));
    (status, render(move || page(t, notice)).await).into_response()
}

pub fn upload_offer(service: &Service) -> Option<UploadOffer> {
    let terms = service.uploads.terms()?;
    Some(UploadOffer {
        recipient: terms.recipient,
        privacy: terms.privacy,
        max_bytes: terms.max_bytes,
    })
}

pub async fn team(service: &Service, visitor: &Visitor, uploads: &[Held<Upload>]) -> Team {
    let principal = &visitor.principal;
    Team {
        name: principal.id().name().map(String::from),
        may_sign_out: visitor.may_sign_out,
        may_share: visitor.may_share,
        may_review: service.people.is_admin(principal)
            || uploads.iter().any(|upload| upload.right == Right::Own),
        shared_conversations: service
            .conversations
            .list_shared(principal)
            .await
            .unwrap_or_default(),
    }
}

/// Says who can see what the visitor asks. `None` if they can ask nothing here, or if that could not be read.
pub async fn onlookers(
    service: &Service,
    visitor: &Visitor,
    conversation_id: Option<&str>,
    dataset_id: &str,
) -> Option<String> {
    let principal = &visitor.principal;
    let reviewers = service
        .reviews
        .reviewers(principal, dataset_id)
        .await
        .ok()?;
    // Someone who is alone on their own machine has nothing to be told.
    if !visitor.may_share && reviewers.owner.is_none() && !reviewers.has_admins {
        return None;
    }
    let readers = match conversation_id {
        Some(id) => service.shares.readers_of(principal, id).await.ok()?,
        None => Vec::new(),
    };
    Some(
        visitor
            .t
            .onlookers(&readers, &reviewers, service.traces_questions(dataset_id)),
    )
}

pub async fn data_view(service: &Service, visitor: &Visitor, dataset: &ScopedDataset) -> DataView {
    let held = match dataset.upload() {
        Some(upload) => service
            .uploads
            .read(&visitor.principal, &upload.id)
            .await
            .ok(),
        None => None,
    };
    DataView {
        right: held.map_or(Right::Read, |held| held.right),
        has_colleagues: visitor.may_share,
        is_restricted: !dataset.clearance().is_unrestricted(),
        upload: dataset.upload().cloned(),
        schema: dataset.schema_so_far().clone(),
        notes: dataset.notes().clone(),
        warnings: dataset.warnings(),
        privacy: dataset.privacy(),
    }
}

/// Stands in for data that could not be opened. An upload that no longer loads is still shown, with no tables, so
/// that it can be repaired or deleted.
pub async fn unavailable_data_view(
    service: &Service,
    visitor: &Visitor,
    upload_id: Option<&str>,
) -> DataView {
    let upload = match upload_id {
        Some(id) => service.uploads.read(&visitor.principal, id).await.ok(),
        None => None,
    };
    DataView {
        right: upload.as_ref().map_or(Right::Read, |held| held.right),
        has_colleagues: visitor.may_share,
        is_restricted: false,
        upload: upload.map(|held| held.item),
        schema: Arc::default(),
        notes: Arc::default(),
        warnings: Vec::new(),
        privacy: Privacy::Schema,
    }
}
