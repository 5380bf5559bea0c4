//! `partial_period`: the data starts or stops in the middle of a period that a sum or a count is made for.

use jiff::ToSpan;
use jiff::civil::Date;

use super::finding::{Finding, Outcome};
use super::prober::Skipped;
use super::subject::{Subject, count};
use crate::domain::{Doubt, Edge, Filter, Function, Grain, Role, Value, cell_text};
use crate::language::when::{When, iso_day};
use crate::sql::analysis::{Form, Meaning, StoredColumn};
use crate::verify::days::Days;

/// A period that lacks less than this share of its days counts as whole.
pub const MIN_MISSING_SHARE: f64 = 0.08;
/// Conditions that let more days than this through after the data's end do not make a period.
const MAX_PERIOD_DAYS: usize = 366;
const DAYS_IN_MONTH: f64 = 31.0;
const DAYS_IN_WEEK: i32 = 7;
const WHOLE_YEAR: (u64, u64) = (101, 1231);

/// The first and the last day of a column.
#[derive(Clone, Copy)]
struct Coverage {
    first: Date,
    last: Date,
    /// How long the data may go without a row and not have stopped. Monthly figures have about thirty.
    usual_gap: f64,
    /// The earliest and the latest day of any year, as [`month_and_day`]. A business may close for the others.
    season: (u64, u64),
}

pub async fn check(subject: &Subject<'_>) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    for stored in date_columns(subject) {
        outcomes.push(check_column(subject, stored).await);
    }
    outcomes
}

async fn check_column(subject: &Subject<'_>, stored: &StoredColumn) -> Outcome {
    if !subject
        .meanings
        .iter()
        .any(|meaning| is_concerned(subject, meaning))
    {
        return Ok(Vec::new());
    }
    // What the schema knows of embedded data spares most queries the probe.
    let known = coverage_in_schema(subject, stored);
    if known.is_some_and(|coverage| findings(subject, coverage).is_empty()) {
        return Ok(Vec::new());
    }
    Ok(match coverage(subject, stored).await? {
        Some(coverage) => findings(subject, coverage),
        None => Vec::new(),
    })
}

/// The date column that the query makes its periods from, unless a condition on it cannot be followed. A report may set
/// sales against a budget, and either may stop first.
fn date_columns<'a>(subject: &'a Subject) -> Vec<&'a StoredColumn> {
    let of_groups = subject
        .meanings
        .iter()
        .filter(|meaning| shift_months(meaning).is_some())
        .flat_map(|meaning| &meaning.sources);
    let comparisons = subject
        .analysis
        .predicates()
        .filter_map(|(_, predicate)| predicate.comparison.as_ref());
    let mut columns = Vec::new();
    for stored in of_groups.chain(comparisons.map(|located| &located.stored)) {
        if stored.column.is_date()
            && !columns.contains(&stored)
            && (columns.is_empty() || subject.is_for_report)
        {
            columns.push(stored);
        }
    }
    columns.retain(|stored| !may_end_periods_early(subject, stored));
    columns
}

fn may_end_periods_early(subject: &Subject, stored: &StoredColumn) -> bool {
    subject.analysis.predicates().any(|(_, predicate)| {
        let is_unread = matches!(&predicate.filter, Some(Filter::Other { columns, .. }) if columns.contains(&stored.column.name));
        is_unread && (predicate.condition.sql.contains('<') || !predicate.condition.sql.contains('>'))
    })
}

fn is_concerned(subject: &Subject, meaning: &Meaning) -> bool {
    grows_with_time(subject, meaning)
        || (subject.is_for_report
            && meaning.role == Role::Measure
            && !meaning.aggregations.is_empty())
}

/// For a column of periods, the months that are added to each date first.
fn shift_months(meaning: &Meaning) -> Option<i32> {
    match meaning.form {
        Form::DatePart { shift_months } | Form::TruncatedDate { shift_months } => {
            Some(shift_months)
        }
        _ => None,
    }
}

/// A sum or a count is smaller for a shorter period. A mean or a rate is not.
pub fn grows_with_time(subject: &Subject, meaning: &Meaning) -> bool {
    let is_total = |&id: &usize| {
        matches!(
            subject.analysis.aggregations[id].function,
            Some(Function::Sum | Function::Count)
        )
    };
    let is_rate = meaning.form == Form::Ratio && !meaning.compares_rows;
    meaning.role == Role::Measure
        && !is_rate
        && !meaning.counts_dates()
        && !meaning.aggregations.is_empty()
        && meaning.aggregations.iter().all(is_total)
}

/// The strictest that the data can have, going by its first and its last day.
fn coverage_in_schema(subject: &Subject, stored: &StoredColumn) -> Option<Coverage> {
    let source = subject.prober.source;
    let table = source.schema().table(&stored.table)?;
    let range = &table.column(&stored.column.name)?.range;
    let (first, last) = range.as_ref().filter(|_| source.is_embedded())?;
    Some(Coverage {
        first: iso_day(first)?,
        last: iso_day(last)?,
        usual_gap: 0.0,
        season: WHOLE_YEAR,
    })
}

async fn coverage(
    subject: &Subject<'_>,
    stored: &StoredColumn,
) -> Result<Option<Coverage>, Skipped> {
    let (table, column) = subject.stored_sql(stored)?;
    let column = (subject.dialect().real_date)(&column);
    let in_year = format!("100 * EXTRACT(MONTH FROM {column}) + EXTRACT(DAY FROM {column})");
    let sql = format!(
        "SELECT min({column}), max({column}), count(DISTINCT CAST({column} AS DATE)), min({in_year}), max({in_year}) FROM {table}"
    );
    let [first, last, days, opening, closing] = subject.prober.fact(sql).await?;
    let day = |cell: &Value| iso_day(&cell_text(cell));
    let Some((first, last)) = day(&first).zip(day(&last)) else {
        return Ok(None);
    };
    let has_several_years = first.year() < last.year();
    let season = (count(&opening), count(&closing));
    Ok(Some(Coverage {
        first,
        last,
        usual_gap: f64::from((last - first).get_days()) / (count(&days).max(2) - 1) as f64,
        season: if has_several_years {
            season
        } else {
            WHOLE_YEAR
        },
    }))
}

/// 25 June is 625.
fn month_and_day(day: Date) -> u64 {
    100 * day.month() as u64 + day.day() as u64
}

fn findings(subject: &Subject, coverage: Coverage) -> Vec<Finding> {
    let mut found = Vec::new();
    let periods: Vec<_> = subject
        .table
        .rows
        .iter()
        .map(|row| RowPeriod::of(row, subject.meanings))
        .collect();
    let lengths = subject.columns_counting_dates();
    for (column, meaning) in subject.meanings.iter().enumerate() {
        if !is_concerned(subject, meaning) {
            continue;
        }
        let terms = days_of_terms(subject, meaning);
        for (row, period) in periods.iter().enumerate() {
            for edge in [Edge::Start, Edge::End] {
                let doubt = terms.iter().find_map(|days| {
                    shortfall(coverage, edge, subject.is_for_report, |day| {
                        period.holds(*day) && days.admit(*day)
                    })
                });
                found.extend(doubt.map(|doubt| Finding {
                    columns: vec![column],
                    row: Some(row),
                    compares_periods: meaning.compares_rows || terms.len() > 1,
                    told_by: lengths.clone(),
                    ..Finding::new(doubt)
                }));
            }
        }
    }
    found
}

/// The days that a measure is of. A difference between two periods has a term for each.
fn days_of_terms<'a>(subject: &'a Subject, meaning: &'a Meaning) -> Vec<Days<'a>> {
    let analysis = subject.analysis;
    let common = || analysis.filters.iter().chain(&meaning.filters);
    let mut own_filters: Vec<_> = meaning
        .aggregations
        .iter()
        .map(|&id| &analysis.aggregations[id].filters)
        .filter(|filters| Days::new(*filters).are_bounded())
        .collect();
    own_filters.dedup();
    if own_filters.is_empty() {
        return vec![Days::new(common())];
    }
    let with_common = |own| Days::new(common().chain(own));
    own_filters.into_iter().map(with_common).collect()
}

fn shortfall(
    coverage: Coverage,
    edge: Edge,
    is_for_report: bool,
    is_in_period: impl Fn(&Date) -> bool,
) -> Option<Doubt> {
    let (day, outwards) = match edge {
        Edge::Start => (coverage.first, -1),
        Edge::End => (coverage.last, 1),
    };
    let run = |step: i32| {
        let days = day.series(step.days()).take(MAX_PERIOD_DAYS + 1);
        days.take_while(&is_in_period).collect::<Vec<_>>()
    };
    let (outside, covered) = (run(outwards), run(-outwards));
    let missing = outside.get(1..)?;
    if missing.len() >= MAX_PERIOD_DAYS {
        return None;
    }

    let (opening, closing) = coverage.season;
    let in_season = |days: &[Date]| {
        let is_open = |day: &&Date| (opening..=closing).contains(&month_and_day(**day));
        days.iter().filter(is_open).count() as f64
    };
    let mut expected = in_season(&covered) + in_season(missing);
    if is_for_report {
        expected = expected.min(DAYS_IN_MONTH);
    }
    let is_partial = in_season(missing) - coverage.usual_gap > MIN_MISSING_SHARE * expected;
    is_partial.then(|| Doubt::PartialPeriod {
        edge,
        day: day.to_string(),
        covered_days: covered.len() as u64,
        days: (covered.len() + missing.len()) as u64,
    })
}

/// The period that a row's labels give.
#[derive(Default)]
struct RowPeriod {
    when: When,
    shift_months: i32,
    week_start: Option<Date>,
    /// A label is a period that cannot be read, such as the number of a week.
    is_unread: bool,
}

impl RowPeriod {
    fn of(row: &[Value], meanings: &[Meaning]) -> Self {
        let mut period = Self::default();
        for (cell, meaning) in row.iter().zip(meanings) {
            let is_from_date = meaning.sources.iter().any(|source| source.column.is_date());
            if !is_from_date || !meaning.aggregations.is_empty() {
                continue;
            }
            period.shift_months = shift_months(meaning).unwrap_or_default();
            if meaning.role == Role::Period(Grain::Week) {
                period.week_start = iso_day(&cell_text(cell));
                period.is_unread |= period.week_start.is_none();
            } else if let Some(when) = When::in_cell(cell, meaning.role) {
                period.when = period.when.with(when);
            } else {
                period.is_unread = true;
            }
        }
        period
    }

    fn holds(&self, day: Date) -> bool {
        let is_in_week = self
            .week_start
            .is_none_or(|start| (0..DAYS_IN_WEEK).contains(&(day - start).get_days()));
        !self.is_unread
            && is_in_week
            && self
                .when
                .holds(day.saturating_add(self.shift_months.months()))
    }
}
