//! The page of a report, and the forms that run it.

use axum::Router;
use axum::extract::{Form, Path, Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use leptos::prelude::*;
use serde::Deserialize;

use super::chat::show_welcome_error;
use super::views::turn_context_on_dataset;
use super::visitor::Visitor;
use crate::domain::{Held, Right, RunResults};
use crate::service::{RunRequest, Service, ServiceError};
use crate::ui::{ReportPage, ReportView, TurnContext, paths};
use crate::web::error::{notice, status_of};
use crate::web::headers::remote_parent;
use crate::web::html::render_with_tables;
use crate::web::report_files::{self, ReportFormatChoice};
use crate::web::{AppRouter, AppState};

/// A report's id and a run's.
type RunPath = Path<(String, String)>;

pub fn routes() -> AppRouter {
    let run = paths::run("{id}", "{run}");
    Router::new()
        .route(&paths::report("{id}"), get(latest_run))
        .route(&paths::in_report("{id}", "runs"), post(start_run))
        .route(&run, get(one_run))
        .route(&format!("{run}/export"), get(export))
        .route(&format!("{run}/delete"), post(delete_run))
}

async fn latest_run(
    State(service): AppState,
    visitor: Visitor,
    Path(id): Path<String>,
) -> Response {
    show(&service, &visitor, &id, None, None).await
}

async fn one_run(
    State(service): AppState,
    visitor: Visitor,
    Path((id, run_id)): RunPath,
) -> Response {
    show(&service, &visitor, &id, Some(&run_id), None).await
}

async fn show(
    service: &Service,
    visitor: &Visitor,
    id: &str,
    run_id: Option<&str>,
    error: Option<ServiceError>,
) -> Response {
    let mut view = match read(service, visitor, id, run_id).await {
        Ok(view) => view,
        Err(error) => return show_welcome_error(service, visitor, None, error).await,
    };
    let status = error.as_ref().map_or(StatusCode::OK, status_of);
    view.notice = error.map(|error| notice(visitor.t, &error)).or(view.notice);
    let table_bytes = view.shown.as_ref().map_or(0, RunResults::table_bytes);
    let html = render_with_tables(table_bytes, move || {
        view! { <ReportPage view /> }.into_any()
    })
    .await;
    (status, html).into_response()
}

async fn read(
    service: &Service,
    visitor: &Visitor,
    id: &str,
    run_id: Option<&str>,
) -> Result<ReportView, ServiceError> {
    let (reports, principal) = (&service.reports, &visitor.principal);
    let Held {
        item: report,
        right,
        ..
    } = reports.read(principal, id).await?;
    let runs = reports.runs(principal, id).await?;
    let run_id = run_id.or(runs.first().map(|run| run.id.as_str()));
    let (mut shown, mut changed_tables) = (None, Vec::new());
    if let Some(run_id) = run_id {
        let results = reports.results(principal, id, run_id).await?;
        changed_tables = reports.changed_tables(principal, &results.run).await;
        shown = Some(results);
    }
    // Its runs can be read without its data, so this does not make the page an error.
    let (period, warning) = match reports.outlook(principal, &report).await {
        Ok(outlook) => (outlook.period, None),
        Err(error) => (None, Some(notice(visitor.t, &error))),
    };
    let context = turn_context_on_dataset(
        service,
        visitor,
        run_id.unwrap_or_default().into(),
        &report.dataset,
    )
    .await;
    let context = TurnContext {
        is_read_only: right == Right::Read,
        ..context
    };
    Ok(ReportView {
        right,
        may_share: visitor.may_share,
        report,
        shown,
        runs,
        period,
        changed_tables,
        notice: warning,
        context,
    })
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    period: Option<String>,
    key: Option<String>,
}

async fn start_run(
    State(service): AppState,
    visitor: Visitor,
    headers: HeaderMap,
    Path(id): Path<String>,
    Form(fields): Form<Fields>,
) -> Response {
    let request = RunRequest {
        id: Some(visitor.id_for(fields.key.as_deref(), &format!("{id} {:?}", fields.period))),
        period: fields.period,
        wants_commentary: true,
        parent: remote_parent(&headers),
    };
    match service
        .reports
        .start_run(&visitor.principal, &id, request)
        .await
    {
        Ok(started) => Redirect::to(&paths::run(&id, &started.id)).into_response(),
        Err(error) => show(&service, &visitor, &id, None, Some(error)).await,
    }
}

async fn export(
    State(service): AppState,
    visitor: Visitor,
    Path((id, run_id)): RunPath,
    Query(choice): Query<ReportFormatChoice>,
) -> Response {
    match report_files::download(
        &service,
        &visitor.principal,
        &id,
        &run_id,
        choice.format,
        visitor.t,
    )
    .await
    {
        Ok(file) => file,
        Err(error) => show(&service, &visitor, &id, Some(&run_id), Some(error)).await,
    }
}

async fn delete_run(
    State(service): AppState,
    visitor: Visitor,
    Path((id, run_id)): RunPath,
) -> Response {
    match service
        .reports
        .delete_run(&visitor.principal, &id, &run_id)
        .await
    {
        Ok(()) => Redirect::to(&paths::report(&id)).into_response(),
        Err(error) => show(&service, &visitor, &id, None, Some(error)).await,
    }
}
