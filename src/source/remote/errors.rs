//! The errors of live databases, which are worded like DuckDB's: `Binder Error: …`.

use crate::domain::text::clip;
use crate::domain::{QueryError, QueryErrorKind};
use crate::source::errors::MAX_ERROR_BYTES;

/// A cause and its remedy, in English. It never holds the password.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct ConnectError {
    message: String,
    /// The entry of `--tables` that names no table, if that is the cause.
    pub(super) missing_table: Option<String>,
}

impl ConnectError {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            missing_table: None,
        }
    }
}

/// The words in front of `Error:` in a message.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum ErrorClass {
    Binder,
    Connection,
    Conversion,
    Execution,
    Export,
    #[strum(to_string = "Invalid Input")]
    InvalidInput,
    #[strum(to_string = "Not implemented")]
    NotImplemented,
    #[strum(to_string = "Out of Range")]
    OutOfRange,
    Parser,
    Permission,
    Resource,
    Size,
}

impl ErrorClass {
    /// How the messages of this class start.
    pub fn prefix(self) -> String {
        format!("{self} Error: ")
    }
}

/// The guard did not let the query through.
pub fn refused(reason: impl AsRef<str>) -> QueryError {
    let reason = clip(reason.as_ref(), MAX_ERROR_BYTES);
    QueryError::new(QueryErrorKind::Refused, reason)
}

/// An error about the query's text alone, which the model may see under any privacy setting.
pub fn invalid(class: ErrorClass, message: &str) -> QueryError {
    QueryError::new(QueryErrorKind::Invalid, with_class(class, message))
}

/// An error that may quote the data.
pub fn failed(class: ErrorClass, message: &str) -> QueryError {
    QueryError::new(QueryErrorKind::Failed, with_class(class, message))
}

/// Its message names the server, and says what to do.
pub fn connection_error(message: String) -> QueryError {
    failed(ErrorClass::Connection, &message)
}

pub fn connection_lost(engine: &str, cause: &str) -> QueryError {
    connection_error(format!(
        "The connection to {engine} was lost: {cause}. Try again once it is back."
    ))
}

pub fn unreachable(engine: &str, server: &str, cause: &str) -> ConnectError {
    ConnectError::new(format!(
        "{server} cannot be reached: {cause}. Check the host and the port, and that {engine} is up."
    ))
}

/// For a query under row rules. A server may try its expressions on a hidden row, and quote that row.
pub fn without_data(error: QueryError) -> QueryError {
    let is_about_server = [ErrorClass::Connection, ErrorClass::Size]
        .iter()
        .any(|class| error.message.starts_with(&class.prefix()));
    if error.kind != QueryErrorKind::Failed || is_about_server {
        return error;
    }
    failed(
        ErrorClass::Execution,
        "The query failed on the data, and the row rules hide the server's message. Check its casts and divisions.",
    )
}

fn with_class(class: ErrorClass, message: &str) -> String {
    format!("{}{}", class.prefix(), clip(message, MAX_ERROR_BYTES))
}

/// The innermost cause, since those around it say only that a connection failed.
pub fn root_cause(error: &dyn std::error::Error) -> String {
    match error.source() {
        Some(cause) => root_cause(cause),
        None => error.to_string(),
    }
}
