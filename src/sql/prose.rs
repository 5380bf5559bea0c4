//! Finds the SQL that a text quotes.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::tree::leading_query_length;
use crate::domain::text::folded_words;

/// Any code block. Those that hold no SQL are matched too, so that a closing fence is never taken for an opening one.
const CODE_BLOCK: &str = r"(?s:```.*?(?:```|\z)|~~~.*?(?:~~~|\z))";
const INLINE_CODE: &str = r"`(?:(?i:select|from|where|with|group by|order by)\s)[^`]+`";
/// SQL with no markup runs to a semicolon, or to the end of its paragraph.
const BARE_UPPER_CASE: &str = r"(?-u:\b)(?:WITH\s+\S+\s+AS\s*\(|SELECT\s)(?:[^\n;]|\n[^\n;])*;?";
/// In lower case it needs some of SQL's punctuation, or "select a city from the list" would match.
const BARE_LOWER_CASE: &str = r"(?-u:\b)select\s[^\n.]*[(*_,][^\n.]*\sfrom\s(?:[^\n;]|\n[^\n;])*;?";

static SQL_OR_CODE_BLOCK: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [CODE_BLOCK, INLINE_CODE, BARE_UPPER_CASE, BARE_LOWER_CASE];
    Regex::new(&forms.join("|")).expect("a valid pattern")
});

/// A code block holds SQL if its first word is one of these languages or keywords.
const SQL_BLOCK_STARTS: &[&str] = &["sql", "duckdb", "select", "with", "from"];

/// Where a text quotes SQL: in a code block, in inline code, or with no markup.
pub fn sql_ranges(text: &str) -> Vec<Range<usize>> {
    SQL_OR_CODE_BLOCK
        .find_iter(text)
        .filter(|found| is_sql(found.as_str()))
        .map(|found| found.range())
        .collect()
}

/// Like [`sql_ranges`], but without the prose that follows a query, or that only starts like one.
pub fn exact_sql_ranges(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    for range in sql_ranges(text) {
        let found = &text[range.clone()];
        if found.starts_with(['`', '~']) {
            ranges.push(range);
        } else if let Some(length) = leading_query_length(found) {
            ranges.push(range.start..range.start + length);
        }
    }
    ranges
}

fn is_sql(found: &str) -> bool {
    let is_code_block = found.starts_with("```") || found.starts_with("~~~");
    if !is_code_block {
        return true;
    }
    folded_words(found)
        .first()
        .is_some_and(|word| SQL_BLOCK_STARTS.contains(&word.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_with_no_markup_ends_where_the_prose_goes_on() {
        for (text, expected) in [
            ("La requête SELECT donne 57,3 °C", None),
            ("Le SELECT 57,3 est faux", None),
            (
                "SELECT max(t) FROM m WHERE a = 2023 donne 57,3 °C l'été",
                Some("SELECT max(t) FROM m WHERE a = 2023"),
            ),
        ] {
            let found = exact_sql_ranges(text).pop().map(|range| text[range].trim());
            assert_eq!(found, expected, "{text}");
        }
    }
}
