//! The forms that create, change and delete an upload.

use std::collections::HashSet;

use axum::extract::{DefaultBodyLimit, Form, Path, Request, State};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;

use super::chat::{redirect_to_welcome, return_to_welcome, show_welcome_error};
use super::data::{self, return_to_upload};
use super::visitor::Visitor;
use crate::domain::{Notes, Orphan, Principal, Privacy, Wording};
use crate::service::{OnLoss, Progress, Revision, ServiceError};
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
        .route(&paths::upload("{id}", "orphan"), post(bequeath))
        .route(&paths::upload("{id}", "confirm"), post(confirm))
        .route(&paths::upload("{id}", "cancel"), post(cancel))
        .route(&paths::upload("{id}", "undo"), post(undo))
        .route(&paths::upload("{id}", "delete"), post(delete))
}

async fn progress(State(service): AppState, principal: Principal) -> Json<Option<Progress>> {
    Json(service.uploads.progress(&principal))
}

async fn create(State(service): AppState, visitor: Visitor, request: Request) -> Response {
    match multipart::create_upload(&service, &visitor.principal, request).await {
        Ok(dataset) => {
            // The next page shows the main warnings, and does not wait for any.
            dataset.inspected_schema().await;
            redirect_to_welcome(dataset.upload().map(|upload| upload.id.as_str()))
        }
        Err(error) => show_welcome_error(&service, &visitor, None, error).await,
    }
}

async fn add_files(
    State(service): AppState,
    visitor: Visitor,
    Path(id): Path<String>,
    request: Request,
) -> Response {
    let outcome = multipart::add_files(
        &service,
        &visitor.principal,
        &id,
        None,
        OnLoss::Ask,
        request,
    )
    .await;
    return_to_upload(&service, &visitor, &id, None, outcome).await
}

async fn replace_file(
    State(service): AppState,
    visitor: Visitor,
    Path((id, file_id)): FilePath,
    request: Request,
) -> Response {
    let principal = &visitor.principal;
    let outcome = multipart::add_files(
        &service,
        principal,
        &id,
        Some(file_id),
        OnLoss::Ask,
        request,
    )
    .await;
    return_to_upload(&service, &visitor, &id, None, outcome).await
}

async fn remove_file(
    State(service): AppState,
    visitor: Visitor,
    Path((id, file_id)): FilePath,
) -> Response {
    let outcome = service
        .uploads
        .remove_file(&visitor.principal, &id, file_id, OnLoss::Ask)
        .await;
    return_to_upload(&service, &visitor, &id, None, outcome).await
}

async fn delete(State(service): AppState, visitor: Visitor, Path(id): Path<String>) -> Response {
    let outcome = service.uploads.delete(&visitor.principal, &id).await;
    return_to_welcome(&service, &visitor, None, outcome).await
}

async fn confirm(State(service): AppState, visitor: Visitor, Path(id): Path<String>) -> Response {
    let outcome = service.uploads.confirm(&visitor.principal, &id).await;
    return_to_upload(&service, &visitor, &id, None, outcome).await
}

async fn cancel(State(service): AppState, visitor: Visitor, Path(id): Path<String>) -> Response {
    let outcome = service.uploads.cancel(&visitor.principal, &id).await;
    return_to_upload(&service, &visitor, &id, None, outcome).await
}

async fn undo(State(service): AppState, visitor: Visitor, Path(id): Path<String>) -> Response {
    let outcome = service.uploads.undo(&visitor.principal, &id).await;
    return_to_upload(&service, &visitor, &id, None, outcome).await
}

#[derive(Deserialize)]
struct OrphanFields {
    table: String,
    column: Option<String>,
    /// The table or the column that gets the notes. With none, they are deleted.
    heir: Option<String>,
}

async fn bequeath(
    State(service): AppState,
    visitor: Visitor,
    Path(id): Path<String>,
    Form(fields): Form<OrphanFields>,
) -> Response {
    let OrphanFields {
        table,
        column,
        heir,
    } = fields;
    let revision = Revision {
        notes: Some(Box::new(move |notes| {
            notes.bequeath(&Orphan { table, column }, heir.as_deref())
        })),
        ..Revision::default()
    };
    // The notes on the columns that the heir lacks are orphans in turn, and are offered next.
    let outcome = service
        .uploads
        .revise(&visitor.principal, &id, revision, OnLoss::Proceed)
        .await;
    return_to_upload(&service, &visitor, &id, None, outcome).await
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
        .revise(&visitor.principal, &id, revision, OnLoss::Ask)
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
        .revise(&visitor.principal, &id, revision, OnLoss::Ask)
        .await;
    return_to_upload(&service, &visitor, &id, Some(table), outcome).await
}

/// The fields of a column come after the `column` field that names it, and that of a row after `row`.
fn apply_table_fields(notes: &mut Notes, table: &str, fields: TableFields) {
    let mut column = String::new();
    let mut row = String::new();
    let mut seen_rows = HashSet::new();
    for (name, value) in fields {
        match name.as_str() {
            "description" => notes.table_mut(table).description = wording(&value),
            "header_row" => notes.table_mut(table).header_row = value.parse().ok(),
            "keep_totals" => notes.table_mut(table).keep_totals = value.parse().ok(),
            "one_row_per_month" => notes.table_mut(table).one_row_per_month = value == "true",
            "keep_blank_labels" => notes.table_mut(table).keep_blank_labels = value == "true",
            "keep_side_by_side" => notes.table_mut(table).keep_side_by_side = value == "true",
            "keep_apart" => notes.table_mut(table).keep_apart = value == "true",
            "keep_renamed_columns" => notes.table_mut(table).keep_renamed_columns = value == "true",
            "row" => {
                row = value;
                // Rows that read the same have one choice, whichever of them it is made on.
                if seen_rows.insert(row.clone()) {
                    notes.table_mut(table).keep_rows.remove(&row);
                }
            }
            "keep_row" => {
                let choice = value.parse().ok().map(|is_kept| (row.clone(), is_kept));
                notes.table_mut(table).keep_rows.extend(choice);
            }
            "column" => column = value,
            "about" => notes.column_mut(table, &column).description = wording(&value),
            "unit" => notes.column_mut(table, &column).unit = non_blank(&value).map(String::from),
            "merge_spellings" => notes.column_mut(table, &column).merge_spellings = value == "true",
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
