//! Files as a browser's form, or `curl -F`, sends them.

use std::sync::Arc;

use axum::extract::{FromRequest, Multipart, Request};

use super::header_text;
use crate::domain::Owner;
use crate::service::{Dataset, Intake, Revision, Service, ServiceError};

const MAX_FIELDS: usize = 200;
const MAX_FIELD_BYTES: usize = 1000;

type Result<T> = std::result::Result<T, ServiceError>;

pub async fn create(service: &Arc<Service>, owner: &Owner, request: Request) -> Result<Arc<Dataset>> {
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
    let announced = header_text(request.headers(), "content-length").and_then(|length| length.parse().ok());
    let (mut intake, mut revision) =
        (service.intake(owner, upload, announced.unwrap_or(0)).await?, Revision::default());
    // The parser holds whatever comes before a part's content, so the body as a whole has a limit too.
    let limit = usize::try_from(service.settings.uploads.max_upload_size).unwrap_or(usize::MAX).saturating_add(1 << 20);
    let request = request.map(|body| axum::body::Body::new(http_body_util::Limited::new(body, limit)));
    let mut parts = Multipart::from_request(request, &()).await.map_err(|_| ServiceError::NoFile)?;
    for _ in 0..MAX_FIELDS {
        let Some(mut field) = parts.next_field().await.map_err(|_| ServiceError::BadForm)? else {
            return Ok((intake, revision));
        };
        let is_file = field.file_name().is_some_and(|name| !name.is_empty());
        if is_file {
            intake.begin_file(field.file_name().unwrap_or_default()).await?;
        }
        let mut text = Vec::new();
        while let Some(chunk) = field.chunk().await.map_err(|_| ServiceError::BadForm)? {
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
                revision.privacy = Some(serde_json::from_value(text.into()).map_err(|_| ServiceError::BadForm)?)
            }
            _ => {}
        }
    }
    Err(ServiceError::BadForm)
}
