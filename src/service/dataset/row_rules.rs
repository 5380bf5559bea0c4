//! Tries the row rules of `--access` on the server's own data.

use crate::config::SettingsError;
use crate::domain::{Policy, RowRule, Schema, TableSchema, Warning, WarningKind};
use crate::source::{RowFilters, SharedSource, ruled_table};

const LOOKALIKE_SHARE: f64 = 0.75;

/// A rule that does not fit would hide every row or none, so it stops the start.
pub async fn check(rules: &[RowRule], source: &SharedSource) -> Result<(), SettingsError> {
    let (schema, dialect) = (source.whole().schema(), source.whole().dialect());
    for (index, rule) in rules.iter().enumerate() {
        let refusal = |cause| {
            SettingsError(format!(
                "cannot use --access: rule {} is on {}, {cause}",
                index + 1,
                rule.table
            ))
        };
        let Some(table) = ruled_table(schema, &rule.table) else {
            let tables = dialect.tables_like(schema, &rule.table);
            return Err(refusal(format!(
                "which is not a table, or is only a part of one. {tables}"
            )));
        };
        if let Err(error) = source.try_condition(table, &rule.condition).await {
            let cause = error.message.lines().next().unwrap_or_default();
            return Err(refusal(format!("and its condition does not run. {cause}")));
        }
    }
    Ok(())
}

/// Tells the operator which tables are closed to everyone but the administrators.
pub fn closed_tables(rules: &[RowRule], schema: &Schema) -> Option<Warning> {
    let filters = filters_of_nobody(rules, schema);
    let names = schema.tables.iter().map(|table| table.name.as_str());
    let closed: Vec<_> = names.filter(|name| filters.is_closed(name)).collect();
    if rules.is_empty() || closed.is_empty() {
        return None;
    }
    let cause = match rules
        .iter()
        .find(|rule| ruled_table(schema, &rule.table).is_none())
    {
        Some(stray) => format!(
            "a rule is on {}, which is no longer a table. Correct --access",
            stray.table
        ),
        None => "a view, or a file that did not stack, could show hidden rows. Give each a rule of its own in --access".into(),
    };
    Some(WarningKind::RowRules.saying(format!(
        "Only administrators can read {}, because {cause}.",
        closed.join(", ")
    )))
}

/// Tells the operator of a table that has no rule, and nearly all the columns of one that has.
pub fn open_lookalikes(rules: &[RowRule], schema: &Schema) -> Option<Warning> {
    let filters = filters_of_nobody(rules, schema);
    let ruled: Vec<_> = rules
        .iter()
        .filter_map(|rule| ruled_table(schema, &rule.table))
        .collect();
    let is_alike = |table: &TableSchema, ruled: &TableSchema| {
        let shared = ruled
            .columns
            .iter()
            .filter(|described| table.column(&described.column.name).is_some());
        shared.count() as f64 >= LOOKALIKE_SHARE * ruled.columns.len() as f64
    };
    let open = schema
        .tables
        .iter()
        .filter(|table| filters.of(&table.name).is_none());
    let alike = open.filter(|table| ruled.iter().any(|ruled| is_alike(table, ruled)));
    let names: Vec<_> = alike.map(|table| table.name.as_str()).collect();
    names.first()?;
    Some(WarningKind::RowRules.saying(format!(
        "Everyone can read all of {}, with nearly the columns of a table that has rules. Give each a rule in --access.",
        names.join(", ")
    )))
}

/// Those of a person whom no rule names.
fn filters_of_nobody(rules: &[RowRule], schema: &Schema) -> RowFilters {
    let conditions = rules
        .iter()
        .map(|rule| (rule.table.clone(), Default::default()));
    RowFilters::new(
        &Policy {
            conditions: conditions.collect(),
            whole_tables: None,
        },
        schema,
    )
}
