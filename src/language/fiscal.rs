//! Finds the fiscal years, halves and quarters that a message names.

use std::ops::Range;

use jiff::civil::Date;

use super::lexicon::WordList;
use super::when::When;
use crate::domain::text::{Word, words};
use crate::domain::{FiscalStart, MONTHS_IN_YEAR, Month, Months};

/// How far from « exercice » are the words of « depuis le début de l'exercice », or of « T1 de l'exercice ».
const LOOKBACK: usize = 5;

#[derive(Clone, Debug, PartialEq)]
pub struct FiscalPeriod {
    /// Where it is in the message, in bytes.
    pub range: Range<usize>,
    pub months: Months,
    /// The day on which it stops, if it is a year to date.
    pub until: Option<Date>,
    pub has_written_year: bool,
    pub is_whole_year: bool,
}

impl FiscalPeriod {
    /// The first and the last.
    pub fn days(&self) -> (Date, Date) {
        (
            self.months.first.first_day(),
            self.until.unwrap_or(self.months.last.last_day()),
        )
    }
}

/// There are none unless the notes say when the fiscal year starts. A year is known by the one in which it starts.
pub fn fiscal_periods(message: &str, start: Option<FiscalStart>, today: Date) -> Vec<FiscalPeriod> {
    let Some(start) = start else {
        return Vec::new();
    };
    let reader = Reader {
        message,
        words: words(message),
        current: Month::from(today).start_of_year(start.into()),
        today,
    };
    let years: Vec<_> = (0..reader.words.len())
        .filter_map(|index| reader.year_at(index))
        .collect();
    let parts: Vec<_> = (0..reader.words.len())
        .filter_map(|index| reader.part_at(index, &years))
        .collect();
    // In « le T1 de l'exercice », the year only says which quarter.
    if parts.is_empty() { years } else { parts }
}

struct Reader<'a> {
    message: &'a str,
    words: Vec<Word>,
    /// The first month of the current fiscal year.
    current: Month,
    today: Date,
}

impl Reader<'_> {
    fn word(&self, index: usize) -> &str {
        self.words.get(index).map_or("", |word| &word.folded)
    }

    fn year_at(&self, index: usize) -> Option<FiscalPeriod> {
        let is_phrase =
            WordList::FiscalYear.contains_phrase(self.word(index), self.word(index + 1));
        if !is_phrase && !WordList::FiscalYear.contains(self.word(index)) {
            return None;
        }
        let (mut start, mut end) = (index, index + 1 + usize::from(is_phrase));
        let before = index
            .checked_sub(1)
            .map_or("", |previous| self.word(previous));
        let written = self.written_year(end);
        let mut first = self.current;
        if let Some((month, length)) = written {
            (first, end) = (month, end + length);
        } else if WordList::PreviousOne.contains(before) {
            (first, start) = (first - MONTHS_IN_YEAR, start - 1);
        } else if WordList::PreviousOne.contains(self.word(end)) {
            (first, end) = (first - MONTHS_IN_YEAR, end + 1);
        }
        let earlier = &self.words[start.saturating_sub(LOOKBACK)..start];
        let is_to_date = earlier
            .iter()
            .any(|word| WordList::Since.contains(&word.folded))
            || WordList::ToDate.contains_phrase(self.word(end), self.word(end + 1));
        let months = Months::starting(first, MONTHS_IN_YEAR);
        Some(FiscalPeriod {
            range: self.words[start].range.start..self.words[end - 1].range.end,
            months,
            until: (is_to_date && months.contains(self.today.into())).then_some(self.today),
            has_written_year: written.is_some(),
            is_whole_year: true,
        })
    }

    /// The first month of the year that `2026`, `2026-27` or `2026/2027` names, and how many words that takes.
    fn written_year(&self, index: usize) -> Option<(Month, usize)> {
        let year = i32::from(When::starting(&[self.word(index)])?.0.year?);
        let is_joined = self.words.get(index + 1).is_some_and(|next| {
            ["-", "/", "–"].contains(&&self.message[self.words[index].range.end..next.range.start])
        });
        let has_end = is_joined
            && self
                .word(index + 1)
                .parse::<i32>()
                .is_ok_and(|end| end % 100 == (year + 1) % 100);
        Some((
            Month::new(year, self.current.number()),
            1 + usize::from(has_end),
        ))
    }

    fn part_at(&self, index: usize, years: &[FiscalPeriod]) -> Option<FiscalPeriod> {
        let (when, length) = When::starting(&[self.word(index), self.word(index + 1)])?;
        let (rank, count) = match when {
            When { month: Some(_), .. } => return None,
            When {
                quarter: Some(quarter),
                ..
            } => (i32::from(quarter), 3),
            _ => (i32::from(when.half?), 6),
        };
        let mut end = index + length;
        // In « le T1 et le T2 2026 », the year is said once.
        let written =
            (end..end + LOOKBACK).find_map(|later| Some((later, self.written_year(later)?)));
        let position = self.words[index].range.start;
        let named = years
            .iter()
            .find(|year| year.range.start > position)
            .or(years.last());
        let offset = (rank - 1) * count;
        let first = match (written, named) {
            (Some((later, (first, length))), _) => {
                end += if later == end { length } else { 0 };
                first
            }
            (None, Some(year)) => year.months.first,
            // With no year, it is the latest that has begun.
            (None, None) if self.current + offset > self.today.into() => {
                self.current - MONTHS_IN_YEAR
            }
            (None, None) => self.current,
        };
        Some(FiscalPeriod {
            range: position..self.words[end - 1].range.end,
            months: Months::starting(first + offset, count),
            until: None,
            has_written_year: written.is_some() || named.is_some_and(|year| year.has_written_year),
            is_whole_year: false,
        })
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn read(message: &str) -> Vec<FiscalPeriod> {
        fiscal_periods(message, 4.try_into().ok(), date(2026, 12, 25))
    }

    #[test]
    fn a_year_that_starts_in_april_gives_its_dates_to_its_parts() {
        for (message, expected) in [
            ("Le CA de l'exercice", &["2026-04-01 2027-03-31"][..]),
            ("depuis le début de l'exercice", &["2026-04-01 2026-12-25"]),
            ("fiscal year to date", &["2026-04-01 2026-12-25"]),
            ("l'exercice précédent", &["2025-04-01 2026-03-31"]),
            ("sur l'exercice 2024-25", &["2024-04-01 2025-03-31"]),
            ("au T1", &["2026-04-01 2026-06-30"]),
            ("in Q4", &["2026-01-01 2026-03-31"]),
            ("le T4 de l'exercice", &["2027-01-01 2027-03-31"]),
            ("au second semestre 2025", &["2025-10-01 2026-03-31"]),
            (
                "T1 et T2 2025",
                &["2025-04-01 2025-06-30", "2025-07-01 2025-09-30"],
            ),
            ("en mars 2026", &[]),
        ] {
            let days = read(message).into_iter().map(|period| period.days());
            let found: Vec<_> = days
                .map(|(first, last)| format!("{first} {last}"))
                .collect();
            assert_eq!(found, expected, "{message}");
        }
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn any_period_is_a_part_of_its_message_and_goes_forward(
            words in prop::collection::vec("exercice|fiscal|year|dernier|depuis|T[0-5]|1er|semestre|20[0-9]{2}|-|2026-27|é", 0..7),
        ) {
            let message = words.join(" ");
            for period in read(&message) {
                let (first, last) = period.days();
                prop_assert!(first <= last && message.get(period.range).is_some());
            }
        }
    }
}
