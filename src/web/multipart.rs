//! Receives files as a browser's form or `curl -F` sends them.

use std::future;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::body::{Body, Bytes};
use axum::extract::multipart::Field;
use axum::extract::{FromRequest, Multipart, Request};
use futures::TryStreamExt;

use super::headers::header_text;
use crate::domain::{Principal, Privacy};
use crate::service::{Intake, OnLoss, Revision, ScopedDataset, Service, ServiceError};

const MAX_BUFFERED_BYTES: usize = 16 * 1024 * 1024;
const MAX_FIELDS: usize = 200;
const MAX_TEXT_FIELD_BYTES: usize = 1000;

type Result<T> = std::result::Result<T, ServiceError>;

/// Makes a new upload from the request's files. See [`Revision::wants_distinct_name`].
pub async fn create_upload(
    service: &Service,
    principal: &Principal,
    wants_distinct_name: bool,
    request: Request,
) -> Result<Arc<ScopedDataset>> {
    let uploads = &service.uploads;
    let mut intake = uploads
        .begin_intake(principal, None, content_length(&request))
        .await?;
    let revision = Revision {
        wants_distinct_name,
        ..receive(request, &mut intake).await?
    };
    uploads.create(principal, intake, revision).await
}

/// Adds the request's files to an upload. The first one replaces the file whose id is `replaced_id`.
pub async fn add_files(
    service: &Service,
    principal: &Principal,
    upload_id: &str,
    replaced_id: Option<String>,
    on_loss: OnLoss,
    request: Request,
) -> Result<Arc<ScopedDataset>> {
    let uploads = &service.uploads;
    let mut intake = uploads
        .begin_intake(principal, Some(upload_id), content_length(&request))
        .await?;
    // The name and the privacy mode count only for a new upload.
    receive(request, &mut intake).await?;
    uploads
        .add_files(principal, upload_id, intake, replaced_id, on_loss)
        .await
}

/// It is 0 if the request does not announce a length.
fn content_length(request: &Request) -> u64 {
    let length = header_text(request.headers(), "content-length").unwrap_or_default();
    length.parse().unwrap_or(0)
}

/// Writes the files to the intake, and returns what the other fields say.
async fn receive(request: Request, intake: &mut Intake) -> Result<Revision> {
    let buffer = BufferLimit::default();
    let request = request.map(|body| buffer.watch(body));
    let Ok(mut form) = Multipart::from_request(request, &()).await else {
        return Err(ServiceError::NoFile);
    };
    let mut revision = Revision::default();
    for _ in 0..MAX_FIELDS {
        let Some(mut field) = form.next_field().await.map_err(|_| ServiceError::BadForm)? else {
            return Ok(revision);
        };
        let file_name = field.file_name().unwrap_or_default();
        if !file_name.is_empty() {
            intake.begin_file(file_name).await?;
            while let Some(chunk) = buffer.next_chunk(&mut field).await? {
                intake.write(&chunk).await?;
            }
            continue;
        }
        let text = read_text(&mut field, &buffer).await?;
        match field.name() {
            Some("name") => revision.name = Some(text),
            Some("privacy") => revision.privacy = Some(parse_privacy(text)?),
            _ => {}
        }
    }
    Err(ServiceError::BadForm)
}

async fn read_text(field: &mut Field<'_>, buffer: &BufferLimit) -> Result<String> {
    let mut bytes = Vec::new();
    while let Some(chunk) = buffer.next_chunk(field).await? {
        if bytes.len() + chunk.len() > MAX_TEXT_FIELD_BYTES {
            return Err(ServiceError::BadForm);
        }
        bytes.extend(chunk);
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn parse_privacy(text: String) -> Result<Privacy> {
    serde_json::from_value(text.into()).map_err(|_| ServiceError::BadForm)
}

/// Caps the bytes that have gone into the multipart parser and not yet come out.
///
/// The parser keeps in memory whatever it cannot place in a field, such as a whole body that has the wrong boundary.
#[derive(Default)]
struct BufferLimit {
    buffered_bytes: Arc<AtomicUsize>,
}

impl BufferLimit {
    /// Counts what the parser reads from the body, and makes the body fail once the parser holds too much.
    fn watch(&self, body: Body) -> Body {
        let buffered_bytes = self.buffered_bytes.clone();
        let chunks = body.into_data_stream().and_then(move |chunk| {
            if buffered_bytes.fetch_add(chunk.len(), Ordering::Relaxed) > MAX_BUFFERED_BYTES {
                return future::ready(Err(axum::Error::new("no part begins")));
            }
            future::ready(Ok(chunk))
        });
        Body::from_stream(chunks)
    }

    /// Takes the next chunk of a field out of the parser.
    async fn next_chunk(&self, field: &mut Field<'_>) -> Result<Option<Bytes>> {
        let chunk = field.chunk().await.map_err(|_| ServiceError::BadForm)?;
        if let Some(chunk) = &chunk {
            self.buffered_bytes
                .fetch_sub(chunk.len(), Ordering::Relaxed);
        }
        Ok(chunk)
    }
}
