//! Opens a DuckDB file in place, and lists its tables with their keys and comments.

use std::path::Path;

use duckdb::{Connection, Row};

use super::absolute;
use crate::domain::{Column, ColumnSchema, ForeignKey, TableSchema, random_id};
use crate::import::Result;
use crate::import::problem::file_problem;
use crate::sql::DUCKDB;

/// A table or a view of an attached file.
pub struct AttachedTable {
    /// Its full name, as SQL.
    pub sql_name: String,
    /// Its name, keys and comments. Only the columns that have a comment are listed.
    pub schema: TableSchema,
}

/// The file ends up attached under a name that no catalogue view shows.
pub fn attach(connection: &Connection, path: &Path) -> Result<Vec<AttachedTable>> {
    let file = DUCKDB.literal(&absolute(path));
    let catalog = format!("file_{}", random_id());
    let attach = format!("ATTACH {file} AS {catalog} (TYPE duckdb, READ_ONLY)");
    connection.execute_batch(&attach).map_err(file_problem)?;
    let tables = describe(connection, &catalog).map_err(file_problem)?;
    let hide = format!(
        "DETACH {catalog}; ATTACH {file} AS {catalog} (TYPE duckdb, READ_ONLY, HIDDEN true)"
    );
    connection.execute_batch(&hide).map_err(file_problem)?;
    Ok(tables)
}

fn describe(connection: &Connection, catalog: &str) -> duckdb::Result<Vec<AttachedTable>> {
    let mut tables = list_tables(connection, catalog)?;
    add_keys(connection, catalog, &mut tables)?;
    add_column_comments(connection, catalog, &mut tables)?;
    Ok(tables)
}

fn list_tables(connection: &Connection, catalog: &str) -> duckdb::Result<Vec<AttachedTable>> {
    let mut statement = connection.prepare(
        "SELECT schema_name, table_name, comment, false AS is_view FROM duckdb_tables() WHERE database_name = $1
         UNION ALL
         SELECT schema_name, view_name, comment, true FROM duckdb_views() WHERE database_name = $1 AND NOT internal",
    )?;
    let mut rows = statement.query([catalog])?;
    let mut tables = Vec::new();
    while let Some(row) = rows.next()? {
        let schema = DUCKDB.quoted_identifier(&row.get::<_, String>("schema_name")?);
        let table = DUCKDB.quoted_identifier(&row.get::<_, String>("table_name")?);
        tables.push(AttachedTable {
            sql_name: format!("{catalog}.{schema}.{table}"),
            schema: TableSchema {
                name: flat_name(row, "table_name")?,
                comment: row.get("comment")?,
                is_derived: row.get("is_view")?,
                ..TableSchema::default()
            },
        });
    }
    Ok(tables)
}

fn add_keys(
    connection: &Connection,
    catalog: &str,
    tables: &mut [AttachedTable],
) -> duckdb::Result<()> {
    let mut statement = connection.prepare(
        "SELECT schema_name, table_name, referenced_table, constraint_type = 'PRIMARY KEY' AS is_primary,
             to_json(constraint_column_names) AS key_columns, to_json(referenced_column_names) AS referenced_columns
         FROM duckdb_constraints() WHERE database_name = $1 AND constraint_type IN ('PRIMARY KEY', 'FOREIGN KEY')",
    )?;
    let mut rows = statement.query([catalog])?;
    while let Some(row) = rows.next()? {
        let Some(table) = table_of(row, tables)? else {
            continue;
        };
        let columns = names_in(row, "key_columns")?;
        if row.get("is_primary")? {
            table.primary_key = columns;
        } else {
            table.foreign_keys.push(ForeignKey {
                columns,
                table: flat_name(row, "referenced_table")?,
                references: names_in(row, "referenced_columns")?,
            });
        }
    }
    Ok(())
}

fn add_column_comments(
    connection: &Connection,
    catalog: &str,
    tables: &mut [AttachedTable],
) -> duckdb::Result<()> {
    let mut statement = connection.prepare(
        "SELECT schema_name, table_name, column_name, comment
         FROM duckdb_columns() WHERE database_name = $1 AND comment IS NOT NULL",
    )?;
    let mut rows = statement.query([catalog])?;
    while let Some(row) = rows.next()? {
        if let Some(table) = table_of(row, tables)? {
            table.columns.push(ColumnSchema {
                column: Column {
                    name: row.get("column_name")?,
                    sql_type: String::new(),
                },
                range: None,
                discreet_type: None,
                comment: row.get("comment")?,
            });
        }
    }
    Ok(())
}

/// The table that a row of the catalogue is about.
fn table_of<'a>(
    row: &Row,
    tables: &'a mut [AttachedTable],
) -> duckdb::Result<Option<&'a mut TableSchema>> {
    let name = flat_name(row, "table_name")?;
    let mut schemas = tables.iter_mut().map(|table| &mut table.schema);
    Ok(schemas.find(|schema| schema.name == name))
}

/// The table that is named in `column`. All tables end up in one schema, so `sales.orders` gives `sales_orders`.
fn flat_name(row: &Row, column: &str) -> duckdb::Result<String> {
    let schema: String = row.get("schema_name")?;
    let table: String = row.get(column)?;
    if schema == "main" {
        Ok(table)
    } else {
        Ok(format!("{schema}_{table}"))
    }
}

fn names_in(row: &Row, column: &str) -> duckdb::Result<Vec<String>> {
    let json: String = row.get(column)?;
    Ok(serde_json::from_str(&json).unwrap_or_default())
}
