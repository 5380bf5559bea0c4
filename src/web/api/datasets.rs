use axum::Json;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Body, Target};
use super::{Reply, Routes};
use crate::domain::{Notes, Owner, Privacy, Upload};
use crate::render::json;
use crate::service::{Dataset, Revision, ServiceError};
use crate::web::error::ApiError;
use crate::web::{Shared, multipart};

pub fn routes() -> Routes {
    let files = [
        routes!(create_dataset),
        routes!(add_files),
        routes!(replace_file),
    ]
    .into_iter()
    .fold(Routes::new(), Routes::routes);
    let others = [
        routes!(list_datasets),
        routes!(read_dataset, revise_dataset, delete_dataset),
        routes!(remove_file),
    ];
    others
        .into_iter()
        .fold(files.layer(DefaultBodyLimit::disable()), Routes::routes)
}

#[derive(Serialize, ToSchema)]
#[schema(as = Dataset)]
struct Described<'a> {
    #[serde(flatten)]
    listed: Listed<'a>,
    privacy: &'static str,
    /// The keys of a notes file.
    #[schema(value_type = Object)]
    notes: &'a Notes,
    #[serde(flatten)]
    schema: json::Schema<'a>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = DatasetSummary)]
struct Listed<'a> {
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

fn listed(upload: &Upload) -> Listed<'_> {
    let files = upload.files.iter().map(|file| DatasetFile {
        id: &file.id,
        name: &file.name,
        bytes: file.bytes,
    });
    Listed {
        id: &upload.id,
        name: &upload.name,
        files: files.collect(),
    }
}

fn described(dataset: &Dataset) -> Reply {
    let upload = dataset.upload.as_ref().ok_or(ServiceError::NoDataset)?;
    let schema = json::Schema::new(dataset.schema(), dataset.warnings());
    Ok(Json(Described {
        listed: listed(upload),
        privacy: dataset.privacy().into(),
        notes: &upload.notes,
        schema,
    })
    .into_response())
}

/// For the description only.
#[derive(ToSchema)]
#[expect(dead_code)]
struct Files {
    #[schema(value_type = Vec<String>, format = Binary)]
    file: (),
    /// For a new data set.
    name: Option<String>,
    /// For a new data set: `results` lets the provider see values.
    privacy: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Datasets<'a> {
    datasets: Vec<Listed<'a>>,
}

/// List the uploaded data sets
#[utoipa::path(get, path = "/datasets", responses((status = 200, body = Datasets)))]
async fn list_datasets(State(service): Shared) -> Reply {
    Ok(Json(Datasets {
        datasets: service
            .uploads(&Owner::local())
            .await
            .iter()
            .map(listed)
            .collect(),
    })
    .into_response())
}

/// Upload a data set
#[utoipa::path(post, path = "/datasets", request_body(content = Files, content_type = "multipart/form-data"), responses((status = 200, body = Described)))]
async fn create_dataset(State(service): Shared, request: Request) -> Reply {
    described(&*multipart::create(&service, &Owner::local(), request).await?)
}

/// Read a data set, with how its files were read
#[utoipa::path(get, path = "/datasets/{id}", params(("id" = String, Path)), responses((status = 200, body = Described)))]
async fn read_dataset(State(service): Shared, target: Target) -> Reply {
    described(&*service.data(&Owner::local(), Some(&target.id)).await?)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct DatasetChanges {
    name: Option<String>,
    #[schema(value_type = Option<String>)]
    privacy: Option<Privacy>,
    /// The keys of a notes file. They replace the notes as a whole.
    #[schema(value_type = Option<Object>)]
    notes: Option<Notes>,
}

/// Change a data set's name, privacy mode or notes
#[utoipa::path(patch, path = "/datasets/{id}", params(("id" = String, Path)), request_body = DatasetChanges, responses((status = 200, body = Described)))]
async fn revise_dataset(
    State(service): Shared,
    target: Target,
    Body(changes): Body<DatasetChanges>,
) -> Reply {
    let DatasetChanges {
        name,
        privacy,
        notes,
    } = changes;
    let notes = notes.map(|new| Box::new(|old: &mut Notes| *old = new) as _);
    described(
        &*service
            .revise_upload(
                &Owner::local(),
                &target.id,
                Revision {
                    name,
                    privacy,
                    notes,
                },
            )
            .await?,
    )
}

/// Delete a data set, with its files and saved questions
#[utoipa::path(delete, path = "/datasets/{id}", params(("id" = String, Path)), responses((status = 204)))]
async fn delete_dataset(State(service): Shared, target: Target) -> Result<StatusCode, ApiError> {
    service.delete_upload(&Owner::local(), &target.id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Add files; each replaces any that has its name
#[utoipa::path(post, path = "/datasets/{id}/files", params(("id" = String, Path)), request_body(content = Files, content_type = "multipart/form-data"), responses((status = 200, body = Described)))]
async fn add_files(State(service): Shared, target: Target, request: Request) -> Reply {
    described(&*multipart::add(&service, &Owner::local(), &target.id, None, request).await?)
}

/// Replace a file, keeping its table's name
#[utoipa::path(put, path = "/datasets/{id}/files/{file}", params(("id" = String, Path), ("file" = String, Path)), request_body(content = Files, content_type = "multipart/form-data"), responses((status = 200, body = Described)))]
async fn replace_file(State(service): Shared, target: Target, request: Request) -> Reply {
    described(
        &*multipart::add(
            &service,
            &Owner::local(),
            &target.id,
            Some(target.file),
            request,
        )
        .await?,
    )
}

/// Remove a file
#[utoipa::path(delete, path = "/datasets/{id}/files/{file}", params(("id" = String, Path), ("file" = String, Path)), responses((status = 200, body = Described)))]
async fn remove_file(State(service): Shared, target: Target) -> Reply {
    described(
        &*service
            .remove_file(&Owner::local(), &target.id, target.file)
            .await?,
    )
}
