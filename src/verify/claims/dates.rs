//! Traces a date, either whole or part by part.

use super::cells::{Cells, Support};
use super::claim::Claim;
use super::stated::StatedFigures;
use crate::domain::Origin;
use crate::language::mentions::{Date, Mentioned};

const JANUARY: i8 = 1;
const FEBRUARY: i8 = 2;
const DECEMBER: i8 = 12;

/// Where one reading of a claimed date comes from.
pub fn origin(
    claim: &Claim,
    date: &Date,
    cells: &Cells,
    stated: &StatedFigures,
    support: Support,
) -> Option<Origin> {
    let covers_date = |known: &Mentioned| readings(known).iter().any(|known| covers(known, date));
    cells
        .find_date_or_time(support, covers_date)
        .or_else(|| stated.find(covers_date))
        .or_else(|| origin_of_parts(claim, date, cells, stated))
}

/// Whether a known date says everything that a claimed one says. « 3 mai 2020 » covers « mai 2020 » and « 3 mai ».
pub fn covers(known: &Date, claimed: &Date) -> bool {
    claimed.month == known.month
        && (claimed.day.is_none() || claimed.day == known.day)
        && (claimed.year.is_none() || claimed.year == known.year)
}

/// Traces a date that was put together from a year found in one place and a month or a day found in another.
fn origin_of_parts(
    claim: &Claim,
    date: &Date,
    cells: &Cells,
    stated: &StatedFigures,
) -> Option<Origin> {
    let year_origin = match date.year {
        Some(year) => origin_of_year(year, cells, stated)?,
        None => Origin::Message,
    };

    // A result that holds no date may have the month and the day in columns of their own.
    if !cells.has_dates_or_times() {
        let mut month_and_day = vec![i64::from(date.month)];
        month_and_day.extend(date.day.map(i64::from));
        if let Some(cell) = cells.find_row_with(&month_and_day) {
            return Some(cell);
        }
    }

    let without_year = Date {
        year: None,
        ..*date
    };
    if let Some(origin) = stated.find(|known| readings(known).contains(&without_year)) {
        return Some(origin);
    }

    if describes_known_period(claim, date, cells, stated) {
        return Some(year_origin);
    }
    None
}

fn origin_of_year(year: i16, cells: &Cells, stated: &StatedFigures) -> Option<Origin> {
    let names_year = |known: &Mentioned| match known {
        Mentioned::Number(number) => number.year() == Some(year),
        Mentioned::Date(dates) => dates.iter().any(|date| date.year == Some(year)),
        Mentioned::Time { .. } => false,
    };
    stated
        .find(names_year)
        .or_else(|| cells.find_row_with(&[year.into()]))
}

/// Whether the date is only a month that was named, or one end of such a month or of a year, as in « du 1er janvier
/// au 31 décembre ».
fn describes_known_period(
    claim: &Claim,
    date: &Date,
    cells: &Cells,
    stated: &StatedFigures,
) -> bool {
    let is_known_month = stated.names_month(date.month) || cells.names_month(date.month);
    if is_known_month && date.day.is_none() {
        return true;
    }
    let is_first_or_last_month = matches!(date.month, JANUARY | DECEMBER);
    (is_known_month || is_first_or_last_month)
        && may_start_or_end_month(date)
        && claim.bounds_a_period()
}

pub fn may_start_or_end_month(date: &Date) -> bool {
    let earliest_last_day = if date.month == FEBRUARY { 28 } else { 30 };
    date.day
        .is_none_or(|day| day == 1 || day >= earliest_last_day)
}

/// The dates that a figure can be read as. A number or a time has none.
fn readings(figure: &Mentioned) -> &[Date] {
    match figure {
        Mentioned::Date(dates) => dates,
        Mentioned::Number(_) | Mentioned::Time { .. } => &[],
    }
}
