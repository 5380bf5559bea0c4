//! Gathers the data for the components that several pages share.

use std::sync::Arc;

use super::visitor::Visitor;
use crate::domain::{Principal, Privacy};
use crate::service::{ScopedDataset, Service};
use crate::ui::{DataView, TurnContext, UploadOffer};

/// What is needed to show the turns of a conversation.
pub async fn turn_context(
    service: &Service,
    visitor: &Visitor,
    conversation_id: String,
) -> TurnContext {
    let dataset_id = service
        .conversations
        .dataset_id(&visitor.principal, &conversation_id)
        .await;
    turn_context_on_dataset(
        service,
        visitor,
        conversation_id,
        &dataset_id.unwrap_or_default(),
    )
    .await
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
    }
}

pub fn upload_offer(service: &Service) -> Option<UploadOffer> {
    let terms = service.uploads.terms()?;
    Some(UploadOffer {
        recipient: terms.recipient,
        privacy: terms.privacy,
        max_bytes: terms.max_bytes,
    })
}

pub fn data_view(dataset: &ScopedDataset) -> DataView {
    DataView {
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
    principal: &Principal,
    upload_id: Option<&str>,
) -> DataView {
    let upload = match upload_id {
        Some(id) => service.uploads.read(principal, id).await.ok(),
        None => None,
    };
    DataView {
        upload,
        schema: Arc::default(),
        notes: Arc::default(),
        warnings: Vec::new(),
        privacy: Privacy::Schema,
    }
}
