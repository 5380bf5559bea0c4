//! Files as a browser's form, or `curl -F`, sends them.

use std::future;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::body::{Body, Bytes};
use axum::extract::{FromRequest, Multipart, Request};
use futures::TryStreamExt;

use super::header_text;
use crate::domain::Owner;
use crate::service::{Dataset, Intake, Revision, Service, ServiceError};

const MAX_HELD_BYTES: usize = 16 << 20;
const MAX_FIELDS: usize = 200;
const MAX_FIELD_BYTES: usize = 1000;

type Result<T> = std::result::Result<T, ServiceError>;

pub async fn create(
    service: &Arc<Service>,
    owner: &Owner,
    request: Request,
) -> Result<Arc<Dataset>> {
    let (intake, revision) = receive(service, owner, None, request).await?;
    service.create_upload(owner, intake, revision).await
}

pub async fn add(
    service: &Arc<Service>,
    owner: &Owner,
    id: &str,
    replaced: Option<String>,
    request: Request,
) -> Result<Arc<Dataset>> {
    let (intake, _) = receive(service, owner, Some(id), request).await?;
    service.add_files(owner, id, intake, replaced).await
}

async fn receive(
    service: &Service,
    owner: &Owner,
    upload: Option<&str>,
    request: Request,
) -> Result<(Intake, Revision)> {
    let announced =
        header_text(request.headers(), "content-length").and_then(|length| length.parse().ok());
    let (mut intake, mut revision) = (
        service
            .intake(owner, upload, announced.unwrap_or(0))
            .await?,
        Revision::default(),
    );
    // The parser holds whatever it cannot place, such as a whole body that has the wrong boundary.
    let held = Arc::new(AtomicUsize::new(0));
    let counted = held.clone();
    let count = move |chunk: Bytes| {
        let is_too_much = counted.fetch_add(chunk.len(), Ordering::Relaxed) > MAX_HELD_BYTES;
        future::ready(if is_too_much {
            Err(axum::Error::new("no part begins"))
        } else {
            Ok(chunk)
        })
    };
    let request = request.map(|body| Body::from_stream(body.into_data_stream().and_then(count)));
    let mut parts = Multipart::from_request(request, &())
        .await
        .map_err(|_| ServiceError::NoFile)?;
    for _ in 0..MAX_FIELDS {
        let Some(mut field) = parts
            .next_field()
            .await
            .map_err(|_| ServiceError::BadForm)?
        else {
            return Ok((intake, revision));
        };
        let is_file = field.file_name().is_some_and(|name| !name.is_empty());
        if is_file {
            intake
                .begin_file(field.file_name().unwrap_or_default())
                .await?;
        }
        let mut text = Vec::new();
        while let Some(chunk) = field.chunk().await.map_err(|_| ServiceError::BadForm)? {
            held.fetch_sub(chunk.len(), Ordering::Relaxed);
            match is_file {
                true => intake.write(&chunk).await?,
                false if text.len() + chunk.len() <= MAX_FIELD_BYTES => text.extend(chunk),
                false => return Err(ServiceError::BadForm),
            }
        }
        let text = String::from_utf8_lossy(&text).into_owned();
        match field.name().filter(|_| !is_file) {
            Some("name") => revision.name = Some(text),
            Some("privacy") => {
                revision.privacy =
                    Some(serde_json::from_value(text.into()).map_err(|_| ServiceError::BadForm)?)
            }
            _ => {}
        }
    }
    Err(ServiceError::BadForm)
}
