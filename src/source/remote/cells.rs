//! Writes times and instants as cells, in the way that DuckDB's are written.

use jiff::Timestamp;
use jiff::civil::{DateTime, Time};
use jiff::tz::Offset;

use crate::domain::Value;

const NANOSECONDS_PER_MILLISECOND: i32 = 1_000_000;
const NANOSECONDS_PER_MICROSECOND: i32 = 1_000;

pub fn time(text: &str) -> Option<Value> {
    let time = text.parse().ok()?;
    Some(time_text(time).into())
}

/// A date and a time, with no time zone.
pub fn timestamp(text: &str) -> Option<Value> {
    let moment = text.parse().ok()?;
    Some(date_time_text(moment).into())
}

pub fn instant(instant: Timestamp) -> Value {
    let in_utc = Offset::UTC.to_datetime(instant);
    format!("{}Z", date_time_text(in_utc)).into()
}

fn date_time_text(moment: DateTime) -> String {
    format!("{}T{}", moment.date(), time_text(moment.time()))
}

/// The fraction of a second has as few groups of three digits as it needs.
fn time_text(time: Time) -> String {
    let digits = match time.subsec_nanosecond() {
        0 => 0,
        nanoseconds if nanoseconds % NANOSECONDS_PER_MILLISECOND == 0 => 3,
        nanoseconds if nanoseconds % NANOSECONDS_PER_MICROSECOND == 0 => 6,
        _ => 9,
    };
    format!("{time:.digits$}")
}
