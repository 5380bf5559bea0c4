//! What every engine reads of a table's rows at start-up, to describe the table.

use crate::domain::Value;

pub const SAMPLE_ROWS: u64 = 3;

/// Cuts a table into equal parts and gives the middle of each, since the first rows of a sorted file all look alike.
pub fn sample_offsets(row_count: u64) -> impl Iterator<Item = u64> {
    let parts = row_count.min(SAMPLE_ROWS);
    (0..parts).map(move |part| row_count * (2 * part + 1) / (2 * parts))
}

/// Reads the cells of `min(column), max(column)` as a range of dates. NULLs give no range.
pub fn date_range(min_and_max: &[Value]) -> Option<(String, String)> {
    match min_and_max {
        [Value::String(first), Value::String(last)] => Some((first.clone(), last.clone())),
        _ => None,
    }
}
