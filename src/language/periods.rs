//! The days, months and years that a message names.

use std::ops::Range;

use jiff::civil;

use crate::domain::Language;
use crate::domain::text::{Word, is_among, words};
use crate::language::calendar;
use crate::language::mentions::{Date, Mentioned, mentions, overlap};

#[derive(Clone, Debug, PartialEq)]
pub struct Period {
    pub range: Range<usize>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Span {
    Day(civil::Date),
    Month(i8),
    Year(i16),
}

/// In the order of the message. « Mars 2020 » is a month and a year, so that a follow-up can change either.
pub fn periods(message: &str, today: civil::Date) -> Vec<Period> {
    let (words, mentions) = (words(message), mentions(message));
    let is_english = crate::language::detection::language_of(message) == Some(Language::English);
    let mut found = Vec::new();
    for mention in &mentions {
        // English writes the month first in some countries only.
        if let Mentioned::Date(readings) = &mention.value
            && let Some(&Date {
                year: Some(year),
                month,
                day: Some(day),
            }) = readings.first()
            && !(is_english && readings.iter().any(|other| other.month != month))
        {
            found.extend(civil::Date::new(year, month, day).map(|date| Period {
                range: mention.range.clone(),
                span: Span::Day(date),
            }));
        }
    }
    for (index, word) in words.iter().enumerate() {
        let within = mentions
            .iter()
            .find(|mention| overlap(&mention.range, &word.range))
            .map(|mention| &mention.value);
        let before = &words[index.saturating_sub(2)..index];
        let span = match within {
            Some(Mentioned::Date(readings)) if readings[0].day.is_some() => None,
            Some(Mentioned::Date(_)) => word
                .folded
                .parse()
                .ok()
                .filter(|year| *year > 1000)
                .map(Span::Year)
                .or(calendar::month_in_date(&word.folded).map(Span::Month)),
            Some(Mentioned::Number(number)) if !is_threshold(before) => {
                number.year().map(Span::Year)
            }
            Some(_) => None,
            None if word.folded == "may" && (index == 0 || !word.is_capitalised) => None,
            None => calendar::month(&word.folded).map(Span::Month),
        };
        found.extend(span.map(|span| Period {
            range: word.range.clone(),
            span,
        }));
        found.extend(
            before
                .last()
                .and_then(|previous| relative_year(previous, word, today)),
        );
    }
    found.sort_by_key(|period| period.range.start);
    found
}

fn is_threshold(before: &[Word]) -> bool {
    before.iter().any(|word| {
        is_among(
            &word.folded,
            "plus moins dessus dessous depasse depassent superieur inferieur than over under",
        )
    })
}

fn relative_year(first: &Word, second: &Word, today: civil::Date) -> Option<Period> {
    let years_ago = match (first.folded.as_str(), second.folded.as_str()) {
        ("an" | "annee", "dernier" | "derniere" | "passe" | "passee") | ("last", "year") => 1,
        ("this", "year") => 0,
        _ => return None,
    };
    Some(Period {
        range: first.range.start..second.range.end,
        span: Span::Year(today.year() - years_ago),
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
