//! Reads the tables of one catalog. Trino knows no keys.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::Trino;
use super::values::Type;
use crate::domain::{Column, ColumnSchema, QueryError, QueryErrorKind, literal};
use crate::source::remote::tables::{self, Cost, Discovery, Found};
use crate::source::remote::{ConnectError, Engine, Product};

/// For what there is no starting without.
const NEEDED_TIME: Duration = Duration::from_secs(60);
const OPTIONAL_TIME: Duration = Duration::from_secs(10);

pub async fn read(engine: &Trino, wanted: &[String]) -> Result<Discovery, ConnectError> {
    let unreadable = |error: QueryError| {
        let name = &engine.name;
        ConnectError(match error.message.strip_prefix("Connection Error: ") {
            Some(explained) => explained.into(),
            None if error.kind == QueryErrorKind::Timeout => {
                format!(
                    "{name} did not list its tables in time. Name a schema in the address, or use --tables."
                )
            }
            None => format!(
                "The tables of {name} cannot be listed: {error}. Check the catalog and the user's rights."
            ),
        })
    };
    let all = "table_schema <> 'information_schema'";
    let default = engine.schema.as_deref().map(literal);
    let needed = match &default {
        _ if !wanted.is_empty() => {
            format!("{all} AND {}", naming(wanted, engine.schema.as_deref()))
        }
        Some(default) => format!("{all} AND table_schema = {default}"),
        None => all.into(),
    };
    let mut found = describe(engine, &needed, NEEDED_TIME)
        .await
        .map_err(unreadable)?;
    let kept = tables::kept(&found, wanted)?;
    found = (0..)
        .zip(found)
        .filter(|(index, _)| kept.contains(index))
        .map(|(_, table)| table)
        .collect();
    let mut tables = tables::with_columns(found, &engine.name)?;

    let others = async {
        let Some(default) = default.filter(|_| wanted.is_empty()) else {
            return Ok(Vec::new());
        };
        describe(
            engine,
            &format!("{all} AND table_schema <> {default}"),
            OPTIONAL_TIME,
        )
        .await
    };
    let (others, warning) = tokio::join!(others, write_warning(engine, &tables));
    let mut warnings = Vec::from_iter(warning);
    match others {
        // Each look is a query for the cluster, and a catalog may hold thousands of tables.
        Ok(others) => tables.extend(others.into_iter().map(|table| Found {
            cost: Cost::Unknown,
            ..table
        })),
        Err(_) => warnings.push(
            "The catalog's other schemas could not be listed. --tables can name their tables."
                .into(),
        ),
    }
    Ok(Discovery {
        product: Product::Trino,
        catalog: engine.catalog.clone(),
        tables,
        warnings,
    })
}

/// A condition that holds for at least the `wanted` tables, in a form that spares Trino a listing of the others.
fn naming(wanted: &[String], default_schema: Option<&str>) -> String {
    let (mut schemas, mut names) = (
        BTreeSet::from([literal(default_schema.unwrap_or_default())]),
        BTreeSet::new(),
    );
    for name in wanted.iter().map(|name| name.trim().to_lowercase()) {
        let (schema, own) = name
            .split_once('.')
            .map_or((None, name.as_str()), |(schema, own)| (Some(schema), own));
        schemas.extend(schema.map(literal));
        names.insert(literal(own));
    }
    let list = |items: BTreeSet<String>| Vec::from_iter(items).join(", ");
    format!(
        "table_schema IN ({}) AND table_name IN ({})",
        list(schemas),
        list(names)
    )
}

async fn describe(
    engine: &Trino,
    condition: &str,
    timeout: Duration,
) -> Result<Vec<Found>, QueryError> {
    let listed = format!(
        "SELECT table_schema, table_name, table_type FROM information_schema.tables WHERE {condition}"
    );
    let columns = format!(
        "SELECT table_schema, table_name, column_name, data_type, comment FROM information_schema.columns \
         WHERE {condition} ORDER BY ordinal_position"
    );
    let comments = format!(
        "SELECT * FROM (SELECT schema_name AS table_schema, table_name, comment FROM system.metadata.table_comments \
         WHERE catalog_name = {} AND comment IS NOT NULL) WHERE {condition}",
        literal(&engine.catalog),
    );
    let (listed, columns, comments) = tokio::join!(
        engine.records(&listed, timeout),
        engine.records::<(String, String, String, String, Option<String>)>(&columns, timeout),
        engine.records::<(String, String, String)>(&comments, OPTIONAL_TIME),
    );
    let table = |(schema, name, kind): (String, String, String)| {
        let cost = if kind == "BASE TABLE" {
            Cost::Stored
        } else {
            Cost::Computed
        };
        let found = Found::new(
            &schema,
            &name,
            engine.schema.as_ref() == Some(&schema),
            cost,
        );
        ((schema, name), found)
    };
    let mut found: BTreeMap<_, _> = listed?.into_iter().map(table).collect();
    for (schema, table, name, sql_type, comment) in columns? {
        if let Some(table) = found.get_mut(&(schema, table)) {
            let column = Column {
                name,
                sql_type: Type::parse(&sql_type).name(),
            };
            table.described.columns.push(ColumnSchema {
                column,
                range: None,
                comment,
            });
        }
    }
    // A user may be denied the system catalog.
    for (schema, table, comment) in comments.unwrap_or_default() {
        if let Some(table) = found.get_mut(&(schema, table)) {
            table.described.comment = Some(comment);
        }
    }
    Ok(found
        .into_values()
        .filter(|table| !table.described.columns.is_empty())
        .collect())
}

/// Asks the analyser whether an INSERT would be allowed. Nothing is run.
async fn write_warning(engine: &Trino, tables: &[Found]) -> Option<String> {
    let table = tables.iter().find(|table| table.cost == Cost::Stored)?;
    let name = table.exact_sql_name();
    let sql =
        format!("EXPLAIN (TYPE VALIDATE) INSERT INTO {name} SELECT * FROM {name} WHERE false");
    engine.fetch(&sql, OPTIONAL_TIME).await.ok()?;
    Some(
        "As far as Trino's access control goes, this user could write. Causette only reads, but a read-only user is \
         safer: see docs/databases.md."
            .into(),
    )
}
