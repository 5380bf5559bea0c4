//! The grammar of each database. sqlparser has none for Trino, and its generic one has strings that Trino lacks.

use sqlparser::dialect::{Dialect, PostgreSqlDialect};

use crate::source::remote::Product;

pub static POSTGRES: crate::sql::Dialect = crate::sql::Dialect {
    name: "PostgreSQL",
    parser: &PostgreSqlDialect {},
    ..crate::sql::Dialect::STANDARD
};
pub static TRINO: crate::sql::Dialect = crate::sql::Dialect {
    name: "Trino",
    parser: &TrinoDialect,
    ..crate::sql::Dialect::STANDARD
};

pub fn of(product: Product) -> &'static dyn Dialect {
    match product {
        Product::Postgres => &PostgreSqlDialect {},
        Product::Trino => &TrinoDialect,
    }
}

#[derive(Debug)]
struct TrinoDialect;

macro_rules! enable {
    ($($feature:ident),+ $(,)?) => {
        $(fn $feature(&self) -> bool {
            true
        })+
    };
}

impl Dialect for TrinoDialect {
    fn is_identifier_start(&self, letter: char) -> bool {
        letter.is_alphabetic() || letter == '_'
    }

    fn is_identifier_part(&self, letter: char) -> bool {
        letter.is_alphanumeric() || letter == '_'
    }

    fn is_delimited_identifier_start(&self, letter: char) -> bool {
        letter == '"'
    }

    enable!(
        allow_extract_custom,
        supports_array_typedef_with_parentheses,
        supports_comma_separated_trim,
        supports_filter_during_aggregation,
        supports_group_by_expr,
        supports_lambda_functions,
        supports_map_typedef_with_parentheses,
        supports_match_recognize,
        supports_numeric_literal_underscores,
        supports_parens_around_table_factor,
        supports_table_versioning,
        supports_unicode_string_literal,
        supports_window_clause_named_window_reference,
    );
}
