//! DuckDB's dialect. It is here, and not with its engine, because reading files needs it too.

use sqlparser::dialect::DuckDbDialect;

use super::dialect::{DatePartSyntax, Dialect};

pub static DUCKDB: Dialect = Dialect {
    name: "DuckDB",
    parser: &DuckDbDialect,
    date_part_syntax: DatePartSyntax::Function,
    compares_dates_with_text: true,
    order_by_similarity,
};

fn order_by_similarity(column: &str, text: &str) -> String {
    format!(
        "-jaro_winkler_similarity(lower(strip_accents({column})), lower(strip_accents({text})))"
    )
}
