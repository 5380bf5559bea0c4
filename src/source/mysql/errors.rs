//! Words the errors of MySQL and MariaDB, and decides which of them cannot quote the data.

use mysql_async::Error;

use super::dialect::DIALECT;
use crate::domain::QueryError;
use crate::source::remote::errors::{
    ConnectError, ErrorClass, connection_lost, failed, invalid, root_cause, unreachable,
};
use crate::source::remote::tls;

const SYNTAX_ERROR: u16 = 1064;
/// Unknown or ambiguous names, faults of grouping, and wrong numbers of columns or arguments.
const ERRORS_ABOUT_TEXT: &[u16] = &[
    1052, 1054, 1055, 1056, 1060, 1066, 1111, 1140, 1222, 1235, 1241, 1247, 1248, 1305, 1463, 1582,
    1583, 1630, 3065, 3593, 4015,
];
const PERMISSION_ERRORS: &[u16] = &[1044, 1142, 1143, 1227, 1370, 1792];
const OUT_OF_RANGE_ERRORS: &[u16] = &[1264, 1690];
const RESOURCE_ERRORS: &[u16] = &[1037, 1038, 1041, 1114, 1226];
/// The server is shutting down, or the connection was killed.
const CONNECTION_ERRORS: &[u16] = &[1053, 1927];
const WRONG_PASSWORD: u16 = 1045;
const WRONG_DATABASE: &[u16] = &[1044, 1049];

/// A text was read as a number or a date as far as it could be, which may be as zero.
const TRUNCATED_VALUE: u16 = 1292;
/// A list, a text or a recursion was cut at one of the server's limits.
const CUT_RESULT_WARNINGS: &[u16] = &[1260, 1301, 1931];

/// An error met when the server has only parsed the query and looked up its names.
pub fn while_preparing(error: Error) -> QueryError {
    match &error {
        Error::Server(reported) if reported.code == SYNTAX_ERROR => {
            invalid(ErrorClass::Parser, &reported.message)
        }
        Error::Server(reported) if ERRORS_ABOUT_TEXT.contains(&reported.code) => {
            invalid(ErrorClass::Binder, &reported.message)
        }
        _ => while_running(error),
    }
}

pub fn while_running(error: Error) -> QueryError {
    let Error::Server(reported) = &error else {
        return connection_lost(DIALECT.name, &root_cause(&error));
    };
    let class = match &reported.code {
        code if CONNECTION_ERRORS.contains(code) => {
            return connection_lost(DIALECT.name, &reported.message);
        }
        code if PERMISSION_ERRORS.contains(code) => ErrorClass::Permission,
        code if OUT_OF_RANGE_ERRORS.contains(code) => ErrorClass::OutOfRange,
        code if RESOURCE_ERRORS.contains(code) => ErrorClass::Resource,
        _ => ErrorClass::Execution,
    };
    failed(class, &reported.message)
}

/// The error for a warning that shows a wrong result. A zero date only stands for a missing one.
pub fn of_warning(code: u16, message: &str) -> Option<QueryError> {
    if code == TRUNCATED_VALUE
        && message.starts_with("Truncated incorrect")
        && !message.contains("'0000-00-00")
    {
        return Some(failed(ErrorClass::Conversion, message));
    }
    if OUT_OF_RANGE_ERRORS.contains(&code) {
        return Some(failed(ErrorClass::OutOfRange, message));
    }
    CUT_RESULT_WARNINGS
        .contains(&code)
        .then(|| failed(ErrorClass::Resource, message))
}

/// Whether a row is larger than the client takes. It keeps the type of that error private.
pub fn is_too_large(error: &Error) -> bool {
    matches!(error, Error::Io(_)) && error.to_string().contains("larger than max_allowed_packet")
}

pub fn while_connecting(error: &Error, server: &str) -> ConnectError {
    let cause = match error {
        Error::Server(reported) => reported.message.clone(),
        _ => root_cause(error),
    };
    let advice = match error {
        Error::Server(reported) if reported.code == WRONG_PASSWORD => {
            "Check the user and sslmode, and give its password in CAUSETTE_DATA_PASSWORD."
        }
        Error::Server(reported) if WRONG_DATABASE.contains(&reported.code) => {
            "Check the database's name, at the end of the address, and grant SELECT on it to the user."
        }
        Error::Server(_) => "Try again, or ask its administrator.",
        Error::Driver(mysql_async::DriverError::NoClientSslFlagFromServer) => {
            "Turn TLS on there, or change sslmode."
        }
        _ if tls::is_failure(&cause) => tls::advice(&cause),
        _ => return unreachable(DIALECT.name, server, &cause),
    };
    let cause = cause.trim_end_matches('.');
    ConnectError::new(format!("Could not connect to {server}: {cause}. {advice}"))
}
