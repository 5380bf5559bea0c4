//! The tables and columns of a source.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Column, Reading, Value, Warning};

/// What a source holds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Schema {
    /// Those that the model and the page see.
    pub tables: Vec<TableSchema>,
    /// They answer to their names too, but their rows are already in `tables`, as those of a stack's parts are.
    pub hidden_tables: Vec<TableSchema>,
    /// How each file was read.
    pub readings: Vec<Reading>,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TableSchema {
    /// With its namespace and a dot in front, if it has one.
    pub name: String,
    /// Its SQL schema, unless that is the default one.
    pub namespace: Option<String>,
    /// `None` when counting would be slow.
    pub rows: Option<u64>,
    /// The database's own description of it.
    pub comment: Option<String>,
    /// What its file says above it. Unlike a comment, it may hold stored values.
    pub title: Option<String>,
    /// It may show the rows of other tables, as a view of a database does.
    pub is_derived: bool,
    /// The names of the hidden tables that hold the same rows.
    pub read_from: Vec<String>,
    pub columns: Vec<ColumnSchema>,
    pub primary_key: Vec<String>,
    pub foreign_keys: Vec<ForeignKey>,
    pub samples: Vec<Vec<Value>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ColumnSchema {
    pub column: Column,
    /// The first and last value of a date column.
    pub range: Option<(String, String)>,
    /// Its type without the names that may be stored values, if it has any.
    pub discreet_type: Option<String>,
    pub comment: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ForeignKey {
    pub columns: Vec<String>,
    /// A [`TableSchema::name`].
    pub table: String,
    pub references: Vec<String>,
}

impl Schema {
    /// The exact spelling wins, since two tables may differ by case alone.
    pub fn table(&self, name: &str) -> Option<&TableSchema> {
        let tables = || self.tables.iter().chain(&self.hidden_tables);
        let exact = tables().find(|table| table.name == name);
        exact.or_else(|| tables().find(|table| table.name.eq_ignore_ascii_case(name)))
    }

    /// The hidden tables too, in the order of their files.
    pub fn all_tables(&self) -> Vec<&TableSchema> {
        let names = self.readings.iter().map(|reading| reading.table.as_ref());
        let positions: HashMap<_, _> = names.zip(0_usize..).collect();
        let mut tables: Vec<_> = self.tables.iter().chain(&self.hidden_tables).collect();
        tables.sort_by_key(|table| positions.get(&Some(&table.name)).copied());
        tables
    }

    /// Every column, with its table.
    pub fn columns(&self) -> impl Iterator<Item = (&TableSchema, &Column)> {
        self.tables.iter().flat_map(|table| {
            table
                .columns
                .iter()
                .map(move |described| (table, &described.column))
        })
    }
}

impl TableSchema {
    /// The table's name without its namespace.
    pub fn own_name(&self) -> &str {
        let Some(namespace) = &self.namespace else {
            return &self.name;
        };
        let start = namespace.len() + ".".len();
        self.name.get(start..).unwrap_or_default()
    }

    pub fn column(&self, name: &str) -> Option<&ColumnSchema> {
        self.columns
            .iter()
            .find(|described| described.column.name.eq_ignore_ascii_case(name))
    }
}
