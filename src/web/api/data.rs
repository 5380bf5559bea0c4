use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Body, DatasetChoice, Parameters};
use super::{Reply, Routes};
use crate::domain::Owner;
use crate::render::json::{About, Table};
use crate::web::{Shared, translator};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(query))
        .routes(routes!(describe_data))
}

#[derive(Deserialize, ToSchema)]
struct Query {
    sql: String,
    /// The id of an upload.
    dataset: Option<String>,
}

/// Run one read-only query
#[utoipa::path(post, path = "/query", request_body = Query, responses((status = 200, body = Table), (status = 400, body = crate::web::error::ErrorBody)))]
async fn query(State(service): Shared, Body(query): Body<Query>) -> Reply {
    let dataset = service
        .data(&Owner::local(), query.dataset.as_deref())
        .await?;
    Ok(Json(Table::from(&dataset.query(&query.sql).await?)).into_response())
}

/// Describe the data, the model and the privacy mode
#[utoipa::path(get, path = "/data", params(DatasetChoice), responses((status = 200, body = About)))]
async fn describe_data(
    State(service): Shared,
    headers: HeaderMap,
    Parameters(choice): Parameters<DatasetChoice>,
) -> Reply {
    let (dataset, language) = (
        service
            .data(&Owner::local(), choice.dataset.as_deref())
            .await?,
        translator(&headers).0,
    );
    let about = About::new(
        dataset.schema(),
        &dataset.notes,
        dataset.warnings(),
        service.model.readiness(),
        dataset.privacy(),
        language,
    );
    Ok(Json(about).into_response())
}
