//! Words PostgreSQL's errors, and decides which of them cannot quote the data.

use tokio_postgres::Error;
use tokio_postgres::error::SqlState;

use super::dialect::DIALECT;
use crate::domain::QueryError;
use crate::source::remote::errors::{
    ConnectError, ErrorClass, connection_lost, failed, invalid, root_cause, unreachable,
};
use crate::source::remote::tls;

const PASSWORD_ADVICE: &str = "Check the user, and give its password in CAUSETTE_DATA_PASSWORD.";

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Preparing,
    Running,
}

/// An error met when the server has only parsed the query and looked up its names.
pub fn while_preparing(error: Error) -> QueryError {
    query_error(&error, Stage::Preparing)
}

pub fn while_running(error: Error) -> QueryError {
    query_error(&error, Stage::Running)
}

fn query_error(error: &Error, stage: Stage) -> QueryError {
    let Some(reported) = error.as_db_error() else {
        return connection_lost(DIALECT.name, &root_cause(error));
    };
    let class = class_of(reported.code());
    if class == ErrorClass::Connection {
        return connection_lost(DIALECT.name, reported.message());
    }
    let message = match reported.hint() {
        Some(hint) => format!("{}. {hint}", reported.message()),
        None => reported.message().into(),
    };
    // An error with a position is about the query's own text, and not about a view or a policy behind it.
    let is_about_text = stage == Stage::Preparing
        && reported.position().is_some()
        && class != ErrorClass::Permission;
    if is_about_text {
        invalid(class, &message)
    } else {
        failed(class, &message)
    }
}

fn class_of(state: &SqlState) -> ErrorClass {
    match *state {
        SqlState::ADMIN_SHUTDOWN | SqlState::CRASH_SHUTDOWN | SqlState::CANNOT_CONNECT_NOW => {
            ErrorClass::Connection
        }
        SqlState::SYNTAX_ERROR => ErrorClass::Parser,
        SqlState::INSUFFICIENT_PRIVILEGE | SqlState::READ_ONLY_SQL_TRANSACTION => {
            ErrorClass::Permission
        }
        SqlState::NUMERIC_VALUE_OUT_OF_RANGE
        | SqlState::DATETIME_FIELD_OVERFLOW
        | SqlState::DIVISION_BY_ZERO => ErrorClass::OutOfRange,
        // The first two characters of a code name its family.
        _ => match state.code().get(..2) {
            Some("08") => ErrorClass::Connection,
            Some("42") => ErrorClass::Binder,
            Some("22") => ErrorClass::Conversion,
            Some("0A") => ErrorClass::NotImplemented,
            Some("53" | "54") => ErrorClass::Resource,
            _ => ErrorClass::Execution,
        },
    }
}

pub fn while_connecting(error: &Error, server: &str) -> ConnectError {
    let cause = match error.as_db_error() {
        Some(reported) => reported.message().into(),
        None => root_cause(error),
    };
    let advice = match error.code() {
        Some(&SqlState::INVALID_PASSWORD) => PASSWORD_ADVICE,
        Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION) => {
            "Check the user, sslmode and the server's pg_hba.conf."
        }
        Some(&SqlState::INVALID_CATALOG_NAME) => {
            "Check the database's name, at the end of the address."
        }
        Some(_) => "Try again, or ask its administrator.",
        None if cause.contains("password") => PASSWORD_ADVICE,
        None if is_tls_handshake(error) => tls::advice(&cause),
        None => return unreachable(DIALECT.name, server, &cause),
    };
    ConnectError::new(format!("Could not connect to {server}: {cause}. {advice}"))
}

/// Whether the other choice, with or without TLS, might be accepted.
pub fn depends_on_tls(error: &Error) -> bool {
    is_tls_handshake(error) || error.code() == Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION)
}

/// The client keeps the kind of its errors private, so only their text tells.
fn is_tls_handshake(error: &Error) -> bool {
    error.to_string().contains("TLS handshake")
}
