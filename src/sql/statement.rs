//! Cleans a statement's text before an engine sees it, and explains why DuckDB's guard refused one.

use sqlparser::dialect::DuckDbDialect;
use sqlparser::tokenizer::{Token, Tokenizer};

/// What models write in front of a query.
const LABELS: &[&str] = &["SQLQuery:", "SQL:"];
/// What models write after the opening fence of a code block.
const FENCE_LANGUAGES: &[&str] = &["sql", "duckdb", "postgresql", "sqlite"];
/// The keywords that start a statement that only reads.
const READ_KEYWORDS: &[&str] = &["SELECT", "WITH", "FROM", "PIVOT"];

/// The statement without the label or code fence that a model may have put around it.
pub fn unwrapped(sql: &str) -> &str {
    let sql = without_label(sql.trim());
    if !sql.starts_with("```") {
        return sql;
    }
    let inside_fences = sql
        .trim_start_matches('`')
        .trim_end_matches([';', ' ', '\n'])
        .trim_end_matches('`');
    without_label(without_language(inside_fences).trim())
}

fn without_label(sql: &str) -> &str {
    for label in LABELS {
        if let Some((start, rest)) = sql.split_at_checked(label.len())
            && start.eq_ignore_ascii_case(label)
        {
            return rest.trim_start();
        }
    }
    sql
}

fn without_language(code: &str) -> &str {
    let (first_word, rest) = code.split_once(char::is_whitespace).unwrap_or((code, ""));
    let is_language = FENCE_LANGUAGES
        .iter()
        .any(|name| name.eq_ignore_ascii_case(first_word));
    if is_language { rest } else { code }
}

/// Tells the model what is wrong with a text that DuckDB does not take for a single SELECT.
pub fn refusal_reason(sql: &str) -> String {
    let statements = words_by_statement(sql);
    if statements.len() > 1 {
        return "Only one statement may run at a time. Send a single SELECT.".into();
    }
    let words = statements.concat();
    if let Some(first) = words.first()
        && !READ_KEYWORDS.contains(&first.as_str())
    {
        return format!("{first} is not allowed: the data is read-only. Send a SELECT.");
    }
    if words.iter().any(|word| word == "PIVOT") {
        return "PIVOT needs its columns listed: write ON column IN ('a', 'b').".into();
    }
    "Only a SELECT is allowed: the data is read-only.".into()
}

/// The unquoted words of each statement that has any, in upper case.
fn words_by_statement(sql: &str) -> Vec<Vec<String>> {
    let tokens = Tokenizer::new(&DuckDbDialect, sql)
        .tokenize()
        .unwrap_or_default();
    tokens
        .split(|token| *token == Token::SemiColon)
        .map(|statement| {
            statement
                .iter()
                .filter_map(unquoted_word)
                .collect::<Vec<_>>()
        })
        .filter(|words| !words.is_empty())
        .collect()
}

fn unquoted_word(token: &Token) -> Option<String> {
    match token {
        Token::Word(word) if word.quote_style.is_none() => Some(word.value.to_uppercase()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fences_and_labels_come_off() {
        for wrapped in [
            "SELECT 1",
            "```sql\nSELECT 1\n```",
            "```\nSELECT 1```",
            "```SQL SELECT 1 ```;",
            "```SELECT 1```",
            " sqlquery: SELECT 1",
            "SQLQuery: ```sql\r\nSELECT 1\r\n```",
            "```sql\nSQLQuery: SELECT 1\n```",
        ] {
            assert_eq!(unwrapped(wrapped), "SELECT 1", "{wrapped}");
        }
    }

    #[test]
    fn a_fence_inside_a_string_stays() {
        assert_eq!(unwrapped("SELECT '```sql x```'"), "SELECT '```sql x```'");
    }
}
