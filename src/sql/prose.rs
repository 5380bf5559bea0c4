//! Finds the SQL that a text quotes.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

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

fn is_sql(found: &str) -> bool {
    let is_code_block = found.starts_with("```") || found.starts_with("~~~");
    if !is_code_block {
        return true;
    }
    folded_words(found)
        .first()
        .is_some_and(|word| SQL_BLOCK_STARTS.contains(&word.as_str()))
}
