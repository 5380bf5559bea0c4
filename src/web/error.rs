//! Errors as HTTP.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::domain::{Language, LoadProblemKind, QueryError};
use crate::render::{Translator, json};
use crate::service::ServiceError;

#[derive(Serialize, ToSchema)]
#[schema(as = Error)]
pub struct ErrorBody<'a> {
    error: json::Problem<'a>,
}

pub struct ApiError {
    status: StatusCode,
    code: &'static str,
    message: String,
}

impl ApiError {
    pub fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        Self {
            status,
            code,
            message: message.into(),
        }
    }
}

/// Also logs the error, if it is the server's own.
pub fn status_of(error: &ServiceError) -> StatusCode {
    use ServiceError::*;
    match error {
        NotFound | NoDataset => StatusCode::NOT_FOUND,
        EmptyQuestion | LongQuestion | Query(_) | BadForm | NoFile | LongNotes => {
            StatusCode::BAD_REQUEST
        }
        Busy | OtherData(_) | NothingToSave | TooManySaved | TooManyUploads(_) | TooManyFiles
        | LastFile => StatusCode::CONFLICT,
        UploadsOff => StatusCode::FORBIDDEN,
        UploadTooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
        Load(problem) if problem.kind == LoadProblemKind::TooLargeUnpacked => {
            StatusCode::PAYLOAD_TOO_LARGE
        }
        Load(_) => StatusCode::UNPROCESSABLE_ENTITY,
        UploadsFull => StatusCode::INSUFFICIENT_STORAGE,
        RateLimited(_) | TooBusy | BudgetSpent | TooManyAttempts => StatusCode::TOO_MANY_REQUESTS,
        ShuttingDown => StatusCode::SERVICE_UNAVAILABLE,
        Store(_) | Session(_) | Export(_) | UploadStore(_) => {
            tracing::error!("{error}");
            StatusCode::SERVICE_UNAVAILABLE
        }
    }
}

/// The error as the page words it.
pub fn notice(t: Translator, error: &ServiceError) -> String {
    match error {
        ServiceError::Load(problem) => t.load_problem(problem),
        ServiceError::Query(_) => t.with("error-query", [("detail", error.detail().into())]),
        _ => t.with(
            &format!("error-{}", error.code()),
            [("detail", error.detail().into())],
        ),
    }
}

impl From<ServiceError> for ApiError {
    fn from(error: ServiceError) -> Self {
        let message = match &error {
            ServiceError::Load(problem) => Translator(Language::English).load_problem(problem),
            other => other.to_string(),
        };
        Self::new(status_of(&error), error.code(), message)
    }
}

impl From<QueryError> for ApiError {
    fn from(error: QueryError) -> Self {
        Self::new(StatusCode::BAD_REQUEST, error.code(), error.message)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        (
            self.status,
            Json(ErrorBody {
                error: json::Problem {
                    code: self.code,
                    message: &self.message,
                },
            }),
        )
            .into_response()
    }
}
