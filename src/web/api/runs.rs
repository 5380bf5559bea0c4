//! The runs of a report.

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::extract::{ApiPath, ApiQuery, JsonBody};
use super::{ApiResult, ApiRouter};
use crate::domain::Principal;
use crate::render::json::{Run, RunSummary};
use crate::scheduling::sized;
use crate::service::{RunRequest, Service};
use crate::web::AppState;
use crate::web::headers::{remote_parent, translator};
use crate::web::report_files::{self, ReportFormatChoice};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(start_run, list_runs))
        .routes(routes!(read_run, delete_run))
        .routes(routes!(export_run))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct RunPath {
    id: String,
    run: String,
}

async fn reply(
    service: &Service,
    principal: &Principal,
    headers: &HeaderMap,
    id: &str,
    run_id: &str,
) -> ApiResult {
    let results = service.reports.results(principal, id, run_id).await?;
    let changed_tables = service
        .reports
        .changed_tables(principal, &results.run)
        .await;
    let t = translator(headers);
    Ok(sized(results.table_bytes(), move || {
        Json(Run::new(&results, changed_tables, t)).into_response()
    })
    .await)
}

#[derive(Deserialize, ToSchema)]
struct NewRun {
    /// Such as `2026-12`, `2026-Q3` or `2026`. By default, the latest that the data reaches.
    period: Option<String>,
    /// With `false`, no model is asked to comment.
    commentary: Option<bool>,
}

/// Run a report, and wait for it to end
#[utoipa::path(post, path = "/reports/{id}/runs", params(("id" = String, Path)), request_body = NewRun, responses((status = 200, body = Run)))]
async fn start_run(
    State(service): AppState,
    principal: Principal,
    headers: HeaderMap,
    ApiPath(id): ApiPath<String>,
    JsonBody(body): JsonBody<NewRun>,
) -> ApiResult {
    let request = RunRequest {
        period: body.period,
        wants_commentary: body.commentary.unwrap_or(true),
        id: None,
        parent: remote_parent(&headers),
    };
    let run_id = service
        .reports
        .start_run(&principal, &id, request)
        .await?
        .ended()
        .await;
    reply(&service, &principal, &headers, &id, &run_id).await
}

#[derive(Serialize, ToSchema)]
struct Runs<'a> {
    runs: Vec<RunSummary<'a>>,
}

/// List the runs of a report, the latest first
#[utoipa::path(get, path = "/reports/{id}/runs", params(("id" = String, Path)), responses((status = 200, body = Runs)))]
async fn list_runs(
    State(service): AppState,
    principal: Principal,
    ApiPath(id): ApiPath<String>,
) -> ApiResult {
    let listed = service.reports.runs(&principal, &id).await?;
    Ok(Json(Runs {
        runs: listed.iter().map(RunSummary::from).collect(),
    })
    .into_response())
}

/// Read a run as it was made
#[utoipa::path(get, path = "/reports/{id}/runs/{run}", params(RunPath), responses((status = 200, body = Run)))]
async fn read_run(
    State(service): AppState,
    principal: Principal,
    headers: HeaderMap,
    ApiPath(path): ApiPath<RunPath>,
) -> ApiResult {
    reply(&service, &principal, &headers, &path.id, &path.run).await
}

/// Delete a run
#[utoipa::path(delete, path = "/reports/{id}/runs/{run}", params(RunPath), responses((status = 204)))]
async fn delete_run(
    State(service): AppState,
    principal: Principal,
    ApiPath(path): ApiPath<RunPath>,
) -> ApiResult<StatusCode> {
    service
        .reports
        .delete_run(&principal, &path.id, &path.run)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Download a run, as a workbook or as one HTML file
#[utoipa::path(get, path = "/reports/{id}/runs/{run}/export", params(RunPath, ReportFormatChoice), responses((status = 200, description = "The file")))]
async fn export_run(
    State(service): AppState,
    principal: Principal,
    headers: HeaderMap,
    ApiPath(path): ApiPath<RunPath>,
    ApiQuery(choice): ApiQuery<ReportFormatChoice>,
) -> ApiResult {
    Ok(report_files::download(
        &service,
        &principal,
        &path.id,
        &path.run,
        choice.format,
        translator(&headers),
    )
    .await?)
}
