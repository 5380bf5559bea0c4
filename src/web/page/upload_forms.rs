//! The forms that create, change and delete an upload.

use axum::extract::{DefaultBodyLimit, Form, Path, Request, State};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;

use super::chat::{redirect_to_welcome, return_to_welcome, show_welcome_error};
use super::data::{self, return_to_upload};
use super::visitor::Visitor;
use crate::domain::{Notes, Principal, Privacy, Wording};
use crate::service::{Progress, Revision, ServiceError};
use crate::ui::paths;
use crate::web::{AppRouter, AppState, multipart};

/// An upload's id and a file's id.
type FilePath = Path<(String, String)>;

pub fn routes() -> AppRouter {
    // The routes that receive files are limited by `--max-upload-size` instead.
    let receiving_files = Router::new()
        .route(paths::UPLOADS, post(create))
        .route(&paths::upload("{id}", "files"), post(add_files))
        .route(
            &paths::upload_file("{id}", "{file}", "replace"),
            post(replace_file),
        )
        .layer(DefaultBodyLimit::disable());
    receiving_files
        .route(paths::UPLOAD_PROGRESS, get(progress))
        .route(
            &paths::upload_file("{id}", "{file}", "delete"),
            post(remove_file),
        )
        .route(&paths::upload("{id}", "notes"), post(describe_upload))
        .route(&paths::upload("{id}", "table"), post(describe_table))
        .route(&paths::upload("{id}", "delete"), post(delete))
}

async fn progress(State(service): AppState, principal: Principal) -> Json<Option<Progress>> {
    Json(service.uploads.progress(&principal))
}

async fn create(State(service): AppState, visitor: Visitor, request: Request) -> Response {
    match multipart::create_upload(&service, &visitor.principal, request).await {
        Ok(dataset) => redirect_to_welcome(dataset.upload().map(|upload| upload.id.as_str())),
        Err(error) => show_welcome_error(&service, &visitor, None, error).await,
    }
}

async fn add_files(
    State(service): AppState,
    visitor: Visitor,
    Path(id): Path<String>,
    request: Request,
) -> Response {
    let outcome = multipart::add_files(&service, &visitor.principal, &id, None, request).await;
    return_to_upload(&service, &visitor, &id, None, outcome).await
}

async fn replace_file(
    State(service): AppState,
    visitor: Visitor,
    Path((id, file_id)): FilePath,
    request: Request,
) -> Response {
    let principal = &visitor.principal;
    let outcome = multipart::add_files(&service, principal, &id, Some(file_id), request).await;
    return_to_upload(&service, &visitor, &id, None, outcome).await
}

async fn remove_file(
    State(service): AppState,
    visitor: Visitor,
    Path((id, file_id)): FilePath,
) -> Response {
    let outcome = service
        .uploads
        .remove_file(&visitor.principal, &id, file_id)
        .await;
    return_to_upload(&service, &visitor, &id, None, outcome).await
}

async fn delete(State(service): AppState, visitor: Visitor, Path(id): Path<String>) -> Response {
    let outcome = service.uploads.delete(&visitor.principal, &id).await;
    return_to_welcome(&service, &visitor, None, outcome).await
}

#[derive(Deserialize)]
struct UploadFields {
    name: String,
    description: String,
    /// One entry on each line.
    glossary: String,
    privacy: Option<Privacy>,
}

async fn describe_upload(
    State(service): AppState,
    visitor: Visitor,
    Path(id): Path<String>,
    Form(fields): Form<UploadFields>,
) -> Response {
    let description = wording(&fields.description);
    let lines = fields.glossary.lines();
    let glossary = lines.filter_map(glossary_entry).collect();
    let revision = Revision {
        name: Some(fields.name),
        privacy: fields.privacy,
        notes: Some(Box::new(move |notes| {
            notes.description = description;
            notes.glossary = glossary;
        })),
    };
    let outcome = service
        .uploads
        .revise(&visitor.principal, &id, revision)
        .await;
    return_to_upload(&service, &visitor, &id, None, outcome).await
}

/// Reads `term = meaning` or `term: meaning`. A line with neither sign is kept as a term with no meaning, which shows
/// the person what is missing.
fn glossary_entry(line: &str) -> Option<(String, String)> {
    if line.trim().is_empty() {
        return None;
    }
    let (term, meaning) = line.split_once(['=', ':']).unwrap_or((line, ""));
    Some((term.trim().to_owned(), meaning.trim().to_owned()))
}

/// Names and values in the order of the form, because the same names come again for each column.
type TableFields = Vec<(String, String)>;

async fn describe_table(
    State(service): AppState,
    visitor: Visitor,
    Path(id): Path<String>,
    Form(fields): Form<TableFields>,
) -> Response {
    let Some((_, table)) = fields.iter().find(|(name, _)| name == "table").cloned() else {
        return data::show(
            &service,
            &visitor,
            Some(&id),
            None,
            Some(ServiceError::BadForm),
        )
        .await;
    };
    let edited_table = table.clone();
    let revision = Revision {
        notes: Some(Box::new(move |notes| {
            apply_table_fields(notes, &edited_table, fields)
        })),
        ..Revision::default()
    };
    let outcome = service
        .uploads
        .revise(&visitor.principal, &id, revision)
        .await;
    return_to_upload(&service, &visitor, &id, Some(table), outcome).await
}

/// The fields of a column come after the `column` field that names it.
fn apply_table_fields(notes: &mut Notes, table: &str, fields: TableFields) {
    let mut column = String::new();
    for (name, value) in fields {
        match name.as_str() {
            "description" => notes.table_mut(table).description = wording(&value),
            "header_row" => notes.table_mut(table).header_row = value.parse().ok(),
            "keep_totals" => notes.table_mut(table).keep_totals = value.parse().ok(),
            "one_row_per_month" => notes.table_mut(table).one_row_per_month = value == "true",
            "column" => column = value,
            "about" => notes.column_mut(table, &column).description = wording(&value),
            "unit" => notes.column_mut(table, &column).unit = non_blank(&value).map(String::from),
            "read_as" => notes.column_mut(table, &column).read_as = value.parse().ok(),
            _ => {}
        }
    }
    notes.prune();
}

fn wording(text: &str) -> Option<Wording> {
    let text = non_blank(text)?;
    Some(Wording::Plain(text.replace("\r\n", "\n")))
}

fn non_blank(text: &str) -> Option<&str> {
    match text.trim() {
        "" => None,
        trimmed => Some(trimmed),
    }
}
