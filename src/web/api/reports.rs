//! Reports, and their blocks.

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::extract::{ApiPath, JsonBody};
use super::{ApiResult, ApiRouter};
use crate::domain::{self, Principal, random_id};
use crate::render::json::Report;
use crate::service::{BlockEdit, Service, StepChart};
use crate::web::AppState;
use crate::web::error::ApiError;
use crate::web::headers::translator;

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(create_report, list_reports))
        .routes(routes!(read_report, rename_report, delete_report))
        .routes(routes!(add_block))
        .routes(routes!(edit_block, remove_block))
}

async fn reply(
    service: &Service,
    principal: &Principal,
    headers: &HeaderMap,
    report: domain::Report,
) -> ApiResult {
    // A report can still be read once its data is gone.
    let outlook = service.reports.outlook(principal, &report).await;
    let timings = outlook.map(|outlook| outlook.timings).unwrap_or_default();
    Ok(Json(Report::new(&report, &timings, translator(headers))).into_response())
}

#[derive(Deserialize, ToSchema)]
struct NewReport {
    title: String,
    /// The id of an upload. Without it, the server's own data is used.
    dataset: Option<String>,
}

/// Start a report
#[utoipa::path(post, path = "/reports", request_body = NewReport, responses((status = 200, body = Report)))]
async fn create_report(
    State(service): AppState,
    principal: Principal,
    headers: HeaderMap,
    JsonBody(body): JsonBody<NewReport>,
) -> ApiResult {
    let dataset_id = service
        .catalog
        .dataset_id(&principal, body.dataset.as_deref())
        .await?;
    let report = service
        .reports
        .create(&principal, random_id(), &body.title, dataset_id)
        .await?;
    Ok(Json(Report::new(&report, &[], translator(&headers))).into_response())
}

#[derive(Serialize, ToSchema)]
struct Reports<'a> {
    reports: Vec<Report<'a>>,
}

/// List your reports, and those that are shared with you
#[utoipa::path(get, path = "/reports", responses((status = 200, body = Reports)))]
async fn list_reports(
    State(service): AppState,
    principal: Principal,
    headers: HeaderMap,
) -> ApiResult {
    let listed = service.reports.list(&principal).await?;
    let reports = listed
        .iter()
        .map(|report| Report::new(&report.item, &[], translator(&headers)))
        .collect();
    Ok(Json(Reports { reports }).into_response())
}

/// Read a report, with how each block was understood
#[utoipa::path(get, path = "/reports/{id}", params(("id" = String, Path)), responses((status = 200, body = Report)))]
async fn read_report(
    State(service): AppState,
    principal: Principal,
    headers: HeaderMap,
    ApiPath(id): ApiPath<String>,
) -> ApiResult {
    let report = service.reports.read(&principal, &id).await?.item;
    reply(&service, &principal, &headers, report).await
}

#[derive(Deserialize, ToSchema)]
struct ReportTitle {
    title: String,
}

/// Rename a report
#[utoipa::path(patch, path = "/reports/{id}", params(("id" = String, Path)), request_body = ReportTitle, responses((status = 200, body = Report)))]
async fn rename_report(
    State(service): AppState,
    principal: Principal,
    headers: HeaderMap,
    ApiPath(id): ApiPath<String>,
    JsonBody(body): JsonBody<ReportTitle>,
) -> ApiResult {
    let report = service.reports.rename(&principal, &id, &body.title).await?;
    reply(&service, &principal, &headers, report).await
}

/// Delete a report, with its runs
#[utoipa::path(delete, path = "/reports/{id}", params(("id" = String, Path)), responses((status = 204)))]
async fn delete_report(
    State(service): AppState,
    principal: Principal,
    ApiPath(id): ApiPath<String>,
) -> ApiResult<StatusCode> {
    service.reports.delete(&principal, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Give a conversation and a turn, or else a text.
#[derive(Deserialize, ToSchema)]
struct NewBlock {
    conversation: Option<String>,
    turn: Option<String>,
    /// Markdown.
    text: Option<String>,
    #[serde(default)]
    title: String,
    /// The charts to use in place of the default ones.
    #[serde(default)]
    charts: Vec<StepChart>,
}

/// Pin an answer to a report, or add a text
#[utoipa::path(post, path = "/reports/{id}/blocks", params(("id" = String, Path)), request_body = NewBlock, responses((status = 200, body = Report)))]
async fn add_block(
    State(service): AppState,
    principal: Principal,
    headers: HeaderMap,
    ApiPath(id): ApiPath<String>,
    JsonBody(body): JsonBody<NewBlock>,
) -> ApiResult {
    let reports = &service.reports;
    let report = match (body.conversation.zip(body.turn), body.text) {
        (Some((conversation, turn)), None) => {
            let pin = reports
                .block_of_turn(&principal, &conversation, &turn, &body.title, &body.charts)
                .await?;
            reports.pin(&principal, &id, pin, true).await?
        }
        (None, Some(text)) => {
            reports
                .add_text(&principal, &id, &body.title, &text)
                .await?
        }
        _ => {
            return Err(ApiError::new(
                StatusCode::BAD_REQUEST,
                "invalid_request",
                "Give a conversation and a turn, or else a text.",
            ));
        }
    };
    reply(&service, &principal, &headers, report).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct BlockPath {
    id: String,
    block: String,
}

#[derive(Deserialize, ToSchema)]
struct BlockChanges {
    title: Option<String>,
    text: Option<String>,
    /// Keep its own period, whatever the run's.
    fixed: Option<bool>,
    /// Counted from 0.
    position: Option<usize>,
}

/// Title a block, move it, or hold it fixed
#[utoipa::path(patch, path = "/reports/{id}/blocks/{block}", params(BlockPath), request_body = BlockChanges, responses((status = 200, body = Report)))]
async fn edit_block(
    State(service): AppState,
    principal: Principal,
    headers: HeaderMap,
    ApiPath(path): ApiPath<BlockPath>,
    JsonBody(body): JsonBody<BlockChanges>,
) -> ApiResult {
    let edit = BlockEdit {
        title: body.title,
        text: body.text,
        is_fixed: body.fixed,
        position: body.position,
        seen: None,
    };
    let report = service
        .reports
        .edit_block(&principal, &path.id, &path.block, edit)
        .await?;
    reply(&service, &principal, &headers, report).await
}

/// Remove a block
#[utoipa::path(delete, path = "/reports/{id}/blocks/{block}", params(BlockPath), responses((status = 200, body = Report)))]
async fn remove_block(
    State(service): AppState,
    principal: Principal,
    headers: HeaderMap,
    ApiPath(path): ApiPath<BlockPath>,
) -> ApiResult {
    let report = service
        .reports
        .remove_block(&principal, &path.id, &path.block)
        .await?;
    reply(&service, &principal, &headers, report).await
}
