//! The JSON API. Its callers share one owner with the terminal. Routes and their description are registered together.

mod conversations;
mod data;
mod datasets;
mod events;
mod extract;
mod saved;
mod turns;

use std::sync::Arc;

use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::get;
use axum::{Json, Router};
use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;

use super::error::ApiError;
use crate::service::Service;

const PREFIX: &str = "/api/v1";

type Reply<T = Response> = Result<T, ApiError>;
type Routes = OpenApiRouter<Arc<Service>>;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Causette",
        version = "1",
        description = "Talk with a database. Any route can fail with an Error."
    ),
    components(schemas(super::error::ErrorBody))
)]
struct Description;

pub fn routes() -> Router<Arc<Service>> {
    let all = conversations::routes()
        .merge(turns::routes())
        .merge(saved::routes())
        .merge(data::routes())
        .merge(datasets::routes());
    let (router, description) = OpenApiRouter::with_openapi(Description::openapi())
        .nest(PREFIX, all)
        .split_for_parts();
    let refusal = |status, code, message| {
        move || async move {
            ApiError::new(
                status,
                code,
                format!("{message} See {PREFIX}/openapi.json."),
            )
        }
    };
    router
        .route(
            &format!("{PREFIX}/openapi.json"),
            get(async move || Json(description)),
        )
        .method_not_allowed_fallback(refusal(
            StatusCode::METHOD_NOT_ALLOWED,
            "wrong_method",
            "This route takes another method.",
        ))
        .route(
            "/api/{*rest}",
            axum::routing::any(refusal(
                StatusCode::NOT_FOUND,
                "not_found",
                "There is no such route.",
            )),
        )
}
