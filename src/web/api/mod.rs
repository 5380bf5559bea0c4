//! The JSON API. Each route is registered together with its OpenAPI description.
//!
//! The doc comments of handlers, and of the types that they read and write, are published in that description.

mod account;
mod conversations;
mod data;
mod datasets;
mod events;
mod extract;
mod reports;
mod reviews;
mod runs;
mod saved;
mod sharing;
mod turns;

use std::sync::Arc;

use axum::Json;
use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::{any, get};
use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;

use super::AppRouter;
use super::error::{ApiError, ErrorBody};
use crate::service::Service;

const PREFIX: &str = "/api/v1";
const DESCRIPTION_PATH: &str = "/api/v1/openapi.json";

type ApiResult<T = Response> = Result<T, ApiError>;
type ApiRouter = OpenApiRouter<Arc<Service>>;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Causette",
        version = "1",
        description = "Talk with a database. Any route can fail with an Error."
    ),
    components(schemas(ErrorBody))
)]
struct Description;

pub fn routes() -> AppRouter {
    let routes = conversations::routes()
        .merge(turns::routes())
        .merge(saved::routes())
        .merge(reports::routes())
        .merge(runs::routes())
        .merge(data::routes())
        .merge(datasets::routes())
        .merge(account::routes())
        .merge(sharing::routes())
        .merge(reviews::routes());
    let (router, description) = OpenApiRouter::with_openapi(Description::openapi())
        .nest(PREFIX, routes)
        .split_for_parts();
    router
        .route(DESCRIPTION_PATH, get(async move || Json(description)))
        .method_not_allowed_fallback(wrong_method)
        .route("/api/{*rest}", any(no_such_route))
}

async fn wrong_method() -> ApiError {
    let message = format!("This route takes another method. See {DESCRIPTION_PATH}.");
    ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "wrong_method", message)
}

async fn no_such_route() -> ApiError {
    let message = format!("There is no such route. See {DESCRIPTION_PATH}.");
    ApiError::new(StatusCode::NOT_FOUND, "not_found", message)
}
