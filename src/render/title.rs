//! Words the conditions of a query as the end of a title, such as « pour Lyon en août 2023 ».

use jiff::civil::Date;

use super::Translator;
use crate::domain::{Comparison, DatePart, Filter, Grain, Operator, Role};
use crate::language::calendar;
use crate::language::lexicon::WordList;
use crate::language::units::name_words;
use crate::language::when::{When, iso_day};

/// A longer list would bury the rest of the title.
const MAX_LISTED_VALUES: usize = 4;
const MAX_NAME_BYTES: usize = 40;

#[derive(Default)]
pub struct Scope {
    /// Empty, or what follows the subject of the title.
    pub phrase: String,
    /// The conditions that the phrase does not say.
    pub others: Vec<Filter>,
}

impl Translator {
    pub fn title_scope(self, filters: &[Filter]) -> Scope {
        let mut names = Vec::new();
        let mut on_dates = Vec::new();
        let mut others = Vec::new();
        for filter in filters {
            match filter {
                Filter::Comparison(comparison)
                    if part_of(comparison).is_some() || has_days(comparison) =>
                {
                    on_dates.push(comparison);
                }
                Filter::Comparison(comparison) if lists_names(comparison) => {
                    names.push(self.list(&comparison.values))
                }
                _ => others.push(filter.clone()),
            }
        }
        let mut phrases = Vec::new();
        if !names.is_empty() {
            phrases.push(self.with("scope-for", [("names", names.join(", ").into())]));
        }
        let is_one_column = on_dates.iter().all(|other| {
            other.column == on_dates[0].column || other.part.is_none() && !has_days(other)
        });
        match self.dates_phrase(&on_dates).filter(|_| is_one_column) {
            Some(phrase) => phrases.push(phrase),
            None => others.extend(on_dates.into_iter().cloned().map(Filter::Comparison)),
        }
        Scope {
            phrase: phrases.join(" "),
            others,
        }
    }

    /// Such as « en 2003 et 2022 » or « au T3 2023 ».
    pub(super) fn during(self, periods: &[When]) -> Option<String> {
        let first = periods.first()?;
        let names: Option<Vec<_>> = periods.iter().map(|when| self.period(*when)).collect();
        let id = match first.quarter.is_some() && first.month.is_none() {
            true => "scope-in-quarter",
            false => "scope-in",
        };
        Some(self.with(id, [("period", self.list(&names?).into())]))
    }

    /// `None` unless one phrase says all these conditions exactly.
    fn dates_phrase(self, comparisons: &[&Comparison]) -> Option<String> {
        if comparisons
            .iter()
            .all(|comparison| comparison.operator == Operator::Is)
        {
            return self.named_periods(comparisons);
        }
        let (mut first, mut last) = (None, None);
        for comparison in comparisons {
            let (start, end) = bounds(comparison)?;
            first = first.max(start);
            last = [last, end].into_iter().flatten().min();
        }
        self.span(first, last)
    }

    fn named_periods(self, comparisons: &[&Comparison]) -> Option<String> {
        let mut periods = vec![When::default()];
        for comparison in comparisons {
            let grain = grain_of(part_of(comparison)?);
            let read = |value: &String| When::in_cell(&value.as_str().into(), Role::Period(grain));
            let named: Vec<_> = comparison.values.iter().map(read).collect::<Option<_>>()?;
            let with_named = |known: &When| {
                named
                    .iter()
                    .map(|when| known.with(*when))
                    .collect::<Vec<_>>()
            };
            periods = periods.iter().flat_map(with_named).collect();
            if periods.len() > MAX_LISTED_VALUES {
                return None;
            }
        }
        self.during(&periods)
    }

    /// From the first day to the last, both included, in the largest periods that fit them.
    fn span(self, first: Option<Date>, last: Option<Date>) -> Option<String> {
        let fits = |starts: fn(Date) -> Date, ends: fn(Date) -> Date| {
            first.is_none_or(|day| day == starts(day)) && last.is_none_or(|day| day == ends(day))
        };
        let grain = if fits(Date::first_of_year, Date::last_of_year) {
            Grain::Year
        } else if fits(Date::first_of_month, Date::last_of_month) {
            Grain::Month
        } else {
            Grain::Day
        };
        let [start, end] = [first, last].map(|day| day.map(|day| When::around(day, grain)));
        if start == end && grain != Grain::Day {
            return self.during(&[start?]);
        }
        let in_words = |day: Option<Date>| match (day, grain) {
            (None, _) => Some(String::new()),
            (Some(day), Grain::Day) => calendar::in_words(&day.to_string(), self.language()),
            (Some(day), _) => self.period(When::around(day, grain)),
        };
        let shape = match (first, last) {
            (Some(_), Some(_)) => "between",
            (Some(_), None) => "since",
            (None, _) => "until",
        };
        let arguments = [
            ("grain", <&str>::from(grain).into()),
            ("first", in_words(first)?.into()),
            ("last", in_words(last)?.into()),
        ];
        Some(self.with(&format!("scope-{shape}"), arguments))
    }
}

/// The part of a date that is compared. A column may hold years or months itself.
fn part_of(comparison: &Comparison) -> Option<DatePart> {
    if comparison.part.is_some() || has_days(comparison) {
        return comparison.part;
    }
    match &name_words(&comparison.column)[..] {
        [word] if WordList::YearColumn.contains(word) => Some(DatePart::Year),
        [word] if WordList::MonthColumn.contains(word) => Some(DatePart::Month),
        _ => None,
    }
}

fn grain_of(part: DatePart) -> Grain {
    match part {
        DatePart::Year => Grain::Year,
        DatePart::Quarter => Grain::Quarter,
        DatePart::Month => Grain::Month,
        DatePart::Day => Grain::Day,
    }
}

fn has_days(comparison: &Comparison) -> bool {
    let is_day = |value: &String| value.len() == "YYYY-MM-DD".len() && iso_day(value).is_some();
    !comparison.values.is_empty() && comparison.values.iter().all(is_day)
}

/// A proper name can follow « pour ». A status or a code needs its column's name.
fn lists_names(comparison: &Comparison) -> bool {
    let is_name = |value: &String| {
        value.len() <= MAX_NAME_BYTES
            && value.starts_with(char::is_uppercase)
            && value.contains(char::is_lowercase)
            && !WordList::YesOrNo.contains(&value.to_lowercase())
    };
    comparison.operator == Operator::Is
        && (1..=MAX_LISTED_VALUES).contains(&comparison.values.len())
        && comparison.values.iter().all(is_name)
}

/// The first and the last day that a condition on days or on years lets through.
fn bounds(comparison: &Comparison) -> Option<(Option<Date>, Option<Date>)> {
    let days_of = |value: &String| match part_of(comparison) {
        None => iso_day(value).map(|day| (day, day)),
        Some(DatePart::Year) => {
            let first = Date::new(value.parse().ok()?, 1, 1).ok()?;
            Some((first, first.last_of_year()))
        }
        Some(_) => None,
    };
    let (start, end) = days_of(comparison.values.first()?)?;
    match comparison.operator {
        Operator::Between => Some((Some(start), Some(days_of(comparison.values.last()?)?.1))),
        Operator::AtLeast => Some((Some(start), None)),
        Operator::Above => Some((Some(end.tomorrow().ok()?), None)),
        Operator::AtMost => Some((None, Some(end))),
        Operator::Below => Some((None, Some(start.yesterday().ok()?))),
        _ => None,
    }
}
