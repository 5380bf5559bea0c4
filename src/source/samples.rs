//! What every engine reads of a table's rows at start-up, to describe the table.

use crate::domain::Value;

pub const SAMPLE_ROWS: u64 = 3;

/// Reads the cells of `min(column), max(column)` as a range of dates. NULLs give no range.
pub fn date_range(min_and_max: &[Value]) -> Option<(String, String)> {
    match min_and_max {
        [Value::String(first), Value::String(last)] => Some((first.clone(), last.clone())),
        _ => None,
    }
}
