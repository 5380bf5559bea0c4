//! Which rows of a data set each person may see.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::text::digest;
use super::{Audience, Principal};

/// Shows some people the rows of a table that meet a condition.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RowRule {
    pub table: String,
    pub to: Vec<Audience>,
    /// In SQL.
    #[serde(rename = "where")]
    pub condition: String,
}

/// Shows some people the rows of a table in which a column has one of some values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ValueRule {
    pub table: String,
    /// `everyone`, `user:NAME` or `group:NAME`.
    #[schema(value_type = String)]
    pub to: Audience,
    pub column: String,
    /// As text, whatever the column's type.
    pub values: Vec<String>,
}

/// The row rules of an upload.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct UploadRules {
    pub rules: Vec<ValueRule>,
    /// The tables that have no rule and are shown whole. While there are rules, any other table is closed, so that a
    /// new file shows nothing before its owner has decided.
    pub whole_tables: BTreeSet<String>,
}

/// How much of a data set someone may see. Those with equal policies can share all that is derived from the rows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Policy {
    /// Each table that has rules, with the conditions of those that name the person. A row must meet one of them.
    pub conditions: BTreeMap<String, BTreeSet<String>>,
    /// The only other tables that may be read, unless they all may.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub whole_tables: Option<BTreeSet<String>>,
}

impl Policy {
    pub fn of(principal: &Principal, rules: &[RowRule]) -> Self {
        let mut policy = Self::default();
        for rule in rules {
            let conditions = policy.conditions.entry(rule.table.clone()).or_default();
            if rule.to.iter().any(|audience| audience.includes(principal)) {
                conditions.insert(rule.condition.clone());
            }
        }
        policy
    }

    pub fn is_unrestricted(&self) -> bool {
        self.conditions.is_empty()
    }

    pub fn clearance(&self) -> Clearance {
        let mut policy = self.clone();
        for conditions in policy.conditions.values_mut() {
            *conditions = conditions
                .iter()
                .map(|condition| digest(condition))
                .collect();
        }
        Clearance(policy)
    }
}

/// A policy as it is stored with the rows that were read under it. Its conditions are digests, which stay short.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Clearance(Policy);

impl Clearance {
    pub fn is_unrestricted(&self) -> bool {
        self.0.is_unrestricted()
    }

    /// Whether it is sure to show every row that the other shows.
    pub fn covers(&self, other: &Self) -> bool {
        let (own, other) = (&self.0, &other.0);
        let covers_ruled_tables = own.conditions.iter().all(|(table, conditions)| {
            other
                .conditions
                .get(table)
                .is_some_and(|theirs| theirs.is_subset(conditions))
        });
        let Some(whole_tables) = &own.whole_tables else {
            return covers_ruled_tables;
        };
        let is_open = |table| whole_tables.contains(table) || own.conditions.contains_key(table);
        covers_ruled_tables
            && other.conditions.keys().all(is_open)
            && other
                .whole_tables
                .as_ref()
                .is_some_and(|theirs| theirs.is_subset(whole_tables))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const TABLES: [&str; 3] = ["a", "b", "c"];
    /// Each condition stands for the one row that meets it.
    const ROWS: [&str; 3] = ["1", "2", "3"];

    fn some_of(names: &'static [&str]) -> impl Strategy<Value = BTreeSet<String>> {
        prop::collection::btree_set(prop::sample::select(names).prop_map(String::from), 0..3)
    }

    fn policies() -> impl Strategy<Value = Policy> {
        let table = prop::sample::select(&TABLES[..]).prop_map(String::from);
        let conditions = prop::collection::btree_map(table, some_of(&ROWS), 0..3);
        (conditions, prop::option::of(some_of(&TABLES))).prop_map(|(conditions, whole)| Policy {
            whole_tables: whole.filter(|_| !conditions.is_empty()),
            conditions,
        })
    }

    fn shows(policy: &Policy, table: &str, row: &str) -> bool {
        match policy.conditions.get(table) {
            Some(conditions) => conditions.contains(row),
            None => policy
                .whole_tables
                .as_ref()
                .is_none_or(|whole| whole.contains(table)),
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn a_clearance_covers_no_row_that_it_does_not_show(reader in policies(), author in policies()) {
            prop_assert!(reader.clearance().covers(&reader.clearance()));
            prop_assert!(Clearance::default().covers(&author.clearance()));
            if reader.clearance().covers(&author.clearance()) {
                for (table, row) in TABLES.iter().flat_map(|table| ROWS.map(|row| (table, row))) {
                    prop_assert!(!shows(&author, table, row) || shows(&reader, table, row));
                }
            }
        }
    }
}
