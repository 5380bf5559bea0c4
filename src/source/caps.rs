//! How much of a query and of its result any engine lets through.

use std::time::Duration;

use super::errors::timed_out;
use crate::domain::{QueryError, QueryErrorKind, Value};

const MAX_SQL_BYTES: usize = 100_000;

/// A result is held in memory and stored with its turn, so the row cap alone is not enough.
pub const RESULT_BYTES: usize = 32 << 20;
/// A caller who asks for very many rows gets this much room for each, up to [`LARGE_RESULT_BYTES`].
const BYTES_PER_ROW: usize = 256;
const LARGE_RESULT_BYTES: usize = 4 * RESULT_BYTES;
const STREAMED_RESULT_BYTES: usize = 1 << 30;

/// Past this, JavaScript and many JSON readers round.
const LARGEST_SAFE_INTEGER: u128 = 1 << 53;
/// JSON readers, ours included, limit how deeply values may be nested.
pub const MAX_NESTING: usize = 16;

pub fn check_sql_length(sql: &str) -> Result<(), QueryError> {
    if sql.len() > MAX_SQL_BYTES {
        let reason = format!("The query is longer than {MAX_SQL_BYTES} bytes. Shorten it.");
        return Err(QueryError::new(QueryErrorKind::Refused, reason));
    }
    Ok(())
}

/// Drops `work` at the deadline, which stops its query.
pub async fn with_timeout<T>(
    timeout: Duration,
    work: impl Future<Output = Result<T, QueryError>>,
) -> Result<T, QueryError> {
    match tokio::time::timeout(timeout, work).await {
        Ok(outcome) => outcome,
        Err(_) => Err(timed_out(timeout)),
    }
}

pub fn max_result_bytes(max_rows: usize, is_streamed: bool) -> usize {
    if is_streamed {
        return STREAMED_RESULT_BYTES;
    }
    max_rows
        .saturating_mul(BYTES_PER_ROW)
        .clamp(RESULT_BYTES, LARGE_RESULT_BYTES)
}

/// An integer as a cell: a number, or a string if a JSON reader would round it.
pub fn integer(number: impl Into<i128>) -> Value {
    let number = number.into();
    match i64::try_from(number) {
        Ok(safe) if number.unsigned_abs() <= LARGEST_SAFE_INTEGER => safe.into(),
        _ => number.to_string().into(),
    }
}
