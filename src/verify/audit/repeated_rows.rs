//! `repeated_rows`: a join counts rows of the measured table several times.

use super::finding::{Finding, Outcome};
use super::joins::{self, Hop, Uniqueness, Walk};
use super::prober::Skipped;
use super::subject::{Subject, amount};
use crate::domain::{Doubt, Function};
use crate::sql::Dialect;
use crate::sql::analysis::{Aggregation, Block};

/// The column that numbers the measured rows in a probe. No key is needed then.
const ROW_NUMBER: &str = "causette_row";

pub async fn check(subject: &Subject<'_>) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    for aggregation in joins::over_joins(subject) {
        if !aggregation.is_distinct {
            outcomes.push(check_one(subject, aggregation).await);
        }
    }
    outcomes
}

async fn check_one(subject: &Subject<'_>, aggregation: &Aggregation) -> Outcome {
    let walk = joins::walk(subject, aggregation).await?;
    let Some(hop) = walk.repeating_hop() else {
        return Ok(Vec::new());
    };
    let block = subject.block(aggregation);
    if aggregation.function != Some(Function::Sum)
        && has_a_group_for_each_row(subject, aggregation, &walk).await?
    {
        return Ok(Vec::new());
    }
    let key = hop.keys.first().map(|[from, _]| *from);
    let by_key = by_key_sql(subject.dialect(), block, aggregation, &walk, hop);
    let Some(tally) = joins::tally(subject, block, key, &by_key).await? else {
        return Ok(Vec::new());
    };
    let joined = &block.relations[hop.relation];
    let rows_sql = rows_of_keys(subject, block, hop, &tally.keys.examples);
    let doubt = Doubt::RepeatedRows {
        table: block.relations[walk.measured].title.clone(),
        joined: joined.title.clone(),
        keys: tally.keys,
        times: tally.most_times,
        extra_rows: tally.rows,
        amount: amount(aggregation, &tally.amount),
    };
    Ok(vec![Finding {
        rows_sql,
        columns: subject.columns_of(aggregation.id),
        ..Finding::new(doubt)
    }])
}

/// Lists the rows that the joined table has for the keys which the caution names.
fn rows_of_keys(subject: &Subject, block: &Block, hop: &Hop, keys: &[String]) -> Option<String> {
    let [_, key] = hop.keys.first().filter(|_| !keys.is_empty())?;
    let relation = &block.relations[hop.relation];
    let with = if relation.table.is_some() {
        ""
    } else {
        &block.with
    };
    let literals: Vec<_> = keys
        .iter()
        .map(|key| subject.dialect().literal(key))
        .collect();
    let is_text = key
        .column()
        .and_then(|input| input.stored.as_ref())
        .is_some_and(|stored| stored.column.is_text());
    let as_text = if is_text {
        key.sql.clone()
    } else {
        subject.dialect().as_text(&key.sql)
    };
    Some(format!(
        "{with}SELECT * FROM {} WHERE {as_text} IN ({}) ORDER BY {}",
        relation.sql,
        literals.join(", "),
        key.sql
    ))
}

/// With a group for each customer, `count(customer.id)` is meant to count what is joined to it.
async fn has_a_group_for_each_row(
    subject: &Subject<'_>,
    aggregation: &Aggregation,
    walk: &Walk<'_>,
) -> Result<bool, Skipped> {
    let block = subject.block(aggregation);
    let mut key: Vec<_> = aggregation.groups.iter().collect();
    key.retain(|group| group.only_relation() == Some(walk.measured));
    // The groups may name the other side of the join's key.
    for [from, to] in walk.hops.iter().flat_map(|hop| &hop.keys) {
        if from.reads(walk.measured) && aggregation.groups.iter().any(|group| group.sql == to.sql) {
            key.push(from);
        }
    }
    Ok(joins::uniqueness(subject, block, walk.measured, &key).await? == Uniqueness::Unique)
}

/// A row counts as repeated only within one group: a track may be in several playlists.
fn by_key_sql(
    dialect: &Dialect,
    block: &Block,
    aggregation: &Aggregation,
    walk: &Walk,
    hop: &Hop,
) -> String {
    let name = &block.relations[walk.measured].name;
    let joined = block.joined_with(|index, relation| {
        if index != walk.measured {
            return relation.sql.clone();
        }
        format!(
            "(SELECT {name}.*, {} AS {ROW_NUMBER} FROM {}) AS {name}",
            dialect.row_number, relation.sql
        )
    });
    let key = hop.keys.first().map_or("''", |[from, _]| &from.sql);
    let value = aggregation.value.as_ref().map_or("1", |value| &value.sql);
    let extra = match aggregation.function {
        Some(Function::Sum) => format!("sum({value}) - avg({value})"),
        _ => "0".into(),
    };
    let mut groups = vec![format!("{name}.{ROW_NUMBER}")];
    groups.extend(aggregation.groups.iter().map(|group| group.sql.clone()));
    format!(
        "SELECT k, sum(times - 1) AS n, sum(extra) AS amount, max(times) AS times FROM (\
         SELECT min({key}) AS k, count({value}) AS times, {extra} AS extra FROM {joined} \
         WHERE {conditions} AND {name}.{ROW_NUMBER} IS NOT NULL GROUP BY {groups} HAVING count({value}) > 1\
         ) AS by_row GROUP BY k",
        conditions = Block::all_of(block.conditions_of(aggregation.id)),
        groups = groups.join(", "),
    )
}
