//! Words PostgreSQL's errors, and decides which of them cannot quote the data.

use tokio_postgres::Error;
use tokio_postgres::error::SqlState;

use crate::domain::QueryError;
use crate::source::remote::{ConnectError, failed, invalid, root_cause, tls};

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// The server has only parsed the query and looked up its names.
    Preparing,
    Running,
}

pub fn of(error: &Error, stage: Stage) -> QueryError {
    let Some(reported) = error.as_db_error() else {
        return lost(&root_cause(error));
    };
    let code = reported.code().code();
    let class = match (code.get(..2).unwrap_or_default(), code) {
        ("08", _) | (_, "57P01" | "57P02" | "57P03") => return lost(reported.message()),
        (_, "42601") => "Parser",
        (_, "42501" | "25006") => "Permission",
        (_, "22003" | "22008" | "22012") => "Out of Range",
        ("42", _) => "Binder",
        ("22", _) => "Conversion",
        ("0A", _) => "Not implemented",
        ("53" | "54", _) => "Resource",
        _ => "Execution",
    };
    let message = match reported.hint() {
        Some(hint) => format!("{}. {hint}", reported.message()),
        None => reported.message().into(),
    };
    // An error with a position is about the query's own text, and not about a view or a policy behind it.
    let is_about_text =
        stage == Stage::Preparing && reported.position().is_some() && class != "Permission";
    if is_about_text {
        invalid(class, &message)
    } else {
        failed(class, &message)
    }
}

fn lost(cause: &str) -> QueryError {
    failed(
        "Connection",
        &format!("The connection to PostgreSQL was lost: {cause}. Try again once it is back."),
    )
}

pub fn of_connecting(error: &Error, name: &str) -> ConnectError {
    const PASSWORD: &str = "Check the user, and give its password in CAUSETTE_DATA_PASSWORD.";
    let cause = error
        .as_db_error()
        .map_or_else(|| root_cause(error), |reported| reported.message().into());
    let advice = match error.code() {
        Some(&SqlState::INVALID_PASSWORD) => PASSWORD,
        Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION) => {
            "Check the user, sslmode and the server's pg_hba.conf."
        }
        Some(&SqlState::INVALID_CATALOG_NAME) => {
            "Check the database's name, at the end of the address."
        }
        Some(_) => "Try again, or ask its administrator.",
        None if cause.contains("password") => PASSWORD,
        None if is_handshake(error) => tls::ADVICE,
        None => return unreachable(name, &cause),
    };
    ConnectError(format!("Could not connect to {name}: {cause}. {advice}"))
}

pub fn unreachable(name: &str, cause: &str) -> ConnectError {
    ConnectError(format!(
        "{name} cannot be reached: {cause}. Check the host and the port, and that PostgreSQL is up."
    ))
}

/// Whether the other choice, with or without TLS, might be accepted.
pub fn depends_on_tls(error: &Error) -> bool {
    is_handshake(error) || error.code() == Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION)
}

/// The client keeps the kind of its errors private.
fn is_handshake(error: &Error) -> bool {
    error.to_string().contains("TLS handshake")
}
