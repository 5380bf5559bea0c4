//! Figures that measure nothing in a cell: counts of rows, ranks, lengths of periods, scales and thresholds.

use super::binding::Statement;
use super::claim::Claim;
use super::evidence::{Point, Rows};
use super::named::Subject;
use super::quantity::Kind;
use super::rounding::Bound;
use super::surroundings::Surroundings;
use crate::domain::{Calculation, Operation};
use crate::language::lexicon::WordList;
use crate::language::units::{Dimension, Unit};
use crate::language::when::When;

/// What a mark or a rate is given out of, as in « 4,2 sur 5 » and « pour 1 000 habitants ».
const SCALES: [i64; 5] = [5, 10, 20, 100, 1000];
const CALENDAR: [(WordList, &[i64]); 5] = [
    (WordList::Hour, &[24]),
    (WordList::DayUnit, &[7, 365, 366]),
    (WordList::WeekUnit, &[52]),
    (WordList::MonthUnit, &[12]),
    (WordList::QuarterUnit, &[4]),
];
const MONTHS_IN_YEAR: i64 = 12;
/// A threshold is a round number. One with more digits is a figure that is being cited.
const MAX_THRESHOLD_DIGITS: usize = 2;

/// Whether the number is a part of the language rather than a fact about the data.
pub fn is_convention(claim: &Claim, statement: &Statement) -> bool {
    let Some(number) = claim.number() else {
        return false;
    };
    let Some(value) = number.integer() else {
        return false;
    };
    let cues = &statement.cues;
    let is_divisor = claim.text_before().ends_with('/')
        || cues.follow(WordList::OutOf)
        || cues.follow(WordList::Ratio);
    let is_scale = SCALES.contains(&value)
        && is_divisor
        && statement.quantity.unit.is_none()
        && (value >= 100 || !statement.quantity.counts_things);
    let is_whole = value == 100
        && statement.quantity.kind == Kind::Percent
        && (cues.have(WordList::Total) || !cues.table.is_empty());
    let is_calendar = CALENDAR
        .iter()
        .any(|(unit, lengths)| unit.contains(&number.unit) && lengths.contains(&value));
    let mut lengths = CALENDAR.iter().flat_map(|(_, lengths)| *lengths);
    let is_factor = claim.text_before().ends_with('×')
        && statement.quantity.kind == Kind::Amount
        && lengths.any(|&length| length == value);
    // As in "£9 for every £1 spent".
    let is_base_of_rate = value == 1
        && statement.quantity.unit.is_some_and(Unit::is_money)
        && (cues.follow(WordList::Steady) || is_divisor);
    is_factor
        || is_base_of_rate
        || is_scale
        || is_whole
        || (is_calendar && is_divisor)
        || is_time_of_day(claim, statement)
}

/// An hour that bounds a part of the day, as in « de 17 h à 19 h » and "from 6 pm".
fn is_time_of_day(claim: &Claim, statement: &Statement) -> bool {
    const HOURS_IN_DAY: i64 = 24;
    let Some(number) = claim.number() else {
        return false;
    };
    let is_on_clock = number.integer().is_some_and(|hour| hour <= HOURS_IN_DAY);
    let mut labels = statement.evidence.results.iter();
    let is_by_hour = labels.any(|rows| rows.is_by_hour);
    let ends_range = claim.bounds_a_period() || claim.text_before().ends_with(['-', '–']);
    let is_hour = WordList::HalfDay.contains(&number.unit)
        || (number.unit == "h" && is_by_hour && ends_range);
    is_on_clock && is_hour
}

/// Whether the number counts rows of a result, or gives a rank among them.
pub fn counts_rows(claim: &Claim, statement: &Statement, around: &Surroundings) -> bool {
    let Some(number) = claim
        .number()
        .filter(|_| statement.quantity.kind == Kind::Amount)
    else {
        return false;
    };
    let Some(Ok(claimed)) = number.integer().map(usize::try_from) else {
        return false;
    };
    let cues = &statement.cues;
    let picks_some = [WordList::FirstSeveral, WordList::Last]
        .iter()
        .any(|list| cues.follow(*list) || cues.prose.is(cues.figure.end, *list));
    let is_count_of = |rows: &Rows| {
        // « 5 jours » counts rows only if they are periods.
        let suits_unit = statement.quantity.unit.is_none_or(|unit| {
            unit.dimension == Dimension::Time
                && rows
                    .tags
                    .iter()
                    .any(|tags| has_grain(tags.when, &number.unit))
        });
        let is_rank = (1..=rows.tags.len()).contains(&claimed) && (claim.is_rank() || picks_some);
        let may_be_total = !rows.is_cut || !claim.states_a_total();
        suits_unit
            && (is_rank || (may_be_total && row_counts(rows, statement, around).contains(&claimed)))
    };
    statement.evidence.results.iter().any(is_count_of)
}

fn has_grain(when: When, unit: &str) -> bool {
    let parts = [
        (WordList::DayUnit, when.day.is_some()),
        (WordList::WeekUnit, when.day.is_some()),
        (WordList::MonthUnit, when.month.is_some()),
        (WordList::YearUnit, when.year.is_some()),
    ];
    parts
        .iter()
        .any(|(list, is_set)| *is_set && list.contains(unit))
}

/// How many rows a result has: in all, by label, among those that the text names, or besides them.
fn row_counts(rows: &Rows, statement: &Statement, around: &Surroundings) -> Vec<usize> {
    let total = rows.tags.len();
    let mut counts = vec![total];
    let mut periods: Vec<_> = rows
        .tags
        .iter()
        .map(|tags| tags.when)
        .filter(|when| when.is_set())
        .collect();
    periods.sort_unstable();
    periods.dedup();
    counts.push(periods.len());
    for dimension in &rows.dimensions {
        let all_names = rows.tags.iter().flat_map(|tags| tags.names.iter().copied());
        let mut names: Vec<_> = all_names
            .filter(|&name| statement.evidence.names[name].dimension == *dimension)
            .collect();
        names.sort_unstable();
        names.dedup();
        counts.push(names.len());
    }
    counts.push(
        rows.tags
            .iter()
            .filter(|tags| statement.scope.selects(tags))
            .count(),
    );
    if statement.cues.have(WordList::OtherRow) {
        for named in [&around.named, &around.named_earlier] {
            counts.push(
                rows.tags
                    .iter()
                    .filter(|tags| !named.iter().any(|named| named.matches(tags)))
                    .count(),
            );
        }
        counts.extend(
            around
                .counts
                .iter()
                .filter_map(|&first| total.checked_sub(first)),
        );
    }
    counts.retain(|&count| count > 0);
    counts
}

/// A count of the rows that are beyond a threshold which the sentence or the question gives.
pub fn count_beyond(statement: &Statement, around: &Surroundings) -> Option<Calculation> {
    let quantity = &statement.quantity;
    let is_count = quantity.kind == Kind::Amount
        && quantity
            .unit
            .is_none_or(|unit| unit.dimension == Dimension::Time);
    if !is_count || !statement.cues.sentence_has(WordList::Condition) {
        return None;
    }
    for series in &statement.evidence.series {
        for threshold in around.figures.iter().map(|figure| figure.value) {
            let tests: [fn(f64, f64) -> bool; 3] = [|a, b| a > b, |a, b| a >= b, |a, b| a < b];
            for is_beyond in tests {
                let values = series.values.iter().flatten().copied();
                let operands: Vec<_> = values
                    .filter(|&value| is_beyond(value, threshold))
                    .collect();
                if operands.len() as f64 == quantity.value && operands.len() < series.values.len() {
                    return Some(Calculation {
                        operation: Operation::Count,
                        operands,
                    });
                }
            }
        }
    }
    None
}

/// Whether the number is how many days, months or years the period of a query has, as in « 57 nuits sur 92 ».
pub fn is_length_of_query(claim: &Claim, statement: &Statement) -> bool {
    let Some(number) = claim.number() else {
        return false;
    };
    let is_whole = statement.cues.follow(WordList::OutOf) || claim.text_before().ends_with("'s");
    statement.evidence.lengths().any(|length| {
        let count = if WordList::MonthUnit.contains(&number.unit) {
            length.months
        } else if WordList::WeekUnit.contains(&number.unit) {
            length.weeks()
        } else if WordList::YearUnit.contains(&number.unit) {
            length.years
        } else {
            length.days
        };
        is_whole && number.integer() == Some(count as i64)
    })
}

/// The years, months or days from one period of the text to another, or from the start of one to a day in it.
pub fn length_of_period(claim: &Claim, around: &Surroundings) -> Option<Calculation> {
    let number = claim.number()?;
    let claimed = number.integer()?;
    let position = |when: When| -> Option<i64> {
        if WordList::YearUnit.contains(&number.unit) {
            when.year.map(i64::from)
        } else if WordList::MonthUnit.contains(&number.unit) {
            Some(i64::from(when.year.unwrap_or_default()) * MONTHS_IN_YEAR + i64::from(when.month?))
        } else {
            when.day
                .map(i64::from)
                .filter(|_| WordList::DayUnit.contains(&number.unit))
        }
    };
    let mut positions = Vec::new();
    for named in around.named.iter().chain(&around.named_earlier) {
        if let Subject::Periods(first, last) = named.subject {
            positions.extend([first, last].into_iter().filter_map(position));
            // The days of a month are counted from its first.
            positions.extend(last.day.and(position(When {
                day: Some(1),
                ..last
            })));
        }
    }
    let pairs = positions
        .iter()
        .flat_map(|&end| positions.iter().map(move |&start| (end, start)));
    let (end, start) = pairs
        .into_iter()
        .find(|(end, start)| end > start && [end - start, end - start + 1].contains(&claimed))?;
    Some(Calculation {
        operation: Operation::Difference,
        operands: vec![end as f64, (end - claimed).min(start) as f64],
    })
}

/// The cell that is beyond a round threshold, as in « seule ville à dépasser les 30 °C ».
pub fn beyond_threshold(claim: &Claim, statement: &Statement) -> Option<(Point, Calculation)> {
    let cues = &statement.cues;
    let is_about_all = cues.sentence_has(WordList::Negation)
        || cues.sentence_has(WordList::OtherRow)
        || cues.sentence_has(WordList::All);
    let is_reached = is_about_all && cues.prose.has(cues.before.clone(), WordList::Reaches);
    let reached = (is_reached || cues.have(WordList::ThresholdNoun)).then_some(Bound::MoreThan);
    let bound = claim.bound().or(reached)?;
    if claim.number()?.digits.trim_matches('0').len() > MAX_THRESHOLD_DIGITS {
        return None;
    }
    let evidence = statement.evidence;
    let quantity = &statement.quantity;
    let mut points = evidence
        .all_points()
        .filter(|point| quantity.suits(&evidence.series[point.series]));
    points.find_map(|point| {
        let series = &evidence.series[point.series];
        let mut value = evidence.value(point)?;
        if let Some((own, unit)) = series
            .meaning
            .unit
            .filter(|_| !series.is_count())
            .zip(quantity.unit)
        {
            value = own.convert(value, unit);
        }
        // A threshold that is far from every value says nothing about this column.
        let is_near = (quantity.value / 2.0..=quantity.value * 2.0).contains(&value.abs());
        let is_beyond = match bound {
            Bound::MoreThan => value.abs() >= quantity.value,
            Bound::LessThan => value.abs() <= quantity.value,
        };
        let is_denied = cues.prose.has(cues.before.clone(), WordList::Negation);
        let is_true =
            is_near && is_beyond != is_denied && !statement.scope.excludes(&evidence.tags(point));
        let calculation = Calculation {
            operation: Operation::Bound,
            operands: vec![value],
        };
        is_true.then_some((point, calculation))
    })
}
