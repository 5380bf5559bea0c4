//! Tells whether a query gives a fiscal period its own dates, and not those of the calendar.

use std::ops::Range;

use super::periods::is_unread_condition;
use super::query::{Query, Use};
use super::question::Wanted;
use crate::domain::{MONTHS_IN_YEAR, Months, Role};
use crate::language::fiscal::FiscalPeriod;
use crate::verify::days::Days;

/// A period with no year is looked for in this many years before the current one.
const MAX_YEARS_BACK: i32 = 30;

/// Puts the fiscal periods in the place of the years and the quarters of the calendar.
pub fn read(named: &mut Vec<(Range<usize>, Wanted)>, mut periods: Vec<FiscalPeriod>) {
    if periods.is_empty() {
        return;
    }
    named.retain(
        |(_, wanted)| !matches!(wanted, Wanted::Period(period) if period.when.month.is_none()),
    );
    // In « mai de cet exercice », the year only says which month.
    if named
        .iter()
        .any(|(_, wanted)| matches!(wanted, Wanted::Period(_)))
    {
        periods.retain(|period| !period.is_whole_year);
    }
    named.extend(
        periods
            .into_iter()
            .map(|period| (period.range.clone(), Wanted::Fiscal(period))),
    );
}

impl Query<'_> {
    pub fn use_of_fiscal_period(&self, period: &FiscalPeriod) -> Use {
        let period_columns = self.period_columns();
        if self.ranges().next().is_none() && !self.has_date_conditions() {
            return Use::Unrelated;
        }
        let groups = self.condition_groups();
        let is_unread = groups
            .iter()
            .flatten()
            .any(|filter| is_unread_condition(filter, &period_columns));
        let has_own_periods = self
            .meanings
            .iter()
            .any(|meaning| meaning.is_custom_period());
        let with_common = |group: &Vec<_>| Days::new(groups[0].iter().chain(group).copied());
        let mut candidates = self.candidates(period);
        let is_selected = candidates.any(|months| {
            let mut alternatives = groups
                .iter()
                .flat_map(|group| [Days::new(group.iter().copied()), with_common(group)]);
            alternatives.any(|days| self.selects_exactly(&days, months, period.until.is_some()))
        });
        if is_unread || has_own_periods || is_selected {
            Use::Applied
        } else {
            Use::Ignored
        }
    }

    fn has_date_conditions(&self) -> bool {
        self.condition_groups()
            .iter()
            .any(|group| Days::new(group.iter().copied()).are_bounded())
    }

    /// « T1 » may be that of any year, and so may « l'exercice » in data that stops before the current one.
    fn candidates(&self, period: &FiscalPeriod) -> impl Iterator<Item = Months> {
        let data_stops_before = self
            .ranges()
            .all(|(_, last)| last < period.months.first.first_day());
        let is_any_year = !period.has_written_year && (!period.is_whole_year || data_stops_before);
        let years_back = if is_any_year {
            -1..=MAX_YEARS_BACK
        } else {
            0..=0
        };
        years_back.map(|years| period.months + -years * MONTHS_IN_YEAR)
    }

    /// Whether the conditions keep those months, and no month beside them that has rows and is added to them.
    fn selects_exactly(&self, days: &Days, months: Months, may_stop_early: bool) -> bool {
        let has_rows = |day| {
            self.ranges().next().is_none()
                || self
                    .ranges()
                    .any(|(first, last)| (first..=last).contains(&day))
        };
        let (before, after) = ((months.first - 1).last_day(), (months.last + 1).first_day());
        let last = months.last.first_day();
        let keeps_them = days.admit(months.first.first_day())
            && (may_stop_early || days.admit(last) || !has_rows(last));
        let keeps_others = [before, after]
            .into_iter()
            .any(|day| days.admit(day) && has_rows(day));
        let lists_periods = self.meanings.iter().any(|meaning| {
            matches!(meaning.role, Role::Period(_)) && meaning.aggregations.is_empty()
        });
        // Two quarters side by side share one condition.
        let is_one_of_several =
            lists_periods && days.are_bounded() && months.count() < MONTHS_IN_YEAR;
        keeps_them
            && (!keeps_others || is_one_of_several)
            && (has_rows(months.first.last_day()) || days.are_bounded())
    }
}
