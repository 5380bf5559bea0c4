//! Follows the joins of a block outwards from the table that an aggregate measures.

use super::prober::Skipped;
use super::subject::{Subject, count};
use crate::domain::{Function, Keys, Operator, Value, cell_text};
use crate::language::lexicon::WordList;
use crate::language::stemming::stems;
use crate::language::units::name_words;
use crate::sql::analysis::{Aggregation, Block, Clause, Input, Operand};

/// A key with at least this share of distinct values was meant to be unique.
const NEARLY_UNIQUE: f64 = 0.75;
/// How many of the keys at fault are named.
const NAMED_KEYS: usize = 5;

/// One relation that is joined to those already reached.
pub struct Hop<'a> {
    pub relation: usize,
    /// Each equality of the join: the side already reached, then this relation's.
    pub keys: Vec<[&'a Operand; 2]>,
    pub uniqueness: Uniqueness,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Uniqueness {
    Unique,
    /// A list in which a few keys were entered twice.
    Nearly,
    Repeated,
}

pub struct Walk<'a> {
    pub measured: usize,
    pub hops: Vec<Hop<'a>>,
    /// The aggregate is of the measured table alone. Otherwise it may be meant to count the joined rows.
    pub is_of_one_table: bool,
}

impl Walk<'_> {
    /// The first join that can count a measured row several times by mistake.
    pub fn repeating_hop(&self) -> Option<&Hop<'_>> {
        self.hops.iter().find(|hop| match hop.uniqueness {
            Uniqueness::Unique => false,
            Uniqueness::Nearly => true,
            Uniqueness::Repeated => self.is_of_one_table,
        })
    }
}

/// The sums, means and counts that are made over a join, the sums first.
pub fn over_joins<'a>(subject: &'a Subject) -> Vec<&'a Aggregation> {
    let mut found: Vec<_> = subject.analysis.aggregations.iter().collect();
    found.retain(|aggregation| {
        let is_affected = matches!(
            aggregation.function,
            Some(Function::Sum | Function::Avg | Function::Median | Function::Count)
        );
        let relations = subject.block(aggregation).relations.iter();
        let with_rows = relations.filter(|relation| {
            relation
                .unique_columns
                .as_ref()
                .is_none_or(|columns| !columns.is_empty())
        });
        is_affected && with_rows.count() > 1
    });
    found.sort_by_key(|aggregation| aggregation.function != Some(Function::Sum));
    found
}

pub async fn walk<'a>(
    subject: &'a Subject<'_>,
    aggregation: &Aggregation,
) -> Result<Walk<'a>, Skipped> {
    let block = subject.block(aggregation);
    if block.is_opaque {
        return Err(Skipped);
    }
    let mut candidates = measured_relations(subject, block, aggregation);
    let is_of_one_table = candidates.len() == 1;
    // The largest table is the likeliest to be the one whose rows the join gives.
    let schema = subject.prober.source.schema();
    let size = |&relation: &usize| {
        block.relations[relation]
            .table
            .as_ref()
            .and_then(|table| schema.table(table)?.rows)
    };
    candidates.sort_by_key(|relation| std::cmp::Reverse(size(relation).unwrap_or(u64::MAX)));

    let mut likeliest = None;
    for measured in candidates {
        let walk = Walk {
            measured,
            hops: hops_from(subject, block, measured).await?,
            is_of_one_table,
        };
        if walk
            .hops
            .iter()
            .all(|hop| hop.uniqueness == Uniqueness::Unique)
        {
            return Ok(walk);
        }
        likeliest = likeliest.or(Some(walk));
    }
    likeliest.ok_or(Skipped)
}

fn measured_relations(subject: &Subject, block: &Block, aggregation: &Aggregation) -> Vec<usize> {
    let all = 0..block.relations.len();
    let Some(value) = &aggregation.value else {
        // `count(*) AS clients` is meant to count that table.
        let alias = stems(aggregation.alias.as_deref().unwrap_or_default());
        let is_named = |&relation: &usize| {
            let title = stems(&block.relations[relation].title);
            !title.is_empty() && title.is_subset(&alias)
        };
        let named: Vec<_> = all.clone().filter(is_named).collect();
        return if named.len() == 1 {
            named
        } else {
            all.collect()
        };
    };
    let mut measured = value.inputs.iter().collect::<Vec<_>>();
    let is_factor = measured.len() > 1;
    measured.retain(|input| !is_meant_to_repeat(subject, input, is_factor));
    let is_measured = |&relation: &usize| {
        measured.is_empty() || measured.iter().any(|input| input.relation == relation)
    };
    all.filter(is_measured).collect()
}

/// A price counts once for each sale, and so does the length of a route for each flight.
fn is_meant_to_repeat(subject: &Subject, input: &Input, is_factor: bool) -> bool {
    let words = name_words(&input.name);
    let schema = subject.prober.source.schema();
    let table = input
        .stored
        .as_ref()
        .and_then(|stored| schema.table(&stored.table));
    // A table with dates records events, and each of those happened once.
    let is_catalogue = table.is_some_and(|table| {
        !table
            .columns
            .iter()
            .any(|described| described.column.is_date())
    });
    input.is_typical_value
        || ((is_catalogue || is_factor) && WordList::UnitRateColumn.contains_any(&words))
        || (is_catalogue && WordList::PerUseColumn.contains_any(&words))
}

async fn hops_from<'a>(
    subject: &Subject<'_>,
    block: &'a Block,
    measured: usize,
) -> Result<Vec<Hop<'a>>, Skipped> {
    let mut reached = vec![measured];
    let mut hops = Vec::new();
    while reached.len() < block.relations.len() {
        // A join on a unique key comes first, because it may complete the key of another.
        let mut best: Option<Hop> = None;
        for relation in (0..block.relations.len()).filter(|relation| !reached.contains(relation)) {
            let keys = keys_between(block, &reached, relation);
            let own_sides: Vec<_> = keys.iter().map(|[_, own]| *own).collect();
            let uniqueness = uniqueness(subject, block, relation, &own_sides).await?;
            let hop = Hop {
                relation,
                keys,
                uniqueness,
            };
            let preference =
                |hop: &Hop| (hop.uniqueness == Uniqueness::Unique, !hop.keys.is_empty());
            if best
                .as_ref()
                .is_none_or(|best| preference(&hop) > preference(best))
            {
                best = Some(hop);
            }
        }
        let hop = best.ok_or(Skipped)?;
        reached.push(hop.relation);
        hops.push(hop);
    }
    Ok(hops)
}

fn keys_between<'a>(block: &'a Block, reached: &[usize], relation: usize) -> Vec<[&'a Operand; 2]> {
    let predicates = block
        .predicates
        .iter()
        .filter(|predicate| !matches!(predicate.clause, Clause::Aggregate(_)));
    let links = predicates.filter_map(|predicate| predicate.link.as_ref());
    let both_ways = links.flat_map(|[left, right]| [[left, right], [right, left]]);
    let leads_there = |[from, to]: &[&Operand; 2]| {
        to.reads(relation) && reached.iter().any(|&known| from.reads(known))
    };
    both_ways.filter(leads_there).collect()
}

/// Whether a key tells the rows of a relation apart, along with any column that a condition fixes.
pub async fn uniqueness(
    subject: &Subject<'_>,
    block: &Block,
    relation: usize,
    key: &[&Operand],
) -> Result<Uniqueness, Skipped> {
    let mut columns: Vec<_> = key.iter().filter_map(|side| side.column()).collect();
    let mut expressions: Vec<_> = key.iter().map(|side| side.sql.as_str()).collect();
    for predicate in &block.predicates {
        let fixes_column = predicate.comparison.as_ref().is_some_and(|located| {
            located.is_on_whole_value
                && located.comparison.operator == Operator::Is
                && located.comparison.values.len() == 1
        });
        if fixes_column
            && predicate.condition.reads(relation)
            && !matches!(predicate.clause, Clause::Aggregate(_))
        {
            columns.extend(&predicate.condition.inputs);
            expressions.extend(
                predicate
                    .condition
                    .inputs
                    .iter()
                    .map(|input| input.sql.as_str()),
            );
        }
    }
    let relation = &block.relations[relation];
    let is_in_key = |unique: &String| {
        columns
            .iter()
            .any(|input| input.name.eq_ignore_ascii_case(unique))
    };
    if relation
        .unique_columns
        .as_ref()
        .is_some_and(|unique| unique.iter().all(is_in_key))
    {
        return Ok(Uniqueness::Unique);
    }
    let Some(first) = key.first() else {
        return Ok(Uniqueness::Repeated);
    };
    let with = if relation.table.is_some() {
        ""
    } else {
        &block.with
    };
    let sql = format!(
        "{with}SELECT count(*), sum(n) FROM (SELECT count(*) AS n FROM {} WHERE {} IS NOT NULL GROUP BY {}) AS counted",
        relation.sql,
        first.sql,
        expressions.join(", ")
    );
    let [distinct, rows] = subject.prober.fact(sql).await?.map(|cell| count(&cell));
    Ok(if distinct == rows {
        Uniqueness::Unique
    } else if distinct as f64 >= NEARLY_UNIQUE * rows as f64 {
        Uniqueness::Nearly
    } else {
        Uniqueness::Repeated
    })
}

/// What a join gets wrong, key by key.
pub struct Tally {
    pub keys: Keys,
    pub rows: u64,
    pub amount: Value,
    pub most_times: u64,
}

/// `by_key` is a query with the columns `k`, `n`, `amount` and `times`. There is no tally if it has no row.
pub async fn tally(
    subject: &Subject<'_>,
    block: &Block,
    key: Option<&Operand>,
    by_key: &str,
) -> Result<Option<Tally>, Skipped> {
    let sql = format!(
        "{}SELECT k, count(*) OVER (), sum(n) OVER (), sum(amount) OVER (), max(times) OVER () \
         FROM ({by_key}) AS by_key ORDER BY abs(amount) DESC, n DESC, k LIMIT {NAMED_KEYS}",
        block.with
    );
    let rows = subject.prober.rows(sql).await?;
    let Some([_, keys, total, amount, times]) = rows.first().map(Vec::as_slice) else {
        return Ok(None);
    };
    let examples = rows
        .iter()
        .filter_map(|row| row.first())
        .filter(|cell| !cell.is_null());
    Ok(Some(Tally {
        keys: Keys {
            column: key
                .and_then(|key| key.inputs.first())
                .map(|input| input.name.clone())
                .unwrap_or_default(),
            examples: examples.map(|cell| cell_text(cell).into()).collect(),
            count: count(keys),
        },
        rows: count(total),
        amount: amount.clone(),
        most_times: count(times),
    }))
}
