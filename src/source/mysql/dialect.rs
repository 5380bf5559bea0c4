//! MySQL's SQL, and what the guard must know of it.

use sqlparser::dialect::MySqlDialect;
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, Tokenizer, Whitespace};

use super::words::{ALLOWED_FUNCTIONS, RESERVED_WORDS};
use crate::domain::QueryError;
use crate::source::remote::errors::refused;
use crate::source::remote::guard::GuardRules;
use crate::sql::{CaseFolding, DatePartSyntax, Dialect};

pub static DIALECT: Dialect = Dialect {
    name: "MySQL",
    advice: "In MySQL, quote names with backticks and texts with single quotes, never with double quotes. Cast to \
        CHAR, SIGNED, DOUBLE or DECIMAL. There is no FILTER, FULL JOIN, ILIKE, TRY_CAST or date_trunc: use CASE, \
        and DATE_FORMAT(day, '%Y-%m'). Subtract dates with DATEDIFF, and shift them with INTERVAL. NULL sorts before \
        the smallest value.",
    parser: &MySqlDialect {},
    identifier_quote: '`',
    escape_string: |text| text.replace('\\', r"\\").replace('\'', "''"),
    text_type: "CHAR",
    float_type: "DOUBLE",
    reserved_words: RESERVED_WORDS,
    // A server on Windows or macOS ignores their case. It then finds the same table, since the guard is stricter.
    case_folding: CaseFolding::Never,
    date_part_syntax: DatePartSyntax::Function,
    real_date: |column| format!("CASE WHEN day({column}) * month({column}) > 0 THEN {column} END"),
    ascending: |key| format!("({key}) IS NULL, {key}"),
    descending: |key| format!("{key} DESC"),
    has_filter_clause: false,
    allowed_table_functions: &[],
    ..Dialect::STANDARD
};

pub const GUARD_RULES: GuardRules = GuardRules {
    dialect: &DIALECT,
    // Neither server merges a subquery that has a LIMIT, or pushes a condition into it.
    fence: "LIMIT 18446744073709551615",
    allowed_functions: Some(ALLOWED_FUNCTIONS),
    renames_ctes: true,
    reads_anything_as_a_number: true,
    check_text,
    ..GuardRules::STANDARD
};

fn check_text(written: &str) -> Result<(), QueryError> {
    // The tokenizer would put the contents of `/*! … */` in its place, but leaves MariaDB's `/*M! … */` a comment.
    let text = written.replace("/*!", "/*M!");
    // The guard goes on to report a text that cannot be read.
    let tokens = Tokenizer::new(DIALECT.parser, &text).tokenize();
    match tokens.unwrap_or_default().iter().find_map(refusal) {
        Some(reason) => Err(refused(reason)),
        None => Ok(()),
    }
}

fn refusal(token: &Token) -> Option<&'static str> {
    match token {
        Token::Whitespace(Whitespace::MultiLineComment(comment)) if comment.starts_with("M!") => {
            Some(
                "A comment that starts with /*! or /*M! is not allowed: the server would run it. Remove it.",
            )
        }
        Token::Word(word) if word.quote_style.is_none() && word.value.contains('@') => {
            Some(VARIABLES)
        }
        Token::AtSign | Token::AtAt | Token::Assignment => Some(VARIABLES),
        Token::Word(word) if word.keyword == Keyword::LOCK => {
            Some("LOCK is not allowed: it locks rows. Send a plain SELECT.")
        }
        _ => None,
    }
}

const VARIABLES: &str =
    "Variables are not allowed: they reach beyond the data. Use a CTE or a window function.";
