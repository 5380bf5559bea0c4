//! Turns errors into HTTP: a status, with JSON for the API or a translated notice for the page.

use std::fmt::Display;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::domain::{Language, LoadProblemKind, QueryError};
use crate::render::{Notice, Translator, json};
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

    pub fn code(&self) -> &'static str {
        self.code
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
        let error = json::Problem {
            code: self.code,
            message: &self.message,
        };
        (self.status, Json(ErrorBody { error })).into_response()
    }
}

/// This also logs the error, if the fault is the server's.
pub fn status_of(error: &ServiceError) -> StatusCode {
    use ServiceError::*;
    match error {
        NotFound | NoDataset | NoReport | NoToken => StatusCode::NOT_FOUND,
        EmptyQuestion
        | LongQuestion
        | Query(_)
        | BadForm
        | NoFile
        | LongNotes
        | BadDefinition(_)
        | BadPeriod
        | BadGrant
        | UnknownRuleColumn(_)
        | NoRuleValue
        | NoQuery
        | LongText
        | RepeatedTerm(_)
        | TermWithoutMeaning(_) => StatusCode::BAD_REQUEST,
        Busy | OtherData(_) | NothingToSave | TooManySaved | TooManyUploads(_) | TooManyFiles
        | LastFile | WordingTaken(_) | ChangedMeanwhile(_) | TooManyReports | TooManyBlocks
        | TooManyRuns | OtherReportData | TooManyTokens | TooManyGrants | TooManyRuleValues
        | TooManyApprovals => StatusCode::CONFLICT,
        UploadsOff | Forbidden | NoAccount => StatusCode::FORBIDDEN,
        UploadTooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
        Load(problem) if problem.kind == LoadProblemKind::TooLargeUnpacked => {
            StatusCode::PAYLOAD_TOO_LARGE
        }
        Load(_) | Unexplained => StatusCode::UNPROCESSABLE_ENTITY,
        UploadsFull => StatusCode::INSUFFICIENT_STORAGE,
        RateLimited(_) | TooBusy | BudgetSpent | TooManyAttempts => StatusCode::TOO_MANY_REQUESTS,
        ShuttingDown => StatusCode::SERVICE_UNAVAILABLE,
        Store(_) | Export(_) | UploadStore(_) => {
            tracing::error!("{error}");
            StatusCode::SERVICE_UNAVAILABLE
        }
    }
}

/// The error as the page words it.
pub fn notice(t: Translator, error: &ServiceError) -> Notice {
    let mut notice = match error {
        ServiceError::Load(problem) => t.load_notice(problem),
        ServiceError::BadDefinition(bad) => t.definition_notice(bad),
        ServiceError::Query(cause) => {
            let mut notice = t.query_notice(cause);
            notice.text = t.with("error-query", [("detail", notice.text.as_str().into())]);
            notice
        }
        ServiceError::ChangedMeanwhile(now) if now.is_empty() => {
            Notice::new(t.get("changed-meanwhile"), None)
        }
        _ => Notice::new(
            t.with(
                &format!("error-{}", error.code()),
                [("detail", error.detail().into())],
            ),
            None,
        ),
    };
    notice.code = Some(error.code());
    notice
}

/// A refusal in plain text, for when no page can be shown.
pub type TextError = (StatusCode, String);

/// Logs that a browser's session could not be read or saved, and gives the reply.
pub fn session_failure(t: Translator, cause: impl Display) -> TextError {
    tracing::error!("{cause}");
    (StatusCode::SERVICE_UNAVAILABLE, t.get("error-store_failed"))
}
