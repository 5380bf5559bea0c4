//! The forms that pin an answer to a report, and the page that arranges one.

use axum::Router;
use axum::extract::{Form, Path, Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use leptos::prelude::*;
use serde::Deserialize;

use super::chat::{return_to_conversation, return_to_welcome, show_welcome_error};
use super::visitor::Visitor;
use crate::domain::{Report, Right, Upload};
use crate::service::{BlockEdit, Service, ServiceError, StepChart};
use crate::ui::{ReportEditor, paths};
use crate::web::error::{notice, status_of};
use crate::web::html::render;
use crate::web::{AppRouter, AppState};

pub fn routes() -> AppRouter {
    Router::new()
        .route(&paths::turn("{id}", "{turn}", "pin"), post(pin))
        .route(&paths::in_report("{id}", "edit"), get(editor))
        .route(&paths::in_report("{id}", "title"), post(rename))
        .route(&paths::in_report("{id}", "blocks"), post(add_text))
        .route(&paths::block("{id}", "{block}"), post(edit_block))
        .route(&paths::in_report("{id}", "restore"), post(restore))
        .route(&paths::in_report("{id}", "delete"), post(delete))
}

/// Each handler reads the fields that its form has.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    /// The id of the report to pin to. Without it, a new one gets the title.
    report: Option<String>,
    title: Option<String>,
    text: Option<String>,
    seen_title: String,
    seen_text: String,
    /// A JSON list, or nothing.
    charts: String,
    key: Option<String>,
    /// The position that either button moves a block to.
    #[serde(alias = "down")]
    up: Option<usize>,
    fixed: Option<bool>,
    remove: bool,
    /// The id of what has just been saved.
    saved: Option<String>,
}

async fn pin(
    State(service): AppState,
    visitor: Visitor,
    Path((id, turn_id)): Path<(String, String)>,
    Form(fields): Form<Fields>,
) -> Response {
    let (reports, principal) = (&service.reports, &visitor.principal);
    let pin = async {
        let charts: Vec<StepChart> = serde_json::from_str(&fields.charts).unwrap_or_default();
        let (block, dataset_id) = reports
            .block_of_turn(principal, &id, &turn_id, "", &charts)
            .await?;
        let report_id = match fields.report {
            Some(report_id) => report_id,
            None => {
                let title = fields.title.unwrap_or_default();
                let new_id = visitor.id_for(fields.key.as_deref(), &title);
                reports
                    .create(principal, new_id, &title, dataset_id.clone())
                    .await?
                    .id
            }
        };
        reports
            .pin(principal, &report_id, (block, dataset_id), false)
            .await
    };
    let outcome = pin.await;
    return_to_conversation(&service, &visitor, id, outcome).await
}

async fn editor(
    State(service): AppState,
    visitor: Visitor,
    Path(id): Path<String>,
    Query(fields): Query<Fields>,
) -> Response {
    show(&service, &visitor, &id, fields.saved, None).await
}

async fn show(
    service: &Service,
    visitor: &Visitor,
    id: &str,
    saved: Option<String>,
    error: Option<ServiceError>,
) -> Response {
    let (report, is_owner) = match service
        .reports
        .read_for(&visitor.principal, id, Right::Edit)
        .await
    {
        Ok(held) => (held.item, held.right == Right::Own),
        Err(error) => return show_welcome_error(service, visitor, None, error).await,
    };
    let outlook = service.reports.outlook(&visitor.principal, &report).await;
    let timings = outlook.map(|outlook| outlook.timings).unwrap_or_default();
    let t = visitor.t;
    let status = error.as_ref().map_or(StatusCode::OK, status_of);
    let notice = error.map(|error| notice(t, &error));
    let html = render(move || {
        view! { <ReportEditor t report is_owner timings notice saved /> }.into_any()
    })
    .await;
    (status, html).into_response()
}

/// `saved` is the id of what the page is to mark as saved.
async fn return_to_editor(
    service: &Service,
    visitor: &Visitor,
    id: &str,
    saved: &str,
    outcome: Result<Report, ServiceError>,
) -> Response {
    match outcome {
        Ok(report) => Redirect::to(&paths::with_parameter(
            paths::in_report(&report.id, "edit"),
            "saved",
            saved,
        ))
        .into_response(),
        Err(error) => show(service, visitor, id, None, Some(error)).await,
    }
}

async fn rename(
    State(service): AppState,
    visitor: Visitor,
    Path(id): Path<String>,
    Form(fields): Form<Fields>,
) -> Response {
    let outcome = service
        .reports
        .rename(&visitor.principal, &id, &fields.title.unwrap_or_default())
        .await;
    return_to_editor(&service, &visitor, &id, &id, outcome).await
}

async fn add_text(
    State(service): AppState,
    visitor: Visitor,
    Path(id): Path<String>,
    Form(fields): Form<Fields>,
) -> Response {
    let [title, text] = [fields.title, fields.text].map(Option::unwrap_or_default);
    let outcome = service
        .reports
        .add_text(&visitor.principal, &id, &title, &text)
        .await;
    return_to_editor(&service, &visitor, &id, "", outcome).await
}

async fn edit_block(
    State(service): AppState,
    visitor: Visitor,
    Path((id, block_id)): Path<(String, String)>,
    Form(fields): Form<Fields>,
) -> Response {
    let (reports, principal) = (&service.reports, &visitor.principal);
    let saved = if fields.title.is_some() {
        &block_id
    } else {
        ""
    };
    let edit = BlockEdit {
        title: fields.title,
        text: fields.text,
        is_fixed: fields.fixed,
        position: fields.up,
        seen: Some([fields.seen_title, fields.seen_text]),
    };
    let outcome = match fields.remove {
        true => reports.remove_block(principal, &id, &block_id).await,
        false => reports.edit_block(principal, &id, &block_id, edit).await,
    };
    return_to_editor(&service, &visitor, &id, saved, outcome).await
}

async fn restore(State(service): AppState, visitor: Visitor, Path(id): Path<String>) -> Response {
    let outcome = service.reports.restore_block(&visitor.principal, &id).await;
    return_to_editor(&service, &visitor, &id, "", outcome).await
}

async fn delete(State(service): AppState, visitor: Visitor, Path(id): Path<String>) -> Response {
    let report = service.reports.read(&visitor.principal, &id).await.ok();
    let upload_id = report.and_then(|report| Upload::id_in(&report.item.dataset).map(String::from));
    let outcome = service.reports.delete(&visitor.principal, &id).await;
    return_to_welcome(&service, &visitor, upload_id, outcome).await
}
