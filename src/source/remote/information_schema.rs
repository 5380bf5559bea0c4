//! Puts together the tables, the columns and the keys that an engine reads from its `information_schema`.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::errors::ConnectError;
use super::tables::{self, RemoteTable};
use crate::domain::{Column, ColumnSchema, ForeignKey};
use crate::sql::Dialect;

#[derive(Deserialize)]
pub struct ColumnRecord {
    schema: String,
    table: String,
    name: String,
    /// As the engine writes it.
    sql_type: String,
    comment: Option<String>,
}

/// One column of a key. Only that of a foreign key has a target.
#[derive(Deserialize)]
pub struct KeyRecord {
    schema: String,
    table: String,
    constraint: String,
    column: String,
    target_schema: Option<String>,
    target_table: Option<String>,
    target_column: Option<String>,
}

pub struct Listing {
    pub tables: Vec<RemoteTable>,
    /// In the order that they have in their table, or in their key.
    pub columns: Vec<ColumnRecord>,
    pub keys: Vec<KeyRecord>,
}

/// The position of each table, by its schema and its name.
type Positions = BTreeMap<(String, String), usize>;

/// The schemas that hold the `wanted` tables, as a list in SQL.
pub fn schema_list(wanted: &[String], default_schema: &str, dialect: &Dialect) -> String {
    let mut schemas = BTreeSet::from([default_schema.to_owned()]);
    for (schema, _) in wanted.iter().filter_map(|name| name.trim().split_once('.')) {
        schemas.extend([schema.to_owned(), schema.to_lowercase()]);
    }
    let literals: Vec<_> = schemas.iter().map(|name| dialect.literal(name)).collect();
    literals.join(", ")
}

impl Listing {
    /// `type_name` gives the name that [`Column`] knows a type by.
    pub fn into_tables(
        self,
        wanted: &[String],
        server: &str,
        type_name: impl Fn(&str) -> String,
    ) -> Result<Vec<RemoteTable>, ConnectError> {
        let mut tables = self.tables;
        tables.sort_by(|one, other| one.description.name.cmp(&other.description.name));
        let positions = positions_of(&tables);
        for record in self.columns {
            if let Some(&position) = positions.get(&(record.schema, record.table)) {
                tables[position].description.columns.push(ColumnSchema {
                    column: Column {
                        name: record.name,
                        sql_type: type_name(&record.sql_type),
                    },
                    comment: record.comment.filter(|comment| !comment.is_empty()),
                    ..ColumnSchema::default()
                });
            }
        }
        let mut tables = tables::keep_wanted(tables, wanted, server)?;
        add_keys(&mut tables, &self.keys);
        Ok(tables)
    }
}

fn positions_of(tables: &[RemoteTable]) -> Positions {
    let names = tables
        .iter()
        .map(|table| (table.schema.clone(), table.name.clone()));
    names.zip(0..).collect()
}

fn add_keys(tables: &mut [RemoteTable], records: &[KeyRecord]) {
    let positions = positions_of(tables);
    let position =
        |schema: &String, table: &String| positions.get(&(schema.clone(), table.clone())).copied();
    let mut keys: BTreeMap<_, Vec<&KeyRecord>> = BTreeMap::new();
    for record in records {
        if let Some(own) = position(&record.schema, &record.table) {
            keys.entry((own, &record.constraint))
                .or_default()
                .push(record);
        }
    }
    for ((own, _), parts) in keys {
        let columns = parts.iter().map(|part| part.column.clone()).collect();
        let (Some(schema), Some(table)) = (&parts[0].target_schema, &parts[0].target_table) else {
            tables[own].description.primary_key = columns;
            continue;
        };
        // A foreign key to a hidden table would reveal that table.
        if let Some(target) = position(schema, table) {
            let key = ForeignKey {
                columns,
                table: tables[target].description.name.clone(),
                references: parts
                    .iter()
                    .filter_map(|part| part.target_column.clone())
                    .collect(),
            };
            tables[own].description.foreign_keys.push(key);
        }
    }
}
