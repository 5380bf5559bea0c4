//! The page of a data set, and the forms that change an upload.

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Form, Path, Query, Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use leptos::prelude::*;
use serde::Deserialize;

use super::error::{notice, status_of};
use super::forms::back;
use super::pages::render;
use super::visitor::Visitor;
use super::{Shared, multipart};
use crate::domain::{Notes, Owner, Privacy, Wording};
use crate::service::{Dataset, Revision, Service, ServiceError};
use crate::ui::{DataPage, DataView, UploadOffer, paths};

type FilePath = Path<(String, String)>;

pub fn routes() -> Router<Arc<Service>> {
    // They have a limit of their own.
    let files = Router::new()
        .route(paths::UPLOADS, post(create))
        .route(&paths::upload("{id}", "files"), post(add_files))
        .route(
            &paths::upload_file("{id}", "{file}", "replace"),
            post(replace_file),
        )
        .layer(DefaultBodyLimit::disable());
    files
        .route(paths::UPLOADS, get(page))
        .route(&paths::data_table(Some("{id}"), None), get(page))
        .route(paths::UPLOAD_PROGRESS, get(progress))
        .route(
            &paths::upload_file("{id}", "{file}", "delete"),
            post(remove_file),
        )
        .route(&paths::upload("{id}", "notes"), post(describe))
        .route(&paths::upload("{id}", "table"), post(describe_table))
        .route(&paths::upload("{id}", "delete"), post(delete))
}

pub fn offer(service: &Service) -> Option<UploadOffer> {
    let (uploads, privacy) = (&service.settings.uploads, service.settings.model.privacy);
    uploads.are_on.then(|| UploadOffer {
        recipient: service.model.recipient(),
        privacy,
        max_bytes: uploads.max_upload_size,
    })
}

/// An upload that no longer loads is still shown, with no tables, so that it can be mended or deleted.
pub async fn view(
    service: &Service,
    owner: &Owner,
    upload: Option<&str>,
    dataset: Option<&Dataset>,
) -> DataView {
    match (dataset, upload) {
        (Some(dataset), _) => DataView {
            upload: dataset.upload.clone(),
            schema: dataset.schema().clone(),
            notes: dataset.notes.clone(),
            warnings: dataset.warnings(),
            privacy: dataset.privacy(),
        },
        (None, id) => {
            let upload = service.upload(owner, id.unwrap_or_default()).await.ok();
            DataView {
                upload,
                schema: Arc::default(),
                notes: Arc::default(),
                warnings: Vec::new(),
                privacy: Privacy::Schema,
            }
        }
    }
}

#[derive(Deserialize)]
struct Choice {
    table: Option<String>,
}

async fn page(
    State(service): Shared,
    visitor: Visitor,
    id: Option<Path<String>>,
    Query(choice): Query<Choice>,
) -> Response {
    show(
        &service,
        &visitor,
        id.as_ref().map(|id| id.as_str()),
        choice.table,
        None,
    )
    .await
}

async fn show(
    service: &Arc<Service>,
    visitor: &Visitor,
    id: Option<&str>,
    table: Option<String>,
    mut error: Option<ServiceError>,
) -> Response {
    let dataset = service
        .data(&visitor.owner, id)
        .await
        .map_err(|cause| error = error.take().or(Some(cause)))
        .ok();
    let data = view(service, &visitor.owner, id, dataset.as_deref()).await;
    if id.is_some() && data.upload.is_none() {
        return back(service, visitor, None, error).await;
    }
    let (t, offer, status) = (
        visitor.t,
        offer(service),
        error.as_ref().map_or(StatusCode::OK, status_of),
    );
    let notice = error.map(|error| notice(t, &error));
    (
        status,
        render(move || view! { <DataPage t data table offer notice /> }.into_any()).await,
    )
        .into_response()
}

async fn after<T>(
    service: &Arc<Service>,
    visitor: &Visitor,
    id: &str,
    table: Option<String>,
    outcome: Result<T, ServiceError>,
) -> Response {
    match outcome {
        Ok(_) => Redirect::to(&paths::data_table(Some(id), table.as_deref())).into_response(),
        Err(error) => show(service, visitor, Some(id), table, Some(error)).await,
    }
}

async fn progress(State(service): Shared, visitor: Visitor) -> Response {
    axum::Json(service.loading(&visitor.owner)).into_response()
}

async fn create(State(service): Shared, visitor: Visitor, request: Request) -> Response {
    match multipart::create(&service, &visitor.owner, request).await {
        Ok(dataset) => Redirect::to(&paths::welcome(
            dataset.upload.as_ref().map(|upload| &*upload.id),
        ))
        .into_response(),
        Err(error) => back(&service, &visitor, None, Some(error)).await,
    }
}

async fn add_files(
    State(service): Shared,
    visitor: Visitor,
    Path(id): Path<String>,
    request: Request,
) -> Response {
    after(
        &service,
        &visitor,
        &id,
        None,
        multipart::add(&service, &visitor.owner, &id, None, request).await,
    )
    .await
}

async fn replace_file(
    State(service): Shared,
    visitor: Visitor,
    Path((id, file)): FilePath,
    request: Request,
) -> Response {
    after(
        &service,
        &visitor,
        &id,
        None,
        multipart::add(&service, &visitor.owner, &id, Some(file), request).await,
    )
    .await
}

async fn remove_file(
    State(service): Shared,
    visitor: Visitor,
    Path((id, file)): FilePath,
) -> Response {
    after(
        &service,
        &visitor,
        &id,
        None,
        service.remove_file(&visitor.owner, &id, file).await,
    )
    .await
}

async fn delete(State(service): Shared, visitor: Visitor, Path(id): Path<String>) -> Response {
    back(
        &service,
        &visitor,
        None,
        service.delete_upload(&visitor.owner, &id).await.err(),
    )
    .await
}

#[derive(Deserialize)]
struct About {
    name: String,
    description: String,
    glossary: String,
    privacy: Option<Privacy>,
}

async fn describe(
    State(service): Shared,
    visitor: Visitor,
    Path(id): Path<String>,
    Form(about): Form<About>,
) -> Response {
    let About {
        name,
        description,
        glossary,
        privacy,
    } = about;
    let edit = move |notes: &mut Notes| {
        notes.description = wording(&description);
        // A line with no sign is kept as a term with no meaning, which shows the person what is missing.
        let entry = |line: &str| {
            let (term, meaning) = line.split_once(['=', ':']).unwrap_or((line, ""));
            (term.trim().to_owned(), meaning.trim().to_owned())
        };
        notes.glossary = glossary
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(entry)
            .collect();
    };
    let revision = Revision {
        name: Some(name),
        privacy,
        notes: Some(Box::new(edit)),
    };
    after(
        &service,
        &visitor,
        &id,
        None,
        service.revise_upload(&visitor.owner, &id, revision).await,
    )
    .await
}

/// The fields of a column follow the one that names it.
async fn describe_table(
    State(service): Shared,
    visitor: Visitor,
    Path(id): Path<String>,
    Form(fields): Form<Vec<(String, String)>>,
) -> Response {
    let Some((_, table)) = fields.iter().find(|(name, _)| name == "table").cloned() else {
        return show(
            &service,
            &visitor,
            Some(&id),
            None,
            Some(ServiceError::BadForm),
        )
        .await;
    };
    let shown = Some(table.clone());
    let edit = move |notes: &mut Notes| {
        let mut column = String::new();
        for (name, value) in fields {
            match name.as_str() {
                "description" => notes.table_mut(&table).description = wording(&value),
                "header_row" => notes.table_mut(&table).header_row = value.parse().ok(),
                "keep_totals" => notes.table_mut(&table).keep_totals = value.parse().ok(),
                "one_row_per_month" => notes.table_mut(&table).one_row_per_month = value == "true",
                "column" => column = value,
                "about" => notes.column_mut(&table, &column).description = wording(&value),
                "unit" => {
                    notes.column_mut(&table, &column).unit =
                        Some(value.trim().into()).filter(|unit: &String| !unit.is_empty())
                }
                "read_as" => notes.column_mut(&table, &column).read_as = value.parse().ok(),
                _ => {}
            }
        }
        notes.prune();
    };
    let revision = Revision {
        notes: Some(Box::new(edit)),
        ..Revision::default()
    };
    after(
        &service,
        &visitor,
        &id,
        shown,
        service.revise_upload(&visitor.owner, &id, revision).await,
    )
    .await
}

fn wording(text: &str) -> Option<Wording> {
    Some(text.trim())
        .filter(|text| !text.is_empty())
        .map(|text| Wording::Plain(text.replace("\r\n", "\n")))
}
