//! The cells that hold an instant. They are written in the zone that the engine's SQL works in, so that the first
//! instant of February does not read as the 31st of January.

use std::borrow::Cow;

use jiff::Timestamp;
use jiff::civil::{DateTime, Time};
use jiff::tz::{Offset, TimeZone};
use serde_json::Value;

const NANOSECONDS_PER_MILLISECOND: i32 = 1_000_000;
const NANOSECONDS_PER_MICROSECOND: i32 = 1_000;

/// As `2024-02-01T00:00:00+01:00`, or with `Z` in UTC.
pub fn text(instant: Timestamp, offset: Offset) -> String {
    let clock = date_time_text(offset.to_datetime(instant));
    if offset == Offset::UTC {
        return clock + "Z";
    }
    let zoned = instant.to_zoned_datetime(TimeZone::fixed(offset));
    format!("{clock}{}", zoned.strftime("%:z"))
}

pub fn date_time_text(moment: DateTime) -> String {
    format!("{}T{}", moment.date(), time_text(moment.time()))
}

/// The fraction of a second has as few groups of three digits as it needs.
pub fn time_text(time: Time) -> String {
    let digits = match time.subsec_nanosecond() {
        0 => 0,
        nanoseconds if nanoseconds % NANOSECONDS_PER_MILLISECOND == 0 => 3,
        nanoseconds if nanoseconds % NANOSECONDS_PER_MICROSECOND == 0 => 6,
        _ => 9,
    };
    format!("{time:.digits$}")
}

/// A date and a time, less the zone that follows them.
pub fn without_zone(text: &str) -> &str {
    let zone = text
        .find('T')
        .and_then(|time| Some(time + text[time..].find(['Z', '+', '-'])?));
    &text[..zone.unwrap_or(text.len())]
}

/// Any other text stays as it is.
pub fn text_in_utc(text: &str) -> Cow<'_, str> {
    match text.parse() {
        Ok(instant) if text.contains('T') && !text.ends_with('Z') => {
            self::text(instant, Offset::UTC).into()
        }
        _ => text.into(),
    }
}

pub fn put_in_utc(cell: &mut Value) {
    match cell {
        Value::String(text) => *text = text_in_utc(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(put_in_utc),
        Value::Object(fields) => fields.values_mut().for_each(put_in_utc),
        _ => {}
    }
}
