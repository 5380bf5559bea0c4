//! `mean_of_means`: the query averages the averages, or the rates, that it made of unequal groups.

use super::finding::{Finding, Outcome};
use super::prober::Skipped;
use super::subject::{Subject, count};
use crate::domain::{Amount, Doubt, Function, cell_number};
use crate::sql::analysis::{Aggregation, Block, Clause};

/// Groups of 28 and 31 days change a mean by less than this share of it.
const MIN_DIFFERENCE: f64 = 0.01;

pub async fn check(subject: &Subject<'_>) -> Vec<Outcome> {
    let aggregations = &subject.analysis.aggregations;
    let mut outcomes = Vec::new();
    for outer in aggregations {
        let inner: Vec<_> = outer.averages.iter().map(|&id| &aggregations[id]).collect();
        let is_of_one_grouping = inner
            .iter()
            .all(|other| other.block == inner[0].block && !other.groups.is_empty());
        if !inner.is_empty() && is_of_one_grouping {
            outcomes.push(compare(subject, outer, &inner).await);
        }
    }
    outcomes
}

/// The SQL of a sum or a count, under its own conditions.
fn total(block: &Block, aggregation: &Aggregation, function: Function) -> Result<String, Skipped> {
    if !matches!(function, Function::Sum | Function::Count)
        || aggregation.is_distinct
        || block.is_opaque
    {
        return Err(Skipped);
    }
    let conditions = Block::all_of(block.clause(Clause::Aggregate(aggregation.id)));
    let value = aggregation.value.as_ref().map_or("1", |value| &value.sql);
    Ok(format!(
        "{function}(CASE WHEN {conditions} THEN {value} END)"
    ))
}

async fn compare(subject: &Subject<'_>, outer: &Aggregation, parts: &[&Aggregation]) -> Outcome {
    let inner = parts[0];
    let block = subject.block(inner);
    let own_total = |part: &Aggregation| total(block, part, part.function.ok_or(Skipped)?);
    let (sum, weight) = match parts {
        [part, whole] => (own_total(part)?, own_total(whole)?),
        _ => (
            total(block, inner, Function::Sum)?,
            total(block, inner, Function::Count)?,
        ),
    };
    let groups: Vec<_> = inner
        .groups
        .iter()
        .map(|group| group.sql.as_str())
        .collect();
    let by_group = format!(
        "SELECT {groups}, 1e0 * {sum} / nullif({weight}, 0) AS mean, {weight} AS n FROM {joined} WHERE {conditions} GROUP BY {groups}",
        groups = groups.join(", "),
        joined = block.joined(),
        conditions = Block::all_of(block.clause(Clause::Where)),
    );
    let sql = format!(
        "{}SELECT avg(mean), sum(mean * n) / sum(n), min(n), max(n) FROM ({by_group}) AS by_group WHERE n > 0",
        block.with
    );
    let [of_means, of_rows, smallest, largest] = subject.prober.row(sql).await?;
    let Some((of_means, of_rows)) = cell_number(&of_means).zip(cell_number(&of_rows)) else {
        return Ok(Vec::new());
    };
    if (of_means - of_rows).abs() <= MIN_DIFFERENCE * of_rows.abs() {
        return Ok(Vec::new());
    }
    let is_of_all_groups =
        parts.len() == 1 && outer.groups.is_empty() && subject.block(outer).predicates.is_empty();
    let doubt = Doubt::MeanOfMeans {
        smallest_group: count(&smallest),
        largest_group: count(&largest),
        mean_of_rows: is_of_all_groups.then(|| Amount {
            value: of_rows,
            unit: inner.stated_unit.clone(),
        }),
    };
    Ok(vec![Finding {
        rows_sql: Some(format!("{}{by_group} ORDER BY n DESC", block.with)),
        columns: subject.columns_of(outer.id),
        ..Finding::new(doubt)
    }])
}
