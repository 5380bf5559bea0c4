//! Times as the file stores them, in microseconds since 1970.

use std::time::Duration;

use jiff::Timestamp;

pub fn now() -> i64 {
    Timestamp::now().as_microsecond()
}

/// When something that starts now and lasts for `lifetime` will expire.
pub fn expiry(lifetime: Duration) -> i64 {
    let microseconds = i64::try_from(lifetime.as_micros()).unwrap_or(i64::MAX);
    now().saturating_add(microseconds)
}
