//! DuckDB's dialect. It is here, and not with its engine, because reading files needs it too.

use sqlparser::dialect::DuckDbDialect;

use super::dialect::{CaseFolding, DatePartSyntax, Dialect};

pub static DUCKDB: Dialect = Dialect {
    name: "DuckDB",
    parser: &DuckDbDialect,
    case_folding: CaseFolding::AllNames,
    date_part_syntax: DatePartSyntax::Function,
    compares_dates_with_text: true,
    descending: |key| format!("{key} DESC"),
    order_by_similarity,
    allowed_table_functions: ALLOWED_TABLE_FUNCTIONS,
    refused_functions: REFUSED_FUNCTIONS,
    ..Dialect::STANDARD
};

/// The others reach files, settings or logs, or take SQL as a string, which would run unchecked.
const ALLOWED_TABLE_FUNCTIONS: &[&str] = &[
    "range",
    "generate_series",
    "unnest",
    "repeat",
    "json_each",
    "json_tree",
];

/// These reveal the engine's settings or change its state, even in a read-only transaction.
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

fn order_by_similarity(column: &str, text: &str) -> String {
    format!(
        "-jaro_winkler_similarity(lower(strip_accents({column})), lower(strip_accents({text})))"
    )
}
