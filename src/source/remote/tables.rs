//! The tables that a database lists, and those of them that `--tables` keeps.

use std::collections::HashSet;

use super::errors::{ConnectError, ErrorClass};
use crate::domain::text::digest;
use crate::domain::{QueryError, QueryErrorKind, Schema, TableSchema, Warning};
use crate::sql::Dialect;

/// What a database was found to hold.
pub struct Catalog {
    /// The name of the database or catalog, which a query may put in front of a table's schema.
    pub name: String,
    pub tables: Vec<RemoteTable>,
    pub warnings: Vec<Warning>,
}

impl Catalog {
    /// A text that changes with its tables, their columns, their keys and their comments. Take it before any row is read.
    pub fn signature(&self) -> String {
        let descriptions: Vec<_> = self.tables.iter().map(|table| &table.description).collect();
        digest(&format!("{descriptions:?}"))
    }

    pub fn into_schema(self) -> Schema {
        let tables = self.tables.into_iter().map(|table| table.description);
        Schema {
            tables: tables.collect(),
            warnings: self.warnings,
            ..Schema::default()
        }
    }
}

pub struct RemoteTable {
    pub schema: String,
    /// The name without the schema.
    pub name: String,
    pub read_cost: ReadCost,
    pub description: TableSchema,
}

/// What it would take to read a few of a table's rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ReadCost {
    /// The rows are stored, so a LIMIT bounds the work.
    Stored,
    /// The rows are stored, and are known to be too many to count.
    Large,
    /// It is a view, which may read everything before it gives one row.
    Computed,
    /// Nothing is known, so no row is read at start-up.
    Unknown,
}

impl RemoteTable {
    /// A table of the `default_schema` is shown by its name alone, and any other as `schema.name`.
    pub fn new(
        schema: &str,
        name: &str,
        default_schema: Option<&str>,
        read_cost: ReadCost,
    ) -> Self {
        let mut description = TableSchema::default();
        if default_schema == Some(schema) {
            description.name = name.to_owned();
        } else {
            description.name = format!("{schema}.{name}");
            description.namespace = Some(schema.to_owned());
        }
        Self {
            schema: schema.to_owned(),
            name: name.to_owned(),
            read_cost,
            description,
        }
    }

    pub fn is_in_default_schema(&self) -> bool {
        self.description.namespace.is_none()
    }

    /// The schema and the name as SQL, both quoted, so that they can mean no other table.
    pub fn qualified_name(&self, dialect: &Dialect) -> String {
        let schema = dialect.quoted_identifier(&self.schema);
        let name = dialect.quoted_identifier(&self.name);
        format!("{schema}.{name}")
    }

    /// Whether `--tables` means this table by `name`, with or without its schema.
    fn is_called(&self, name: &str, is_same: fn(&str, &str) -> bool) -> bool {
        is_same(&self.description.name, name)
            || is_same(&format!("{}.{}", self.schema, self.name), name)
    }
}

/// The positions of the `wanted` tables, or of all the tables if none is named.
pub fn wanted_positions(
    tables: &[RemoteTable],
    wanted: &[String],
) -> Result<HashSet<usize>, ConnectError> {
    if wanted.is_empty() {
        return Ok((0..tables.len()).collect());
    }
    wanted
        .iter()
        .map(|name| position(tables, name.trim()).ok_or_else(|| unknown_table(name)))
        .collect()
}

/// The exact spelling wins, since two tables may differ by case alone.
fn position(tables: &[RemoteTable], name: &str) -> Option<usize> {
    let is_exact = |table: &RemoteTable| table.is_called(name, str::eq);
    let is_in_other_case = |table: &RemoteTable| table.is_called(name, str::eq_ignore_ascii_case);
    let exact = tables.iter().position(is_exact);
    exact.or_else(|| tables.iter().position(is_in_other_case))
}

fn unknown_table(name: &str) -> ConnectError {
    let mut error = ConnectError::new(format!(
        "--tables names {name}, which does not exist or which this user may not read. Write \
         schema.table for a table outside the default schema; `causette schema` without --tables \
         lists them all."
    ));
    error.missing_table = Some(name.to_owned());
    error
}

/// Keeps the tables whose columns were read, and puts those of the default schema first.
pub fn keep_readable(
    mut tables: Vec<RemoteTable>,
    database: &str,
) -> Result<Vec<RemoteTable>, ConnectError> {
    tables.retain(|table| !table.description.columns.is_empty());
    if tables.is_empty() {
        return Err(ConnectError::new(format!(
            "{database} has no table that this user may read. Check the address, and grant SELECT \
             to the user."
        )));
    }
    tables.sort_by_key(|table| !table.is_in_default_schema());
    Ok(tables)
}

/// Keeps the `wanted` tables, or all of them if none is named.
pub fn keep_wanted(
    listed: Vec<RemoteTable>,
    wanted: &[String],
    database: &str,
) -> Result<Vec<RemoteTable>, ConnectError> {
    let positions = wanted_positions(&listed, wanted)?;
    let numbered = listed.into_iter().enumerate();
    let kept =
        numbered.filter_map(|(position, table)| positions.contains(&position).then_some(table));
    keep_readable(kept.collect(), database)
}

pub fn listing_error(error: &QueryError, server: &str) -> ConnectError {
    // An error of connection already names the server and says what to do.
    if let Some(message) = error.message.strip_prefix(&ErrorClass::Connection.prefix()) {
        return ConnectError::new(message);
    }
    if error.kind == QueryErrorKind::Timeout {
        return ConnectError::new(format!(
            "{server} did not list its tables in time. Name a schema in the address, or use --tables."
        ));
    }
    ConnectError::new(format!(
        "The tables of {server} cannot be listed: {error}. Check the catalog and the user's rights."
    ))
}
