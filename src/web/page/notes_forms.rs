//! The forms that describe an upload and its tables.
//!
//! Only the fields that the person changed are saved, so a page that was opened before another change leaves that
//! change alone. If both changed the same field, nothing is saved.

use axum::Router;
use axum::extract::{Form, Path, State};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::post;

use super::data::{self, Content};
use super::visitor::Visitor;
use crate::domain::{DefinitionField, Language, TableField, Upload, Wording, glossary, seen_mark};
use crate::service::{OnLoss, Revision, Service, ServiceError};
use crate::ui::{Edit, NotesForm, paths};
use crate::web::{AppRouter, AppState};

/// Names and values in the order of the form, because the same names come again for each column.
type Fields = Vec<(String, String)>;

pub fn routes() -> AppRouter {
    Router::new()
        .route(&paths::upload("{id}", "notes"), post(describe_upload))
        .route(&paths::upload("{id}", "table"), post(describe_table))
        .route(&paths::upload("{id}", "definitions"), post(define))
}

async fn describe_upload(
    State(service): AppState,
    visitor: Visitor,
    Path(id): Path<String>,
    Form(fields): Form<Fields>,
) -> Response {
    let edits = edits(fields);
    let revision = upload_revision(edits.clone(), visitor.t.language());
    save(
        &service,
        &visitor,
        &id,
        NotesForm::Upload,
        None,
        edits,
        revision,
    )
    .await
}

async fn define(
    State(service): AppState,
    visitor: Visitor,
    Path(id): Path<String>,
    Form(fields): Form<Fields>,
) -> Response {
    let edits = edits(fields);
    let (checked, written) = (edits.clone(), edits.clone());
    let revision = Revision {
        precondition: Some(Box::new(move |upload| {
            check_unchanged(&checked, |edit| {
                Some(
                    edit.name
                        .parse::<DefinitionField>()
                        .ok()?
                        .read(&upload.notes, &edit.item),
                )
            })
        })),
        notes: Some(Box::new(move |notes| {
            for edit in written {
                if let Ok(field) = edit.name.parse::<DefinitionField>() {
                    field.write(notes, &edit.item, &edit.value);
                }
            }
            notes.settle_metrics();
        })),
        ..Revision::default()
    };
    save(
        &service,
        &visitor,
        &id,
        NotesForm::Definitions,
        None,
        edits,
        Ok(revision),
    )
    .await
}

fn upload_revision(edits: Vec<Edit>, language: Language) -> Result<Revision, ServiceError> {
    let typed = |name: &str| {
        edits
            .iter()
            .find(|edit| edit.name == name)
            .map(|edit| edit.value.as_str())
    };
    let description = typed("description").map(Wording::typed);
    let glossary = typed("glossary").map(glossary::parse).transpose()?;
    let privacy = typed("privacy")
        .map(str::parse)
        .transpose()
        .map_err(|_| ServiceError::BadForm)?;
    let name = typed("name").map(String::from);
    let stored = move |upload: &Upload, edit: &Edit| match edit.name.as_str() {
        "name" => Some(upload.name.clone()),
        "description" => Some(
            upload
                .notes
                .description
                .as_ref()
                .map_or("", |text| text.text(language))
                .into(),
        ),
        "glossary" => Some(glossary::to_text(&upload.notes.glossary)),
        // The privacy mode has two values, so whoever else changed it made the same choice.
        _ => None,
    };
    Ok(Revision {
        name,
        privacy,
        notes: Some(Box::new(move |notes| {
            if let Some(description) = description {
                notes.description = description;
            }
            if let Some(glossary) = glossary {
                notes.glossary = glossary;
            }
        })),
        precondition: Some(Box::new(move |upload| {
            check_unchanged(&edits, |edit| stored(upload, edit))
        })),
        ..Revision::default()
    })
}

async fn describe_table(
    State(service): AppState,
    visitor: Visitor,
    Path(id): Path<String>,
    Form(fields): Form<Fields>,
) -> Response {
    let table = fields
        .iter()
        .find(|(name, _)| name == "table")
        .map(|(_, table)| table.clone());
    let edits = edits(fields);
    let revision = table
        .clone()
        .map(|table| table_revision(table, edits.clone(), visitor.t.language()));
    save(
        &service,
        &visitor,
        &id,
        NotesForm::Table,
        table,
        edits,
        revision.ok_or(ServiceError::BadForm),
    )
    .await
}

fn table_revision(table: String, mut edits: Vec<Edit>, language: Language) -> Revision {
    // Rows that read the same have one choice, whichever of them it is made on.
    edits.sort_by_key(|edit| !edit.value.is_empty());
    let (checked_table, checked_edits) = (table.clone(), edits.clone());
    let check = move |upload: &Upload| {
        check_unchanged(&checked_edits, |edit| {
            let field: TableField = edit.name.parse().ok()?;
            Some(field.read(&upload.notes, &checked_table, &edit.item, language))
        })
    };
    Revision {
        notes: Some(Box::new(move |notes| {
            for edit in edits {
                if let Ok(field) = edit.name.parse::<TableField>() {
                    field.write(notes, &table, &edit.item, &edit.value);
                }
            }
            notes.prune();
        })),
        precondition: Some(Box::new(check)),
        ..Revision::default()
    }
}

/// The fields whose text is not the one that was shown. A field comes after its `seen`, and after the `column` or the
/// `row` that it is about.
fn edits(fields: Fields) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut item = String::new();
    let mut seen = None;
    for (name, value) in fields {
        match name.as_str() {
            "table" => {}
            "column" | "row" => item = value,
            "seen" => seen = Some(value),
            _ => {
                let seen = seen.take();
                let has_item = name
                    .parse()
                    .is_ok_and(|field: TableField| !field.is_about_whole_table())
                    || name.parse().is_ok_and(DefinitionField::is_about_a_metric);
                if seen != Some(seen_mark(&value)) {
                    let item = if has_item {
                        item.clone()
                    } else {
                        String::new()
                    };
                    edits.push(Edit {
                        name,
                        item,
                        value,
                        seen,
                    });
                }
            }
        }
    }
    edits
}

/// `stored` gives the text that an edit's field has now.
fn check_unchanged(
    edits: &[Edit],
    stored: impl Fn(&Edit) -> Option<String>,
) -> Result<(), ServiceError> {
    for edit in edits {
        let (Some(seen), Some(now)) = (&edit.seen, stored(edit)) else {
            continue;
        };
        if ![seen, &seen_mark(&edit.value)].contains(&&seen_mark(&now)) {
            // The value of a list of choices would mean nothing to a reader.
            let is_text = [
                "name",
                "description",
                "glossary",
                "about",
                "unit",
                "joins",
                "metric_names",
                "metric_sql",
            ]
            .contains(&edit.name.as_str());
            return Err(ServiceError::ChangedMeanwhile(if is_text {
                now
            } else {
                String::new()
            }));
        }
    }
    Ok(())
}

async fn save(
    service: &Service,
    visitor: &Visitor,
    id: &str,
    form: NotesForm,
    table: Option<String>,
    edits: Vec<Edit>,
    revision: Result<Revision, ServiceError>,
) -> Response {
    let outcome = match revision {
        Ok(revision) => {
            service
                .uploads
                .revise(&visitor.principal, id, revision, OnLoss::Ask)
                .await
        }
        Err(error) => Err(error),
    };
    let Err(error) = outcome else {
        let page = paths::data_table(Some(id), table.as_deref());
        return Redirect::to(&paths::with_parameter(page, "saved", form.into())).into_response();
    };
    let content = Content {
        table,
        error: Some(error),
        sent: Some((form, edits)),
    };
    data::show(service, visitor, Some(id), content).await
}
