//! Decides whether a query may run, from the tree that DuckDB's own parser makes of it.
//!
//! A second parser could disagree with the engine about where a string ends, so none has a say in the decision.

use duckdb::Connection;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::errors::{failed, failed_to_prepare, refused};
use crate::domain::{QueryError, Schema};
use crate::source::caps::check_sql_length;
use crate::source::errors::{EMPTY_QUERY, NUL_CHARACTER, SEVERAL_STATEMENTS, write_refusal};
use crate::sql::DUCKDB;
use crate::sql::statement::refusal_reason;

/// Every kind of node, other than an expression, that only reads.
const READING_NODES: &[&str] = &[
    "SELECT_NODE",
    "SET_OPERATION_NODE",
    "RECURSIVE_CTE_NODE",
    "BASE_TABLE",
    "TABLE_FUNCTION",
    "SHOW_REF",
    "SUBQUERY",
    "JOIN",
    "PIVOT",
    "EXPRESSION_LIST",
    "EMPTY",
    "LIMIT_MODIFIER",
    "LIMIT_PERCENT_MODIFIER",
    "ORDER_MODIFIER",
    "DISTINCT_MODIFIER",
    "ORDER_DEFAULT",
    "ASCENDING",
    "DESCENDING",
];

/// The catalogs and schemas that a query may name for a loaded table. Empty means that it names none.
const DATA_CATALOGS: &[&str] = &["", "memory"];
const DATA_SCHEMAS: &[&str] = &["", "main", "memory"];
/// The same for a CTE. `recurring.name` is all that a recursive CTE has produced so far.
const CTE_SCHEMAS: &[&str] = &["", "recurring"];
/// How the name of each attached DuckDB file starts.
const ATTACHED_FILE_PREFIX: &str = "file_";
/// The subjects that the parser gives to `SHOW TABLES` and `SHOW ALL TABLES`.
const SHOW_TABLES_SUBJECTS: &[&str] = &["\"tables\"", "__show_tables_expanded"];

pub struct Checked {
    /// The outermost LIMIT, when it is a plain number.
    pub limit: Option<usize>,
    /// The names of the loaded tables that it reads.
    pub tables: Vec<String>,
    pub tree: Value,
}

pub fn check(connection: &Connection, sql: &str, schema: &Schema) -> Result<Checked, QueryError> {
    check_sql_length(sql)?;
    if sql.contains('\0') {
        return Err(refused(NUL_CHARACTER));
    }
    let tree = parse(connection, sql)?;
    if tree["error"] != false {
        return Err(parse_error(&tree, sql));
    }
    let statement = match tree["statements"].as_array().map(Vec::as_slice) {
        Some([statement]) => statement,
        Some([_, _, ..]) => return Err(refused(SEVERAL_STATEMENTS)),
        Some([]) | None => return Err(refused(EMPTY_QUERY)),
    };
    let mut checker = TreeChecker {
        schema,
        ctes: Vec::new(),
        tables: Vec::new(),
    };
    checker.visit(statement)?;
    check_no_parameter(statement)?;
    Ok(Checked {
        limit: limit(&statement["node"]),
        tables: checker.tables,
        tree,
    })
}

pub fn parse(connection: &Connection, sql: &str) -> Result<Value, QueryError> {
    const SERIALIZE: &str =
        "SELECT json_serialize_sql(?::VARCHAR, skip_null := true, skip_empty := true)";
    let mut statement = connection.prepare_cached(SERIALIZE).map_err(failed)?;
    let json: String = statement
        .query_row([sql], |row| row.get(0))
        .map_err(failed)?;
    let mut reader = serde_json::Deserializer::from_str(&json);
    // DuckDB has already limited the depth, and serde's own limit would refuse a sum of forty columns.
    reader.disable_recursion_limit();
    Value::deserialize(&mut reader).map_err(failed)
}

/// DuckDB gives no tree for a syntax error, nor for a statement that is not a SELECT.
fn parse_error(tree: &Value, sql: &str) -> QueryError {
    if tree["error_type"] == "parser"
        && let Some(message) = tree["error_message"].as_str()
    {
        return failed_to_prepare(format!("Parser Error: {message}"));
    }
    refused(refusal_reason(sql))
}

fn limit(node: &Value) -> Option<usize> {
    let modifier = node["modifiers"]
        .as_array()?
        .iter()
        .find(|modifier| modifier["type"] == "LIMIT_MODIFIER")?;
    modifier["limit"]["literal"]["text"].as_str()?.parse().ok()
}

type Node = Map<String, Value>;

/// A field of a node, which is empty if it is absent.
fn text<'a>(node: &'a Node, key: &str) -> &'a str {
    node.get(key).and_then(Value::as_str).unwrap_or_default()
}

/// DuckDB ignores the case of names.
pub fn is_listed(name: &str, names: &[&str]) -> bool {
    names.iter().any(|other| other.eq_ignore_ascii_case(name))
}

struct TreeChecker<'a> {
    schema: &'a Schema,
    /// The CTEs in scope. One that is out of scope must not let a system view of the same name through.
    ctes: Vec<&'a str>,
    tables: Vec<String>,
}

impl<'a> TreeChecker<'a> {
    fn visit(&mut self, tree: &'a Value) -> Result<(), QueryError> {
        match tree {
            Value::Array(items) => items.iter().try_for_each(|item| self.visit(item)),
            Value::Object(node) => {
                let outer_cte_count = self.ctes.len();
                self.check_node(node)?;
                self.visit_children(node)?;
                self.ctes.truncate(outer_cte_count);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn visit_children(&mut self, node: &'a Node) -> Result<(), QueryError> {
        // Each CTE comes into scope after its own definition.
        if let Some(cte_map) = node.get("cte_map") {
            for cte in cte_map["map"].as_array().into_iter().flatten() {
                self.visit(cte)?;
                self.ctes.extend(cte["key"].as_str());
            }
        }

        let is_recursive_cte = text(node, "type") == "RECURSIVE_CTE_NODE";
        let mut recursive_side = None;
        for (key, child) in node {
            match key.as_str() {
                "cte_map" => {}
                "right" if is_recursive_cte => recursive_side = Some(child),
                _ => self.visit(child)?,
            }
        }

        // Only the right side of a recursive CTE sees the CTE itself.
        if let Some(side) = recursive_side {
            self.ctes.push(text(node, "cte_name"));
            self.visit(side)?;
        }
        Ok(())
    }

    fn check_node(&mut self, node: &Node) -> Result<(), QueryError> {
        let is_expression = node.contains_key("class");
        if is_expression {
            return check_expression(node);
        }
        match text(node, "type") {
            "BASE_TABLE" => self.check_table(node),
            "SHOW_REF" => self.check_show(node),
            "TABLE_FUNCTION" => self.check_table_function(node),
            kind if kind.is_empty() || READING_NODES.contains(&kind) => Ok(()),
            kind => Err(refused(write_refusal(kind.trim_end_matches("_QUERY_NODE")))),
        }
    }

    fn check_table(&mut self, node: &Node) -> Result<(), QueryError> {
        let catalog = text(node, "catalog_name");
        let schema = text(node, "schema_name");
        let table = text(node, "table_name");

        let is_cte = is_listed(schema, CTE_SCHEMAS) && is_listed(table, &self.ctes);
        let is_data = is_listed(catalog, DATA_CATALOGS)
            && is_listed(schema, DATA_SCHEMAS)
            && self.schema.table(table).is_some();
        if is_data && !is_cte {
            self.tables
                .extend(self.schema.table(table).map(|table| table.name.clone()));
        }
        if is_cte || is_data || schema.eq_ignore_ascii_case("information_schema") {
            return Ok(());
        }

        let name = if schema.is_empty() {
            table.to_owned()
        } else {
            format!("{schema}.{table}")
        };
        Err(refused(DUCKDB.no_such_table(self.schema, &name)))
    }

    fn check_table_function(&self, node: &Node) -> Result<(), QueryError> {
        let name = node
            .get("function")
            .and_then(|function| function["function_name"].as_str())
            .unwrap_or_default();
        if is_listed(name, DUCKDB.allowed_table_functions) {
            return Ok(());
        }
        let tables = DUCKDB.tables_like(self.schema, "");
        Err(refused(format!(
            "The table function {name} is not allowed. {tables}"
        )))
    }

    /// DESCRIBE and SUMMARIZE hold a query, which is checked like any other. SHOW can also print a setting.
    fn check_show(&self, node: &Node) -> Result<(), QueryError> {
        let subject = text(node, "table_name");
        let is_about_data = node.contains_key("query")
            || is_listed(subject, SHOW_TABLES_SUBJECTS)
            || self.schema.table(subject).is_some();
        if is_about_data {
            Ok(())
        } else {
            Err(refused("SHOW is allowed for tables only. Try SHOW TABLES."))
        }
    }
}

/// A query is itself run as a parameter, and one of its own would take that value.
pub fn check_no_parameter(tree: &Value) -> Result<(), QueryError> {
    match tree {
        Value::Object(node) if text(node, "class") == "PARAMETER" => Err(failed(
            "Invalid Input Error: A parameter, such as ? or $name, has no value here. Write the value itself.",
        )),
        Value::Object(node) => node.values().try_for_each(check_no_parameter),
        Value::Array(items) => items.iter().try_for_each(check_no_parameter),
        _ => Ok(()),
    }
}

fn check_expression(node: &Node) -> Result<(), QueryError> {
    let function = text(node, "function_name");
    // The macros of an attached file could read its other tables.
    let is_from_attached_file =
        is_attached_file(text(node, "catalog")) || is_attached_file(text(node, "schema"));
    if is_from_attached_file || is_listed(function, DUCKDB.refused_functions) {
        return Err(refused(format!(
            "The function {function} is not allowed: it reaches beyond the data."
        )));
    }
    Ok(())
}

fn is_attached_file(qualifier: &str) -> bool {
    qualifier.to_lowercase().starts_with(ATTACHED_FILE_PREFIX)
}
