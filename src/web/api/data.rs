//! The API's routes that read a data set directly, with no conversation.

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{ApiQuery, DatasetChoice, JsonBody};
use super::{ApiResult, ApiRouter};
use crate::domain::Principal;
use crate::render::json::{About, Table};
use crate::scheduling;
use crate::web::AppState;
use crate::web::error::ErrorBody;
use crate::web::headers::translator;

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(query))
        .routes(routes!(describe_data))
}

#[derive(Deserialize, ToSchema)]
struct Query {
    sql: String,
    /// The id of an upload. Without it, the server's own data is used.
    dataset: Option<String>,
}

/// Run one read-only query
#[utoipa::path(
    post,
    path = "/query",
    request_body = Query,
    responses((status = 200, body = Table), (status = 400, body = ErrorBody)),
)]
async fn query(
    State(service): AppState,
    principal: Principal,
    JsonBody(body): JsonBody<Query>,
) -> ApiResult {
    let upload_id = body.dataset.as_deref();
    let dataset = service.catalog.open(&principal, upload_id).await?;
    let table = dataset.query(&principal, &body.sql).await?;
    let bytes = table.bytes();
    Ok(scheduling::sized(bytes, move || Json(Table::from(&table)).into_response()).await)
}

/// Describe the data, the model and the privacy mode
#[utoipa::path(
    get,
    path = "/data",
    params(DatasetChoice),
    responses((status = 200, body = About)),
)]
async fn describe_data(
    State(service): AppState,
    principal: Principal,
    headers: HeaderMap,
    ApiQuery(choice): ApiQuery<DatasetChoice>,
) -> ApiResult {
    let upload_id = choice.dataset.as_deref();
    let dataset = service.catalog.open(&principal, upload_id).await?;
    let language = translator(&headers).0;
    let about = About::new(
        dataset.inspected_schema().await,
        dataset.notes(),
        dataset.warning_messages(),
        service.model_readiness(),
        dataset.privacy(),
        language,
    );
    Ok(Json(about).into_response())
}
