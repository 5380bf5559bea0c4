//! PostgreSQL's SQL, and what the guard must know of it.

use sqlparser::dialect::PostgreSqlDialect;

use crate::source::remote::guard::GuardRules;
use crate::sql::{CaseFolding, Dialect};

pub static DIALECT: Dialect = Dialect {
    name: "PostgreSQL",
    parser: &PostgreSqlDialect {},
    case_folding: CaseFolding::UnquotedNames,
    allowed_table_functions: ALLOWED_TABLE_FUNCTIONS,
    // Scalar functions are judged against the server's own catalog instead: see `functions`.
    refused_functions: &[],
    ..Dialect::STANDARD
};

pub const GUARD_RULES: GuardRules = GuardRules {
    dialect: &DIALECT,
    fence: "OFFSET 0",
    builtin_schema: Some("pg_catalog"),
    is_refused_type: is_catalog_type,
    implicit_calls: &["user"],
    ..GuardRules::STANDARD
};

/// These only unfold their arguments.
#[rustfmt::skip]
const ALLOWED_TABLE_FUNCTIONS: &[&str] = &[
    "generate_series", "generate_subscripts", "unnest", "string_to_table", "regexp_matches",
    "regexp_split_to_table", "json_array_elements", "json_array_elements_text", "json_each",
    "json_each_text", "json_object_keys", "json_to_record", "json_to_recordset",
    "jsonb_array_elements", "jsonb_array_elements_text", "jsonb_each", "jsonb_each_text",
    "jsonb_object_keys", "jsonb_path_query", "jsonb_to_record", "jsonb_to_recordset",
];

/// These types turn numbers into the names of tables and roles, hidden ones included.
#[rustfmt::skip]
pub const CATALOG_TYPES: &[&str] = &[
    "aclitem", "regclass", "regcollation", "regdatabase", "regnamespace", "regoper", "regoperator", "regproc",
    "regprocedure", "regrole", "regtype",
];

/// The name of an array type is that of its items, with an underscore in front.
fn is_catalog_type(name: &str) -> bool {
    CATALOG_TYPES.contains(&name.trim_start_matches('_'))
}
