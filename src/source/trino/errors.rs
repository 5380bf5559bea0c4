//! Words Trino's errors, and decides which of them cannot quote the data.

use reqwest::StatusCode;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::domain::QueryError;
use crate::source::remote::errors::{ErrorClass, connection_error, failed, invalid};

/// The errors of analysis that are about the query's own text. Those about a view are left out,
/// since they name what the view reads.
#[rustfmt::skip]
const ERRORS_ABOUT_TEXT: &[&str] = &[
    "AMBIGUOUS_FUNCTION_CALL", "AMBIGUOUS_NAME", "COLUMN_NOT_FOUND", "DUPLICATE_COLUMN_NAME",
    "DUPLICATE_NAMED_QUERY", "EXPRESSION_NOT_AGGREGATE", "EXPRESSION_NOT_IN_DISTINCT",
    "EXPRESSION_NOT_SCALAR", "FUNCTION_NOT_AGGREGATE", "FUNCTION_NOT_FOUND", "FUNCTION_NOT_WINDOW",
    "INVALID_COLUMN_REFERENCE", "INVALID_LITERAL", "INVALID_ORDER_BY", "INVALID_PARAMETER_USAGE",
    "INVALID_WINDOW_FRAME", "MISMATCHED_COLUMN_ALIASES", "MISSING_COLUMN_ALIASES",
    "MISSING_GROUP_BY", "MISSING_ORDER_BY", "MISSING_OVER", "NESTED_AGGREGATION", "NESTED_WINDOW",
    "SYNTAX_ERROR", "TOO_MANY_ARGUMENTS", "TYPE_MISMATCH", "TYPE_NOT_FOUND",
];

/// An error as Trino reports it in a page.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServerError {
    message: Option<String>,
    error_name: String,
    error_type: String,
    /// Only the parser and the analyser give one.
    error_location: Option<IgnoredAny>,
}

impl ServerError {
    fn is_about_text(&self) -> bool {
        self.error_location.is_some() && ERRORS_ABOUT_TEXT.contains(&self.error_name.as_str())
    }

    fn class(&self) -> ErrorClass {
        match self.error_name.as_str() {
            "SYNTAX_ERROR" => ErrorClass::Parser,
            _ if self.is_about_text() => ErrorClass::Binder,
            "INVALID_CAST_ARGUMENT" => ErrorClass::Conversion,
            "INVALID_FUNCTION_ARGUMENT" => ErrorClass::InvalidInput,
            "DIVISION_BY_ZERO" | "NUMERIC_VALUE_OUT_OF_RANGE" => ErrorClass::OutOfRange,
            "PERMISSION_DENIED" => ErrorClass::Permission,
            "NOT_SUPPORTED" => ErrorClass::NotImplemented,
            "SERVER_STARTING_UP" | "SERVER_SHUTTING_DOWN" => ErrorClass::Connection,
            _ if self.error_type == "INSUFFICIENT_RESOURCES" => ErrorClass::Resource,
            _ => ErrorClass::Execution,
        }
    }
}

impl From<ServerError> for QueryError {
    fn from(error: ServerError) -> Self {
        let message = error.message.as_deref().unwrap_or(&error.error_name);
        if error.is_about_text() {
            invalid(error.class(), message)
        } else {
            failed(error.class(), message)
        }
    }
}

/// The body is left out, because a proxy's error page may repeat the request's headers.
pub fn bad_status(status: StatusCode, server: &str) -> QueryError {
    let advice = match status.as_u16() {
        401 | 403 => "Check the user and sslmode, and give its password in CAUSETTE_DATA_PASSWORD.",
        404 | 410 => "Trino may have restarted: try again. Otherwise check the host and the port.",
        300..=399 => {
            "Redirections are not followed: give the coordinator's own address, and check sslmode."
        }
        429 | 500.. => "Try again later.",
        _ => "Check the address, and sslmode.",
    };
    connection_error(format!("{server} answered {status}. {advice}"))
}

pub fn not_trino(server: &str) -> QueryError {
    connection_error(format!(
        "{server} gave an answer that is not Trino's. Check the host and the port."
    ))
}

pub fn other_origin(server: &str) -> QueryError {
    connection_error(format!(
        "{server} pointed to another server for its rows, which was not followed. Behind a proxy, \
         set http-server.process-forwarded=true on the coordinator."
    ))
}
