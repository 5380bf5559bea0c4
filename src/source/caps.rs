//! How much of a result any engine lets through.

use std::time::Duration;

use crate::domain::{QueryError, QueryErrorKind, Value};

/// A result is held in memory and stored with its turn, so the row cap alone is not enough.
pub const RESULT_BYTES: usize = 32 << 20;
const STREAMED_BYTES: usize = 1 << 30;
/// Whoever asks for very many rows gets room for them.
const ROW_BYTES: usize = 256;
/// Past this, JavaScript and many JSON readers round.
const LARGEST_SAFE_INTEGER: u128 = 1 << 53;
/// JSON readers, ours included, bound how deep they go.
pub const MAX_NESTING: usize = 16;

pub fn max_bytes(max_rows: usize, is_streamed: bool) -> usize {
    if is_streamed {
        STREAMED_BYTES
    } else {
        max_rows
            .saturating_mul(ROW_BYTES)
            .clamp(RESULT_BYTES, 4 * RESULT_BYTES)
    }
}

/// Roughly the size of a cell as JSON.
pub fn weight(cell: &Value) -> usize {
    8 + match cell {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(weight).sum(),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, field)| name.len() + weight(field))
            .sum(),
        _ => 0,
    }
}

pub fn integer(number: impl Into<i128>) -> Value {
    let number = number.into();
    match i64::try_from(number) {
        Ok(safe) if number.unsigned_abs() <= LARGEST_SAFE_INTEGER => safe.into(),
        _ => number.to_string().into(),
    }
}

pub fn timed_out(timeout: Duration) -> QueryError {
    let message = format!(
        "The query was stopped after {} s. Filter or aggregate it further.",
        timeout.as_secs_f64()
    );
    QueryError::new(QueryErrorKind::Timeout, message)
}
