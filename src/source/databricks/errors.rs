//! Words the errors of Databricks, and decides which of them cannot quote the data.

use std::time::Duration;

use reqwest::StatusCode;
use serde::Deserialize;

use crate::domain::QueryError;
use crate::source::remote::errors::{ErrorClass, connection_error, failed, invalid, root_cause};

/// The classes of error that only the analysis of a query raises. Their SQLSTATEs would not do, since errors that quote
/// a value share some of them.
#[rustfmt::skip]
const ERRORS_ABOUT_TEXT: &[&str] = &[
    "AMBIGUOUS_COLUMN_OR_FIELD", "AMBIGUOUS_REFERENCE", "DATATYPE_MISMATCH", "DATATYPE_MISSING_SIZE", "FIELD_NOT_FOUND",
    "GROUP_BY_AGGREGATE", "GROUP_BY_POS_AGGREGATE", "GROUP_BY_POS_OUT_OF_RANGE", "INVALID_TYPED_LITERAL",
    "INVALID_WHERE_CONDITION", "MISSING_AGGREGATION", "MISSING_GROUP_BY", "NESTED_AGGREGATE_FUNCTION",
    "NUM_COLUMNS_MISMATCH", "ORDER_BY_POS_OUT_OF_RANGE", "UNRESOLVED_COLUMN", "UNRESOLVED_ROUTINE",
    "UNSUPPORTED_DATATYPE", "UNSUPPORTED_EXPR_FOR_OPERATOR", "WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE", "WRONG_NUM_ARGS",
];

#[derive(Deserialize)]
pub struct Status {
    state: String,
    #[serde(default)]
    error: ServerError,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ServerError {
    error_code: String,
    message: String,
}

impl Status {
    pub fn is_pending(&self) -> bool {
        self.state == "PENDING"
    }

    pub fn has_ended(&self) -> bool {
        !self.is_pending() && self.state != "RUNNING"
    }

    /// For a statement that has ended.
    pub fn check(&self) -> Result<(), QueryError> {
        match self.state.as_str() {
            "SUCCEEDED" => Ok(()),
            "FAILED" => Err(self.error.query_error()),
            other => Err(ended(other)),
        }
    }
}

impl ServerError {
    /// Reads a message such as `[UNRESOLVED_COLUMN.WITH_SUGGESTION] A column…`.
    fn query_error(&self) -> QueryError {
        // The plan follows, and it shows what views read.
        let message = self
            .message
            .trim_start()
            .lines()
            .next()
            .unwrap_or(&self.error_code);
        let name = message
            .strip_prefix('[')
            .and_then(|rest| rest.split(['.', ']']).next());
        let class = match name.unwrap_or(&self.error_code) {
            "PARSE_SYNTAX_ERROR" => return invalid(ErrorClass::Parser, message),
            name if ERRORS_ABOUT_TEXT.contains(&name) => {
                return invalid(ErrorClass::Binder, message);
            }
            "CAST_INVALID_INPUT" | "CANNOT_PARSE_TIMESTAMP" => ErrorClass::Conversion,
            "ARITHMETIC_OVERFLOW"
            | "CAST_OVERFLOW"
            | "DIVIDE_BY_ZERO"
            | "NUMERIC_VALUE_OUT_OF_RANGE" => ErrorClass::OutOfRange,
            "INSUFFICIENT_PERMISSIONS" | "PERMISSION_DENIED" => ErrorClass::Permission,
            "RESOURCE_EXHAUSTED" => ErrorClass::Resource,
            _ => ErrorClass::Execution,
        };
        failed(class, message)
    }
}

/// Only the API's own message about a request is quoted. A proxy's error page may repeat the request's headers.
pub fn bad_status(status: StatusCode, body: &[u8], server: &str) -> QueryError {
    let advice = match status.as_u16() {
        401 | 403 => "Check DATABRICKS_TOKEN, and that its owner may use the warehouse.",
        404 => "Check the host, and the warehouse's id.",
        300..=399 => {
            "Redirections are not followed: give the workspace's own address, and check the token."
        }
        429 | 500.. => "Try again later.",
        _ => "Check the warehouse's id, the catalog and the schema.",
    };
    let reported: ServerError = serde_json::from_slice(body).unwrap_or_default();
    let cause = match status {
        StatusCode::BAD_REQUEST | StatusCode::NOT_FOUND if !reported.message.is_empty() => {
            format!(" ({})", reported.message.lines().next().unwrap_or_default())
        }
        _ => String::new(),
    };
    connection_error(format!("{server} answered {status}{cause}. {advice}"))
}

pub fn reply_lost(error: &reqwest::Error, server: &str) -> QueryError {
    let cause = root_cause(error);
    connection_error(format!(
        "The reply of {server} was lost: {cause}. The query may still be running there. Try again."
    ))
}

pub fn not_databricks(server: &str) -> QueryError {
    connection_error(format!(
        "{server} gave an answer that is not that of Databricks SQL. Check the host and the port."
    ))
}

pub fn ended(state: &str) -> QueryError {
    connection_error(format!(
        "The statement was {} on the warehouse before its rows were read. Try again.",
        state.to_lowercase()
    ))
}

pub fn still_asleep(server: &str, waited: Duration) -> QueryError {
    connection_error(format!(
        "The warehouse of {server} was not ready after {} s. Try again, or start it in Databricks.",
        waited.as_secs_f64()
    ))
}
