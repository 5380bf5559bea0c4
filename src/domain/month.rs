//! Months of the calendar, and runs of them.

use std::fmt;
use std::ops::{Add, Sub};

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

pub const MONTHS_IN_YEAR: i32 = 12;
/// The years that a date of any engine can have.
const YEARS: std::ops::RangeInclusive<i32> = 1..=9999;

/// It displays as `2026-11`, and is stored as its first day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "Date", into = "Date")]
pub struct Month(i32);

impl Month {
    /// `number` is 1 for January. One above 12 is in a later year.
    pub fn new(year: i32, number: i32) -> Self {
        Self(year * MONTHS_IN_YEAR + number - 1)
    }

    pub fn year(self) -> i32 {
        self.0.div_euclid(MONTHS_IN_YEAR)
    }

    pub fn number(self) -> i32 {
        self.0.rem_euclid(MONTHS_IN_YEAR) + 1
    }

    pub fn first_day(self) -> Date {
        let year = self.year().clamp(*YEARS.start(), *YEARS.end());
        jiff::civil::date(year as i16, self.number() as i8, 1)
    }

    pub fn last_day(self) -> Date {
        self.first_day().last_of_month()
    }

    /// The first month of the year that holds this one, if years start with the month of that number.
    pub fn start_of_year(self, first_number: i32) -> Self {
        self - (self.number() - first_number).rem_euclid(MONTHS_IN_YEAR)
    }
}

impl From<Date> for Month {
    fn from(day: Date) -> Self {
        Self::new(day.year().into(), day.month().into())
    }
}

impl From<Month> for Date {
    fn from(month: Month) -> Self {
        month.first_day()
    }
}

impl Add<i32> for Month {
    type Output = Self;

    fn add(self, months: i32) -> Self {
        Self(self.0 + months)
    }
}

impl Sub<i32> for Month {
    type Output = Self;

    fn sub(self, months: i32) -> Self {
        Self(self.0 - months)
    }
}

impl Sub for Month {
    type Output = i32;

    fn sub(self, earlier: Self) -> i32 {
        self.0 - earlier.0
    }
}

impl fmt::Display for Month {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:04}-{:02}", self.year(), self.number())
    }
}

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Months {
    pub first: Month,
    pub last: Month,
}

impl Months {
    pub fn starting(first: Month, count: i32) -> Self {
        Self {
            first,
            last: first + (count - 1),
        }
    }

    pub fn count(self) -> i32 {
        self.last - self.first + 1
    }

    pub fn contains(self, month: Month) -> bool {
        (self.first..=self.last).contains(&month)
    }

    pub fn iter(self) -> impl Iterator<Item = Month> {
        (0..self.count()).map(move |index| self.first + index)
    }

    /// The longest runs that these months make, in order.
    pub fn runs(months: impl IntoIterator<Item = Month>) -> Vec<Self> {
        let mut months: Vec<_> = months.into_iter().collect();
        months.sort_unstable();
        months.dedup();
        let runs = months.chunk_by(|one, next| *one + 1 == *next);
        runs.map(|run| Self::starting(run[0], run.len() as i32))
            .collect()
    }
}

impl From<Month> for Months {
    fn from(month: Month) -> Self {
        Self::starting(month, 1)
    }
}

impl Add<i32> for Months {
    type Output = Self;

    fn add(self, months: i32) -> Self {
        Self::starting(self.first + months, self.count())
    }
}
