//! Words DuckDB's errors, and decides which of them cannot quote the data.

use crate::domain::text::clip;
use crate::domain::{QueryError, QueryErrorKind};
use crate::source::errors::MAX_ERROR_BYTES;

/// While a query is being prepared, these errors are about its text alone. A row can also raise
/// them later, and they then quote it.
const CLASSES_ABOUT_TEXT: [&str; 3] = ["Parser Error", "Binder Error", "Catalog Error"];

pub fn refused(reason: impl Into<String>) -> QueryError {
    QueryError::new(QueryErrorKind::Refused, reason)
}

/// An error that may quote the data.
pub fn failed(error: impl ToString) -> QueryError {
    let message = error.to_string();
    QueryError::new(QueryErrorKind::Failed, clip(&message, MAX_ERROR_BYTES))
}

/// An error that was met before any row was read.
pub fn failed_to_prepare(error: impl ToString) -> QueryError {
    let mut error = failed(error);
    if may_be_about_text(&error) {
        error.kind = QueryErrorKind::Invalid;
    }
    error
}

/// An error points into the text that DuckDB was given, which is not the one that the person wrote.
pub fn without_excerpt(mut error: QueryError) -> QueryError {
    if let Some(start) = error.message.find("\n\nLINE ") {
        error.message.truncate(start);
    }
    error
}

pub fn may_be_about_text(error: &QueryError) -> bool {
    let mut classes = CLASSES_ABOUT_TEXT.iter();
    classes.any(|class| error.message.starts_with(class))
}
