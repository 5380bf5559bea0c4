//! Finds the days, months and years that a message names.

use std::ops::Range;

use jiff::civil;

use super::calendar;
use super::detection::language_of;
use super::lexicon::WordList;
use super::mentions::{Date, Mention, Mentioned, mentions, overlap};
use crate::domain::Language;
use crate::domain::text::{Word, words};

/// How many words before a number can make it a threshold, as in « plus de 2000 ».
const THRESHOLD_LOOKBACK: usize = 2;
/// In a date, a number above this one is the year.
const YEARS_START_AFTER: i16 = 1000;

#[derive(Clone, Debug, PartialEq)]
pub struct Period {
    /// Where it is in the message, in bytes.
    pub range: Range<usize>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Span {
    Day(civil::Date),
    Month(i8),
    Year(i16),
}

/// The periods in the order of the message. « Mars 2020 » counts as a month and a year, so that a
/// follow-up can change either.
pub fn periods(message: &str, today: civil::Date) -> Vec<Period> {
    let words = words(message);
    let mentions = mentions(message);
    let language = language_of(message);

    let mut found = Vec::new();
    for mention in &mentions {
        if let Mentioned::Date(readings) = &mention.value
            && let Some(day) = certain_day(readings, language)
        {
            found.push(Period {
                range: mention.range.clone(),
                span: Span::Day(day),
            });
        }
    }
    for (index, word) in words.iter().enumerate() {
        if let Some(span) = month_or_year(word, &words[..index], &mentions) {
            let range = word.range.clone();
            found.push(Period { range, span });
        }
    }
    for [first, second] in words.array_windows() {
        found.extend(relative_year(first, second, today));
    }
    found.sort_by_key(|period| period.range.start);
    found
}

/// The day that a date names, if it is complete, real and unambiguous.
fn certain_day(readings: &[Date], language: Option<Language>) -> Option<civil::Date> {
    let date = readings.first()?;
    // English puts the month first in some countries only, so `03/04/2020` could be either day.
    let is_ambiguous = readings.iter().any(|other| other.month != date.month);
    if is_ambiguous && language == Some(Language::English) {
        return None;
    }
    civil::Date::new(date.year?, date.month, date.day?).ok()
}

/// The month or the year that one word names. `before` holds all the words that precede it.
fn month_or_year(word: &Word, before: &[Word], mentions: &[Mention]) -> Option<Span> {
    let mention = mentions
        .iter()
        .find(|mention| overlap(&mention.range, &word.range));
    match mention.map(|mention| &mention.value) {
        Some(Mentioned::Date(readings)) if readings.first()?.day.is_none() => part_of_date(word),
        Some(Mentioned::Number(number)) if !is_threshold(before) => number.year().map(Span::Year),
        Some(_) => None,
        None => {
            // "May" is the month only when it has a capital in the middle of a sentence.
            let is_verb = word.folded == "may" && (before.is_empty() || !word.is_capitalised);
            if is_verb {
                return None;
            }
            calendar::month(&word.folded).map(Span::Month)
        }
    }
}

/// Reads one word of a date that has no day, such as « mars 2020 ».
fn part_of_date(word: &Word) -> Option<Span> {
    match word.folded.parse() {
        Ok(year) if year > YEARS_START_AFTER => Some(Span::Year(year)),
        _ => calendar::month_in_date(&word.folded).map(Span::Month),
    }
}

fn is_threshold(before: &[Word]) -> bool {
    // « Combien de plus en 2025 ? »
    if before
        .last()
        .is_some_and(|word| WordList::During.contains(&word.folded))
    {
        return false;
    }
    let nearest = before.iter().rev().take(THRESHOLD_LOOKBACK);
    WordList::BeforeThreshold.contains_any(nearest.map(|word| &word.folded))
}

/// Reads two words such as "last year".
fn relative_year(first: &Word, second: &Word, today: civil::Date) -> Option<Period> {
    let year = if WordList::LastYear.contains_phrase(&first.folded, &second.folded) {
        today.year() - 1
    } else if WordList::ThisYear.contains_phrase(&first.folded, &second.folded) {
        today.year()
    } else {
        return None;
    };
    Some(Period {
        range: first.range.start..second.range.end,
        span: Span::Year(year),
    })
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::Span::{Day, Month, Year};
    use super::*;

    #[test]
    fn periods_are_read_and_amounts_are_not() {
        for (message, expected) in [
            (
                "Le total le 03/04/2020 et le 1er mai 2021",
                &[Day(date(2020, 4, 3)), Day(date(2021, 5, 1))][..],
            ),
            (
                "en mars 2020, puis en avril",
                &[Month(3), Year(2020), Month(4)],
            ),
            (
                "de 2010 à 2015, et l'an dernier",
                &[Year(2010), Year(2015), Year(2029)],
            ),
            ("plus de 2000 ventes, pour 1999 €, le 31/02/2020", &[]),
            ("May I see what was sold on 03/04/2020?", &[]),
        ] {
            let spans: Vec<_> = periods(message, date(2030, 6, 1))
                .into_iter()
                .map(|period| period.span)
                .collect();
            assert_eq!(spans, expected, "{message}");
        }
    }
}
