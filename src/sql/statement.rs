//! What can be said of a statement's text before an engine sees it.

use sqlparser::dialect::DuckDbDialect;
use sqlparser::tokenizer::{Token, Tokenizer};

const LABELS: [&str; 2] = ["SQLQuery:", "SQL:"];

/// The statement without the label or code fence that a model may have put around it.
pub fn unwrapped(sql: &str) -> &str {
    let sql = without_label(sql.trim());
    let Some(fenced) = sql.strip_prefix("```") else {
        return sql;
    };
    let inside = fenced
        .trim_start_matches('`')
        .trim_end_matches([';', ' ', '\n'])
        .trim_end_matches('`');
    let first_word = inside.split(char::is_whitespace).next().unwrap_or_default();
    let is_language = ["sql", "duckdb", "postgresql", "sqlite"]
        .iter()
        .any(|name| name.eq_ignore_ascii_case(first_word));
    without_label(
        if is_language {
            &inside[first_word.len()..]
        } else {
            inside
        }
        .trim(),
    )
}

fn without_label(sql: &str) -> &str {
    let label = LABELS.iter().find(|label| {
        sql.get(..label.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(label))
    });
    label.map_or(sql, |label| sql[label.len()..].trim_start())
}

/// Why a statement that the engine does not take for a single SELECT is refused.
pub fn refusal_reason(sql: &str) -> String {
    let tokens = Tokenizer::new(&DuckDbDialect, sql)
        .tokenize()
        .unwrap_or_default();
    let statements: Vec<Vec<String>> = (tokens.split(|token| *token == Token::SemiColon))
        .map(|statement| statement.iter().filter_map(keyword).collect::<Vec<_>>())
        .filter(|keywords| !keywords.is_empty())
        .collect();
    let is_read = |keyword: &str| ["SELECT", "WITH", "FROM", "PIVOT"].contains(&keyword);
    match statements.as_slice() {
        [_, _, ..] => "Only one statement may run at a time. Send a single SELECT.".into(),
        [keywords] if !is_read(&keywords[0]) => {
            format!(
                "{} is not allowed: the data is read-only. Send a SELECT.",
                keywords[0]
            )
        }
        [keywords] if keywords.iter().any(|keyword| keyword == "PIVOT") => {
            "PIVOT needs its columns listed: write ON column IN ('a', 'b').".into()
        }
        _ => "Only a SELECT is allowed: the data is read-only.".into(),
    }
}

fn keyword(token: &Token) -> Option<String> {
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
