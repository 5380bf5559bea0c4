//! The tables that a catalogue lists, and those of them that `--tables` keeps.

use std::collections::HashSet;

use super::{ConnectError, Product};
use crate::domain::{TableSchema, quoted_identifier};

pub struct Discovery {
    pub product: Product,
    /// The database or catalog, which a query may put in front of a table's schema.
    pub catalog: String,
    pub tables: Vec<Found>,
    pub warnings: Vec<String>,
}

pub struct Found {
    pub schema: String,
    /// Without the schema.
    pub name: String,
    pub cost: Cost,
    pub described: TableSchema,
}

/// What a look at a table's rows would take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cost {
    /// A LIMIT bounds the work.
    Stored,
    /// The same, and it is known to be too large to count.
    Large,
    /// A view may read everything before it gives one row.
    Computed,
    /// It is left alone.
    Unknown,
}

impl Found {
    pub fn new(schema: &str, name: &str, is_in_default_schema: bool, cost: Cost) -> Self {
        let namespace = (!is_in_default_schema).then(|| schema.to_owned());
        let shown = if is_in_default_schema {
            name.to_owned()
        } else {
            format!("{schema}.{name}")
        };
        let described = TableSchema {
            name: shown,
            namespace,
            ..TableSchema::default()
        };
        Self {
            schema: schema.into(),
            name: name.into(),
            cost,
            described,
        }
    }

    pub fn exact_sql_name(&self) -> String {
        format!(
            "{}.{}",
            quoted_identifier(&self.schema),
            quoted_identifier(&self.name)
        )
    }

    fn spellings(&self) -> [String; 2] {
        [
            self.described.name.clone(),
            format!("{}.{}", self.schema, self.name),
        ]
    }
}

/// The positions of the `wanted` tables, or of all if none is named.
pub fn kept(tables: &[Found], wanted: &[String]) -> Result<HashSet<usize>, ConnectError> {
    if wanted.is_empty() {
        return Ok((0..tables.len()).collect());
    }
    wanted.iter().map(|name| position(tables, name)).collect()
}

/// The tables whose columns were read, those of the default schema first.
pub fn with_columns(mut tables: Vec<Found>, database: &str) -> Result<Vec<Found>, ConnectError> {
    tables.retain(|table| !table.described.columns.is_empty());
    if tables.is_empty() {
        return Err(ConnectError(format!(
            "{database} has no table that this user may read. Check the address, and grant SELECT to the user."
        )));
    }
    tables.sort_by_key(|table| table.described.namespace.is_some());
    Ok(tables)
}

/// The exact spelling comes first, since two tables may differ by case alone.
fn position(tables: &[Found], wanted: &str) -> Result<usize, ConnectError> {
    let find = |is_same: fn(&str, &str) -> bool| {
        tables.iter().position(|table| {
            table
                .spellings()
                .iter()
                .any(|name| is_same(name, wanted.trim()))
        })
    };
    find(|name, wanted| name == wanted).or_else(|| find(str::eq_ignore_ascii_case)).ok_or_else(|| {
        ConnectError(format!(
            "--tables names {wanted}, which does not exist or which this user may not read. Write schema.table for a \
             table outside the default schema; `causette schema` without --tables lists them all."
        ))
    })
}
