//! Places the rows of a result in time.

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;

use crate::domain::instant::without_zone;
use crate::domain::{Grain, Role, Table, Value, cell_number};
use crate::language::when::When;
use crate::render::field::{Field, Style};

pub const MONTHS_IN_YEAR: f64 = 12.0;
pub const QUARTERS_IN_YEAR: f64 = 4.0;

/// What a position on the time axis counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TimeScale {
    /// Milliseconds since 1970.
    Instants,
    /// The same, for the first day of each month.
    Months,
    /// Quarters since the year 0.
    Quarters,
    /// From 1. It goes on past 12 when the months run into the next year.
    MonthsOfYear,
    QuartersOfYear,
    /// Years, weeks or hours, as the result numbers them.
    Numbers,
}

pub struct Timeline {
    pub columns: Vec<usize>,
    pub scale: TimeScale,
    /// `None` for numbers that are not years.
    pub grain: Option<Grain>,
    /// One for each row.
    pub whens: Vec<Option<When>>,
    pub positions: Vec<Option<f64>>,
}

impl Timeline {
    /// `periods` are the columns that could give the time. Those that it does not use are labels.
    pub fn of(table: &Table, fields: &[Field], periods: &[usize]) -> Option<Self> {
        let whens_of = |column: usize| {
            table
                .rows
                .iter()
                .map(move |row| fields[column].when(&row[column]))
        };
        let first_when = |column: &usize| whens_of(*column).flatten().next().unwrap_or_default();
        let find = |test: fn(When) -> bool| {
            periods
                .iter()
                .copied()
                .find(|column| test(first_when(column)))
        };

        if let Some(column) = find(|when| when.year.is_some() && when.day.is_some()) {
            return Some(Self {
                columns: vec![column],
                scale: TimeScale::Instants,
                grain: Some(Grain::Day)
                    .filter(|_| fields[column].heading.role != Role::Period(Grain::Week)),
                whens: whens_of(column).collect(),
                positions: table.rows.iter().map(|row| instant(&row[column])).collect(),
            });
        }
        let finest = find(|when| when.month.is_some())
            .or_else(|| find(|when| when.quarter.is_some()))
            .or_else(|| find(|when| when.half.is_none() && when.year.is_some()));
        let numbered = periods
            .iter()
            .copied()
            .find(|&column| fields[column].style == Style::Code);
        let Some(finest) =
            finest.filter(|column| numbered.is_none() || first_when(column).half.is_some())
        else {
            // Beside weeks, the years are series.
            let column = numbered?;
            return Some(Self {
                columns: vec![column],
                scale: TimeScale::Numbers,
                grain: None,
                whens: vec![None; table.rows.len()],
                positions: table
                    .rows
                    .iter()
                    .map(|row| cell_number(&row[column]))
                    .collect(),
            });
        };

        let mut columns = vec![finest];
        let mut whens: Vec<_> = whens_of(finest).collect();
        if first_when(&finest).year.is_none()
            && let Some(year) = find(|when| when.year.is_some() && when.half.is_none())
        {
            columns.insert(0, year);
            let with_year = |(part, year): (Option<When>, Option<When>)| Some(year?.with(part?));
            whens = whens
                .into_iter()
                .zip(whens_of(year))
                .map(with_year)
                .collect();
        }
        Self::of_periods(columns, whens)
    }

    pub fn of_periods(columns: Vec<usize>, whens: Vec<Option<When>>) -> Option<Self> {
        let first = whens.iter().flatten().next()?;
        let (scale, grain) = match (first.year, first.quarter, first.month) {
            (Some(_), _, Some(_)) => (TimeScale::Months, Grain::Month),
            (Some(_), Some(_), None) => (TimeScale::Quarters, Grain::Quarter),
            (None, _, Some(_)) => (TimeScale::MonthsOfYear, Grain::Month),
            (None, Some(_), None) => (TimeScale::QuartersOfYear, Grain::Quarter),
            (_, None, None) => (TimeScale::Numbers, Grain::Year),
        };
        let mut positions: Vec<_> = whens.iter().map(|when| position((*when)?, scale)).collect();
        match scale {
            TimeScale::MonthsOfYear => run_into_next_year(&mut positions, MONTHS_IN_YEAR),
            TimeScale::QuartersOfYear => run_into_next_year(&mut positions, QUARTERS_IN_YEAR),
            _ => {}
        }
        Some(Self {
            columns,
            scale,
            grain: Some(grain),
            whens,
            positions,
        })
    }

    /// Whether the rows go forwards or backwards in time.
    pub fn is_in_order(&self) -> bool {
        let positions = self.positions.iter().flatten();
        positions.clone().is_sorted() || positions.rev().is_sorted()
    }

    /// The years, if each has its months or its quarters.
    pub fn years(&self) -> Vec<i16> {
        if !matches!(self.scale, TimeScale::Months | TimeScale::Quarters) {
            return Vec::new();
        }
        let mut years: Vec<_> = self
            .whens
            .iter()
            .flatten()
            .filter_map(|when| when.year)
            .collect();
        years.sort_unstable();
        years.dedup();
        years
    }
}

fn position(when: When, scale: TimeScale) -> Option<f64> {
    match scale {
        TimeScale::Instants | TimeScale::Months => {
            milliseconds(Date::new(when.year?, when.month?, 1).ok()?.into())
        }
        TimeScale::Quarters => {
            Some(f64::from(when.year?) * QUARTERS_IN_YEAR + f64::from(when.quarter? - 1))
        }
        TimeScale::MonthsOfYear => when.month.map(f64::from),
        TimeScale::QuartersOfYear => when.quarter.map(f64::from),
        TimeScale::Numbers => when.year.map(f64::from),
    }
}

/// A time in another zone is placed by its own clock.
fn instant(cell: &Value) -> Option<f64> {
    milliseconds(without_zone(cell.as_str()?).parse().ok()?)
}

fn milliseconds(moment: DateTime) -> Option<f64> {
    let timestamp = TimeZone::UTC.to_timestamp(moment).ok()?;
    Some(timestamp.as_millisecond() as f64)
}

/// If the rows go from October to March, January to March are moved to the year after.
fn run_into_next_year(positions: &mut [Option<f64>], year_length: f64) {
    let mut in_order_of_rows: Vec<f64> = Vec::new();
    for position in positions.iter().flatten() {
        if !in_order_of_rows.contains(position) {
            in_order_of_rows.push(*position);
        }
    }
    let Some(&first) = in_order_of_rows.first() else {
        return;
    };
    let moved = |position: f64| {
        if position < first {
            position + year_length
        } else {
            position
        }
    };
    let is_one_run = in_order_of_rows
        .array_windows()
        .all(|[one, next]| moved(*next) - moved(*one) == 1.0);
    // Otherwise the first series only lacks its first months, and the next one starts in January.
    let all: Vec<_> = positions.iter().flatten().copied().collect();
    let series_start_alike = all
        .array_windows()
        .all(|&[one, next]| moved(next) >= moved(one) || next == first && moved(one) > year_length);
    if is_one_run && series_start_alike {
        for position in positions.iter_mut().flatten() {
            *position = moved(*position);
        }
    }
}
