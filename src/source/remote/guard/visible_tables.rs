//! The tables that a query may read. To the guard, no other table exists.

use crate::domain::{Column, QueryError};
use crate::source::remote::errors::refused;
use crate::source::remote::tables::{Catalog, RemoteTable};
use crate::sql::Dialect;

const MAX_LISTED_TABLES: usize = 50;

pub struct VisibleTables {
    catalog: String,
    tables: Vec<VisibleTable>,
}

pub struct VisibleTable {
    /// Its name in the schema that the model sees.
    pub shown_name: String,
    /// As SQL that can mean no CTE.
    pub qualified_name: String,
    pub columns: Vec<Column>,
    schema: String,
    name: String,
    is_in_default_schema: bool,
    /// How an error tells the model to write it.
    sql_name: String,
}

impl VisibleTables {
    pub fn new(catalog: &Catalog, dialect: &Dialect) -> Self {
        let tables = catalog.tables.iter();
        Self {
            catalog: catalog.name.clone(),
            tables: tables
                .map(|table| VisibleTable::new(table, dialect))
                .collect(),
        }
    }

    /// The parts of the name must already be in the case in which the server will look them up.
    pub fn find(&self, name_parts: &[String]) -> Option<&VisibleTable> {
        self.tables
            .iter()
            .find(|table| self.refers_to(name_parts, table))
    }

    pub fn no_such_table(&self, name_parts: &[String]) -> QueryError {
        refused(format!(
            "The table {} does not exist. The tables are: {}.",
            name_parts.join("."),
            self.list()
        ))
    }

    fn refers_to(&self, name_parts: &[String], table: &VisibleTable) -> bool {
        match name_parts {
            [name] => table.is_in_default_schema && table.name == *name,
            [schema, name] => table.schema == *schema && table.name == *name,
            [catalog, schema, name] => {
                self.catalog == *catalog && table.schema == *schema && table.name == *name
            }
            _ => false,
        }
    }

    fn list(&self) -> String {
        let listed = self.tables.iter().take(MAX_LISTED_TABLES);
        let names: Vec<_> = listed.map(|table| table.sql_name.as_str()).collect();
        let mut list = names.join(", ");
        if self.tables.len() > MAX_LISTED_TABLES {
            list += " and others";
        }
        list
    }
}

impl VisibleTable {
    fn new(table: &RemoteTable, dialect: &Dialect) -> Self {
        let is_capital = |letter: char| letter.is_ascii_uppercase();
        let sql_name = if table.description.name.contains(is_capital) {
            table.qualified_name(dialect)
        } else {
            dialect.table_name(&table.description)
        };
        Self {
            shown_name: table.description.name.clone(),
            qualified_name: table.qualified_name(dialect),
            columns: table
                .description
                .columns
                .iter()
                .map(|described| described.column.clone())
                .collect(),
            schema: table.schema.clone(),
            name: table.name.clone(),
            is_in_default_schema: table.is_in_default_schema(),
            sql_name,
        }
    }
}
