//! `missing_values`: a figure rests on a column that is often empty, or a negative filter drops the rows where it is.

use std::collections::HashMap;

use super::finding::{Finding, Outcome};
use super::prober::Skipped;
use super::subject::{Subject, count};
use crate::domain::{Doubt, Function, Operator, Value, cell_text};
use crate::language::lexicon::WordList;
use crate::language::stemming::stems;
use crate::language::units::name_words;
use crate::sql::analysis::{
    Aggregation, Block, Clause, Form, Input, Operand, Predicate, StoredColumn,
};

/// A column counts as missing when it is in one row out of this many.
const ONE_ROW_IN: u64 = 20;

pub async fn check(subject: &Subject<'_>) -> Vec<Outcome> {
    let mut outcomes = Vec::new();

    for aggregation in &subject.analysis.aggregations {
        for input in needed_columns(subject, aggregation) {
            outcomes.push(check_column(subject, aggregation, input).await);
        }
    }
    for (block, predicate) in subject.analysis.predicates() {
        if let [input] = &predicate.condition.inputs[..]
            && should_keep_empty_values(block, predicate)
        {
            outcomes.push(check_negative_filter(subject, block, predicate, input).await);
        }
    }
    outcomes
}

/// A row with no value is not the one that `<>` names, and one with no end has not ended.
fn should_keep_empty_values(block: &Block, predicate: &Predicate) -> bool {
    let Some(located) = &predicate.comparison else {
        let sql = &predicate.condition.sql;
        let is_handled = predicate
            .condition
            .inputs
            .iter()
            .any(|input| input.handles_null);
        return !is_handled && (sql.contains(" NOT LIKE ") || sql.contains(" NOT ILIKE "));
    };
    let column = &located.stored.column;
    match located.comparison.operator {
        Operator::IsNot => true,
        Operator::Above | Operator::AtLeast => {
            let is_on_column = |other: &&Predicate| {
                let mut compared = other.comparison.iter();
                compared.any(|other| other.stored == located.stored)
            };
            // With two bounds, it asks what ended between them.
            let is_only_bound = block.predicates.iter().filter(is_on_column).count() == 1;
            let is_end = WordList::EndColumn.contains_any(name_words(&column.name));
            column.is_date() && is_end && is_only_bound && block.predicates.len() > 1
        }
        _ => false,
    }
}

/// The columns without which a row does not count: those of the value, and those that are held to a threshold.
fn needed_columns<'a>(subject: &'a Subject, aggregation: &'a Aggregation) -> Vec<&'a Input> {
    let block = subject.block(aggregation);
    let mut inputs: Vec<_> = aggregation
        .value
        .iter()
        .flat_map(|value| &value.inputs)
        .collect();
    inputs.retain(|input| match aggregation.function {
        Some(Function::Sum | Function::Avg | Function::Median) => true,
        Some(Function::Min | Function::Max) => input
            .stored
            .as_ref()
            .is_some_and(|stored| stored.column.is_numeric()),
        Some(Function::Count) => stands_for_rows(subject, aggregation, input),
        _ => false,
    });
    for predicate in block.conditions_of(aggregation.id) {
        let is_threshold = predicate.comparison.as_ref().is_some_and(|located| {
            use Operator::*;
            located.stored.column.is_numeric()
                && matches!(
                    located.comparison.operator,
                    Below | AtMost | Above | AtLeast | Between
                )
        });
        inputs.extend(predicate.condition.inputs.iter().filter(|_| is_threshold));
    }
    // A zero in place of a missing value leaves a sum as it is, but pulls a mean down.
    let is_handled = |input: &Input| {
        input.handles_null
            && !(input.is_replaced_if_null && aggregation.function == Some(Function::Avg))
    };
    inputs.retain(|input| {
        !aggregation.is_copy && !is_handled(input) && !block.is_optional(input.relation)
    });
    inputs
}

/// The columns of the result that count the rows which have a value.
fn columns_counting(subject: &Subject, input: &Input) -> Vec<usize> {
    let mut columns = Vec::new();
    for other in &subject.analysis.aggregations {
        let counted = other.value.as_ref().and_then(Operand::column);
        if other.function == Some(Function::Count)
            && !other.is_distinct
            && counted.is_some_and(|counted| counted.sql == input.sql)
        {
            columns.extend(subject.columns_of(other.id));
        }
    }
    columns.retain(|&column| subject.meanings[column].form != Form::Ratio);
    columns
}

/// A count of a column says how often it is filled in, unless it stands alone under the name of something else.
fn stands_for_rows(subject: &Subject, count: &Aggregation, input: &Input) -> bool {
    let is_renamed = |alias: &String| stems(alias).is_disjoint(&stems(&input.name));
    let is_text = |stored: &StoredColumn| stored.column.is_text();
    subject.analysis.aggregations.len() == 1
        && !count.is_distinct
        && count.alias.as_ref().is_some_and(is_renamed)
        && input.stored.as_ref().is_some_and(is_text)
}

async fn is_ever_missing(subject: &Subject<'_>, input: &Input) -> Result<bool, Skipped> {
    let Some(stored) = &input.stored else {
        return Ok(false);
    };
    let (table, column) = subject.stored_sql(stored)?;
    let sql = format!(
        "SELECT count(*) FROM (SELECT 1 AS one FROM {table} WHERE {column} IS NULL LIMIT 1) AS missing"
    );
    let [found] = subject.prober.fact(sql).await?;
    Ok(count(&found) > 0)
}

/// Whether a status settles that a row has no value, as a cancelled flight has no passengers.
async fn depends_on_status(subject: &Subject<'_>, input: &Input) -> Result<bool, Skipped> {
    let stored = input.stored.as_ref().ok_or(Skipped)?;
    let (table, column) = subject.stored_sql(stored)?;
    let schema = subject.prober.source.schema();
    let columns = &schema.table(&stored.table).ok_or(Skipped)?.columns;
    let names = columns.iter().map(|described| &described.column.name);
    let is_status = |name: &&String| WordList::StatusColumn.contains_any(name_words(name));
    for name in names
        .filter(|name| **name != stored.column.name)
        .filter(is_status)
    {
        let status = subject.dialect().quoted_identifier(name);
        let sql = format!(
            "SELECT count(*) FROM (SELECT 1 AS one FROM {table} GROUP BY {status} \
             HAVING count({column}) > 0 AND count({column}) < count(*)) AS mixed"
        );
        let [mixed_statuses] = subject.prober.fact(sql).await?;
        if count(&mixed_statuses) == 0 {
            return Ok(true);
        }
    }
    Ok(false)
}

async fn check_column(subject: &Subject<'_>, aggregation: &Aggregation, input: &Input) -> Outcome {
    if !is_ever_missing(subject, input).await? {
        return Ok(Vec::new());
    }
    if !input.is_replaced_if_null && depends_on_status(subject, input).await? {
        return Ok(Vec::new());
    }
    let block = subject.block(aggregation);
    if block.is_opaque {
        return Err(Skipped);
    }
    let needs_value = |predicate: &&Predicate| {
        predicate
            .condition
            .inputs
            .iter()
            .any(|other| other.sql == input.sql && !other.handles_null)
    };
    let conditions = Block::all_of(
        block
            .conditions_of(aggregation.id)
            .filter(|predicate| !needs_value(predicate)),
    );
    let from = format!("FROM {} WHERE {conditions}", block.joined());
    let keys = shown_keys(subject, aggregation);
    let key_sql: Vec<_> = keys.iter().map(|(_, sql)| *sql).collect();
    let mut sql = format!("{}SELECT count(*), count({})", block.with, input.sql);
    if keys.is_empty() {
        sql += &format!(" {from}");
    } else {
        let keys = key_sql.join(", ");
        sql += &format!(
            ", {keys} {from} GROUP BY {keys} HAVING (count(*) - count({})) * {ONE_ROW_IN} >= count(*)",
            input.sql
        );
    }
    let counts = subject.prober.rows(sql).await?;

    let texts = |cells: &mut dyn Iterator<Item = &Value>| {
        cells
            .map(|cell| cell_text(cell).into_owned())
            .collect::<Vec<_>>()
    };
    let groups: HashMap<_, _> = counts
        .iter()
        .map(|group| (texts(&mut group.iter().skip(2)), group))
        .collect();
    let mut told_by = columns_counting(subject, input);
    told_by.retain(|column| !subject.columns_of(aggregation.id).contains(column));
    let mut findings = Vec::new();
    for (row, cells) in subject.table.rows.iter().enumerate() {
        let labels = texts(&mut keys.iter().map(|(column, _)| &cells[*column]));
        let Some((rows, missing_rows)) = groups
            .get(&labels)
            .and_then(|group| often_missing(&group[0], &group[1]))
        else {
            continue;
        };
        let mut rows_sql = format!(
            "{}SELECT {}.* {from} AND {} IS NULL",
            block.with, block.relations[input.relation].name, input.sql
        );
        for ((column, key), label) in keys.iter().zip(&labels) {
            rows_sql += &in_group(subject, *column, key, &cells[*column], label);
        }
        let doubt = Doubt::MissingValues {
            column: input.name.clone(),
            group: group_name(subject, &keys, &labels),
            missing_rows,
            rows,
        };
        findings.push(Finding {
            rows_sql: Some(rows_sql),
            columns: subject.columns_of(aggregation.id),
            row: Some(row),
            told_by: told_by.clone(),
            ..Finding::new(doubt)
        });
    }
    Ok(findings)
}

/// The keys of an aggregation's groups that the result shows: each one's column, and its SQL.
fn shown_keys<'a>(subject: &Subject, aggregation: &'a Aggregation) -> Vec<(usize, &'a str)> {
    let mut keys = Vec::new();
    for (index, group) in aggregation.groups.iter().enumerate() {
        let column = subject
            .meanings
            .iter()
            .position(|meaning| meaning.group_keys.contains(&(aggregation.block, index)));
        keys.extend(column.map(|column| (column, group.sql.as_str())));
    }
    keys
}

/// A number is named after its column, as in « mois 7 ».
fn group_name(subject: &Subject, keys: &[(usize, &str)], labels: &[String]) -> String {
    let named = |((column, _), label): (&(usize, &str), &String)| {
        let column = &subject.table.columns[*column];
        let is_alias = !column.name.contains('(');
        if column.is_numeric() && is_alias {
            format!("{} {label}", column.name)
        } else {
            label.clone()
        }
    };
    keys.iter()
        .zip(labels)
        .map(named)
        .collect::<Vec<_>>()
        .join(", ")
}

/// The condition, with its AND, that keeps the rows of one group.
fn in_group(subject: &Subject, column: usize, key: &str, cell: &Value, label: &str) -> String {
    let definition = &subject.table.columns[column];
    if cell.is_null() {
        format!(" AND {key} IS NULL")
    } else if definition.is_numeric() || cell.is_boolean() {
        format!(" AND ({key}) = {label}")
    } else if definition.is_date() {
        format!(
            " AND {key} = TIMESTAMP {}",
            subject.dialect().literal(&label.replace('T', " "))
        )
    } else {
        format!(" AND {key} = {}", subject.dialect().literal(label))
    }
}

/// How many rows there are and how many lack the value, if those are too many.
fn often_missing(rows: &Value, filled: &Value) -> Option<(u64, u64)> {
    let rows = count(rows);
    let missing = rows.saturating_sub(count(filled));
    (missing > 0 && missing * ONE_ROW_IN >= rows).then_some((rows, missing))
}

async fn check_negative_filter(
    subject: &Subject<'_>,
    block: &Block,
    predicate: &Predicate,
    input: &Input,
) -> Outcome {
    if matches!(predicate.clause, Clause::On(_)) {
        return Ok(Vec::new());
    }
    if !block.is_optional(input.relation) && !is_ever_missing(subject, input).await? {
        return Ok(Vec::new());
    }
    if block.is_opaque {
        return Err(Skipped);
    }
    let from = format!(
        "FROM {} WHERE {}",
        block.joined(),
        block.conditions_beside(predicate)
    );
    let sql = format!("{}SELECT count(*), count({}) {from}", block.with, input.sql);
    let [rows, filled] = subject.prober.row(sql).await?;
    let Some((rows, missing_rows)) = often_missing(&rows, &filled) else {
        return Ok(Vec::new());
    };
    let doubt = Doubt::MissingExcluded {
        column: input.name.clone(),
        missing_rows,
        rows,
    };
    let relation = &block.relations[input.relation].name;
    Ok(vec![Finding {
        rows_sql: Some(format!(
            "{}SELECT {relation}.* {from} AND {} IS NULL",
            block.with, input.sql
        )),
        columns: subject.columns_under(predicate),
        ..Finding::new(doubt)
    }])
}
