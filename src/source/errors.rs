//! The errors that every engine words in the same way.

use std::time::Duration;

use crate::domain::{QueryError, QueryErrorKind};

/// Errors are cut to this length, because one can quote a whole cell.
pub const MAX_ERROR_BYTES: usize = 2000;

pub const EMPTY_QUERY: &str = "The query is empty. Send a SELECT.";
pub const SEVERAL_STATEMENTS: &str = "Only one statement may run at a time. Send a single SELECT.";
pub const NUL_CHARACTER: &str = "The query holds a NUL character. Remove it.";
/// The receiver of a streamed result has gone.
pub const NO_READER: &str = "Nobody reads the rows.";

/// Why a statement such as `DELETE` is refused.
pub fn write_refusal(keyword: &str) -> String {
    format!("{keyword} is not allowed: the data is read-only. Send a SELECT.")
}

pub fn timed_out(timeout: Duration) -> QueryError {
    let message = format!(
        "The query was stopped after {} s. Filter or aggregate it further.",
        timeout.as_secs_f64()
    );
    QueryError::new(QueryErrorKind::Timeout, message)
}
