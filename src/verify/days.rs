//! Which days the conditions of a query let through.

use std::cmp::Ordering;
use std::iter::successors;

use jiff::civil::Date;

use crate::domain::{Comparison, DatePart, Filter, Grain, Operator, Role};
use crate::language::when::{When, iso_day};

const MAX_YEARS: u16 = 30;

/// How many days, months and years a period has a part of.
#[derive(Clone, Copy)]
pub struct Length {
    pub days: usize,
    pub months: usize,
    pub years: usize,
}

impl Length {
    pub fn weeks(self) -> usize {
        (self.days as f64 / 7.0).round() as usize
    }
}

/// The conditions of a query that are about dates.
pub struct Days<'a> {
    filters: Vec<&'a Filter>,
}

impl<'a> Days<'a> {
    pub fn new(filters: impl IntoIterator<Item = &'a Filter>) -> Self {
        let filters = filters.into_iter().filter(|filter| is_about_dates(filter));
        Self {
            filters: filters.collect(),
        }
    }

    pub fn are_bounded(&self) -> bool {
        !self.filters.is_empty()
    }

    pub fn admit(&self, day: Date) -> bool {
        self.filters.iter().all(|filter| admits(filter, day))
    }

    /// `None` if the conditions leave it open, or if it is too long to be counted day by day.
    pub fn length(&self) -> Option<Length> {
        let constants = self.filters.iter().flat_map(|filter| filter.constants());
        let leading_year = |constant: &str| constant.get(.."YYYY".len())?.parse::<i16>().ok();
        let years: Vec<_> = constants.filter_map(leading_year).collect();
        let (first, last) = (*years.iter().min()?, *years.iter().max()?);
        if last.abs_diff(first) > MAX_YEARS {
            return None;
        }
        // One more year on each side tells whether the conditions have an end.
        let start = Date::new(first.checked_sub(1)?, 1, 1).ok()?;
        let around = successors(Some(start), |day| day.tomorrow().ok())
            .take_while(|day| day.year() <= last.saturating_add(1));
        let mut admitted: Vec<_> = around.filter(|&day| self.admit(day)).collect();
        if admitted.first()?.year() < first || admitted.last()?.year() > last {
            return None;
        }
        let days = admitted.len();
        admitted.dedup_by_key(|day| day.first_of_month());
        let months = admitted.len();
        admitted.dedup_by_key(|day| day.year());
        let years = admitted.len();
        Some(Length {
            days,
            months,
            years,
        })
    }

    /// The smallest period that the conditions name outright, or that holds both their bounds.
    pub fn period(&self) -> When {
        let mut named = When::default();
        let (mut first, mut last) = (None, None);
        for filter in &self.filters {
            let Filter::Comparison(comparison) = filter else {
                continue;
            };
            let days: Vec<_> = comparison
                .values
                .iter()
                .filter_map(|value| iso_day(value))
                .collect();
            match (comparison.operator, &comparison.values[..], &days[..]) {
                (Operator::Is, [value], _) => named = named.with(period_of(comparison.part, value)),
                (Operator::Between, _, &[start, end]) => (first, last) = (Some(start), Some(end)),
                (Operator::AtLeast | Operator::Above, _, &[start]) => first = Some(start),
                (Operator::AtMost, _, &[end]) => last = Some(end),
                (Operator::Below, _, &[end]) => last = end.yesterday().ok(),
                _ => {}
            }
        }
        let Some((first, last)) = first.zip(last) else {
            return named;
        };
        let grains = [Grain::Day, Grain::Month, Grain::Quarter, Grain::Year];
        let mut around_first = grains.into_iter().map(|grain| When::around(first, grain));
        named.with(
            around_first
                .find(|period| period.holds(last))
                .unwrap_or_default(),
        )
    }
}

fn is_about_dates(filter: &Filter) -> bool {
    match filter {
        Filter::Comparison(comparison) => {
            let is_date = |value: &String| iso_day(value).is_some();
            let has_dates = comparison.part.is_some() || comparison.values.iter().all(is_date);
            has_dates && !comparison.values.is_empty() && comparison.operator != Operator::Like
        }
        Filter::AnyOf(filters) | Filter::AllOf(filters) => filters.iter().any(is_about_dates),
        _ => false,
    }
}

/// A condition on something else may hold on any day.
fn admits(filter: &Filter, day: Date) -> bool {
    match filter {
        Filter::Comparison(comparison) if is_about_dates(filter) => compares(comparison, day),
        Filter::AnyOf(filters) => filters.iter().any(|filter| admits(filter, day)),
        Filter::AllOf(filters) => filters.iter().all(|filter| admits(filter, day)),
        _ => true,
    }
}

fn compares(comparison: &Comparison, day: Date) -> bool {
    let orderings = comparison
        .values
        .iter()
        .map(|value| ordering(day, comparison.part, value));
    let Some(orderings) = orderings.collect::<Option<Vec<_>>>() else {
        return true;
    };
    match (comparison.operator, &orderings[..]) {
        (Operator::Is, all) => all.contains(&Ordering::Equal),
        (Operator::IsNot, all) => !all.contains(&Ordering::Equal),
        (Operator::Below, [bound]) => bound.is_lt(),
        (Operator::AtMost, [bound]) => bound.is_le(),
        (Operator::Above, [bound]) => bound.is_gt(),
        (Operator::AtLeast, [bound]) => bound.is_ge(),
        (Operator::Between, [start, end]) => start.is_ge() && end.is_le(),
        _ => true,
    }
}

/// How a day compares with one value of a condition.
fn ordering(day: Date, part: Option<DatePart>, value: &str) -> Option<Ordering> {
    let Some(part) = part else {
        return Some(day.cmp(&iso_day(value)?));
    };

    if let Some((year, month)) = value.split_once('-') {
        return Some((day.year(), day.month()).cmp(&(year.parse().ok()?, month.parse().ok()?)));
    }
    let own_part = match part {
        DatePart::Year => day.year(),
        DatePart::Quarter => When::around(day, Grain::Day).quarter?.into(),
        DatePart::Month => day.month().into(),
        DatePart::Day => day.day().into(),
    };
    Some(own_part.cmp(&value.parse().ok()?))
}

fn period_of(part: Option<DatePart>, value: &str) -> When {
    let grain = match part {
        Some(DatePart::Year) => Grain::Year,
        Some(DatePart::Quarter) => Grain::Quarter,
        Some(DatePart::Month) => Grain::Month,
        Some(DatePart::Day) | None => Grain::Day,
    };
    When::in_cell(&value.into(), Role::Period(grain)).unwrap_or_default()
}
