//! Writes times and instants as cells, in the way that DuckDB's are written.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use crate::domain::Value;
use crate::domain::instant::{self, date_time_text, time_text};

pub fn time(text: &str) -> Option<Value> {
    let time = text.parse().ok()?;
    Some(time_text(time).into())
}

/// A date and a time, with no time zone.
pub fn timestamp(text: &str) -> Option<Value> {
    let moment = text.parse().ok()?;
    Some(date_time_text(moment).into())
}

/// `local` is what the clock of the server's zone shows at that instant.
pub fn instant(instant: Timestamp, local: DateTime) -> Option<Value> {
    let offset = local.duration_since(Offset::UTC.to_datetime(instant));
    Some(instant::text(instant, offset.try_into().ok()?).into())
}
