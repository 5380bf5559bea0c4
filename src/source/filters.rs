//! A policy, worked out for each table of a schema. The engines' guards rewrite queries by it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::domain::{Policy, QueryError, QueryErrorKind, RemarkKind, Schema, TableSchema};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RowFilter {
    /// Only the rows that meet this condition exist.
    Where(String),
    /// It could show hidden rows, so no query may read it.
    Closed,
}

/// By [`TableSchema::name`]. A table that has none is read whole.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RowFilters(BTreeMap<String, RowFilter>);

impl RowFilters {
    pub fn new(policy: &Policy, schema: &Schema) -> Self {
        let mut conditions: BTreeMap<&str, BTreeSet<&String>> = BTreeMap::new();
        let mut has_stray_rule = false;
        for (name, own) in &policy.conditions {
            match ruled_table(schema, name) {
                Some(table) => conditions.entry(&table.name).or_default().extend(own),
                None => has_stray_rule = true,
            }
        }

        let mut filters = Self::default();
        for table in &schema.tables {
            let is_whole = match &policy.whole_tables {
                Some(names) => names.contains(&table.name),
                // The rows of a table that is gone may now be in any other.
                None => {
                    !has_stray_rule
                        && !table.is_derived
                        && !conditions
                            .keys()
                            .any(|ruled| is_stray_part(schema, table, ruled))
                }
            };
            match conditions.get(table.name.as_str()) {
                Some(conditions) => {
                    filters.add(schema, table, RowFilter::Where(any_of(conditions)))
                }
                None if is_whole => {}
                None => filters.add(schema, table, RowFilter::Closed),
            }
        }
        filters
    }

    /// The parts of a stack take its filter. Any other table that holds the same rows is closed.
    fn add(&mut self, schema: &Schema, table: &TableSchema, filter: RowFilter) {
        let mut readings = schema.readings.iter();
        let is_stack = readings.any(|reading| {
            reading.table.as_ref() == Some(&table.name) && reading.has_remark(RemarkKind::Stacked)
        });
        for hidden in table.read_from.iter().filter_map(|name| schema.table(name)) {
            self.add(
                schema,
                hidden,
                if is_stack {
                    filter.clone()
                } else {
                    RowFilter::Closed
                },
            );
        }
        self.0.insert(table.name.clone(), filter);
    }

    pub fn of(&self, table: &str) -> Option<&RowFilter> {
        self.0.get(table)
    }

    pub fn is_closed(&self, table: &str) -> bool {
        self.of(table) == Some(&RowFilter::Closed)
    }

    pub(super) fn close(&mut self, table: &str) {
        self.0.insert(table.into(), RowFilter::Closed);
    }
}

/// The table that a rule names. A part of a stack can have no rule of its own.
pub fn ruled_table<'a>(schema: &'a Schema, name: &str) -> Option<&'a TableSchema> {
    let table = schema.table(name)?;
    schema.tables.iter().find(|shown| shown.name == table.name)
}

/// `sales_2026_03` beside `sales` is a month's file that did not stack, which nobody meant to leave open.
fn is_stray_part(schema: &Schema, table: &TableSchema, ruled: &str) -> bool {
    let name = table.name.to_lowercase();
    let rest = name.strip_prefix(&format!("{}_", ruled.to_lowercase()));
    let is_stack = schema
        .table(ruled)
        .is_some_and(|ruled| !ruled.read_from.is_empty());
    is_stack && rest.is_some_and(|rest| rest.contains(|letter: char| letter.is_ascii_digit()))
}

fn any_of(conditions: &BTreeSet<&String>) -> String {
    if conditions.is_empty() {
        return "1 = 0".into();
    }
    // A condition may end with a comment.
    let enclosed: Vec<_> = conditions
        .iter()
        .map(|condition| format!("({condition}\n)"))
        .collect();
    enclosed.join(" OR ")
}

pub fn closed_table(name: &str) -> QueryError {
    let message = format!(
        "The row rules close {name} to you, since it could show rows that are hidden. Read the other tables, or ask \
         whoever manages this data to give it a rule."
    );
    QueryError::new(QueryErrorKind::Refused, message)
}

pub fn cannot_be_filtered(what: &str) -> QueryError {
    let message =
        format!("The row rules cannot be applied to {what}. Write a plain SELECT on the tables.");
    QueryError::new(QueryErrorKind::Refused, message)
}
