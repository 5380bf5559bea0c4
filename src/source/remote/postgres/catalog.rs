//! Reads what the role may see of the catalogue, in a fixed number of queries that lock no table.

use std::collections::HashMap;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Postgres;
use super::values::Type;
use crate::domain::{Column, ColumnSchema, ForeignKey, quoted_identifier};
use crate::source::remote::survey::MAX_COUNTED_ROWS;
use crate::source::remote::tables::{self, Cost, Discovery, Found};
use crate::source::remote::{ConnectError, Engine, Product};

const CATALOGUE_TIME: Duration = Duration::from_secs(30);

const SESSION: &str = "
    SELECT current_database()::text, current_user::text, current_schemas(false)::text[],
           (SELECT rolsuper FROM pg_roles WHERE rolname = current_user),
           EXISTS (SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                   WHERE c.relkind IN ('r', 'p', 'v', 'f') AND n.nspname !~ '^pg_|^information_schema$'
                     AND has_schema_privilege(n.oid, 'USAGE')
                     AND (has_table_privilege(c.oid, 'DELETE, TRUNCATE')
                          OR has_any_column_privilege(c.oid, 'INSERT, UPDATE'))),
           has_database_privilege(current_database(), 'CREATE')
             OR EXISTS (SELECT FROM pg_namespace WHERE nspname !~ '^pg_' AND has_schema_privilege(oid, 'CREATE'))";

#[derive(Deserialize)]
struct Session {
    database: String,
    role: String,
    search_path: Vec<String>,
    is_superuser: bool,
    can_write: bool,
    can_create: bool,
}

/// Partitions are read through their parent. What an extension owns, such as `pg_stat_statements`, is not data.
const RELATIONS: &str = "
    SELECT c.oid::int8, n.nspname::text, c.relname::text, c.relkind::text, c.reltuples::float8, d.description
    FROM pg_class c
    JOIN pg_namespace n ON n.oid = c.relnamespace
    LEFT JOIN pg_description d ON d.objoid = c.oid AND d.classoid = 'pg_class'::regclass AND d.objsubid = 0
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
      AND n.nspname !~ '^pg_|^information_schema$'
      AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
      AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
    ORDER BY 2, 3";

#[derive(Deserialize)]
struct Relation {
    id: u32,
    schema: String,
    name: String,
    kind: char,
    estimated_rows: f64,
    comment: Option<String>,
}

/// Each step of the recursion takes off a domain or an array, and the last one is kept.
const ATTRIBUTES: &str = "
    WITH RECURSIVE typed (relation, position, name, type, modifier, is_array, depth) AS (
        SELECT attrelid, attnum, attname::text, atttypid, atttypmod, false, 0
        FROM pg_attribute
        WHERE attrelid = ANY ('{ids}') AND attnum > 0 AND NOT attisdropped
          AND has_column_privilege(attrelid, attnum, 'SELECT')
        UNION ALL
        SELECT relation, position, name, CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.typelem END,
               greatest(modifier, t.typtypmod), is_array OR t.typtype <> 'd', depth + 1
        FROM typed JOIN pg_type t ON t.oid = type AND (t.typtype = 'd' OR t.typcategory = 'A' AND t.typelem <> 0))
    SELECT DISTINCT ON (relation, position)
           relation::int8, name, t.typname::text, t.typtype = 'e', is_array, modifier, d.description
    FROM typed
    JOIN pg_type t ON t.oid = type
    LEFT JOIN pg_description d ON d.objoid = relation AND d.classoid = 'pg_class'::regclass AND d.objsubid = position
    ORDER BY relation, position, depth DESC";

#[derive(Deserialize)]
struct Attribute {
    relation: u32,
    name: String,
    base: String,
    is_enum: bool,
    is_array: bool,
    modifier: i32,
    comment: Option<String>,
}

const KEYS: &str = "
    SELECT conrelid::int8, nullif(confrelid, 0)::int8,
           ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey)
                 ORDER BY array_position(conkey, attnum)),
           ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = confrelid AND attnum = ANY (confkey)
                 ORDER BY array_position(confkey, attnum))
    FROM pg_constraint WHERE contype IN ('p', 'f') AND conrelid = ANY ('{ids}') ORDER BY conname";

#[derive(Deserialize)]
struct Key {
    relation: u32,
    /// `None` for a primary key.
    target: Option<u32>,
    columns: Vec<String>,
    references: Vec<String>,
}

/// Also returns the role's search path.
pub async fn read(
    engine: &Postgres,
    wanted: &[String],
) -> Result<(Discovery, String), ConnectError> {
    let session: Session = records(engine, SESSION)
        .await?
        .pop()
        .ok_or_else(|| unreadable(engine, "it is empty"))?;
    let relations: Vec<Relation> = records(engine, RELATIONS).await?;
    let positions: HashMap<u32, usize> = relations
        .iter()
        .map(|relation| relation.id)
        .zip(0..)
        .collect();
    let mut found: Vec<_> = relations
        .iter()
        .map(|relation| table(relation, session.search_path.first()))
        .collect();

    let kept = tables::kept(&found, wanted)?;
    let ids: Vec<_> = kept
        .iter()
        .map(|&index| relations[index].id.to_string())
        .collect();
    let about_kept = |sql: &str| sql.replace("ids", &ids.join(","));
    for attribute in records(engine, &about_kept(ATTRIBUTES)).await? {
        let Attribute {
            relation,
            name,
            base,
            is_enum,
            is_array,
            modifier,
            comment,
        } = attribute;
        let column = Column {
            name,
            sql_type: Type {
                base,
                is_enum,
                is_array,
                modifier,
            }
            .name(),
        };
        if let Some(&index) = positions.get(&relation) {
            found[index].described.columns.push(ColumnSchema {
                column,
                range: None,
                comment,
            });
        }
    }
    for Key {
        relation,
        target,
        columns,
        references,
    } in records(engine, &about_kept(KEYS)).await?
    {
        match (
            positions.get(&relation),
            target.map(|target| positions.get(&target)),
        ) {
            (Some(&index), None) => found[index].described.primary_key = columns,
            (Some(&index), Some(Some(target))) if kept.contains(target) => {
                let table = found[*target].described.name.clone();
                found[index].described.foreign_keys.push(ForeignKey {
                    columns,
                    table,
                    references,
                });
            }
            _ => {}
        }
    }

    let tables = tables::with_columns(found, &engine.name)?;
    let search_path: Vec<_> = session
        .search_path
        .iter()
        .map(|schema| quoted_identifier(schema))
        .collect();
    let warnings = warning(&session).into_iter().collect();
    Ok((
        Discovery {
            product: Product::Postgres,
            catalog: session.database,
            tables,
            warnings,
        },
        search_path.join(", "),
    ))
}

fn table(relation: &Relation, default_schema: Option<&String>) -> Found {
    let cost = match relation.kind {
        'f' => Cost::Unknown,
        'v' => Cost::Computed,
        _ if relation.estimated_rows > MAX_COUNTED_ROWS as f64 => Cost::Large,
        _ => Cost::Stored,
    };
    // The system's own tables, which all start so, come before the default schema.
    let is_bare = default_schema == Some(&relation.schema) && !relation.name.starts_with("pg_");
    let mut found = Found::new(&relation.schema, &relation.name, is_bare, cost);
    found.described.comment = relation.comment.clone();
    found
}

fn warning(session: &Session) -> Option<String> {
    let power = match session {
        Session {
            is_superuser: true, ..
        } => "is a superuser, and could write anywhere",
        Session {
            can_write: true, ..
        } => "could write to some tables",
        Session {
            can_create: true, ..
        } => "could write new tables",
        _ => return None,
    };
    let role = &session.role;
    Some(format!(
        "The role {role} {power}. Causette only reads, but a read-only role is safer: see docs/databases.md."
    ))
}

async fn records<T: DeserializeOwned>(
    engine: &Postgres,
    sql: &str,
) -> Result<Vec<T>, ConnectError> {
    engine
        .records(sql, CATALOGUE_TIME)
        .await
        .map_err(|error| unreadable(engine, &error.message))
}

fn unreadable(engine: &Postgres, cause: &str) -> ConnectError {
    ConnectError(format!(
        "The catalogue of {} cannot be read: {cause}",
        engine.name
    ))
}
