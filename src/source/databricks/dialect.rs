//! The SQL of Databricks, which is Spark's, and what the guard must know of it.

use std::any::TypeId;
use std::sync::LazyLock;

use regex::Regex;
use sqlparser::ast::Expr;
use sqlparser::dialect::{DatabricksDialect, SparkSqlDialect};
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Token, Tokenizer};

use super::words::{ALLOWED_FUNCTIONS, RESERVED_WORDS};
use crate::domain::QueryError;
use crate::source::remote::errors::{ErrorClass, invalid, refused};
use crate::source::remote::grammar::enable;
use crate::source::remote::guard::GuardRules;
use crate::sql::{CaseFolding, DatePartSyntax, Dialect};

pub static DIALECT: Dialect = Dialect {
    name: "Databricks",
    advice: "In Databricks SQL, quote names with backticks and texts with single quotes, never with double quotes. \
        Cast text to STRING. Write date_format(day, 'yyyy-MM'). Double the backslashes of a pattern, and never write \
        r'…'. NULL sorts before the smallest value, unless you write NULLS LAST.",
    parser: &DatabricksGrammar,
    identifier_quote: '`',
    escape_string,
    text_type: "STRING",
    float_type: "DOUBLE",
    reserved_words: RESERVED_WORDS,
    case_folding: CaseFolding::AllNames,
    date_part_syntax: DatePartSyntax::Function,
    ascending: |key| format!("{key} NULLS LAST"),
    descending: |key| format!("{key} DESC"),
    row_number: "monotonically_increasing_id()",
    order_by_similarity: |column, text| format!("levenshtein(lower({column}), lower({text}))"),
    allowed_table_functions: &[
        "explode",
        "explode_outer",
        "inline",
        "posexplode",
        "range",
        "stack",
    ],
    ..Dialect::STANDARD
};

pub const GUARD_RULES: GuardRules = GuardRules {
    dialect: &DIALECT,
    allowed_functions: Some(ALLOWED_FUNCTIONS),
    // Databricks is not the Spark that the tests run on.
    renames_ctes: true,
    check_text,
    ..GuardRules::STANDARD
};

/// Some versions read `'O''Neil'` as two texts, and join them. Spark replaces `${env:HOME}` before it parses anything.
fn escape_string(text: &str) -> String {
    text.replace('\\', r"\\")
        .replace('\'', r"\'")
        .replace("${", r"$\{")
}

/// The escapes that give a character by its number, which the tokenizer does not read.
static NUMBERED_ESCAPE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\\([uU][0-9a-fA-F]{4}|[01][0-7]{2})").expect("a valid pattern"));

fn check_text(written: &str) -> Result<(), QueryError> {
    let tokens = Tokenizer::new(DIALECT.parser, written)
        .with_unescape(false)
        .tokenize();
    // The guard goes on to report a text that cannot be read.
    for token in tokens.unwrap_or_default() {
        match token {
            Token::Word(word) if word.value.contains("${") => {
                return Err(refused(
                    "A name may not hold ${, which the server would take for a variable.",
                ));
            }
            Token::SingleQuotedString(text)
                if NUMBERED_ESCAPE.is_match(&text.replace(r"\\", "")) =>
            {
                return Err(invalid(
                    ErrorClass::Parser,
                    "Write the character itself, and not its number after a backslash.",
                ));
            }
            _ => {}
        }
    }
    Ok(())
}

/// sqlparser's own grammar reads `'50\%'` as `50%`, which would change a LIKE, and has pipes, which the guard does not
/// follow.
#[derive(Debug)]
struct DatabricksGrammar;

impl sqlparser::dialect::Dialect for DatabricksGrammar {
    fn dialect(&self) -> TypeId {
        TypeId::of::<DatabricksDialect>()
    }

    fn is_identifier_start(&self, letter: char) -> bool {
        letter.is_alphabetic() || letter == '_'
    }

    fn is_identifier_part(&self, letter: char) -> bool {
        letter.is_alphanumeric() || letter == '_'
    }

    fn is_delimited_identifier_start(&self, letter: char) -> bool {
        letter == '`'
    }

    /// For `DIV`.
    fn parse_infix(
        &self,
        parser: &mut Parser,
        left: &Expr,
        precedence: u8,
    ) -> Option<Result<Expr, ParserError>> {
        SparkSqlDialect.parse_infix(parser, left, precedence)
    }

    enable!(
        allow_extract_custom,
        ignores_wildcard_escapes,
        supports_bang_not_operator,
        supports_filter_during_aggregation,
        supports_group_by_expr,
        supports_group_by_with_modifier,
        supports_lambda_functions,
        supports_long_type_as_bigint,
        supports_map_literal_with_angle_brackets,
        supports_nested_comments,
        supports_parens_around_table_factor,
        supports_select_wildcard_except,
        supports_string_literal_backslash_escape,
        supports_struct_literal,
        supports_table_versioning,
        supports_values_as_table_factor,
        supports_window_clause_named_window_reference,
    );
}
