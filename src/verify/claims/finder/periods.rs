//! Finds the periods and the ranges of periods in a text.

use super::{Finder, PADDING};
use crate::language::calendar;
use crate::language::lexicon::WordList;
use crate::language::mentions::{Date, Mentioned, Number};
use crate::language::when::When;
use crate::verify::claims::named::{Named, Subject};

impl Finder<'_> {
    /// The period that starts at a word, and the index of the word that follows it.
    pub(super) fn period_at(&self, start: usize) -> Option<(When, usize)> {
        if let Some(quarter) = self.fiscal_quarter_at(start) {
            return Some(quarter);
        }
        let (mut when, end) = self.period_as_written(start)?;
        let is_fiscal_label = self.text[self.words[end - 1].range.end..].starts_with('/');
        if is_fiscal_label && self.evidence.numbers_years_by_end {
            when.year = when.year.map(|year| year + 1);
        }
        Some((when, end))
    }

    /// In a year that starts in April, « T1 » is the calendar's second quarter.
    fn fiscal_quarter_at(&self, start: usize) -> Option<(When, usize)> {
        let position = self.words[start].range.start;
        let index = self
            .fiscal_periods
            .binary_search_by_key(&position, |period| period.range.start)
            .ok()?;
        let period = &self.fiscal_periods[index];
        let (first, last) = period.days();
        let quarter = When::month(first.month()).quarter?;
        if period.is_whole_year || When::month(last.month()).quarter != Some(quarter) {
            return None;
        }
        let when = When {
            year: period.has_written_year.then_some(first.year()),
            ..When::quarter(quarter)
        };
        let end = self
            .words
            .partition_point(|word| word.range.start < period.range.end);
        Some((when, end))
    }

    fn period_as_written(&self, start: usize) -> Option<(When, usize)> {
        let Some(mention) = self.mention_at(start) else {
            return self.period_in_words(start);
        };
        match &mention.value {
            Mentioned::Date(readings) => {
                let words = &self.words;
                let end = words.partition_point(|word| word.range.start < mention.range.end);
                Some((period_of_date(readings)?, end))
            }
            Mentioned::Number(number) => Some((When::year(self.year_of(number)?), start + 1)),
            Mentioned::Time { .. } => None,
        }
    }

    /// « 1950 commandes » is a count.
    fn year_of(&self, number: &Number) -> Option<i16> {
        let year = number.year()?;
        let is_before_plural =
            number.unit.ends_with('s') && !WordList::StopWord.contains(&number.unit);
        let mut points = self.evidence.all_points();
        let is_count =
            is_before_plural && points.any(|point| self.evidence.value(point) == Some(year.into()));
        (!is_count).then_some(year)
    }

    fn period_in_words(&self, start: usize) -> Option<(When, usize)> {
        let word = &self.words[start];
        let after = &self.text[word.range.end..];
        // "May" is the month only with a capital.
        if word.folded == "may" && !word.is_capitalised {
            return None;
        }
        let next: Vec<_> = self.words[start..]
            .iter()
            .take(2)
            .map(|word| &word.folded)
            .collect();
        if let Some((when, length)) = When::starting(&next) {
            return Some((when, start + length));
        }
        let looks_abbreviated =
            after.starts_with('.') || (word.is_capitalised && !self.opens_sentence(start));
        let month = calendar::month_in_date(&word.folded).filter(|_| looks_abbreviated)?;
        Some((When::month(month), start + 1))
    }

    /// Joins « T3 » and « 2024 » into one period, or « janvier » and « mars » into a range. Says whether it did.
    pub(super) fn extend_period(&self, last: &mut Named, next: &Named) -> bool {
        let (Subject::Periods(first, end), &Subject::Periods(added, _)) =
            (&mut last.subject, &next.subject)
        else {
            return false;
        };
        let between = &self.words[last.words.end..next.words.start];
        let gap = self.between(last.words.end - 1, next.words.start);
        let gap = gap.trim_matches(PADDING);
        let follows_between = last
            .words
            .start
            .checked_sub(1)
            .is_some_and(|index| WordList::Between.contains(&self.words[index].folded));
        let is_range = match between {
            [] => ["-", "–", "/"].contains(&gap),
            [word] if WordList::And.contains(&word.folded) => follows_between,
            [word] => WordList::RangeConnector.contains(&word.folded) && !gap.contains(','),
            _ => false,
        };
        let is_adjacent = gap.is_empty() || WordList::Of.contains(gap);
        if is_range {
            *end = added;
        } else if is_adjacent && end.agrees_with(added) {
            *end = end.with(added);
        } else {
            return false;
        }
        // In « de mai à juin 2024 », the year is that of both.
        first.year = first.year.or(end.year);
        if !is_range && first.agrees_with(*end) {
            *first = *end;
        }
        last.words.end = next.words.end;
        true
    }
}

/// `03/04/2024` could be in either month, so only its year is known.
fn period_of_date(readings: &[Date]) -> Option<When> {
    let first = readings.first()?;
    if readings.iter().any(|other| other.month != first.month) {
        return Some(When::year(first.year?));
    }
    Some(When {
        year: first.year,
        day: first.day,
        ..When::month(first.month)
    })
}
