//! The row rules of an upload, which its owner sets and tries.

use std::collections::BTreeSet;

use super::Shares;
use crate::domain::{
    Audience, Principal, ResourceKind, Right, Schema, TablePreview, TableSchema, UploadRules,
    ValueRule, cell_text,
};
use crate::service::access::{member_of, upload_policy};
use crate::service::error::{Result, ServiceError};
use crate::service::limits::MAX_RULE_VALUES;
use crate::source::ruled_table;
use crate::sql::DUCKDB;

/// Past this many, the values of a column are typed and not picked.
const MAX_OFFERED_VALUES: usize = 300;

impl Shares {
    /// With no `whole_tables`, every table that has no rule is shown whole, except the views of a database.
    pub async fn replace_rules(
        &self,
        principal: &Principal,
        id: &str,
        rules: Vec<ValueRule>,
        whole_tables: Option<BTreeSet<String>>,
    ) -> Result<UploadRules> {
        self.change_rules(principal, id, |stored, schema| {
            let shown = whole_tables
                .iter()
                .flatten()
                .map(|name| Ok(table(schema, name)?.name.clone()));
            *stored = UploadRules::default();
            add(stored, &rules, schema)?;
            if whole_tables.is_some() {
                stored.whole_tables = shown.collect::<Result<_>>()?;
            }
            Ok(())
        })
        .await
    }

    /// Each replaces the rule on the same column for the same audience.
    pub async fn add_rules(
        &self,
        principal: &Principal,
        id: &str,
        rules: &[ValueRule],
    ) -> Result<UploadRules> {
        self.change_rules(principal, id, |stored, schema| add(stored, rules, schema))
            .await
    }

    /// A table that loses its last rule is closed, as long as others have rules.
    pub async fn remove_rule(
        &self,
        principal: &Principal,
        id: &str,
        table: &str,
        column: &str,
        to: &Audience,
    ) -> Result<UploadRules> {
        self.change_rules(principal, id, |stored, _| {
            stored
                .rules
                .retain(|rule| (&*rule.table, &*rule.column, &rule.to) != (table, column, to));
            Ok(())
        })
        .await
    }

    /// Shows a table that has no rule to every reader, or closes it to them.
    pub async fn set_whole(
        &self,
        principal: &Principal,
        id: &str,
        name: &str,
        is_whole: bool,
    ) -> Result<UploadRules> {
        self.change_rules(principal, id, |stored, schema| {
            let name = &table(schema, name)?.name;
            stored.whole_tables.remove(name);
            stored.whole_tables.extend(is_whole.then(|| name.clone()));
            Ok(())
        })
        .await
    }

    async fn change_rules(
        &self,
        principal: &Principal,
        id: &str,
        apply: impl Fn(&mut UploadRules, &Schema) -> Result<()>,
    ) -> Result<UploadRules> {
        self.uploads.find(principal, id, Right::Own).await?;
        let dataset = self.uploads.open(principal, id).await?;
        let change = self.change(principal, ResourceKind::Dataset, id, |share| {
            apply(&mut share.row_rules, dataset.schema())?;
            let UploadRules {
                rules,
                whole_tables,
            } = &mut share.row_rules;
            whole_tables
                .retain(|name| !rules.is_empty() && rules.iter().all(|rule| rule.table != *name));
            Ok(())
        });
        Ok(change.await?.row_rules)
    }

    /// The values of a column as a rule compares them, in order. `None` if there are too many to pick from.
    pub async fn values_of(
        &self,
        principal: &Principal,
        id: &str,
        table_name: &str,
        column: &str,
    ) -> Result<Option<Vec<String>>> {
        self.uploads.find(principal, id, Right::Own).await?;
        let dataset = self.uploads.open(principal, id).await?;
        let table = table(dataset.schema(), table_name)?;
        let (column, table) = (
            DUCKDB.quoted_identifier(&column_name(table, column)?),
            DUCKDB.table_name(table),
        );
        let sql = format!(
            "SELECT {column}::VARCHAR FROM {table} WHERE {column} IS NOT NULL GROUP BY {column} ORDER BY {column} LIMIT {}",
            MAX_OFFERED_VALUES + 1
        );
        let found = dataset.query(principal, &sql).await?;
        let is_whole = !found.truncated && found.rows.len() <= MAX_OFFERED_VALUES;
        Ok(is_whole.then(|| {
            found
                .rows
                .iter()
                .map(|row| cell_text(&row[0]).into())
                .collect()
        }))
    }

    /// The tables as a reader gets them who is in that audience and in no other.
    pub async fn preview(
        &self,
        principal: &Principal,
        id: &str,
        audience: &Audience,
    ) -> Result<Vec<TablePreview>> {
        let rules = self
            .read(principal, ResourceKind::Dataset, id)
            .await?
            .share
            .row_rules;
        let whole = self.uploads.open(principal, id).await?;
        let seen = self
            .uploads
            .open_under(
                principal.id(),
                id,
                &upload_policy(&member_of(audience), &rules),
            )
            .await?;
        let preview = |table: &TableSchema| TablePreview {
            name: table.name.clone(),
            whole_rows: table.rows,
            seen: seen.schema().table(&table.name).cloned(),
        };
        Ok(whole.schema().tables.iter().map(preview).collect())
    }
}

fn add(stored: &mut UploadRules, rules: &[ValueRule], schema: &Schema) -> Result<()> {
    if rules.iter().map(|rule| rule.values.len()).sum::<usize>() > MAX_RULE_VALUES {
        return Err(ServiceError::TooManyRuleValues);
    }
    // The first rule is on one table, and is not meant to close the others.
    if stored.rules.is_empty() {
        let plain = schema.tables.iter().filter(|table| !table.is_derived);
        stored.whole_tables = plain.map(|table| table.name.clone()).collect();
    }
    for rule in rules {
        let rule = checked(rule, schema)?;
        stored.rules.retain(|other| {
            (&other.table, &other.column, &other.to) != (&rule.table, &rule.column, &rule.to)
        });
        stored.rules.push(rule);
    }
    if stored
        .rules
        .iter()
        .map(|rule| rule.values.len())
        .sum::<usize>()
        > MAX_RULE_VALUES
    {
        return Err(ServiceError::TooManyRuleValues);
    }
    Ok(())
}

/// The rule with its names as they are stored, and its values in order, so that equal rules give one policy.
fn checked(rule: &ValueRule, schema: &Schema) -> Result<ValueRule> {
    let table = table(schema, &rule.table)?;
    let values: BTreeSet<_> = rule.values.iter().cloned().collect();
    if values.is_empty() || values.iter().any(|value| value.contains('\0')) {
        return Err(ServiceError::NoRuleValue);
    }
    Ok(ValueRule {
        table: table.name.clone(),
        to: rule.to.clone(),
        column: column_name(table, &rule.column)?,
        values: values.into_iter().collect(),
    })
}

fn table<'a>(schema: &'a Schema, name: &str) -> Result<&'a TableSchema> {
    ruled_table(schema, name).ok_or_else(|| ServiceError::UnknownRuleColumn(name.into()))
}

fn column_name(table: &TableSchema, name: &str) -> Result<String> {
    let described = table
        .column(name)
        .ok_or_else(|| ServiceError::UnknownRuleColumn(name.into()))?;
    Ok(described.column.name.clone())
}
