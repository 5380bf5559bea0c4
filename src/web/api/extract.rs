//! Extractors that refuse a request in the API's own error format, and the parameters that several routes share.

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use utoipa::{IntoParams, ToSchema};

use super::ApiResult;
use crate::web::error::ApiError;

/// The parameters of a route's path.
pub struct ApiPath<T>(pub T);

impl<State: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<State> for ApiPath<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &State) -> ApiResult<Self> {
        match Path::from_request_parts(parts, state).await {
            Ok(Path(parameters)) => Ok(Self(parameters)),
            Err(rejection) => Err(invalid_request(rejection.status(), rejection.body_text())),
        }
    }
}

/// The parameters of the query string.
pub struct ApiQuery<T>(pub T);

impl<State: Send + Sync, T: DeserializeOwned> FromRequestParts<State> for ApiQuery<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &State) -> ApiResult<Self> {
        match Query::try_from_uri(&parts.uri) {
            Ok(Query(parameters)) => Ok(Self(parameters)),
            Err(rejection) => Err(invalid_request(rejection.status(), rejection.body_text())),
        }
    }
}

/// A JSON body, whatever content type it declares. An empty body is read as an empty object.
pub struct JsonBody<T>(pub T);

impl<State: Send + Sync, T: DeserializeOwned> FromRequest<State> for JsonBody<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &State) -> ApiResult<Self> {
        let bytes = Bytes::from_request(request, state)
            .await
            .map_err(|rejection| invalid_request(rejection.status(), rejection.body_text()))?;
        let json: &[u8] = if bytes.is_empty() { b"{}" } else { &bytes };
        match serde_json::from_slice(json) {
            Ok(body) => Ok(Self(body)),
            Err(error) => {
                let message = format!("The body is not the expected JSON: {error}.");
                Err(invalid_request(StatusCode::BAD_REQUEST, message))
            }
        }
    }
}

fn invalid_request(status: StatusCode, message: String) -> ApiError {
    ApiError::new(status, "invalid_request", message)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct TurnPath {
    pub id: String,
    pub turn: String,
}

#[derive(Deserialize, ToSchema, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DatasetChoice {
    /// The id of an upload. Without it, the server's own data is used.
    pub dataset: Option<String>,
}
