//! Reads what the account may see of `information_schema`, and what it could write.

use std::time::Duration;

use serde::Deserialize;

use super::MySql;
use super::dialect::DIALECT;
use super::values::Type;
use crate::domain::{QueryError, Warning, WarningKind};
use crate::source::remote::engine::fetch_records;
use crate::source::remote::information_schema::{Listing, schema_list};
use crate::source::remote::tables::{self, Catalog, ReadCost, RemoteTable};
use crate::source::remote::{ConnectError, MAX_COUNTED_ROWS};

const QUERY_TIME: Duration = Duration::from_secs(30);
/// The privileges that start with these words change something.
const WRITING_PRIVILEGES: &[&str] = &[
    "ALL", "ALTER", "CREATE", "DELETE", "DROP", "FILE", "INSERT", "SUPER", "UPDATE",
];
/// The storage engines whose rows are those of other tables, or of another server.
const PROXY_ENGINES: &[&str] = &["CONNECT", "FEDERATED", "MRG_MYISAM", "SPIDER"];

#[derive(Deserialize)]
struct TableRecord {
    schema: String,
    name: String,
    kind: String,
    storage_engine: Option<String>,
    estimated_rows: Option<u64>,
    comment: Option<String>,
}

pub async fn read(engine: &MySql, wanted: &[String]) -> Result<Catalog, ConnectError> {
    let server = &engine.public_name;
    let listing = list(engine, wanted)
        .await
        .map_err(|error| tables::listing_error(&error, server))?;
    Ok(Catalog {
        // The one catalog of every server.
        name: "def".into(),
        tables: listing.into_tables(wanted, server, |text| Type::parse(text).name())?,
        warnings: Vec::from_iter(write_warning(engine).await),
    })
}

/// MySQL sends some of these columns as bytes, unless they are cast.
async fn list(engine: &MySql, wanted: &[String]) -> Result<Listing, QueryError> {
    let schemas = schema_list(wanted, &engine.database, &DIALECT);
    let names = "CAST(table_schema AS CHAR), CAST(table_name AS CHAR)";
    let tables = format!(
        "SELECT {names}, CAST(table_type AS CHAR), upper(engine), table_rows, CAST(table_comment AS CHAR) \
         FROM information_schema.tables WHERE table_schema IN ({schemas}) AND table_type <> 'SEQUENCE'"
    );
    let columns = format!(
        "SELECT {names}, column_name, CAST(column_type AS CHAR), CAST(column_comment AS CHAR) \
         FROM information_schema.columns WHERE table_schema IN ({schemas}) AND privileges LIKE '%select%' \
         ORDER BY ordinal_position"
    );
    let keys = format!(
        "SELECT {names}, constraint_name, column_name, CAST(referenced_table_schema AS CHAR), \
         CAST(referenced_table_name AS CHAR), referenced_column_name FROM information_schema.key_column_usage \
         WHERE table_schema IN ({schemas}) AND (constraint_name = 'PRIMARY' OR referenced_table_name IS NOT NULL) \
         ORDER BY ordinal_position"
    );
    let records: Vec<TableRecord> = fetch_records(engine, &tables, QUERY_TIME).await?;
    Ok(Listing {
        tables: records
            .into_iter()
            .map(|record| table(record, &engine.database))
            .collect(),
        columns: fetch_records(engine, &columns, QUERY_TIME).await?,
        keys: fetch_records(engine, &keys, QUERY_TIME).await?,
    })
}

fn table(record: TableRecord, database: &str) -> RemoteTable {
    let is_view = record.kind.contains("VIEW");
    let is_proxy = record
        .storage_engine
        .is_some_and(|name| PROXY_ENGINES.contains(&name.as_str()));
    let read_cost = match record.estimated_rows {
        _ if is_view => ReadCost::Computed,
        _ if is_proxy => ReadCost::Unknown,
        Some(rows) if rows > MAX_COUNTED_ROWS => ReadCost::Large,
        _ => ReadCost::Stored,
    };
    let mut table = RemoteTable::new(&record.schema, &record.name, Some(database), read_cost);
    table.description.is_derived = is_view || is_proxy;
    // The comment of a view is always "VIEW".
    table.description.comment = record
        .comment
        .filter(|comment| !is_view && !comment.is_empty());
    table
}

/// Unlike `information_schema`, `SHOW GRANTS` includes the active roles.
async fn write_warning(engine: &MySql) -> Option<Warning> {
    let grants: Vec<(String,)> = fetch_records(engine, "SHOW GRANTS", QUERY_TIME)
        .await
        .ok()?;
    grants.iter().any(|(grant,)| allows_writing(grant)).then(|| {
        WarningKind::CouldWrite.saying(
            "This account could write. Causette only reads, but a read-only account is safer: see docs/databases.md.",
        )
    })
}

/// Reads a line such as `GRANT SELECT, INSERT ON shop.* TO ana`.
fn allows_writing(grant: &str) -> bool {
    let Some((privileges, _)) = grant
        .strip_prefix("GRANT ")
        .and_then(|rest| rest.split_once(" ON "))
    else {
        return false;
    };
    let mut first_words = privileges
        .split(", ")
        .filter_map(|privilege| privilege.split(' ').next());
    first_words.any(|word| WRITING_PRIVILEGES.contains(&word))
}
