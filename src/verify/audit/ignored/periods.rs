//! Tells whether a query applies a period that the question names.

use jiff::ToSpan;
use jiff::civil::Date;

use super::query::{Query, Use};
use super::question::{MAX_CONDITIONS, WantedPeriod};
use crate::domain::text::folded_words;
use crate::domain::{Column, Filter, Function, Grain, Role};
use crate::language::when::{When, iso_day};
use crate::sql::analysis::Meaning;
use crate::verify::days::Days;

/// No range that a query names reaches this far on both sides of a year.
const FAR_YEARS: i16 = 100;
/// A leap year, so that it has every day.
const ANY_YEAR: i16 = 2000;

impl Query<'_> {
    pub fn use_of_period(&self, wanted: &WantedPeriod) -> Use {
        let period_columns = self.period_columns();
        if period_columns.is_empty() {
            return Use::Unrelated;
        }
        let when = wanted.when;
        let groups = self.condition_groups();
        let mut filters = groups.iter().flatten();
        // In data that stops earlier, « cette année » may mean its last one.
        let last_year = self.ranges().map(|(_, last)| last.year()).max();
        if wanted.is_relative && last_year.is_some() && last_year < when.year {
            return Use::Unrelated;
        }
        let is_applied = self.data_has_no_more_than(when)
            || (wanted.is_bound
                && self
                    .ranges()
                    .any(|(first, last)| when.holds(first) || when.holds(last)))
            || filters.any(|filter| is_unread_condition(filter, &period_columns))
            || self.compares_with_number_of(when)
            || self.writes_period(when)
            || self.shows_period(when)
            || groups.iter().any(|group| self.selects(group, wanted));
        if is_applied {
            Use::Applied
        } else {
            Use::Ignored
        }
    }

    /// Those of the tables that it reads.
    pub(super) fn period_columns(&self) -> Vec<String> {
        let tables = self.tables().filter_map(|table| self.schema.table(table));
        let described = tables.flat_map(|table| &table.columns);
        let columns: Vec<Column> = described.map(|own| own.column.clone()).collect();
        let meanings = Meaning::of_unknown_columns(&columns);
        let mut names = Vec::new();
        for (column, meaning) in columns.into_iter().zip(meanings) {
            if matches!(meaning.role, Role::Period(_)) {
                names.push(column.name);
            }
        }
        names
    }

    /// The first and the last day of each date column that it could read.
    pub(super) fn ranges(&self) -> impl Iterator<Item = (Date, Date)> {
        let tables = self.tables().filter_map(|table| self.schema.table(table));
        let columns = tables.flat_map(|table| &table.columns);
        let ranges = columns.filter_map(|column| column.range.as_ref());
        ranges.filter_map(|(first, last)| iso_day(first).zip(iso_day(last)))
    }

    /// The data may hold nothing but that period, or stop on that day.
    fn data_has_no_more_than(&self, when: When) -> bool {
        self.ranges().any(|(first, last)| {
            let is_one_period = when.year.is_some() || first.year() == last.year();
            let is_within = is_one_period && when.holds(first) && when.holds(last);
            let stops_by_then = when.day.is_some() && When::around(last, Grain::Day) <= when;
            is_within || stops_by_then
        })
    }

    /// The conditions of the whole query, then those of each of its parts.
    pub(super) fn condition_groups(&self) -> Vec<Vec<&Filter>> {
        let filters = &self.analysis.filters;
        let mut groups = vec![filters.iter().collect()];
        for filter in filters {
            if let Filter::Part(part) = filter {
                groups.push(part.iter().collect());
            }
        }
        groups
    }

    /// As `mois = 3` does for March.
    fn compares_with_number_of(&self, when: When) -> bool {
        let Some(number) = when.month.or(when.quarter).filter(|_| when.year.is_none()) else {
            return false;
        };
        let predicates = self.analysis.predicates();
        let mut comparisons = predicates.filter_map(|(_, predicate)| predicate.comparison.as_ref());
        comparisons.any(|located| {
            let mut values = located.comparison.values.iter();
            located.comparison.part.is_none() && values.any(|value| value.parse() == Ok(number))
        })
    }

    /// Whether a constant that is not a whole date, or the name of a column or of a table, gives the period.
    fn writes_period(&self, when: When) -> bool {
        let constants = self.analysis.constants.iter().map(String::as_str);
        let labels = constants.filter(|constant| iso_day(constant).is_none());
        let sources = self.meanings.iter().flat_map(|meaning| &meaning.sources);
        let columns = sources.map(|source| source.column.name.as_str());
        let mut periods = labels
            .chain(columns)
            .chain(self.tables())
            .flat_map(periods_in);
        periods.any(|period| period.is_within(when))
    }

    /// Whether rows of the result are labelled with the period or a part of it, or with periods of the query's own.
    fn shows_period(&self, when: When) -> bool {
        let lists_all_periods = !Days::new(&self.analysis.filters).are_bounded()
            && !self.analysis.is_limited
            && !self.table.truncated
            && when.year.is_none();
        let mut columns = self.meanings.iter().enumerate();
        columns.any(|(column, meaning)| {
            let rows = self.table.rows.iter();
            let mut periods = rows.filter_map(|row| When::in_cell(&row[column], meaning.role));
            // In a list of all the months, one that is absent has no rows.
            let is_listed = |period: When| {
                let is_alike = period.month.is_some() && when.month.is_some() && when.day.is_none();
                period.is_within(when) || (lists_all_periods && is_alike)
            };
            meaning.aggregations.is_empty()
                && (meaning.is_custom_period() || periods.any(is_listed))
        })
    }

    fn selects(&self, conditions: &[&Filter], wanted: &WantedPeriod) -> bool {
        let days = Days::new(conditions.iter().copied());
        let mut years = self.years_for(wanted.when).into_iter();
        days.are_bounded()
            && (wanted.is_bound || years.any(|year| selects_in(year, &days, wanted.when)))
    }

    /// For a period with no year, any year will do.
    fn years_for(&self, when: When) -> Vec<i16> {
        if let Some(year) = when.year {
            return vec![year];
        }
        let leading_year = |constant: &String| constant.get(.."YYYY".len())?.parse().ok();
        let written = self.analysis.constants.iter().filter_map(leading_year);
        written.take(MAX_CONDITIONS).chain([ANY_YEAR]).collect()
    }
}

/// Whether it is a condition on time whose days are not known, so that it may be the wanted one.
pub fn is_unread_condition(filter: &Filter, period_columns: &[String]) -> bool {
    match filter {
        Filter::Other { columns, .. } => columns.iter().any(|name| period_columns.contains(name)),
        Filter::Comparison(comparison) => {
            period_columns.contains(&comparison.column)
                && !Days::new([filter]).are_bounded()
                && comparison.values.len() > 1
        }
        Filter::OnAggregate(Function::Min | Function::Max, comparison) => {
            period_columns.contains(&comparison.column)
        }
        Filter::AnyOf(parts) => {
            let mut parts = parts.iter();
            parts.any(|part| is_unread_condition(part, period_columns))
        }
        _ => false,
    }
}

fn periods_in(text: &str) -> impl Iterator<Item = When> {
    let words = folded_words(text).into_iter();
    let in_words = words.filter_map(|word| Some(When::starting(&[word])?.0));
    in_words.chain(When::in_label(text))
}

/// Whether the conditions let days of the period through in that year, and not the whole year around it.
fn selects_in(year: i16, days: &Days, when: When) -> bool {
    let Ok(new_year) = Date::new(year, 1, 1) else {
        return false;
    };
    let whole_year = new_year
        .series(1.day())
        .take_while(|day| day.year() == year);
    let admitted: Vec<_> = whole_year.filter(|&day| days.admit(day)).collect();

    // « Au 1er juillet » may be applied as "before the 1st".
    let is_eve = |day: Date| when.day.is_some() && when.holds(day.saturating_add(1.day()));
    let admits_some = admitted.iter().any(|&day| when.holds(day) || is_eve(day));
    // A condition on the month alone lets that month through in every year.
    let is_admitted_always = |day: &Date| {
        let far_days = [-FAR_YEARS, FAR_YEARS].map(|years| day.saturating_add(years.years()));
        far_days.into_iter().all(|far| days.admit(far))
    };
    let lacks_year = when.year.is_some() && admitted.iter().all(is_admitted_always);
    // « De janvier à décembre » is the whole year.
    let may_be_whole_year = matches!(when.month, Some(1 | 12)) || when.half.is_none();
    let is_whole_year = admitted.len() == new_year.days_in_year() as usize;
    admits_some && !lacks_year && (may_be_whole_year || !is_whole_year)
}
