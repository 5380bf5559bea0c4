//! Reads an interval as the engines write it, and writes it for a reader.

use crate::domain::Language;

const MINUTE: f64 = 60.0;
const HOUR: f64 = 60.0 * MINUTE;
const DAY: f64 = 24.0 * HOUR;
/// The engines compare intervals with months of this length.
const DAYS_IN_MONTH: f64 = 30.0;
const MONTHS_IN_YEAR: i64 = 12;

/// Each part has its own sign.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interval {
    pub months: i64,
    /// The days and the time of day.
    seconds: f64,
}

impl Interval {
    /// Reads `1 year 2 months 3 days 01:30:00`, or the `3 01:30:00.000` of Trino.
    pub fn parse(text: &str) -> Option<Self> {
        let mut interval = Self::default();
        let mut parts = text.split_whitespace().peekable();
        parts.peek()?;
        while let Some(part) = parts.next() {
            if part.contains(':') {
                interval.seconds += clock_seconds(part)?;
                continue;
            }
            let count = i64::from(part.parse::<i32>().ok()?);
            let unit = parts.next()?;
            match unit.trim_end_matches('s') {
                "year" => interval.months += count * MONTHS_IN_YEAR,
                "month" | "mon" => interval.months += count,
                "day" => interval.seconds += count as f64 * DAY,
                // The one sign, in front of the days, is that of the clock too.
                _ => interval.seconds += count as f64 * DAY + sign_of(part) * clock_seconds(unit)?,
            }
        }
        Some(interval)
    }

    pub fn hours(self) -> f64 {
        (self.months as f64 * DAYS_IN_MONTH * DAY + self.seconds) / HOUR
    }

    /// Such as « 3 j 1 h 30 min ».
    pub fn in_words(self, language: Language) -> String {
        let names = match language {
            Language::French if self.months.abs() >= 2 * MONTHS_IN_YEAR => ["ans", "mois", "j"],
            Language::French => ["an", "mois", "j"],
            Language::English => ["yr", "mo", "d"],
        };
        let seconds = self.seconds.round() as i64;
        let [day, hour, minute] = [DAY, HOUR, MINUTE].map(|length| length as i64);
        let parts = [
            (self.months / MONTHS_IN_YEAR, names[0]),
            (self.months % MONTHS_IN_YEAR, names[1]),
            (seconds / day, names[2]),
            (seconds % day / hour, "h"),
            (seconds % hour / minute, "min"),
            (seconds % minute, "s"),
        ];
        let mut texts = Vec::new();
        let mut is_negative = false;
        for (count, name) in parts.into_iter().filter(|(count, _)| *count != 0) {
            // A sign holds until another one is written.
            let sign = match (count < 0, is_negative) {
                (true, false) => "-",
                (false, true) => "+",
                _ => "",
            };
            is_negative = count < 0;
            texts.push(format!("{sign}{}\u{a0}{name}", count.unsigned_abs()));
        }
        if texts.is_empty() {
            return format!("{}\u{a0}ms", (self.seconds * 1000.0).round() as i64);
        }
        texts.join(" ")
    }
}

fn sign_of(text: &str) -> f64 {
    if text.starts_with('-') { -1.0 } else { 1.0 }
}

fn clock_seconds(clock: &str) -> Option<f64> {
    let parts: Vec<_> = clock.trim_start_matches(['-', '+']).split(':').collect();
    let [hours, minutes, seconds] = parts[..] else {
        return None;
    };
    let number = |text: &str| text.parse::<f64>().ok().filter(|number| number.is_finite());
    let total = number(hours)? * HOUR + number(minutes)? * MINUTE + number(seconds)?;
    Some(sign_of(clock) * total)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn each_engines_interval_is_read_and_worded() {
        for (text, hours, words) in [
            ("10 days", 240.0, "10 j"),
            ("1 day 02:30:00", 26.5, "1 j 2 h 30 min"),
            ("1 year 2 mons 00:00:00", 10_080.0, "1 an 2 mois"),
            ("-1 days +02:00:00", -22.0, "-22 h"),
            ("-1 02:00:00.000", -26.0, "-1 j 2 h"),
            ("100:00:00", 100.0, "4 j 4 h"),
        ] {
            let interval = Interval::parse(text).unwrap();
            assert_eq!(interval.hours(), hours, "{text}");
            assert_eq!(
                interval.in_words(Language::French).replace('\u{a0}', " "),
                words
            );
        }
        assert_eq!(["", "3", "3 pommes", "1-2"].map(Interval::parse), [None; 4]);
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn whatever_is_read_can_be_written(text in r"(-?[0-9]{1,12} (days|years|mons) ){0,3}-?[0-9e]{1,20}:[0-9]{2}:[0-9.]{1,6}") {
            if let Some(interval) = Interval::parse(&text) {
                prop_assert!(interval.in_words(Language::English).contains(|letter: char| letter.is_ascii_digit()));
            }
        }
    }
}
