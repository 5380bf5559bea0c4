//! `date_bound`: a timestamp is bounded by a date, which is that day's midnight.

use jiff::civil::Date;

use super::finding::{Finding, Outcome};
use super::subject::Subject;
use crate::domain::{Doubt, Operator};
use crate::sql::analysis::{Block, LocatedComparison, Predicate};

pub async fn check(subject: &Subject<'_>) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    for (block, predicate) in subject.analysis.predicates() {
        if let Some(day) = predicate.comparison.as_ref().and_then(last_day) {
            outcomes.push(check_bound(subject, block, predicate, day).await);
        }
    }
    outcomes
}

/// The day that a comparison means to include, and of which it has only the first instant.
fn last_day(located: &LocatedComparison) -> Option<Date> {
    let comparison = &located.comparison;
    let bound = comparison
        .values
        .last()
        .filter(|_| located.is_on_whole_value && located.stored.column.is_timestamp())?;
    let day: Date = bound
        .parse()
        .ok()
        .filter(|_| bound.len() == "YYYY-MM-DD".len())?;
    match comparison.operator {
        Operator::Is => Some(day),
        // Up to the first of a month is how people write "before that month".
        Operator::AtMost | Operator::Between => Some(day).filter(|day| day.day() > 1),
        _ => None,
    }
}

async fn check_bound(
    subject: &Subject<'_>,
    block: &Block,
    predicate: &Predicate,
    day: Date,
) -> Outcome {
    let Some(input) = predicate.condition.inputs.first() else {
        return Ok(Vec::new());
    };
    let condition = format!(
        "CAST({} AS DATE) = DATE '{day}' AND NOT ({})",
        input.sql, predicate.condition.sql
    );
    let affected = subject.affected(block, predicate, &condition).await?;
    if affected.rows == 0 {
        return Ok(Vec::new());
    }
    let doubt = Doubt::DateBound {
        column: input.name.clone(),
        day: day.to_string(),
        rows: affected.rows,
        amount: affected.amount,
    };
    Ok(vec![Finding {
        rows_sql: Some(affected.rows_sql),
        columns: subject.columns_under(predicate),
        ..Finding::new(doubt)
    }])
}
