//! Decides how each period of a query moves when its latest one does.

use super::Context;
use crate::domain::text::folded_words;
use crate::domain::{MONTHS_IN_YEAR, Month, Months, Motion, Obstacle, Timing};
use crate::language::fiscal::fiscal_periods;
use crate::language::lexicon::{self, WordList};
use crate::language::timespan::{days, named_periods};
use crate::language::when::When;

const QUARTER: i32 = 3;
const HALF: i32 = 6;

/// Months that a query selects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    pub months: Months,
    /// The query gives it no end, so it ends where the data did.
    pub is_open: bool,
}

impl Stretch {
    pub fn closed(months: Months) -> Self {
        Self {
            months,
            is_open: false,
        }
    }
}

/// What the question says of its periods. In June, April to June may be a quarter, a year to date or the last three
/// months, and the query alone does not tell which.
pub struct Wording {
    pub is_to_date: bool,
    is_rolling: bool,
    names_year: bool,
    names_half: bool,
    names_quarter: bool,
    /// It speaks of the quarter, and not of a given one.
    counts_from_quarter: bool,
    /// The latest period that it names.
    pub named: Option<Months>,
    /// Every month that it names.
    pub months: Vec<i32>,
}

impl Wording {
    pub fn of(context: &Context) -> Self {
        let words = folded_words(context.question);
        let has = |list: WordList| {
            list.contains_any(&words)
                || words
                    .array_windows()
                    .any(|[one, next]| list.contains_phrase(one, next))
        };
        let is_count =
            |word: &str| lexicon::small_number(word).is_some() || word.parse::<u8>().is_ok();
        let counts_months = words
            .array_windows()
            .any(|[count, unit]| is_count(count) && WordList::MonthUnit.contains(unit));
        let periods: Vec<When> = named_periods(context.question, context.today)
            .into_iter()
            .map(|(_, when)| when)
            .collect();
        let in_calendar = periods
            .iter()
            .filter_map(|when| days(*when))
            .map(|(first, last)| Months {
                first: first.into(),
                last: last.into(),
            });
        let fiscal = fiscal_periods(
            context.question,
            context.notes.fiscal_year_starts,
            context.today,
        );
        let named = fiscal
            .iter()
            .map(|period| period.months)
            .max()
            .or(in_calendar.max());
        let names = |is_it: fn(&When) -> bool| {
            periods
                .iter()
                .any(|when| when.month.is_none() && is_it(when))
        };
        Self {
            is_to_date: has(WordList::ToDate),
            is_rolling: counts_months || (has(WordList::Rolling) && has(WordList::MonthUnit)),
            names_year: has(WordList::FiscalYear) || has(WordList::OneYear),
            names_half: has(WordList::HalfYearUnit)
                || names(|when| when.half.is_some() && when.quarter.is_none()),
            names_quarter: has(WordList::QuarterUnit) || names(|when| when.quarter.is_some()),
            counts_from_quarter: has(WordList::QuarterUnit)
                && !names(|when| when.quarter.is_some()),
            named,
            months: periods
                .iter()
                .filter_map(|when| when.month)
                .map(i32::from)
                .collect(),
        }
    }
}

pub struct Mover<'a> {
    stretches: &'a [Stretch],
    wording: &'a Wording,
    first_month: i32,
    /// The latest period, at the finest grain.
    anchor: Months,
    /// How many months later the anchor is to be.
    months_later: i32,
}

impl<'a> Mover<'a> {
    /// `None` if there is no stretch.
    pub fn new(stretches: &'a [Stretch], wording: &'a Wording, first_month: i32) -> Option<Self> {
        let mut mover = Self {
            stretches,
            wording,
            first_month,
            anchor: stretches.first()?.months,
            months_later: 0,
        };
        let ends = stretches.iter().map(|&stretch| {
            (
                mover.motion(stretch).step(),
                std::cmp::Reverse(stretch.months.last),
            )
        });
        let (step, std::cmp::Reverse(last)) = ends.min()?;
        mover.anchor = Months::starting(last - (step - 1), step);
        Some(mover)
    }

    pub fn timing(&self) -> Timing {
        let mut periods: Vec<_> = self
            .stretches
            .iter()
            .map(|&stretch| (stretch.months, self.motion(stretch)))
            .collect();
        periods.dedup();
        Timing::Follows {
            latest: self.anchor,
            periods,
        }
    }

    pub fn towards(mut self, period: Months) -> Result<Self, Obstacle> {
        let step = self.anchor.count();
        let is_too_short = |&stretch: &Stretch| matches!(self.motion(stretch), Motion::Steps(own) if own == step && step < period.count() && stretch.months.count() < period.count());
        if self.stretches.iter().any(is_too_short) {
            return Err(Obstacle::ShorterPeriod);
        }
        self.months_later = (period.last - self.anchor.first).div_euclid(step) * step;
        Ok(self)
    }

    pub fn month_after(&self, month: Month) -> Month {
        month + self.months_later
    }

    pub fn moved(&self, stretch: Stretch) -> Months {
        let months = stretch.months;
        let last = self.month_after(months.last);
        match self.motion(stretch) {
            Motion::Steps(step) => months + step * self.steps_of(months.first, step),
            Motion::YearToDate => {
                let whole_years = (months.count() - 1) / MONTHS_IN_YEAR;
                let first =
                    last.start_of_year(months.first.number()) - whole_years * MONTHS_IN_YEAR;
                Months { first, last }
            }
            Motion::QuarterToDate => Months {
                first: last - (last - months.first).rem_euclid(QUARTER),
                last,
            },
            Motion::FromFixedStart => Months {
                first: months.first.min(last),
                last,
            },
        }
    }

    /// How many ends of periods the anchor passes, if periods have that many months and one starts at `start`.
    pub fn steps_of(&self, start: Month, step: i32) -> i32 {
        let index = |month: Month| (month - start).div_euclid(step);
        index(self.month_after(self.anchor.last)) - index(self.anchor.last)
    }

    pub fn is_to_date(&self) -> bool {
        self.wording.is_to_date
    }

    pub fn motion(&self, stretch: Stretch) -> Motion {
        let (months, wording) = (stretch.months, self.wording);
        let count = months.count();
        let is_longest = self
            .stretches
            .iter()
            .all(|other| other.months.count() <= count);
        if wording.is_rolling && !(wording.is_to_date && wording.names_year) {
            return Motion::Steps(1);
        }
        let is_cumulative = wording.is_to_date && (count > 1 || is_longest);
        if count > MONTHS_IN_YEAR && (is_cumulative || stretch.is_open) && self.stretches.len() == 1
        {
            return Motion::FromFixedStart;
        }
        let quarter = Months::starting(months.first, QUARTER);
        if is_cumulative
            && wording.counts_from_quarter
            && count <= QUARTER
            && self.is_in_quarters(quarter)
        {
            return Motion::QuarterToDate;
        }
        let starts_year = [1, self.first_month].contains(&months.first.number());
        let starts_own_year =
            self.first_month == 1 && wording.names_year && count > 2 && is_longest;
        if starts_year || starts_own_year {
            if count % MONTHS_IN_YEAR == 0 && !stretch.is_open {
                let ends_with_a_month = self.stretches.iter().any(|other| {
                    !self.is_in_quarters(other.months)
                        && (other.months.last - months.last) % MONTHS_IN_YEAR == 0
                });
                return if ends_with_a_month {
                    Motion::YearToDate
                } else {
                    Motion::Steps(MONTHS_IN_YEAR)
                };
            }
            let is_named_part = self.is_in_quarters(months)
                && (wording.names_half || wording.names_quarter)
                && !stretch.is_open;
            // A month and the one before it are not a year to date for starting in January.
            let is_long = count % MONTHS_IN_YEAR > 2 && (count > QUARTER || stretch.is_open);
            let is_of_year = wording.names_year
                && is_longest
                && (count > 1 || stretch.is_open)
                && wording.months.is_empty();
            if is_cumulative || ((is_long || is_of_year) && !is_named_part) {
                return Motion::YearToDate;
            }
        }
        if is_cumulative && is_longest && (count > 1 || stretch.is_open) {
            return Motion::FromFixedStart;
        }
        if self
            .stretches
            .iter()
            .all(|other| self.is_in_quarters(other.months) && !other.is_open)
        {
            return Motion::Steps(if wording.names_half && count % HALF == 0 {
                HALF
            } else {
                QUARTER
            });
        }
        Motion::Steps(1)
    }

    fn is_in_quarters(&self, months: Months) -> bool {
        let is_aligned = |first_month: &i32| (months.first.number() - first_month) % QUARTER == 0;
        months.count() % QUARTER == 0 && [1, self.first_month].iter().any(is_aligned)
    }
}
