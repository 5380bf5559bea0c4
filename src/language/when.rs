//! The period that a label stands for, such as `2023-08`, « T3 2024 » or « mars ».

use jiff::civil::Date;

use super::calendar;
use super::lexicon::{self, WordList};
use crate::domain::text::folded_words;
use crate::domain::{Grain, Role, Value, cell_number, cell_text};

const MAX_LABEL_BYTES: usize = 40;
const YEARS: std::ops::RangeInclusive<i16> = 1900..=2100;
pub const MONTHS_IN_QUARTER: i8 = 3;
const QUARTERS_IN_HALF: i8 = 2;

/// A part is `None` when the period does not fix it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct When {
    pub year: Option<i16>,
    pub half: Option<i8>,
    pub quarter: Option<i8>,
    pub month: Option<i8>,
    pub day: Option<i8>,
}

impl When {
    pub fn year(year: i16) -> Self {
        Self {
            year: Some(year),
            ..Self::default()
        }
    }

    pub fn half(half: i8) -> Self {
        Self {
            half: Some(half),
            ..Self::default()
        }
    }

    pub fn quarter(quarter: i8) -> Self {
        Self {
            quarter: Some(quarter),
            ..Self::half((quarter - 1) / QUARTERS_IN_HALF + 1)
        }
    }

    pub fn month(month: i8) -> Self {
        Self {
            month: Some(month),
            ..Self::quarter((month - 1) / MONTHS_IN_QUARTER + 1)
        }
    }

    /// The period of that grain which holds a day.
    pub fn around(day: Date, grain: Grain) -> Self {
        let month = Self::month(day.month());
        let within_year = match grain {
            Grain::Year => Self::default(),
            Grain::Quarter => Self::quarter(month.quarter.unwrap_or_default()),
            Grain::Month => month,
            Grain::Week | Grain::Day | Grain::Other => Self {
                day: Some(day.day()),
                ..month
            },
        };
        Self::year(day.year()).with(within_year)
    }

    /// The period in a cell of a column that has this role.
    pub fn in_cell(value: &Value, role: Role) -> Option<Self> {
        let grain = match role {
            Role::Period(grain) => Some(grain),
            Role::Label | Role::Unknown => None,
            Role::Identifier | Role::Measure | Role::Rank => return None,
        };
        if let Some(number) = cell_number(value) {
            return Self::numbered(number, grain?);
        }
        let text = cell_text(value);
        match iso_day(&text) {
            Some(day) => Some(Self::around(day, grain.unwrap_or(Grain::Day))),
            None => Self::in_label(&text),
        }
    }

    fn numbered(number: f64, grain: Grain) -> Option<Self> {
        let whole = Some(number as i16).filter(|whole| f64::from(*whole) == number)?;
        match (grain, whole) {
            (Grain::Year, year) if YEARS.contains(&year) => Some(Self::year(year)),
            (Grain::Quarter, 1..=4) => Some(Self::quarter(whole as i8)),
            (Grain::Month, 1..=12) => Some(Self::month(whole as i8)),
            (Grain::Day, 1..=31) => Some(Self {
                day: Some(whole as i8),
                ..Self::default()
            }),
            _ => None,
        }
    }

    /// The period that a text names, if it names nothing else.
    pub fn in_label(text: &str) -> Option<Self> {
        if text.len() > MAX_LABEL_BYTES {
            return None;
        }
        let words = folded_words(text);
        let mut when = Self::default();
        let mut index = 0;
        while index < words.len() {
            let (part, length) = match Self::starting(&words[index..]) {
                Some(found) => found,
                // The month of `2023-08`.
                None if when.year.is_some() && index == 1 => {
                    (Self::numbered(words[index].parse().ok()?, Grain::Month)?, 1)
                }
                None => (Self::month(calendar::month_in_date(&words[index])?), 1),
            };
            // A range of years or of months is not one period.
            if !when.agrees_with(part) {
                return None;
            }
            when = when.with(part);
            index += length;
        }
        when.is_set().then_some(when)
    }

    /// The year, half, quarter or month that these folded words start with, and how many of them it takes.
    pub fn starting(words: &[impl AsRef<str>]) -> Option<(Self, usize)> {
        let first = words.first()?.as_ref();
        if let Some(rank) = lexicon::ordinal(first) {
            let noun = words.get(1)?.as_ref();
            return match rank {
                1..=4 if WordList::QuarterUnit.contains(noun) => {
                    Some((Self::quarter(rank as i8), 2))
                }
                1..=2 if WordList::HalfYearUnit.contains(noun) => Some((Self::half(rank as i8), 2)),
                _ => None,
            };
        }
        let when = match first.as_bytes() {
            [b't' | b'q', digit @ b'1'..=b'4'] => Self::quarter((digit - b'0') as i8),
            [b's' | b'h', digit @ b'1'..=b'2'] => Self::half((digit - b'0') as i8),
            // As in "FY2024".
            _ => match first.trim_start_matches("fy").parse() {
                Ok(year) if YEARS.contains(&year) => Self::year(year),
                _ => Self::month(calendar::month(first)?),
            },
        };
        Some((when, 1))
    }

    /// This period, with the parts that it lacks taken from another.
    pub fn with(self, other: Self) -> Self {
        Self {
            year: self.year.or(other.year),
            half: self.half.or(other.half),
            quarter: self.quarter.or(other.quarter),
            month: self.month.or(other.month),
            day: self.day.or(other.day),
        }
    }

    /// The parts that both have alike.
    pub fn shared_with(self, other: Self) -> Self {
        Self {
            year: self.year.filter(|_| self.year == other.year),
            half: self.half.filter(|_| self.half == other.half),
            quarter: self.quarter.filter(|_| self.quarter == other.quarter),
            month: self.month.filter(|_| self.month == other.month),
            day: self.day.filter(|_| self.day == other.day),
        }
    }

    /// Whether both fix the same parts, and this one comes first.
    pub fn is_before(self, other: Self) -> bool {
        let has_same_parts = self.with(other) == self && other.with(self) == other;
        has_same_parts && self < other
    }

    /// How many days it has, if it is a month or a year.
    pub fn days(self) -> Option<i16> {
        /// It stands in for a year that is not given.
        const COMMON_YEAR: i16 = 2001;
        let first = Date::new(self.year.unwrap_or(COMMON_YEAR), self.month.unwrap_or(1), 1).ok()?;
        match (self.half, self.month, self.day) {
            (_, Some(_), None) => Some(first.days_in_month().into()),
            (None, None, None) => Some(first.days_in_year()),
            _ => None,
        }
    }

    pub fn is_set(self) -> bool {
        self != Self::default()
    }

    /// Whether no part that both fix differs.
    pub fn agrees_with(self, other: Self) -> bool {
        self.with(other) == other.with(self)
    }

    /// Whether this period is the other one, or a part of it.
    pub fn is_within(self, other: Self) -> bool {
        other.with(self) == self
    }

    pub fn holds(self, day: Date) -> bool {
        Self::around(day, Grain::Day).is_within(self)
    }
}

/// The day that an ISO date or timestamp starts with.
pub fn iso_day(text: &str) -> Option<Date> {
    let day = text.get(.."YYYY-MM-DD".len())?;
    // The parser would also accept `20230801`, which is more likely to be a code.
    if day.as_bytes()["YYYY".len()] != b'-' {
        return None;
    }
    day.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_is_read_only_if_it_is_all_one_period() {
        let in_2024 = |part| Some(When::year(2024).with(part));
        for (label, expected) in [
            ("2024-08", in_2024(When::month(8))),
            ("août 2024", in_2024(When::month(8))),
            ("2024-T3", in_2024(When::quarter(3))),
            ("second semestre", Some(When::half(2))),
            ("Feb", Some(When::month(2))),
            ("1996-2005", None),
            ("Mars Attacks", None),
            ("", None),
        ] {
            assert_eq!(When::in_label(label), expected, "{label}");
        }
    }
}
