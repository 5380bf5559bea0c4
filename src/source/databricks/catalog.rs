//! Reads the `information_schema` of a catalog of Unity Catalog.

use std::time::Duration;

use serde::Deserialize;

use super::Databricks;
use super::dialect::DIALECT;
use super::values::parse_type;
use crate::domain::{QueryError, QueryErrorKind, Warning, WarningKind};
use crate::source::remote::ConnectError;
use crate::source::remote::engine::fetch_records;
use crate::source::remote::information_schema::{Listing, schema_list};
use crate::source::remote::tables::{self, Catalog, ReadCost, RemoteTable};

const QUERY_TIME: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
struct TableRecord {
    schema: String,
    name: String,
    kind: String,
    comment: Option<String>,
}

/// The catalog and the schema in which the warehouse looks up a bare name.
pub async fn defaults(engine: &Databricks) -> Result<(String, String), ConnectError> {
    let server = &engine.client.public_name;
    let records = fetch_records(
        engine,
        "SELECT current_catalog(), current_schema()",
        QUERY_TIME,
    )
    .await;
    let mut records = records.map_err(|error| tables::listing_error(&error, server))?;
    records
        .pop()
        .ok_or_else(|| ConnectError::new("Give a catalog and a schema in the address."))
}

pub async fn read(engine: &Databricks, wanted: &[String]) -> Result<Catalog, ConnectError> {
    let server = &engine.client.public_name;
    let catalog = engine.catalog.clone().unwrap_or_default();
    if catalog == "hive_metastore" {
        return Err(ConnectError::new(
            "hive_metastore has no information_schema. Give a catalog of Unity Catalog, with ?catalog=… in the address.",
        ));
    }
    let default_schema = engine.schema.as_deref().unwrap_or_default();
    let schemas = schema_list(wanted, default_schema, &DIALECT);
    let (listing, write_warning) = tokio::join!(
        list(engine, default_schema, &schemas),
        write_warning(engine, &schemas)
    );
    let listing = listing.map_err(|error| tables::listing_error(&error, server))?;
    Ok(Catalog {
        name: catalog,
        tables: listing.into_tables(wanted, server, |text| parse_type(text).name())?,
        warnings: Vec::from_iter(write_warning),
    })
}

async fn list(
    engine: &Databricks,
    default_schema: &str,
    schemas: &str,
) -> Result<Listing, QueryError> {
    let tables = format!(
        "SELECT table_schema, table_name, table_type, comment FROM information_schema.tables WHERE table_schema IN ({schemas})"
    );
    let columns = format!(
        "SELECT table_schema, table_name, column_name, full_data_type, comment FROM information_schema.columns \
         WHERE table_schema IN ({schemas}) ORDER BY ordinal_position"
    );
    // Unity Catalog has only primary keys and foreign keys.
    let keys = format!(
        "SELECT k.table_schema, k.table_name, k.constraint_name, k.column_name, p.table_schema, p.table_name, p.column_name \
         FROM information_schema.key_column_usage AS k \
         LEFT JOIN information_schema.referential_constraints AS r \
           ON r.constraint_schema = k.constraint_schema AND r.constraint_name = k.constraint_name \
         LEFT JOIN information_schema.key_column_usage AS p \
           ON p.constraint_catalog = r.unique_constraint_catalog AND p.constraint_schema = r.unique_constraint_schema \
           AND p.constraint_name = r.unique_constraint_name AND p.ordinal_position = k.position_in_unique_constraint \
         WHERE k.table_schema IN ({schemas}) AND (r.constraint_name IS NULL OR p.column_name IS NOT NULL) \
         ORDER BY k.ordinal_position"
    );
    let (tables, columns, keys) = tokio::join!(
        fetch_records::<TableRecord>(engine, &tables, QUERY_TIME),
        fetch_records(engine, &columns, QUERY_TIME),
        fetch_records(engine, &keys, QUERY_TIME),
    );
    let keys = match keys {
        Err(error) if error.is_of_connection() || error.kind == QueryErrorKind::Timeout => {
            return Err(error);
        }
        // The tables are of use without their keys.
        outcome => outcome.unwrap_or_default(),
    };
    Ok(Listing {
        tables: tables?
            .into_iter()
            .map(|record| table(record, default_schema))
            .collect(),
        columns: columns?,
        keys,
    })
}

fn table(record: TableRecord, default_schema: &str) -> RemoteTable {
    let (read_cost, is_derived) = match record.kind.as_str() {
        "MANAGED" | "EXTERNAL" | "BASE TABLE" => (ReadCost::Stored, false),
        "MATERIALIZED_VIEW"
        | "STREAMING_TABLE"
        | "MANAGED_SHALLOW_CLONE"
        | "EXTERNAL_SHALLOW_CLONE" => (ReadCost::Stored, true),
        _ => (ReadCost::Unknown, true),
    };
    let mut table = RemoteTable::new(
        &record.schema,
        &record.name,
        Some(default_schema),
        read_cost,
    );
    table.description.is_derived = is_derived;
    table.description.comment = record.comment.filter(|comment| !comment.is_empty());
    table
}

/// A table's privileges include those that it inherits from its schema and its catalog.
async fn write_warning(engine: &Databricks, schemas: &str) -> Option<Warning> {
    let sql = format!(
        "SELECT 1 FROM (SELECT table_schema, table_owner AS holder FROM information_schema.tables UNION \
           SELECT table_schema, grantee FROM information_schema.table_privileges \
           WHERE privilege_type IN ('MODIFY', 'MANAGE', 'ALL_PRIVILEGES', 'ALL PRIVILEGES')) AS writers \
         WHERE table_schema IN ({schemas}) AND (holder = current_user() OR is_account_group_member(holder)) LIMIT 1"
    );
    let writers: Vec<(u8,)> = fetch_records(engine, &sql, QUERY_TIME).await.ok()?;
    (!writers.is_empty()).then(|| {
        WarningKind::CouldWrite.saying(
            "The token's owner could write to some tables. Causette only reads, but a service principal that may only \
             read is safer: see docs/databases.md.",
        )
    })
}
