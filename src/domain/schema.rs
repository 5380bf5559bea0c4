//! The tables and columns of a source.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::text::{clip, is_among};
use super::{Column, Reading, Value};

/// What a source holds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Schema {
    pub tables: Vec<TableSchema>,
    /// How each file was read.
    pub readings: Vec<Reading>,
    /// What the operator should know, in English.
    pub warnings: Vec<String>,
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
        let exact = self.tables.iter().find(|table| table.name == name);
        exact.or_else(|| {
            self.tables
                .iter()
                .find(|table| table.name.eq_ignore_ascii_case(name))
        })
    }

    pub fn no_such_table(&self, name: &str) -> String {
        format!(
            "The table {} does not exist. {}",
            clip(name, 200),
            self.tables_like(name)
        )
    }

    /// A sentence that names the tables, or those nearest to `name` if there are many.
    pub fn tables_like(&self, name: &str) -> String {
        const NAMED: usize = 15;
        let (mut tables, name) = (Vec::from_iter(&self.tables), clip(name, 100).to_lowercase());
        let are_many = tables.len() > NAMED;
        if are_many {
            tables.sort_by_cached_key(|table| {
                (-1e6 * strsim::jaro_winkler(&name, &table.name.to_lowercase())) as i32
            });
        }
        let names: Vec<_> = tables
            .into_iter()
            .take(NAMED)
            .map(TableSchema::sql_name)
            .collect();
        format!(
            "The {}tables are: {}.",
            if are_many { "nearest " } else { "" },
            names.join(", ")
        )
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

    /// Its name as SQL.
    pub fn sql_name(&self) -> String {
        self.namespace
            .as_deref()
            .into_iter()
            .chain([self.own_name()])
            .map(identifier)
            .collect::<Vec<_>>()
            .join(".")
    }

    pub fn column(&self, name: &str) -> Option<&ColumnSchema> {
        self.columns
            .iter()
            .find(|described| described.column.name.eq_ignore_ascii_case(name))
    }
}

/// A name as SQL, whatever it holds.
pub fn quoted_identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// A text as a SQL string.
pub fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// The words that DuckDB does not take as a bare column name.
const RESERVED: &str = "all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by \
    case cast check collate collation column concurrently constraint create cross default deferrable desc describe \
    distinct do else end except false fetch for foreign freeze from full glob group having ilike in initially inner \
    intersect into is isnull join lambda lateral leading left like limit natural not notnull null offset on only or \
    order outer overlaps pivot pivot_longer pivot_wider placing positional primary qualify references returning right \
    select semi show similar some summarize symmetric table tablesample then to trailing true union unique unpack \
    unpivot using variadic verbose when where window with";

/// A name as SQL, quoted only if it has to be: models copy what they are shown.
pub fn identifier(name: &str) -> Cow<'_, str> {
    let is_bare = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !is_among(&name.to_ascii_lowercase(), RESERVED);
    if is_bare {
        name.into()
    } else {
        quoted_identifier(name).into()
    }
}
