//! The stretch of time that a question is about, such as « au 2e trimestre 2025 » or "from March to June".

use std::ops::{Range, RangeInclusive};

use jiff::ToSpan;
use jiff::civil::Date;

use super::fiscal::FiscalPeriod;
use super::lexicon::{self, WordList};
use super::mentions::{Mentioned, mentions, overlap};
use super::periods::{Span, periods};
use super::when::{MONTHS_IN_QUARTER, When};
use crate::domain::text::{Word, folded_words, words};
use crate::domain::{Grain, Operator};

/// How many words before a period can make it a bound, as in « à partir du ».
const BOUND_LOOKBACK: usize = 3;
const MONTHS_IN_HALF: i8 = 6;

#[derive(Clone, Debug, PartialEq)]
pub enum Timespan {
    Among(Vec<When>),
    /// Both ends are included.
    Between(When, When),
    Bounded(Operator, When),
    /// The same part of every year from one to another.
    EachYear(When, RangeInclusive<i16>),
}

/// The periods that a message names, each with its place in bytes.
pub fn named_periods(message: &str, today: Date) -> Vec<(Range<usize>, When)> {
    let mut merged: Vec<(Range<usize>, When)> = Vec::new();
    let pieces = pieces(message, today);
    let is_pair = pieces.len() == 2;
    for (range, when) in pieces {
        if let Some((last_range, last)) = merged.last_mut()
            && completes(*last, when)
            && (is_pair
                || WordList::Of.contains_all(folded_words(&message[last_range.end..range.start])))
        {
            *last = last.with(when);
            // Words between the two are not part of the period.
            if message[last_range.end..range.start].len() <= " de ".len() {
                last_range.end = range.end;
            } else {
                merged.push((range, When::default()));
            }
        } else {
            merged.push((range, when));
        }
    }
    // In « de mars à juin 2024 », the year is said once.
    let years: Vec<_> = merged.iter().filter_map(|(_, when)| when.year).collect();
    for (_, when) in merged.iter_mut().filter(|(_, when)| when.is_set()) {
        when.year = when.year.or(years.last().copied());
    }
    merged
}

/// One gives a year, and the other a part of one.
fn completes(one: When, other: When) -> bool {
    let only_year = |when: When| when.year.is_some() && when.half.is_none();
    (only_year(one) && other.year.is_none())
        || (only_year(other) && one.year.is_none() && one.is_set())
}

/// Each day, month, quarter, half and year, in the order of the message.
fn pieces(message: &str, today: Date) -> Vec<(Range<usize>, When)> {
    let mut found: Vec<(Range<usize>, When)> = Vec::new();
    let mut add = |range: Range<usize>, when| {
        if !found.iter().any(|(known, _)| overlap(known, &range)) {
            found.push((range, when));
        }
    };
    for mention in mentions(message) {
        if let Mentioned::Date(readings) = &mention.value
            && let Some(date) = readings
                .first()
                .filter(|date| date.year.is_none() && date.day.is_some())
        {
            add(
                mention.range,
                When {
                    day: date.day,
                    ..When::month(date.month)
                },
            );
        }
    }
    for period in periods(message, today) {
        add(
            period.range,
            match period.span {
                Span::Day(day) => When::around(day, Grain::Day),
                Span::Month(month) => When::month(month),
                Span::Year(year) => When::year(year),
            },
        );
    }
    let words = words(message);
    let folded: Vec<_> = words.iter().map(|word| word.folded.as_str()).collect();
    for start in 0..words.len() {
        let rest = &folded[start..];
        let part_of_year =
            When::starting(rest).filter(|(when, _)| when.year.is_none() && when.month.is_none());
        if let Some((when, length)) = part_of_year.or_else(|| relative(rest, today)) {
            add(
                words[start].range.start..words[start + length - 1].range.end,
                when,
            );
        }
    }
    let earlier_days: Vec<_> = found
        .iter()
        .filter_map(|(range, when)| earlier_day(&words, range, *when))
        .filter(|(range, _)| !found.iter().any(|(known, _)| overlap(known, range)))
        .collect();
    found.extend(earlier_days);
    found.sort_by_key(|(range, _)| range.start);
    found
}

/// In « du 3 au 15 mai », the month is said once. `range` and `last` are those of the second day.
fn earlier_day(words: &[Word], range: &Range<usize>, last: When) -> Option<(Range<usize>, When)> {
    let before = words.partition_point(|word| word.range.end <= range.start);
    let before = match &words[..before] {
        [start @ .., article] if WordList::DefiniteArticle.contains(&article.folded) => start,
        all => all,
    };
    let [.., article, number, connector] = before else {
        return None;
    };
    let is_pair = [WordList::Of, WordList::DefiniteArticle]
        .iter()
        .any(|list| list.contains(&article.folded))
        && [WordList::UpTo, WordList::And]
            .iter()
            .any(|list| list.contains(&connector.folded));
    let day = lexicon::ordinal(&number.folded).or_else(|| number.folded.parse().ok())?;
    let day = i8::try_from(day).ok()?;
    let first = When {
        day: Some(day),
        ..last
    };
    (is_pair && (1..last.day?).contains(&day)).then(|| (number.range.clone(), first))
}

/// The period that words such as « le mois dernier » start with, and how many of them it takes.
fn relative(words: &[&str], today: Date) -> Option<(When, usize)> {
    let day = |days_ago: i32| {
        Some((
            When::around(today.checked_sub(days_ago.days()).ok()?, Grain::Day),
            1,
        ))
    };
    match *words {
        [word, ..] if WordList::Yesterday.contains(word) => day(1),
        [word, ..] if WordList::Today.contains(word) => day(0),
        // « Cette année-là » is the year of an earlier question.
        [_, _, "la", ..] if WordList::This.contains(words[0]) => None,
        [this, unit, ..] if WordList::This.contains(this) => {
            Some((When::around(today, grain(unit)?), 2))
        }
        [first, second, ..] if WordList::LastPeriod.contains_phrase(first, second) => {
            let grain = grain(first).or(grain(second))?;
            Some((shifted(When::around(today, grain), grain, -1)?, 2))
        }
        _ => None,
    }
}

fn grain(word: &str) -> Option<Grain> {
    [
        (WordList::OneYear, Grain::Year),
        (WordList::QuarterUnit, Grain::Quarter),
        (WordList::MonthUnit, Grain::Month),
    ]
    .into_iter()
    .find_map(|(list, grain)| list.contains(word).then_some(grain))
}

impl Timespan {
    pub fn of(message: &str, today: Date) -> Option<Self> {
        let mut periods = named_periods(message, today);
        periods.retain(|(_, when)| when.is_set());
        let words_before = |range: &Range<usize>| {
            let before = folded_words(&message[..range.start]);
            before[before.len().saturating_sub(BOUND_LOOKBACK)..].to_vec()
        };
        let is_range = |(first_range, first): &(Range<usize>, When),
                        (last_range, last): &(Range<usize>, When)| {
            let connector = &message[first_range.end..last_range.start];
            let leads_up_to = WordList::UpTo.contains_any(folded_words(connector).first());
            first < last
                && (WordList::Between.contains_any(words_before(first_range))
                    || ["-", "–"].contains(&connector.trim())
                    || leads_up_to)
        };
        match &periods[..] {
            [] => return None,
            [(range, when)] => {
                if let Some(operator) = bound(&words_before(range)) {
                    return Some(Self::Bounded(operator, *when));
                }
            }
            [first, last] if is_range(first, last) => return Some(Self::Between(first.1, last.1)),
            [one, two, three] => {
                for (part, first, last) in [(one, two, three), (three, one, two)] {
                    if is_range(first, last)
                        && let Some(each_year) = Self::each_year(part.1, first.1, last.1)
                    {
                        return Some(each_year);
                    }
                }
            }
            _ => {}
        }
        Some(Self::Among(
            periods.into_iter().map(|(_, when)| when).collect(),
        ))
    }

    /// The same, in a message that may name fiscal periods. A month that it names outranks a fiscal year.
    pub fn with_fiscal(message: &str, fiscal: &[FiscalPeriod], today: Date) -> Option<Self> {
        let names_month = || {
            named_periods(message, today)
                .iter()
                .any(|(_, when)| when.month.is_some())
        };
        let first = fiscal.iter().map(|period| period.days().0).min();
        let last = fiscal.iter().map(|period| period.days().1).max();
        match first.zip(last) {
            Some(ends) if !names_month() => {
                let [first, last] = [ends.0, ends.1].map(|day| When::around(day, Grain::Month));
                Some(Self::Between(first, last))
            }
            _ => Self::of(message, today),
        }
    }

    /// As in « en mars, entre 2010 et 2015 ». The part has been given the last year, if it had none of its own.
    fn each_year(part: When, first: When, last: When) -> Option<Self> {
        let are_years = first.half.is_none() && last.half.is_none();
        let is_part = part.half.is_some() && part.year == last.year;
        let years = first.year?..=last.year?;
        (are_years && is_part).then_some(Self::EachYear(When { year: None, ..part }, years))
    }

    /// Whether it names a half, a quarter, a month or a day.
    pub fn has_part_of_year(&self) -> bool {
        let is_part = |when: &When| when.half.is_some();
        match self {
            Self::Among(periods) => periods.iter().any(is_part),
            Self::Between(first, last) => is_part(first) || is_part(last),
            Self::Bounded(_, when) | Self::EachYear(when, _) => is_part(when),
        }
    }

    /// With what it leaves unsaid taken from the period of an earlier question.
    pub fn completed_by(mut self, earlier: When) -> Self {
        let keeps_part_of_year = matches!(self, Self::Among(_));
        let periods = match &mut self {
            Self::Among(periods) => periods.iter_mut().collect(),
            Self::Between(first, last) => vec![first, last],
            Self::Bounded(_, when) => vec![when],
            Self::EachYear(..) => Vec::new(),
        };
        for when in periods {
            when.year = when.year.or(earlier.year);
            if keeps_part_of_year && when.half.is_none() {
                *when = when.with(earlier);
            }
        }
        self
    }
}

fn bound(before: &[String]) -> Option<Operator> {
    let word = before
        .iter()
        .rev()
        .find(|word| !WordList::StopWord.contains(word))?;
    [
        (WordList::Since, Operator::AtLeast),
        (WordList::Starting, Operator::AtLeast),
        (WordList::After, Operator::Above),
        (WordList::Before, Operator::Below),
        (WordList::Until, Operator::AtMost),
    ]
    .into_iter()
    .find_map(|(list, operator)| list.contains(word).then_some(operator))
}

/// The period that a follow-up such as « et l'année d'avant ? » or « et au troisième ? » moves an earlier one to.
pub fn moved(earlier: When, message: &str) -> Option<When> {
    let words = folded_words(message);
    let sign = if WordList::Earlier.contains_any(&words) {
        -1
    } else if WordList::Later.contains_any(&words) {
        1
    } else {
        let rank = i8::try_from(words.iter().find_map(|word| lexicon::ordinal(word))?).ok()?;
        let part = match (earlier.half, earlier.quarter, earlier.month) {
            (_, Some(_), None) if rank <= 4 => When::quarter(rank),
            (Some(_), None, _) if rank <= 2 => When::half(rank),
            _ => return None,
        };
        return Some(When {
            year: earlier.year,
            ..part
        });
    };
    let count = words
        .iter()
        .find_map(|word| lexicon::small_number(word).or_else(|| word.parse().ok()));
    let count = i32::try_from(count.unwrap_or(1)).ok()?;
    let named = words.iter().find_map(|word| grain(word));
    shifted(
        earlier,
        named.or(earlier.day.map(|_| Grain::Day))?,
        sign * count,
    )
}

/// A year later, March is still March. A month later, a whole year is nothing.
fn shifted(when: When, by: Grain, count: i32) -> Option<When> {
    let own = match when {
        When { day: Some(_), .. } => Grain::Day,
        When { month: Some(_), .. } => Grain::Month,
        When {
            quarter: Some(_), ..
        } => Grain::Quarter,
        _ => Grain::Year,
    };
    let step = jiff::Span::new();
    let step = match by {
        Grain::Year => {
            let year = when.year?.checked_add(count.try_into().ok()?);
            return Some(When { year, ..when });
        }
        _ if by > own => return None,
        Grain::Quarter => step.try_months(count.checked_mul(MONTHS_IN_QUARTER.into())?),
        Grain::Month => step.try_months(count),
        _ => step.try_days(count),
    };
    /// It stands in for a year that is not given.
    const ANY_YEAR: i16 = 2001;
    let (first, _) = days(when.with(When::year(ANY_YEAR)))?;
    let moved = When::around(first.checked_add(step.ok()?).ok()?, own);
    Some(When {
        year: when.year.and(moved.year),
        ..moved
    })
}

/// The first and the last month of a period.
pub fn months(when: When) -> (i8, i8) {
    let last_of = |number: i8, length: i8| (number * length - length + 1, number * length);
    match when {
        When {
            month: Some(month), ..
        } => (month, month),
        When {
            quarter: Some(quarter),
            ..
        } => last_of(quarter, MONTHS_IN_QUARTER),
        When {
            half: Some(half), ..
        } => last_of(half, MONTHS_IN_HALF),
        _ => (1, 12),
    }
}

/// The first and the last day of a period that has its year.
pub fn days(when: When) -> Option<(Date, Date)> {
    let (first_month, last_month) = months(when);
    let first = Date::new(when.year?, first_month, when.day.unwrap_or(1)).ok()?;
    if when.day.is_some() {
        return Some((first, first));
    }
    Some((
        first,
        Date::new(when.year?, last_month, 1).ok()?.last_of_month(),
    ))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    const TODAY: Date = Date::constant(2024, 3, 31);

    fn message() -> impl Strategy<Value = String> {
        let word = "de|à|et|du|au|entre|depuis|avant|après|1er|2e|31|0|999999999|T[0-5]|trimestre|semestre|mois|an|\
            dernier|ce|hier|février|décembre|20[0-9]{2}|2024-02-[0-9]{2}|[0-9]{2}/[0-9]{2}|-|é";
        prop::collection::vec(word, 0..8).prop_map(|words| words.join(" "))
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn any_period_is_a_part_of_its_message_and_goes_forward(message in message(), follow_up in message()) {
            for (range, when) in named_periods(&message, TODAY) {
                prop_assert!(message.get(range).is_some());
                for when in moved(when, &follow_up).into_iter().chain([when]) {
                    prop_assert!(days(when).is_none_or(|(first, last)| first <= last));
                }
            }
            if let Some(Timespan::Between(first, last)) = Timespan::of(&message, TODAY) {
                prop_assert!(first < last);
            }
        }

        #[test]
        fn a_month_moved_there_and_back_is_the_same(year in 1990..2030_i16, month in 1..=12_i8, count in 1..40) {
            let when = When::month(month).with(When::year(year));
            let earlier = moved(when, &format!("{count} mois plus tôt")).unwrap();
            prop_assert_eq!(moved(earlier, &format!("{count} mois plus tard")), Some(when));
        }
    }
}
