//! `dropped_rows`: a join leaves out the measured rows whose key a list lacks.

use super::finding::{Finding, Outcome};
use super::joins::{self, Hop, Uniqueness, Walk};
use super::prober::Skipped;
use super::subject::{Subject, amount, count};
use crate::domain::{Doubt, Function};
use crate::sql::analysis::{Aggregation, Block, Clause, Input, Predicate};

pub async fn check(subject: &Subject<'_>) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    for aggregation in joins::over_joins(subject) {
        match joins::walk(subject, aggregation).await {
            Ok(walk) => {
                for position in 0..walk.hops.len() {
                    outcomes.push(check_hop(subject, aggregation, &walk, position).await);
                }
            }
            Err(skipped) => outcomes.push(Err(skipped)),
        }
    }
    outcomes
}

async fn check_hop(
    subject: &Subject<'_>,
    aggregation: &Aggregation,
    walk: &Walk<'_>,
    position: usize,
) -> Outcome {
    let block = subject.block(aggregation);
    let hop = &walk.hops[position];
    let beyond = relations_beyond(walk, position);
    let is_beyond = |predicate: &Predicate| {
        beyond
            .iter()
            .any(|&relation| predicate.condition.reads(relation))
    };
    let applies = |predicate: &&Predicate| !matches!(predicate.clause, Clause::Aggregate(id) if id != aggregation.id);
    let predicates: Vec<_> = block.predicates.iter().filter(applies).collect();
    // A join with a condition on the list is meant to leave rows out.
    let is_filtered = predicates
        .iter()
        .any(|predicate| predicate.filter.is_some() && is_beyond(predicate));
    let is_list = block.relations[hop.relation].is_whole && hop.uniqueness != Uniqueness::Repeated;
    let Some([key, _]) = hop
        .keys
        .first()
        .filter(|_| is_list && !is_filtered && !block.is_optional(hop.relation))
    else {
        return Ok(Vec::new());
    };
    // The rows that have no key belong to none of the list's groups.
    let is_grouped_by_list = aggregation
        .groups
        .iter()
        .any(|group| beyond.iter().any(|&relation| group.reads(relation)));
    let mut is_orphan = orphan_condition(block, hop);
    if is_grouped_by_list {
        is_orphan += &format!(" AND {} IS NOT NULL", key.sql);
    }
    if !has_a_few_orphans(subject, block, hop, &is_orphan).await? {
        return Ok(Vec::new());
    }

    let is_kept = |relation: &usize| {
        !beyond.contains(relation) && (!block.is_optional(*relation) || *relation == walk.measured)
    };
    let kept: Vec<_> = (0..block.relations.len()).filter(is_kept).collect();
    let reads_only_kept =
        |inputs: &[Input]| inputs.iter().all(|input| kept.contains(&input.relation));
    let relations: Vec<_> = kept
        .iter()
        .map(|&relation| block.relations[relation].sql.as_str())
        .collect();
    let conditions = Block::all_of(
        predicates
            .into_iter()
            .filter(|predicate| reads_only_kept(&predicate.condition.inputs)),
    );
    let from = format!(
        "FROM {} WHERE {conditions} AND {is_orphan}",
        relations.join(", ")
    );
    let summed = aggregation.value.as_ref().filter(|value| {
        aggregation.function == Some(Function::Sum) && reads_only_kept(&value.inputs)
    });
    let by_key = format!(
        "SELECT {key} AS k, count(*) AS n, sum({value}) AS amount, 0 AS times {from} GROUP BY {key}",
        key = key.sql,
        value = summed.map_or("0", |value| &value.sql),
    );
    let Some(tally) = joins::tally(subject, block, Some(key), &by_key).await? else {
        return Ok(Vec::new());
    };
    let measured = &block.relations[walk.measured];
    let doubt = Doubt::DroppedRows {
        table: measured.title.clone(),
        joined: block.relations[hop.relation].title.clone(),
        keys: tally.keys,
        rows: tally.rows,
        amount: amount(aggregation, &tally.amount),
    };
    Ok(vec![Finding {
        rows_sql: Some(format!("{}SELECT {}.* {from}", block.with, measured.name)),
        columns: subject.columns_of(aggregation.id),
        ..Finding::new(doubt)
    }])
}

/// The relation of a hop, and those that are reached through it.
fn relations_beyond(walk: &Walk, position: usize) -> Vec<usize> {
    let mut beyond = vec![walk.hops[position].relation];
    for hop in &walk.hops[position + 1..] {
        if hop
            .keys
            .iter()
            .any(|[from, _]| beyond.iter().any(|&relation| from.reads(relation)))
        {
            beyond.push(hop.relation);
        }
    }
    beyond
}

fn orphan_condition(block: &Block, hop: &Hop) -> String {
    let equalities: Vec<_> = hop
        .keys
        .iter()
        .map(|[from, to]| format!("{} = {}", to.sql, from.sql))
        .collect();
    format!(
        "NOT EXISTS (SELECT 1 FROM {} WHERE {})",
        block.relations[hop.relation].sql,
        equalities.join(" AND ")
    )
}

/// A join that leaves out most rows, or that pairs them one to one, is there to choose some of them.
async fn has_a_few_orphans(
    subject: &Subject<'_>,
    block: &Block,
    hop: &Hop<'_>,
    is_orphan: &str,
) -> Result<bool, Skipped> {
    let key: Vec<_> = hop.keys.iter().map(|[from, _]| *from).collect();
    let parent = key
        .first()
        .and_then(|side| side.only_relation())
        .ok_or(Skipped)?;
    if !key.iter().all(|side| side.reads(parent)) {
        return Ok(false);
    }
    let relation = &block.relations[parent];
    let with = if relation.table.is_some() && block.relations[hop.relation].table.is_some() {
        ""
    } else {
        &block.with
    };
    let sql = format!(
        "{with}SELECT (SELECT count(*) FROM {parent} WHERE {is_orphan}), (SELECT count(*) FROM {parent})",
        parent = relation.sql
    );
    let [orphans, rows] = subject.prober.fact(sql).await?.map(|cell| count(&cell));
    if orphans == 0 || orphans * 2 >= rows {
        return Ok(false);
    }
    Ok(relation.table.is_none()
        || joins::uniqueness(subject, block, parent, &key).await? != Uniqueness::Unique)
}
