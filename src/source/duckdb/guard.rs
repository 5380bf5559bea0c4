//! Decides whether a query may run, from the tree that DuckDB's own parser makes of it.
//!
//! A second parser could disagree with the engine about where a string ends, so none has a say in the decision.

use duckdb::Connection;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{failed, invalid};
use crate::domain::{QueryError, QueryErrorKind, Schema};
use crate::sql::statement::refusal_reason;

const MAX_SQL_BYTES: usize = 100_000;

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

/// The others reach files, settings or logs, or take SQL as a string, which would pass unchecked.
const TABLE_FUNCTIONS: &[&str] = &[
    "range",
    "generate_series",
    "unnest",
    "repeat",
    "json_each",
    "json_tree",
];

/// Scalar functions that reveal the server's settings or change its state, even in a read-only transaction.
const REFUSED_FUNCTIONS: &[&str] = &[
    "current_setting",
    "getenv",
    "getvariable",
    "json_serialize_plan",
    "nextval",
    "pg_get_viewdef",
    "setseed",
    "setval",
    "stats",
    "write_log",
];

pub struct Checked {
    /// The outermost LIMIT, when it is a plain number.
    pub limit: Option<usize>,
}

pub fn check(connection: &Connection, sql: &str, schema: &Schema) -> Result<Checked, QueryError> {
    if sql.len() > MAX_SQL_BYTES {
        return Err(refused(format!(
            "The query is longer than {MAX_SQL_BYTES} bytes. Shorten it."
        )));
    }
    if sql.contains('\0') {
        return Err(refused("The query holds a NUL character. Remove it."));
    }
    let tree = parse(connection, sql)?;
    if tree["error"] != false {
        return Err(
            match (tree["error_type"].as_str(), tree["error_message"].as_str()) {
                (Some("parser"), Some(message)) => invalid(format!("Parser Error: {message}")),
                _ => refused(refusal_reason(sql)),
            },
        );
    }
    match tree["statements"].as_array().map(Vec::as_slice) {
        Some([statement]) => {
            Walk {
                schema,
                ctes: Vec::new(),
            }
            .visit(statement)?;
            Ok(Checked {
                limit: limit(&statement["node"]),
            })
        }
        Some([_, _, ..]) => Err(refused(
            "Only one statement may run at a time. Send a single SELECT.",
        )),
        _ => Err(refused("The query is empty. Send a SELECT.")),
    }
}

fn parse(connection: &Connection, sql: &str) -> Result<Value, QueryError> {
    let json: String = connection
        .prepare_cached(
            "SELECT json_serialize_sql(?::VARCHAR, skip_null := true, skip_empty := true)",
        )
        .and_then(|mut statement| statement.query_row([sql], |row| row.get(0)))
        .map_err(failed)?;
    let mut reader = serde_json::Deserializer::from_str(&json);
    // DuckDB has already bounded the depth, and serde's own bound would refuse a sum of forty columns.
    reader.disable_recursion_limit();
    Value::deserialize(&mut reader).map_err(failed)
}

fn limit(node: &Value) -> Option<usize> {
    let modifier = node["modifiers"]
        .as_array()?
        .iter()
        .find(|modifier| modifier["type"] == "LIMIT_MODIFIER")?;
    modifier["limit"]["literal"]["text"].as_str()?.parse().ok()
}

fn refused(reason: impl Into<String>) -> QueryError {
    QueryError::new(QueryErrorKind::Refused, reason)
}

type Node = Map<String, Value>;

fn text<'a>(node: &'a Node, key: &str) -> &'a str {
    node.get(key).and_then(Value::as_str).unwrap_or_default()
}

fn is_among(name: &str, names: &[&str]) -> bool {
    names.iter().any(|other| other.eq_ignore_ascii_case(name))
}

struct Walk<'a> {
    schema: &'a Schema,
    /// The CTEs in scope. One that is out of scope must not vouch for a system view of the same name.
    ctes: Vec<&'a str>,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, tree: &'a Value) -> Result<(), QueryError> {
        match tree {
            Value::Array(items) => items.iter().try_for_each(|item| self.visit(item)),
            Value::Object(node) => {
                let outer_scope = self.ctes.len();
                self.check_node(node)?;
                self.visit_children(node)?;
                self.ctes.truncate(outer_scope);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn visit_children(&mut self, node: &'a Node) -> Result<(), QueryError> {
        if let Some(cte_map) = node.get("cte_map") {
            for cte in cte_map["map"].as_array().into_iter().flatten() {
                self.visit(cte)?;
                self.ctes.extend(cte["key"].as_str());
            }
        }
        // Only the right side of a recursive CTE sees the CTE itself.
        let recursive_side = node
            .get("right")
            .filter(|_| text(node, "type") == "RECURSIVE_CTE_NODE");
        for (key, child) in node {
            if key != "cte_map" && (key != "right" || recursive_side.is_none()) {
                self.visit(child)?;
            }
        }
        if let Some(side) = recursive_side {
            self.ctes.push(text(node, "cte_name"));
            self.visit(side)?;
        }
        Ok(())
    }

    fn check_node(&self, node: &Node) -> Result<(), QueryError> {
        let is_expression = node.contains_key("class");
        if is_expression {
            let function = text(node, "function_name");
            // The macros of an attached file could read its other tables.
            let is_foreign = [text(node, "catalog"), text(node, "schema")]
                .iter()
                .any(|name| name.to_lowercase().starts_with("file_"));
            if is_among(function, REFUSED_FUNCTIONS) || is_foreign {
                return Err(refused(format!(
                    "The function {function} is not allowed: it reaches beyond the data."
                )));
            }
            return Ok(());
        }
        match text(node, "type") {
            "BASE_TABLE" => self.check_table(node),
            "SHOW_REF" => self.check_show(node),
            "TABLE_FUNCTION" => match node
                .get("function")
                .and_then(|function| function["function_name"].as_str())
            {
                Some(function) if is_among(function, TABLE_FUNCTIONS) => Ok(()),
                function => Err(refused(format!(
                    "The table function {} is not allowed. {}",
                    function.unwrap_or_default(),
                    self.schema.tables_like("")
                ))),
            },
            kind if kind.is_empty() || READING_NODES.contains(&kind) => Ok(()),
            kind => {
                let kind = kind.trim_end_matches("_QUERY_NODE");
                Err(refused(format!(
                    "{kind} is not allowed: the data is read-only. Send a SELECT."
                )))
            }
        }
    }

    fn check_table(&self, node: &Node) -> Result<(), QueryError> {
        let (schema, table) = (text(node, "schema_name"), text(node, "table_name"));
        let is_cte = is_among(schema, &["", "recurring"]) && is_among(table, &self.ctes);
        let is_ours = is_among(text(node, "catalog_name"), &["", "memory"])
            && is_among(schema, &["", "main", "memory"]);
        let is_data = is_ours && self.schema.table(table).is_some();
        if is_cte || is_data || is_among(schema, &["information_schema"]) {
            return Ok(());
        }
        let name = if schema.is_empty() {
            table.to_owned()
        } else {
            format!("{schema}.{table}")
        };
        Err(refused(self.schema.no_such_table(&name)))
    }

    /// DESCRIBE and SUMMARIZE hold a query, which is checked like any other. SHOW can also print a setting.
    fn check_show(&self, node: &Node) -> Result<(), QueryError> {
        let subject = text(node, "table_name");
        let is_about_data = node.contains_key("query")
            || is_among(subject, &["\"tables\"", "__show_tables_expanded"])
            || self.schema.table(subject).is_some();
        if is_about_data {
            Ok(())
        } else {
            Err(refused("SHOW is allowed for tables only. Try SHOW TABLES."))
        }
    }
}
