//! Trino's SQL, and what the guard must know of it.

use crate::source::remote::grammar::enable;
use crate::source::remote::guard::GuardRules;
use crate::sql::{CaseFolding, Dialect};

pub static DIALECT: Dialect = Dialect {
    name: "Trino",
    parser: &TrinoGrammar,
    case_folding: CaseFolding::AllNames,
    allowed_table_functions: &["unnest"],
    ..Dialect::STANDARD
};

pub const GUARD_RULES: GuardRules = GuardRules {
    dialect: &DIALECT,
    ..GuardRules::STANDARD
};

/// sqlparser has no grammar for Trino, and its generic one has kinds of string that Trino lacks.
#[derive(Debug)]
struct TrinoGrammar;

impl sqlparser::dialect::Dialect for TrinoGrammar {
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
