//! Reads what the role may see of the catalog, in a fixed number of queries that lock no table.

use std::collections::HashMap;
use std::time::Duration;

use serde::de::DeserializeOwned;

use super::Postgres;
use super::catalog_queries::{self as queries, Attribute, Key, Relation, RelationKind, Session};
use super::values::Type;
use crate::domain::WarningKind;
use crate::domain::{Column, ColumnSchema, ForeignKey};
use crate::source::remote::engine::fetch_records;
use crate::source::remote::tables::{self, Catalog, ReadCost, RemoteTable};
use crate::source::remote::{ConnectError, MAX_COUNTED_ROWS};

const QUERY_TIME: Duration = Duration::from_secs(30);

/// The position of each wanted table, by the id of its relation.
type Positions = HashMap<u32, usize>;

pub async fn read_session(engine: &Postgres) -> Result<Session, ConnectError> {
    let mut sessions = records(engine, queries::SESSION).await?;
    sessions
        .pop()
        .ok_or_else(|| unreadable(engine, "it is empty"))
}

pub async fn read(
    engine: &Postgres,
    session: &Session,
    wanted: &[String],
) -> Result<Catalog, ConnectError> {
    let relations: Vec<Relation> = records(engine, queries::RELATIONS).await?;
    let mut tables: Vec<_> = relations
        .iter()
        .map(|relation| table(relation, session))
        .collect();

    let positions: Positions = tables::wanted_positions(&tables, wanted)?
        .into_iter()
        .map(|position| (relations[position].id, position))
        .collect();
    let ids: Vec<_> = positions.keys().copied().collect();
    let attributes: Vec<Attribute> = records(engine, &queries::attributes(&ids)).await?;
    for attribute in attributes {
        if let Some(&position) = positions.get(&attribute.relation) {
            tables[position].description.columns.push(column(attribute));
        }
    }
    for key in records(engine, &queries::keys(&ids)).await? {
        add_key(&mut tables, &positions, key);
    }

    Ok(Catalog {
        name: session.database.clone(),
        // This drops the tables that were not wanted, since they were given no columns.
        tables: tables::keep_readable(tables, &engine.public_name)?,
        warnings: Vec::from_iter(
            write_warning(session).map(|text| WarningKind::CouldWrite.saying(text)),
        ),
    })
}

fn table(relation: &Relation, session: &Session) -> RemoteTable {
    let is_large = relation.estimated_rows > MAX_COUNTED_ROWS as f64;
    let read_cost = match relation.kind {
        RelationKind::Foreign => ReadCost::Unknown,
        RelationKind::View => ReadCost::Computed,
        RelationKind::Stored if is_large => ReadCost::Large,
        RelationKind::Stored => ReadCost::Stored,
    };
    // The server looks among its own tables, which all start with `pg_`, before the default schema. So
    // a table of such a name is always written with its schema.
    let default_schema = if relation.name.starts_with("pg_") {
        None
    } else {
        session.search_path.first().map(String::as_str)
    };
    let mut table = RemoteTable::new(&relation.schema, &relation.name, default_schema, read_cost);
    table.description.comment = relation.comment.clone();
    table.description.is_derived = relation.is_derived;
    table
}

fn column(attribute: Attribute) -> ColumnSchema {
    let column_type = Type {
        base: attribute.base_type,
        is_enum: attribute.is_enum,
        is_array: attribute.is_array,
        modifier: attribute.modifier,
    };
    ColumnSchema {
        column: Column {
            name: attribute.name,
            sql_type: column_type.name(),
        },
        range: None,
        discreet_type: None,
        comment: attribute.comment,
    }
}

fn add_key(tables: &mut [RemoteTable], positions: &Positions, key: Key) {
    let Some(&position) = positions.get(&key.relation) else {
        return;
    };
    let Some(target) = key.target else {
        tables[position].description.primary_key = key.columns;
        return;
    };
    // A foreign key to a hidden table would reveal that table.
    let Some(&target_position) = positions.get(&target) else {
        return;
    };
    let foreign_key = ForeignKey {
        columns: key.columns,
        table: tables[target_position].description.name.clone(),
        references: key.references,
    };
    tables[position].description.foreign_keys.push(foreign_key);
}

fn write_warning(session: &Session) -> Option<String> {
    let ability = if session.is_superuser {
        "is a superuser, and could write anywhere"
    } else if session.can_write {
        "could write to some tables"
    } else if session.can_create {
        "could write new tables"
    } else {
        return None;
    };
    let role = &session.role;
    Some(format!(
        "The role {role} {ability}. Causette only reads, but a read-only role is safer: see docs/databases.md."
    ))
}

async fn records<T: DeserializeOwned>(
    engine: &Postgres,
    sql: &str,
) -> Result<Vec<T>, ConnectError> {
    fetch_records(engine, sql, QUERY_TIME)
        .await
        .map_err(|error| unreadable(engine, &error.message))
}

fn unreadable(engine: &Postgres, cause: &str) -> ConnectError {
    let database = &engine.public_name;
    ConnectError::new(format!(
        "The catalogue of {database} cannot be read: {cause}"
    ))
}
