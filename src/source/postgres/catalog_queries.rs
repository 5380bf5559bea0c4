//! The queries that read PostgreSQL's catalog. Each is followed by the type of its rows, whose fields
//! are in the order of its columns.

use serde::Deserialize;

/// Who is connected, and what they could write.
pub const SESSION: &str = "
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
pub struct Session {
    pub database: String,
    pub role: String,
    pub search_path: Vec<String>,
    pub is_superuser: bool,
    pub can_write: bool,
    pub can_create: bool,
}

/// The tables and views that the role may read. Partitions are read through their parent. What an
/// extension owns, such as `pg_stat_statements`, is not data.
pub const RELATIONS: &str = "
    SELECT c.oid::int8, n.nspname::text, c.relname::text, c.relkind::text, c.reltuples::float8, d.description,
        c.relkind IN ('v', 'm', 'f')
            OR c.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE c.oid IN (inhrelid, inhparent))
    FROM pg_class c
    JOIN pg_namespace n ON n.oid = c.relnamespace
    LEFT JOIN pg_description d ON d.objoid = c.oid AND d.classoid = 'pg_class'::regclass AND d.objsubid = 0
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
      AND n.nspname !~ '^pg_|^information_schema$'
      AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
      AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
    ORDER BY 2, 3";

#[derive(Deserialize)]
pub struct Relation {
    pub id: u32,
    pub schema: String,
    pub name: String,
    pub kind: RelationKind,
    pub estimated_rows: f64,
    pub comment: Option<String>,
    /// It is a view or a foreign table, or shares rows with another table by inheritance.
    pub is_derived: bool,
}

#[derive(Deserialize)]
pub enum RelationKind {
    /// An ordinary table, a partitioned table or a materialized view.
    #[serde(rename = "r", alias = "p", alias = "m")]
    Stored,
    #[serde(rename = "v")]
    View,
    #[serde(rename = "f")]
    Foreign,
}

/// The columns of some relations. Each step of the recursion takes a domain or an array off a
/// column's type, and the last step is kept.
pub fn attributes(relation_ids: &[u32]) -> String {
    let ids = array_literal(relation_ids);
    format!("
        WITH RECURSIVE typed (relation, position, name, type, modifier, is_array, depth) AS (
            SELECT attrelid, attnum, attname::text, atttypid, atttypmod, false, 0
            FROM pg_attribute
            WHERE attrelid = ANY ({ids}) AND attnum > 0 AND NOT attisdropped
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
        ORDER BY relation, position, depth DESC")
}

#[derive(Deserialize)]
pub struct Attribute {
    pub relation: u32,
    pub name: String,
    pub base_type: String,
    pub is_enum: bool,
    pub is_array: bool,
    pub modifier: i32,
    pub comment: Option<String>,
}

/// The primary and foreign keys of some relations.
pub fn keys(relation_ids: &[u32]) -> String {
    let ids = array_literal(relation_ids);
    format!("
        SELECT conrelid::int8, nullif(confrelid, 0)::int8,
               ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey)
                     ORDER BY array_position(conkey, attnum)),
               ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = confrelid AND attnum = ANY (confkey)
                     ORDER BY array_position(confkey, attnum))
        FROM pg_constraint WHERE contype IN ('p', 'f') AND conrelid = ANY ({ids}) ORDER BY conname")
}

#[derive(Deserialize)]
pub struct Key {
    pub relation: u32,
    /// The relation that a foreign key refers to. It is `None` for a primary key.
    pub target: Option<u32>,
    pub columns: Vec<String>,
    pub references: Vec<String>,
}

/// Such as `'{1,2}'`.
fn array_literal(ids: &[u32]) -> String {
    let ids: Vec<_> = ids.iter().map(u32::to_string).collect();
    format!("'{{{}}}'", ids.join(","))
}
