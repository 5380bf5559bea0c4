//! Reads the tables of one catalog. Trino knows no keys.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::Deserialize;

use super::Trino;
use super::dialect::DIALECT;
use super::types;
use crate::domain::WarningKind;
use crate::domain::{Column, ColumnSchema, QueryError};
use crate::source::remote::engine::{Engine, fetch_records};
use crate::source::remote::errors::ConnectError;
use crate::source::remote::tables::{self, Catalog, ReadCost, RemoteTable};

/// The time for a query without which Causette cannot start.
const REQUIRED_QUERY_TIME: Duration = Duration::from_secs(60);
const OPTIONAL_QUERY_TIME: Duration = Duration::from_secs(10);

/// A condition on the rows of `information_schema`.
const IS_DATA: &str = "table_schema <> 'information_schema'";

const WRITE_WARNING: &str = "As far as Trino's access control goes, this user could write. \
    Causette only reads, but a read-only user is safer: see docs/databases.md.";
const OTHER_SCHEMAS_WARNING: &str =
    "The catalog's other schemas could not be listed. --tables can name their tables.";

pub async fn read(engine: &Trino, wanted: &[String]) -> Result<Catalog, ConnectError> {
    let mut tables = required_tables(engine, wanted).await?;
    let (other_tables, could_write) = tokio::join!(
        tables_of_other_schemas(engine, wanted),
        could_write(engine, &tables)
    );

    let mut warnings = Vec::new();
    if could_write {
        warnings.push(WarningKind::CouldWrite.saying(WRITE_WARNING));
    }
    match other_tables {
        Ok(other_tables) => tables.extend(other_tables),
        Err(_) => warnings.push(WarningKind::UnlistedSchemas.saying(OTHER_SCHEMAS_WARNING)),
    }
    Ok(Catalog {
        name: engine.session.catalog.clone(),
        tables,
        warnings,
    })
}

/// The `wanted` tables. If none is named, those of the address's schema, or else of the whole catalog.
async fn required_tables(
    engine: &Trino,
    wanted: &[String],
) -> Result<Vec<RemoteTable>, ConnectError> {
    let default_schema = engine.session.schema.as_deref();
    let condition = if !wanted.is_empty() {
        format!("{IS_DATA} AND {}", wanted_condition(wanted, default_schema))
    } else if let Some(schema) = default_schema {
        format!("{IS_DATA} AND table_schema = {}", DIALECT.literal(schema))
    } else {
        IS_DATA.to_owned()
    };
    let server = &engine.client.public_name;
    let listed = list_tables(engine, &condition, REQUIRED_QUERY_TIME)
        .await
        .map_err(|error| tables::listing_error(&error, server))?;

    tables::keep_wanted(listed, wanted, server)
}

/// The rest of the catalog, when only the address's schema was required.
async fn tables_of_other_schemas(
    engine: &Trino,
    wanted: &[String],
) -> Result<Vec<RemoteTable>, QueryError> {
    let default_schema = match &engine.session.schema {
        Some(schema) if wanted.is_empty() => DIALECT.literal(schema),
        _ => return Ok(Vec::new()),
    };
    let condition = format!("{IS_DATA} AND table_schema <> {default_schema}");
    let mut tables = list_tables(engine, &condition, OPTIONAL_QUERY_TIME).await?;
    // They are not sampled: each sample is a query for the cluster, and a catalog may hold thousands
    // of tables.
    for table in &mut tables {
        table.read_cost = ReadCost::Unknown;
    }
    Ok(tables)
}

/// A condition that holds for at least the `wanted` tables, in a form that spares Trino a listing of
/// the others.
fn wanted_condition(wanted: &[String], default_schema: Option<&str>) -> String {
    let mut schemas = BTreeSet::from([DIALECT.literal(default_schema.unwrap_or_default())]);
    let mut names = BTreeSet::new();
    for table in wanted {
        let table = table.trim().to_lowercase();
        if let Some((schema, name)) = table.split_once('.') {
            schemas.insert(DIALECT.literal(schema));
            names.insert(DIALECT.literal(name));
        } else {
            names.insert(DIALECT.literal(&table));
        }
    }
    let schemas = Vec::from_iter(schemas).join(", ");
    let names = Vec::from_iter(names).join(", ");
    format!("table_schema IN ({schemas}) AND table_name IN ({names})")
}

#[derive(Deserialize)]
struct TableRecord {
    schema: String,
    table: String,
    table_type: String,
}

#[derive(Deserialize)]
struct ColumnRecord {
    schema: String,
    table: String,
    name: String,
    data_type: String,
    comment: Option<String>,
}

#[derive(Deserialize)]
struct CommentRecord {
    schema: String,
    table: String,
    comment: String,
}

/// The tables that meet a condition, with their columns and comments, in the order of their names.
async fn list_tables(
    engine: &Trino,
    condition: &str,
    timeout: Duration,
) -> Result<Vec<RemoteTable>, QueryError> {
    let catalog = DIALECT.literal(&engine.session.catalog);
    let tables_sql = format!(
        "SELECT table_schema, table_name, table_type FROM information_schema.tables WHERE {condition}"
    );
    let columns_sql = format!(
        "SELECT table_schema, table_name, column_name, data_type, comment FROM information_schema.columns \
         WHERE {condition} ORDER BY ordinal_position"
    );
    let comments_sql = format!(
        "SELECT * FROM (SELECT schema_name AS table_schema, table_name, comment FROM system.metadata.table_comments \
         WHERE catalog_name = {catalog} AND comment IS NOT NULL) WHERE {condition}"
    );
    let (table_records, column_records, comment_records) = tokio::join!(
        fetch_records::<TableRecord>(engine, &tables_sql, timeout),
        fetch_records::<ColumnRecord>(engine, &columns_sql, timeout),
        fetch_records::<CommentRecord>(engine, &comments_sql, OPTIONAL_QUERY_TIME),
    );

    let default_schema = engine.session.schema.as_deref();
    let mut tables = BTreeMap::new();
    for record in table_records? {
        let read_cost = match record.table_type.as_str() {
            "BASE TABLE" => ReadCost::Stored,
            _ => ReadCost::Computed,
        };
        let mut table = RemoteTable::new(&record.schema, &record.table, default_schema, read_cost);
        table.description.is_derived = read_cost == ReadCost::Computed;
        tables.insert((record.schema, record.table), table);
    }
    for record in column_records? {
        if let Some(table) = tables.get_mut(&(record.schema, record.table)) {
            table.description.columns.push(ColumnSchema {
                column: Column {
                    name: record.name,
                    sql_type: types::parse(&record.data_type).name(),
                },
                range: None,
                discreet_type: None,
                comment: record.comment,
            });
        }
    }
    // A failure is ignored, because a user may be denied the system catalog.
    for record in comment_records.unwrap_or_default() {
        if let Some(table) = tables.get_mut(&(record.schema, record.table)) {
            table.description.comment = Some(record.comment);
        }
    }
    tables.retain(|_, table| !table.description.columns.is_empty());
    Ok(tables.into_values().collect())
}

/// Asks the analyser whether an INSERT would be allowed. Nothing is run.
async fn could_write(engine: &Trino, tables: &[RemoteTable]) -> bool {
    let is_stored = |table: &&RemoteTable| table.read_cost == ReadCost::Stored;
    let Some(table) = tables.iter().find(is_stored) else {
        return false;
    };
    let name = table.qualified_name(&DIALECT);
    let sql =
        format!("EXPLAIN (TYPE VALIDATE) INSERT INTO {name} SELECT * FROM {name} WHERE false");
    engine.fetch(&sql, OPTIONAL_QUERY_TIME).await.is_ok()
}
