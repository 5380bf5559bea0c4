//! Extractors that refuse a request in the API's own error format.

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use utoipa::{IntoParams, ToSchema};

use super::Reply;
use crate::domain::{ConversationKey, Owner};
use crate::web::error::ApiError;

/// What a path names. A part that it lacks is empty.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Target {
    pub id: String,
    pub turn: String,
    pub index: usize,
    pub saved: String,
    pub file: String,
}

impl Target {
    pub fn key(&self) -> ConversationKey {
        ConversationKey {
            owner: Owner::local(),
            id: self.id.clone(),
        }
    }
}

impl<State: Send + Sync> FromRequestParts<State> for Target {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &State) -> Reply<Self> {
        let target = Path::from_request_parts(parts, state).await;
        target
            .map(|Path(target)| target)
            .map_err(|rejection| invalid(rejection.status(), rejection.body_text()))
    }
}

#[derive(Deserialize, ToSchema, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DatasetChoice {
    /// The id of an upload; the server's own data by default.
    pub dataset: Option<String>,
}

pub struct Parameters<T>(pub T);

impl<State: Send + Sync, T: DeserializeOwned> FromRequestParts<State> for Parameters<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &State) -> Reply<Self> {
        let parameters = Query::try_from_uri(&parts.uri);
        parameters
            .map(|Query(parameters)| Self(parameters))
            .map_err(|rejection| invalid(rejection.status(), rejection.body_text()))
    }
}

/// A JSON body, whatever its declared type. No body is an empty object.
pub struct Body<T>(pub T);

impl<State: Send + Sync, T: DeserializeOwned> FromRequest<State> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &State) -> Reply<Self> {
        let bytes = Bytes::from_request(request, state).await;
        let bytes =
            bytes.map_err(|rejection| invalid(rejection.status(), rejection.body_text()))?;
        let body = serde_json::from_slice(if bytes.is_empty() { b"{}" } else { &bytes });
        body.map(Self).map_err(|error| {
            invalid(
                StatusCode::BAD_REQUEST,
                format!("The body is not the expected JSON: {error}."),
            )
        })
    }
}

fn invalid(status: StatusCode, message: String) -> ApiError {
    ApiError::new(status, "invalid_request", message)
}
