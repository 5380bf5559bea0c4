//! Lengths of time as people write them: `37:30`, `1h30`, `45 min`.

use std::sync::LazyLock;

use jiff::SignedDuration;
use regex::Regex;

use super::date::SECONDS_PER_DAY;
use super::number::{Number, Unit};

const SECONDS_PER_HOUR: i64 = 3600;
/// Twenty minutes have no exact number of hours. With this many decimals, a million of them add up to the second.
const DECIMALS: u32 = 10;

pub struct Duration {
    seconds: i64,
    /// It is written as a clock shows the time.
    has_clock_form: bool,
}

impl Duration {
    pub fn read(text: &str) -> Option<Self> {
        if let Some(seconds) = clock_seconds(text) {
            return Some(Self {
                seconds,
                has_clock_form: true,
            });
        }
        // `12 m` is a length.
        if text.ends_with('m') && !text.contains('h') {
            return None;
        }
        let duration: SignedDuration = text.replace("mn", "min").parse().ok()?;
        Some(Self {
            seconds: duration.as_secs(),
            has_clock_form: false,
        })
    }

    /// Takes `03:20` for three minutes and twenty seconds.
    pub fn read_as_minutes(text: &str) -> Option<Self> {
        let mut duration = Self::read(text)?;
        if text.matches(':').count() == 1 {
            duration.seconds /= 60;
        }
        Some(duration)
    }

    pub fn may_be_time_of_day(&self) -> bool {
        self.has_clock_form && (0..=SECONDS_PER_DAY).contains(&self.seconds)
    }

    pub fn in_hours(&self) -> Number {
        let mut digits =
            i128::from(self.seconds) * 10_i128.pow(DECIMALS) / i128::from(SECONDS_PER_HOUR);
        let mut scale = DECIMALS as i16;
        while scale > 1 && digits % 10 == 0 {
            digits /= 10;
            scale -= 1;
        }
        Number::computed(digits, scale, Some(Unit::Hour))
    }
}

fn clock_seconds(text: &str) -> Option<i64> {
    static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(-?)([0-9]{1,6})(?: ?[hH]|(?::| ?[hH] ?)([0-5][0-9])(?::([0-5][0-9]))?)$")
            .expect("a valid pattern")
    });
    let parts = CLOCK.captures(text)?;
    let part = |index| {
        let digits = parts.get(index).map_or("", |found| found.as_str());
        digits.parse::<i64>().unwrap_or(0)
    };
    let seconds = part(2) * SECONDS_PER_HOUR + part(3) * 60 + part(4);
    Some(if parts[1].is_empty() {
        seconds
    } else {
        -seconds
    })
}
