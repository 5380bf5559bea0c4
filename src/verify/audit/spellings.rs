//! `other_spellings`: a value is also stored in another case, or with other accents or punctuation.

use std::borrow::Cow;
use std::collections::HashMap;

use super::finding::{Finding, Outcome};
use super::prober::Skipped;
use super::subject::Subject;
use crate::domain::text::words;
use crate::domain::{Doubt, Operator, Role, cell_text};
use crate::language::spelling::{are_spelled_alike, key};
use crate::sql::analysis::{Block, LocatedComparison, Predicate};

/// How many values of one condition are looked up.
const MAX_VALUES: usize = 20;

pub async fn check(subject: &Subject<'_>) -> Vec<Outcome> {
    let mut outcomes = vec![Ok(split_groups(subject))];
    for (block, predicate) in subject.analysis.predicates() {
        if let Some(located) = &predicate.comparison
            && located.stored.column.is_text()
            && matches!(
                located.comparison.operator,
                Operator::Is | Operator::IsNot | Operator::Like
            )
        {
            outcomes.push(check_filter(subject, block, predicate, located).await);
        }
    }
    outcomes
}

async fn check_filter(
    subject: &Subject<'_>,
    block: &Block,
    predicate: &Predicate,
    located: &LocatedComparison,
) -> Outcome {
    let spellings = other_spellings(subject, located).await?;
    let Some(input) = predicate
        .condition
        .inputs
        .first()
        .filter(|_| !spellings.is_empty())
    else {
        return Ok(Vec::new());
    };
    let literals: Vec<_> = spellings
        .iter()
        .map(|text| subject.dialect().literal(text))
        .collect();
    // A negative filter is wrong about the spellings that it lets through.
    let negation = if located.comparison.operator == Operator::IsNot {
        ""
    } else {
        "NOT "
    };
    let condition = format!(
        "{} IN ({}) AND {negation}({})",
        input.sql,
        literals.join(", "),
        predicate.condition.sql
    );
    let affected = subject.affected(block, predicate, &condition).await?;
    if affected.rows == 0 {
        return Ok(Vec::new());
    }
    let doubt = Doubt::OtherSpellings {
        column: input.name.clone(),
        spellings,
        rows: affected.rows,
        amount: affected.amount,
    };
    Ok(vec![Finding {
        rows_sql: Some(affected.rows_sql),
        columns: subject.columns_under(predicate),
        ..Finding::new(doubt)
    }])
}

/// The stored values that are spelled like one of a condition's, and are not among them.
async fn other_spellings(
    subject: &Subject<'_>,
    located: &LocatedComparison,
) -> Result<Vec<String>, Skipped> {
    let stored = &located.stored;
    let written: Vec<_> = located
        .comparison
        .values
        .iter()
        .take(MAX_VALUES)
        .map(|value| value.trim_matches('%'))
        .collect();
    let mut candidates = Vec::new();
    for value in &written {
        let indexed = subject.values.with_key(&key(value)).into_iter();
        let in_column = indexed
            .filter(|found| found.table == stored.table && found.column == stored.column.name);
        candidates.extend(in_column.map(|found| found.value));
    }
    // The index lacks the rarest values of a large column, and what a live database has gained.
    if !subject.prober.source.is_embedded()
        || !subject
            .values
            .has_all_of(&stored.table, &stored.column.name)
    {
        let (table, column) = subject.stored_sql(stored)?;
        let lowered: Vec<_> = written
            .iter()
            .map(|value| format!("lower({})", subject.dialect().literal(value.trim())))
            .collect();
        let sql = format!(
            "SELECT DISTINCT {column} FROM {table} WHERE lower(trim({})) IN ({})",
            subject.dialect().as_text(&column),
            lowered.join(", ")
        );
        let rows = subject.prober.rows(sql).await?;
        candidates.extend(
            rows.iter()
                .flatten()
                .map(|cell| cell_text(cell).into_owned()),
        );
    }
    candidates.retain(|found| {
        !written.contains(&found.as_str())
            && written
                .iter()
                .any(|value| are_spelled_alike(&unabridged(value), &unabridged(found)))
    });
    candidates.sort();
    candidates.dedup();
    Ok(candidates)
}

/// « St-Étienne » is Saint-Étienne.
fn unabridged(value: &str) -> Cow<'_, str> {
    match words(value).first() {
        Some(first) if first.folded == "st" => format!("saint{}", &value[first.range.end..]).into(),
        _ => value.into(),
    }
}

/// The rows of a result that would be one group, if their labels were spelled the same.
fn split_groups(subject: &Subject) -> Vec<Finding> {
    let is_key = |&column: &usize| !subject.meanings[column].group_keys.is_empty();
    let keys: Vec<_> = (0..subject.meanings.len()).filter(is_key).collect();
    if !keys
        .iter()
        .any(|&column| subject.meanings[column].role == Role::Label)
    {
        return Vec::new();
    }
    let label = |row: usize| {
        keys.iter()
            .map(|&column| cell_text(&subject.table.rows[row][column]))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let mut first_rows = HashMap::new();
    let mut findings = Vec::new();
    for row in 0..subject.table.rows.len() {
        let own = label(row);
        let first = *first_rows.entry(key(&own)).or_insert(row);
        if first != row && own != label(first) && are_spelled_alike(&own, &label(first)) {
            let doubt = Doubt::SplitSpellings {
                spellings: vec![label(first), own],
            };
            findings.extend([first, row].map(|row| Finding {
                row: Some(row),
                ..Finding::new(doubt.clone())
            }));
        }
    }
    findings
}
