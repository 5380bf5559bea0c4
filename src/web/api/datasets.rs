//! The API's routes for uploads, which it calls data sets.

use axum::Json;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::extract::{ApiPath, JsonBody};
use super::{ApiResult, ApiRouter};
use crate::domain::{Notes, Principal, Privacy, Upload};
use crate::render::json;
use crate::service::{OnLoss, Revision, ScopedDataset, ServiceError};
use crate::web::{AppState, multipart};

pub fn routes() -> ApiRouter {
    // The routes that receive files are limited by `--max-upload-size` instead.
    let receiving_files = ApiRouter::new()
        .routes(routes!(create_dataset))
        .routes(routes!(add_files))
        .routes(routes!(replace_file))
        .layer(DefaultBodyLimit::disable());
    receiving_files
        .routes(routes!(list_datasets))
        .routes(routes!(read_dataset, revise_dataset, delete_dataset))
        .routes(routes!(remove_file))
}

#[derive(Serialize, ToSchema)]
struct Dataset<'a> {
    #[serde(flatten)]
    summary: DatasetSummary<'a>,
    privacy: &'static str,
    /// It has the same keys as a notes file.
    #[schema(value_type = Object)]
    notes: &'a Notes,
    #[serde(flatten)]
    schema: json::Schema<'a>,
}

#[derive(Serialize, ToSchema)]
struct DatasetSummary<'a> {
    id: &'a str,
    name: &'a str,
    files: Vec<DatasetFile<'a>>,
}

#[derive(Serialize, ToSchema)]
struct DatasetFile<'a> {
    id: &'a str,
    name: &'a str,
    bytes: u64,
}

fn summary(upload: &Upload) -> DatasetSummary<'_> {
    let files = upload.files.iter().map(|file| DatasetFile {
        id: &file.id,
        name: &file.name,
        bytes: file.bytes,
    });
    DatasetSummary {
        id: &upload.id,
        name: &upload.name,
        files: files.collect(),
    }
}

async fn dataset_json(dataset: &ScopedDataset) -> ApiResult {
    let upload = dataset.upload().ok_or(ServiceError::NoDataset)?;
    let body = Dataset {
        summary: summary(upload),
        privacy: dataset.privacy().into(),
        notes: &upload.notes,
        schema: json::Schema::new(dataset.inspected_schema().await, dataset.warning_messages()),
    };
    Ok(Json(body).into_response())
}

/// The fields of a form that sends files.
#[derive(ToSchema)]
#[expect(
    dead_code,
    reason = "it only describes the form, which `multipart` reads"
)]
struct Files {
    #[schema(value_type = Vec<String>, format = Binary)]
    file: (),
    /// The name of a new data set.
    name: Option<String>,
    /// The privacy mode of a new data set. `results` lets the provider see its values.
    privacy: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Datasets<'a> {
    datasets: Vec<DatasetSummary<'a>>,
}

/// List your uploaded data sets, and those that are shared with you
#[utoipa::path(get, path = "/datasets", responses((status = 200, body = Datasets)))]
async fn list_datasets(State(service): AppState, principal: Principal) -> ApiResult {
    let uploads = service.uploads.list(&principal).await?;
    let datasets = uploads.iter().map(|upload| summary(&upload.item)).collect();
    Ok(Json(Datasets { datasets }).into_response())
}

/// Upload a data set
#[utoipa::path(
    post,
    path = "/datasets",
    request_body(content = Files, content_type = "multipart/form-data"),
    responses((status = 200, body = Dataset)),
)]
async fn create_dataset(
    State(service): AppState,
    principal: Principal,
    request: Request,
) -> ApiResult {
    let dataset = multipart::create_upload(&service, &principal, false, request).await?;
    dataset_json(&dataset).await
}

/// Read a data set, with how its files were read
#[utoipa::path(
    get,
    path = "/datasets/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = Dataset)),
)]
async fn read_dataset(
    State(service): AppState,
    principal: Principal,
    ApiPath(id): ApiPath<String>,
) -> ApiResult {
    let dataset = service.catalog.open(&principal, Some(&id)).await?;
    dataset_json(&dataset).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct DatasetChanges {
    name: Option<String>,
    #[schema(value_type = Option<String>)]
    privacy: Option<Privacy>,
    /// It has the same keys as a notes file, and replaces the notes as a whole.
    #[schema(value_type = Option<Object>)]
    notes: Option<Notes>,
}

/// Change a data set's name, privacy mode or notes
#[utoipa::path(
    patch,
    path = "/datasets/{id}",
    params(("id" = String, Path)),
    request_body = DatasetChanges,
    responses((status = 200, body = Dataset)),
)]
async fn revise_dataset(
    State(service): AppState,
    principal: Principal,
    ApiPath(id): ApiPath<String>,
    JsonBody(changes): JsonBody<DatasetChanges>,
) -> ApiResult {
    let mut revision = Revision {
        name: changes.name,
        privacy: changes.privacy,
        ..Revision::default()
    };
    if let Some(new_notes) = changes.notes {
        revision.notes = Some(Box::new(|notes| *notes = new_notes));
    }
    let dataset = service
        .uploads
        .revise(&principal, &id, revision, OnLoss::Proceed)
        .await?;
    dataset_json(&dataset).await
}

/// Delete a data set, with its files and saved questions
#[utoipa::path(
    delete,
    path = "/datasets/{id}",
    params(("id" = String, Path)),
    responses((status = 204)),
)]
async fn delete_dataset(
    State(service): AppState,
    principal: Principal,
    ApiPath(id): ApiPath<String>,
) -> ApiResult<StatusCode> {
    service.uploads.delete(&principal, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Add files, replacing any that have the same names
#[utoipa::path(
    post,
    path = "/datasets/{id}/files",
    params(("id" = String, Path)),
    request_body(content = Files, content_type = "multipart/form-data"),
    responses((status = 200, body = Dataset)),
)]
async fn add_files(
    State(service): AppState,
    principal: Principal,
    ApiPath(id): ApiPath<String>,
    request: Request,
) -> ApiResult {
    let dataset =
        multipart::add_files(&service, &principal, &id, None, OnLoss::Proceed, request).await?;
    dataset_json(&dataset).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct FilePath {
    id: String,
    file: String,
}

/// Replace a file, keeping its table's name
#[utoipa::path(
    put,
    path = "/datasets/{id}/files/{file}",
    params(FilePath),
    request_body(content = Files, content_type = "multipart/form-data"),
    responses((status = 200, body = Dataset)),
)]
async fn replace_file(
    State(service): AppState,
    principal: Principal,
    ApiPath(FilePath { id, file }): ApiPath<FilePath>,
    request: Request,
) -> ApiResult {
    let dataset = multipart::add_files(
        &service,
        &principal,
        &id,
        Some(file),
        OnLoss::Proceed,
        request,
    )
    .await?;
    dataset_json(&dataset).await
}

/// Remove a file
#[utoipa::path(
    delete,
    path = "/datasets/{id}/files/{file}",
    params(FilePath),
    responses((status = 200, body = Dataset)),
)]
async fn remove_file(
    State(service): AppState,
    principal: Principal,
    ApiPath(FilePath { id, file }): ApiPath<FilePath>,
) -> ApiResult {
    let dataset = service
        .uploads
        .remove_file(&principal, &id, file, OnLoss::Proceed)
        .await?;
    dataset_json(&dataset).await
}
