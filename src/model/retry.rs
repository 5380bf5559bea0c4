//! Decides whether a failed request is sent again, and after how long.

use std::time::{Duration, SystemTime};

use reqwest::StatusCode;
use reqwest::header::HeaderMap;

const MAX_RETRIES: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// The largest share of a back-off that is removed at random, so that clients do not retry together.
const MAX_JITTER: f64 = 0.25;
/// Someone is waiting for the answer, and would rather see the failure than wait longer than this.
const MAX_WAIT: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Retry {
    Never,
    WithBackoff,
    /// The provider said how long to wait.
    After(Duration),
}

impl Retry {
    /// What to do after a response with an error status.
    pub fn for_response(status: StatusCode, headers: &HeaderMap) -> Self {
        let should_retry = match header(headers, "x-should-retry") {
            Some("true") => true,
            Some("false") => false,
            _ => is_transient(status),
        };
        if !should_retry {
            return Self::Never;
        }
        match requested_wait(headers) {
            Some(wait) => Self::After(wait),
            None => Self::WithBackoff,
        }
    }

    /// How long to wait before the next attempt, or `None` to give up.
    pub fn wait(self, retries_so_far: u32) -> Option<Duration> {
        if retries_so_far >= MAX_RETRIES {
            return None;
        }
        match self {
            Self::WithBackoff => Some(backoff(retries_so_far)),
            Self::After(wait) if wait <= MAX_WAIT => Some(wait),
            Self::After(_) | Self::Never => None,
        }
    }
}

/// Whether the same request may succeed later.
pub fn is_transient(status: StatusCode) -> bool {
    match status {
        StatusCode::REQUEST_TIMEOUT | StatusCode::CONFLICT | StatusCode::TOO_MANY_REQUESTS => true,
        _ => status >= StatusCode::INTERNAL_SERVER_ERROR,
    }
}

fn backoff(retries_so_far: u32) -> Duration {
    let full_wait = FIRST_BACKOFF * 2_u32.pow(retries_so_far);
    let jitter = fastrand::f64() * MAX_JITTER;
    full_wait.mul_f64(1.0 - jitter)
}

fn requested_wait(headers: &HeaderMap) -> Option<Duration> {
    if let Some(wait) = header(headers, "retry-after-ms").and_then(parse_milliseconds) {
        return Some(wait);
    }
    let retry_after = header(headers, "retry-after")?;
    parse_seconds(retry_after).or_else(|| time_until(retry_after))
}

fn parse_milliseconds(text: &str) -> Option<Duration> {
    let milliseconds: f64 = text.parse().ok()?;
    Duration::try_from_secs_f64(milliseconds / 1000.0).ok()
}

fn parse_seconds(text: &str) -> Option<Duration> {
    let seconds = text.parse().ok()?;
    Duration::try_from_secs_f64(seconds).ok()
}

fn time_until(http_date: &str) -> Option<Duration> {
    let time = httpdate::parse_http_date(http_date).ok()?;
    time.duration_since(SystemTime::now()).ok()
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(pairs: &[(&'static str, &str)]) -> Option<Duration> {
        let mut headers = HeaderMap::new();
        for (name, value) in pairs {
            headers.insert(*name, value.parse().unwrap());
        }
        requested_wait(&headers)
    }

    #[test]
    fn the_wait_is_read_in_each_of_its_forms() {
        assert_eq!(wait(&[("retry-after", "3")]), Some(Duration::from_secs(3)));
        assert_eq!(
            wait(&[("retry-after", "3"), ("retry-after-ms", "250")]),
            Some(Duration::from_millis(250))
        );
        let until_2100 = wait(&[("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")]);
        assert!(until_2100.unwrap() > MAX_WAIT);
        for nonsense in ["-1", "NaN", "1e999", "soon"] {
            assert_eq!(wait(&[("retry-after", nonsense)]), None);
        }
    }
}
