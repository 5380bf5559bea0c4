//! Finds the SQL that a text quotes.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::domain::text::{folded_words, is_among};

/// Where a text quotes SQL: in a code block, in inline code, or bare up to the end of its paragraph.
pub fn sql_ranges(text: &str) -> Vec<Range<usize>> {
    static SQL: LazyLock<Regex> = LazyLock::new(|| {
        let forms = [
            r"(?s:```.*?(?:```|\z)|~~~.*?(?:~~~|\z))",
            r"`(?:(?i:select|from|where|with|group by|order by)\s)[^`]+`",
            r"\b(?:WITH\s+\S+\s+AS\s*\(|SELECT\s)(?:[^\n;]|\n[^\n;])*;?",
            // In lower case it must not be "select a city from the list".
            r"\bselect\s[^\n.]*[(*_,][^\n.]*\sfrom\s(?:[^\n;]|\n[^\n;])*;?",
        ];
        Regex::new(&forms.join("|").replace(r"\b", r"(?-u:\b)")).expect("a valid pattern")
    });
    // Every block is matched, so that its closing fence is never taken for an opening one.
    let is_sql = |found: &regex::Match| {
        !found.as_str().starts_with("```") && !found.as_str().starts_with("~~~")
            || folded_words(found.as_str())
                .first()
                .is_some_and(|word| is_among(word, "sql duckdb select with from"))
    };
    SQL.find_iter(text)
        .filter(is_sql)
        .map(|found| found.range())
        .collect()
}
