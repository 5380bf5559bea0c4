//! Dates and times as people write them. Only the column can say whether the day or the month comes first.

mod parse;

use std::ops::{Index, RangeInclusive};

pub use self::parse::{read, read_compact, read_month, read_plain};
use crate::domain::text::folded_words;
use crate::language::calendar;

pub const SECONDS_PER_DAY: i64 = 86_400;
pub const MICROSECONDS_PER_SECOND: i64 = 1_000_000;
pub const MICROSECONDS_PER_DAY: i64 = SECONDS_PER_DAY * MICROSECONDS_PER_SECOND;
const LIKELY_YEARS: RangeInclusive<u16> = 1900..=2100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(
    clippy::enum_variant_names,
    reason = "these are the names that the notes use"
)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
    YearFirst,
}

/// One value for each order in which a date can be written.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ByOrder<T> {
    pub day_first: T,
    pub month_first: T,
    pub year_first: T,
}

impl<T> Index<DateOrder> for ByOrder<T> {
    type Output = T;

    fn index(&self, order: DateOrder) -> &T {
        match order {
            DateOrder::DayFirst => &self.day_first,
            DateOrder::MonthFirst => &self.month_first,
            DateOrder::YearFirst => &self.year_first,
        }
    }
}

/// A date, with or without a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    /// Days since 1970, under each order that gives a real date.
    pub days: ByOrder<Option<i32>>,
    /// Microseconds since midnight, on the clock that it was written by.
    pub time: i64,
    /// How many minutes that clock is ahead of UTC, if the text says so.
    pub offset: Option<i16>,
    pub has_short_year: bool,
    /// Whether it is written so that its order cannot be doubted.
    pub is_certain: bool,
}

impl Moment {
    fn certain(day: i32) -> Self {
        Self {
            days: ByOrder {
                day_first: Some(day),
                month_first: Some(day),
                year_first: Some(day),
            },
            time: 0,
            offset: None,
            has_short_year: false,
            is_certain: true,
        }
    }

    fn uncertain(days: ByOrder<Option<i32>>) -> Self {
        Self {
            days,
            is_certain: false,
            ..Self::certain(0)
        }
    }

    /// Since 1970.
    pub fn microseconds(&self, order: DateOrder) -> Option<i64> {
        Some(i64::from(self.days[order]?) * MICROSECONDS_PER_DAY + self.time)
    }

    /// Whether it is one date if its day comes first, and another if its month does.
    pub fn is_ambiguous(&self) -> bool {
        matches!(self.days, ByOrder { day_first: Some(one), month_first: Some(other), .. } if one != other)
    }
}

/// Whether a text is a month, with or without its year: `janvier`, `janv-25`, `2025-01`, `01/2025`.
pub fn is_month(text: &str) -> bool {
    let is_name = |word: &str| calendar::month_in_date(word).is_some();
    match &folded_words(text)[..] {
        [name] => is_name(name),
        [name, year] if is_name(name) => year.parse::<u16>().is_ok(),
        [year, name] if is_name(name) => year
            .parse()
            .is_ok_and(|year: u16| year >= *LIKELY_YEARS.start()),
        [one, other] => {
            text.contains(['-', '/'])
                && (are_year_and_month(one, other) || are_year_and_month(other, one))
        }
        _ => false,
    }
}

fn are_year_and_month(year: &str, month: &str) -> bool {
    year.parse()
        .is_ok_and(|year: u16| LIKELY_YEARS.contains(&year))
        && month.len() == 2
        && month
            .parse()
            .is_ok_and(|month: u16| (1..=12).contains(&month))
}
