//! Rewrites a query so that it reads only the rows that its filters allow.
//!
//! Each filtered table becomes a CTE of the same name, around the whole query. So DuckDB itself decides what a name
//! means, and one that is not the query's own CTE can only mean the filtered rows. A name with a schema in front would
//! pass over that CTE, so it is rewritten in the tree.

use std::collections::BTreeSet;

use duckdb::Connection;
use serde_json::{Value, json};

use super::guard::{self, Checked};
use crate::domain::{QueryError, Schema};
use crate::source::filters::{RowFilter, RowFilters, cannot_be_filtered, closed_table};
use crate::sql::DUCKDB;

/// The others may quote the definition of a view or a constraint.
const OPEN_SYSTEM_VIEWS: &[&str] = &["tables", "columns"];
const DATA_QUALIFIERS: &[&str] = &["main", "memory"];

/// `checked` is what the guard made of `sql`.
pub fn apply(
    connection: &Connection,
    sql: &str,
    checked: &Checked,
    schema: &Schema,
    filters: &RowFilters,
) -> Result<String, QueryError> {
    if let Some(closed) = checked.tables.iter().find(|table| filters.is_closed(table)) {
        return Err(closed_table(closed));
    }
    let mut tree = checked.tree.clone();
    let mut references = References {
        schema,
        filters,
        filtered: BTreeSet::new(),
        has_rewritten: false,
    };
    references.visit(&mut tree)?;
    if references.filtered.is_empty() {
        return Ok(sql.into());
    }
    let sql = match references.has_rewritten {
        true => written_again(connection, &tree)?,
        false => sql.to_owned(),
    };

    let (mut rows, mut shadows) = (Vec::new(), Vec::new());
    for table in references.filtered {
        let condition = match filters.of(table) {
            Some(RowFilter::Where(condition)) => condition,
            _ => "false",
        };
        if condition.contains(['?', '$']) {
            guard::check_no_parameter(&guard::parse(connection, &format!("SELECT {condition}"))?)?;
        }
        let [name, private] =
            [table, &private_name(table)].map(|name| DUCKDB.quoted_identifier(name));
        // Nothing is pushed down through an OFFSET, so no expression of the query meets a hidden row.
        rows.push(format!(
            "{private} AS MATERIALIZED (FROM memory.main.{name} WHERE {condition} OFFSET 0)"
        ));
        shadows.push(format!("{name} AS NOT MATERIALIZED (FROM {private})"));
    }
    // The conditions are outside the shadows and the query, so neither can change what a name means in them.
    Ok(format!(
        "WITH {} FROM (WITH {} FROM query({}))",
        rows.join(", "),
        shadows.join(", "),
        DUCKDB.literal(&sql)
    ))
}

fn private_name(table: &str) -> String {
    format!("rows of {table}")
}

/// The text of a tree that was rewritten. It is parsed again, and refused unless it gives that very tree.
fn written_again(connection: &Connection, tree: &Value) -> Result<String, QueryError> {
    let sql: String = connection
        .query_row(
            "SELECT json_deserialize_sql(?::JSON)",
            [tree.to_string()],
            |row| row.get(0),
        )
        .map_err(|_| cannot_be_filtered("this query"))?;
    if without_locations(guard::parse(connection, &sql)?) != without_locations(tree.clone()) {
        return Err(cannot_be_filtered(
            "this query while its tables have a schema in front",
        ));
    }
    Ok(sql)
}

fn without_locations(mut tree: Value) -> Value {
    let mut pending = vec![&mut tree];
    while let Some(node) = pending.pop() {
        match node {
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => {
                fields.retain(|key, _| !key.starts_with("query_location"));
                pending.extend(fields.values_mut());
            }
            _ => {}
        }
    }
    tree
}

struct References<'a> {
    schema: &'a Schema,
    filters: &'a RowFilters,
    /// The filtered tables whose names the query uses, even for a CTE.
    filtered: BTreeSet<&'a str>,
    has_rewritten: bool,
}

impl<'a> References<'a> {
    fn visit(&mut self, node: &mut Value) -> Result<(), QueryError> {
        match node["type"].as_str() {
            Some("BASE_TABLE" | "SHOW_REF") => self.visit_table(node)?,
            Some("COLUMN_REF") => self.visit_column(node),
            _ => {}
        }
        match node {
            Value::Array(items) => items.iter_mut().try_for_each(|item| self.visit(item)),
            Value::Object(fields) => fields.values_mut().try_for_each(|field| self.visit(field)),
            _ => Ok(()),
        }
    }

    fn filtered_table(&self, name: &Value) -> Option<&'a str> {
        let table = self.schema.table(name.as_str()?)?;
        self.filters.of(&table.name).map(|_| table.name.as_str())
    }

    fn visit_table(&mut self, node: &mut Value) -> Result<(), QueryError> {
        let name = node["table_name"].clone();
        if is_one_of(&node["schema_name"], &["information_schema"])
            && !is_one_of(&name, OPEN_SYSTEM_VIEWS)
        {
            return Err(cannot_be_filtered("this view of information_schema"));
        }
        let Some(table) = self.filtered_table(&name) else {
            return Ok(());
        };
        self.filtered.insert(table);
        let is_bare = node["qualified_name"]["path"]
            .as_array()
            .is_some_and(|path| path.len() == 1);
        if is_bare || is_one_of(&node["schema_name"], &["recurring"]) {
            return Ok(());
        }
        if let Some(fields) = node.as_object_mut() {
            fields.retain(|key, _| key != "schema_name" && key != "catalog_name");
            fields.entry("alias").or_insert(name);
        }
        node["table_name"] = private_name(table).into();
        node["qualified_name"] = json!({"path": [private_name(table)]});
        self.has_rewritten = true;
        Ok(())
    }

    /// `main.sales.amount` becomes `sales.amount`.
    fn visit_column(&mut self, node: &mut Value) {
        let Some(names) = node["column_names"].as_array_mut() else {
            return;
        };
        let qualifiers = names
            .iter()
            .take_while(|name| is_one_of(name, DATA_QUALIFIERS))
            .count();
        if let [table, _column, ..] = &names[qualifiers..]
            && qualifiers > 0
            && self.filtered_table(table).is_some()
        {
            names.drain(..qualifiers);
            self.has_rewritten = true;
        }
    }
}

fn is_one_of(name: &Value, names: &[&str]) -> bool {
    name.as_str()
        .is_some_and(|name| guard::is_listed(name, names))
}
