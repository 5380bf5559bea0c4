//! `partial_period`, where the query makes its own periods from a date, such as « 2024-2025 » or a decade.

use jiff::civil::Date;

use super::finding::{Finding, Outcome};
use super::partial_period::{MIN_MISSING_SHARE, grows_with_time};
use super::prober::Skipped;
use super::subject::Subject;
use crate::domain::text::folded_words;
use crate::domain::{Doubt, Edge, Value, cell_text};
use crate::language::when::{When, iso_day};
use crate::sql::analysis::{Block, Clause, Form, Meaning};

/// The days that one label of the result has rows for.
struct Extent {
    label: Value,
    first: Date,
    last: Date,
}

impl Extent {
    fn read(row: &[Value]) -> Option<Self> {
        let [label, first, last] = row else {
            return None;
        };
        Some(Self {
            label: label.clone(),
            first: iso_day(&cell_text(first))?,
            last: iso_day(&cell_text(last))?,
        })
    }

    fn days(&self) -> u64 {
        (self.last - self.first).get_days() as u64 + 1
    }
}

pub async fn check(subject: &Subject<'_>) -> Vec<Outcome> {
    let is_own_period = |&column: &usize| {
        let meaning = &subject.meanings[column];
        let mut labels = subject.table.rows.iter().map(|row| &row[column]);
        meaning.is_custom_period() && meaning.form == Form::Other && labels.all(has_year)
    };
    let mut totals: Vec<_> = (0..subject.meanings.len()).collect();
    totals.retain(|&column| grows_with_time(subject, &subject.meanings[column]));
    match (0..subject.meanings.len()).find(is_own_period) {
        Some(column) if !totals.is_empty() => vec![check_column(subject, column, totals).await],
        _ => Vec::new(),
    }
}

/// Without one, labels such as « échu » and « à échoir » are states rather than periods.
fn has_year(label: &Value) -> bool {
    let words = folded_words(&cell_text(label));
    let mut periods = words.iter().filter_map(|word| When::starting(&[word]));
    periods.any(|(when, _)| when.year.is_some())
}

async fn check_column(subject: &Subject<'_>, column: usize, totals: Vec<usize>) -> Outcome {
    let extents = extents(subject, &subject.meanings[column]).await?;
    let [.., previous, latest] = &extents[..] else {
        return Ok(Vec::new());
    };

    let follow_each_other = extents
        .array_windows()
        .all(|[one, next]| one.last < next.first);
    let is_short = (latest.days() as f64) < (1.0 - MIN_MISSING_SHARE) * previous.days() as f64;
    if !follow_each_other || !is_short || !ends_the_data(subject, column, latest.last) {
        return Ok(Vec::new());
    }
    let doubt = Doubt::PartialPeriod {
        edge: Edge::End,
        day: latest.last.to_string(),
        covered_days: latest.days(),
        days: previous.days(),
    };
    let mut findings = Vec::new();
    for (row, cells) in subject.table.rows.iter().enumerate() {
        if cells[column] == latest.label {
            findings.push(Finding {
                columns: totals.clone(),
                row: Some(row),
                has_own_periods: true,
                told_by: subject.columns_counting_dates(),
                ..Finding::new(doubt.clone())
            });
        }
    }
    Ok(findings)
}

/// In the order of time. There are none if the column is no key of a grouping by one date.
async fn extents(subject: &Subject<'_>, meaning: &Meaning) -> Result<Vec<Extent>, Skipped> {
    let Some(&(block, key)) = meaning.group_keys.first() else {
        return Ok(Vec::new());
    };
    let block = &subject.analysis.blocks[block];
    let key = &block.groups[key];
    let is_one_date = key.inputs.iter().all(|input| {
        let is_date = input
            .stored
            .as_ref()
            .is_some_and(|stored| stored.column.is_date());
        is_date && input.sql == key.inputs[0].sql
    });
    let Some(date) = key.inputs.first().filter(|_| is_one_date) else {
        return Ok(Vec::new());
    };
    if block.is_opaque {
        return Err(Skipped);
    }
    let sql = format!(
        "{with}SELECT {key}, min({date}), max({date}) FROM {joined} WHERE {conditions} GROUP BY 1 ORDER BY 2",
        with = block.with,
        key = key.sql,
        date = date.sql,
        joined = block.joined(),
        conditions = Block::all_of(block.clause(Clause::Where)),
    );
    let rows = subject.prober.rows(sql).await?;
    Ok(rows.iter().filter_map(|row| Extent::read(row)).collect())
}

/// Otherwise it is the query that made the period short, and on purpose.
fn ends_the_data(subject: &Subject, column: usize, day: Date) -> bool {
    let schema = subject.prober.source.schema();
    subject.meanings[column].sources.iter().any(|stored| {
        let described = schema
            .table(&stored.table)
            .and_then(|table| table.column(&stored.column.name));
        let range = described.and_then(|described| described.range.as_ref());
        range
            .and_then(|(_, last)| iso_day(last))
            .is_some_and(|last| last <= day)
    })
}
