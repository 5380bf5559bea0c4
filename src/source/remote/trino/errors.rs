//! Words Trino's errors, and decides which of them cannot quote the data.

use reqwest::StatusCode;
use serde::Deserialize;

use crate::domain::QueryError;
use crate::domain::text::is_among;
use crate::source::remote::{failed, invalid, root_cause, tls};

/// Errors of analysis about the query's own text. Those about a view are left out, since they name what it reads.
const ABOUT_TEXT: &str = "AMBIGUOUS_FUNCTION_CALL AMBIGUOUS_NAME COLUMN_NOT_FOUND DUPLICATE_COLUMN_NAME \
    DUPLICATE_NAMED_QUERY EXPRESSION_NOT_AGGREGATE EXPRESSION_NOT_IN_DISTINCT EXPRESSION_NOT_SCALAR \
    FUNCTION_NOT_AGGREGATE FUNCTION_NOT_FOUND FUNCTION_NOT_WINDOW INVALID_COLUMN_REFERENCE INVALID_LITERAL \
    INVALID_ORDER_BY INVALID_PARAMETER_USAGE INVALID_WINDOW_FRAME MISMATCHED_COLUMN_ALIASES MISSING_COLUMN_ALIASES \
    MISSING_GROUP_BY MISSING_ORDER_BY MISSING_OVER NESTED_AGGREGATION NESTED_WINDOW SYNTAX_ERROR TOO_MANY_ARGUMENTS \
    TYPE_MISMATCH TYPE_NOT_FOUND";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reported {
    message: Option<String>,
    error_name: String,
    error_type: String,
    /// Only the parser and the analyser give one.
    error_location: Option<serde::de::IgnoredAny>,
}

impl From<Reported> for QueryError {
    fn from(reported: Reported) -> Self {
        let name = reported.error_name.as_str();
        let is_about_text = reported.error_location.is_some() && is_among(name, ABOUT_TEXT);
        let class = match name {
            "SYNTAX_ERROR" => "Parser",
            _ if is_about_text => "Binder",
            "INVALID_CAST_ARGUMENT" => "Conversion",
            "INVALID_FUNCTION_ARGUMENT" => "Invalid Input",
            "DIVISION_BY_ZERO" | "NUMERIC_VALUE_OUT_OF_RANGE" => "Out of Range",
            "PERMISSION_DENIED" => "Permission",
            "NOT_SUPPORTED" => "Not implemented",
            "SERVER_STARTING_UP" | "SERVER_SHUTTING_DOWN" => "Connection",
            _ if reported.error_type == "INSUFFICIENT_RESOURCES" => "Resource",
            _ => "Execution",
        };
        let message = reported.message.as_deref().unwrap_or(name);
        if is_about_text {
            invalid(class, message)
        } else {
            failed(class, message)
        }
    }
}

/// The body is left out: a proxy's error page may repeat the request's headers.
pub fn of_status(status: StatusCode, name: &str) -> QueryError {
    let advice = match status.as_u16() {
        401 | 403 => "Check the user and sslmode, and give its password in CAUSETTE_DATA_PASSWORD.",
        404 | 410 => "Trino may have restarted: try again. Otherwise check the host and the port.",
        300..=399 => {
            "Redirections are not followed: give the coordinator's own address, and check sslmode."
        }
        429 | 500.. => "Try again later.",
        _ => "Check the address, and sslmode.",
    };
    failed("Connection", &format!("{name} answered {status}. {advice}"))
}

pub fn of_transport(error: &reqwest::Error, name: &str) -> QueryError {
    let cause = root_cause(error);
    let is_tls = ["certificate", "corrupt message", "handshake", "alert"]
        .iter()
        .any(|sign| cause.contains(sign));
    let advice = if is_tls {
        tls::ADVICE
    } else {
        "Check the host, the port and sslmode, and that Trino is up."
    };
    failed(
        "Connection",
        &format!("{name} cannot be reached: {cause}. {advice}"),
    )
}

pub fn not_trino(name: &str) -> QueryError {
    failed(
        "Connection",
        &format!("{name} gave an answer that is not Trino's. Check the host and the port."),
    )
}

pub fn other_origin(name: &str) -> QueryError {
    let advice = "Behind a proxy, set http-server.process-forwarded=true on the coordinator.";
    failed(
        "Connection",
        &format!("{name} pointed to another server for its rows, which was not followed. {advice}"),
    )
}
