//! Writes numbers and instants as cells, the way that DuckDB's are written.

use jiff::civil::{DateTime, Time};
use jiff::tz::Offset;

use crate::domain::Value;
pub use crate::source::caps::{MAX_NESTING, integer};

pub fn time(text: &str) -> Option<Value> {
    text.parse().ok().map(|time| clock(time).into())
}

pub fn timestamp(text: &str) -> Option<Value> {
    text.parse().ok().map(|moment| written(moment, ""))
}

pub fn instant(instant: jiff::Timestamp) -> Value {
    written(Offset::UTC.to_datetime(instant), "Z")
}

fn written(moment: DateTime, zone: &str) -> Value {
    format!("{}T{}{zone}", moment.date(), clock(moment.time())).into()
}

fn clock(time: Time) -> String {
    let digits = match time.subsec_nanosecond() {
        0 => 0,
        nanoseconds if nanoseconds % 1_000_000 == 0 => 3,
        nanoseconds if nanoseconds % 1000 == 0 => 6,
        _ => 9,
    };
    format!("{time:.digits$}")
}
