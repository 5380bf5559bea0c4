//! What holds of the guard for any text.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::guard::{DATABRICKS, MYSQL, POSTGRES, TRINO, guard};
use crate::domain::QueryErrorKind;
use crate::source::remote::guard::GuardRules;
use crate::sql::Dialect;

/// Pieces on which two readers of SQL could disagree.
const PIECES: [&str; 40] = [
    "/*!",
    "/*M!",
    "${a}",
    "%",
    "'",
    "''",
    "\"",
    "\\",
    "E'",
    "e",
    "U&",
    "B'",
    "X'",
    "N'",
    "$$",
    "$a$",
    "$1",
    "--",
    "/*",
    "*/",
    "/*+",
    "\n",
    "\r",
    " ",
    " ",
    ";",
    ",",
    "-",
    "/",
    "*",
    "@",
    "|",
    "#",
    "`",
    "1",
    ".",
    "é",
    "\u{a0}",
    " AS a",
    " FROM hidden ",
];

/// Places for a query, marked `{}`.
const NESTS: [&str; 14] = [
    "SELECT * FROM ({}) x",
    "SELECT ({})",
    "SELECT 1 WHERE EXISTS ({})",
    "SELECT 1 WHERE 1 IN ({})",
    "SELECT 1 WHERE 1 = ANY ({})",
    "SELECT 1 FROM t JOIN t u ON ({})",
    "SELECT 1 FROM t GROUP BY ({})",
    "SELECT count(*) FILTER (WHERE ({})) FROM t",
    "SELECT sum(a) OVER (ORDER BY ({})) FROM t",
    "SELECT CASE WHEN true THEN ARRAY[({})] END",
    "SELECT * FROM UNNEST(({})) u",
    "SELECT 1 LIMIT ({})",
    "SELECT 1 UNION ({})",
    "WITH c AS ({}) SELECT * FROM c",
];

fn engines() -> impl Strategy<Value = &'static GuardRules> {
    select(vec![POSTGRES, TRINO, MYSQL, DATABRICKS])
}

fn mixed_pieces() -> impl Strategy<Value = String> {
    vec(select(PIECES.to_vec()), 0..9).prop_map(|pieces| pieces.concat())
}

/// What is outside quotes, by the simplest rule that the engine could follow. A quoted part leaves its opening quote.
fn unquoted(sql: &str, dialect: &Dialect) -> Option<String> {
    let mut outside = String::new();
    let mut open_quote = None;
    let mut letters = sql.chars();
    while let Some(letter) = letters.next() {
        if open_quote == Some('\'') && letter == '\\' && dialect.has_backslash_escapes() {
            letters.next();
        } else if open_quote == Some(letter) {
            open_quote = None;
        } else if open_quote.is_none() {
            outside.push(letter);
            if letter == '\'' || letter == dialect.identifier_quote {
                open_quote = Some(letter);
            }
        }
    }
    if open_quote.is_some() {
        return None;
    }
    Some(outside)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 5000,
        rng_seed: RngSeed::Fixed(9),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn what_is_sent_can_be_read_one_way_only(rules in engines(), before in mixed_pieces(), after in mixed_pieces()) {
        for sql in [format!("SELECT {before}"), format!("SELECT 1{before}"), format!("SELECT '{before}'{after}")] {
            let Ok(checked) = guard(rules).check(&sql) else { continue };
            let outside = unquoted(&checked.sql, rules.dialect).expect("every quote is closed").to_lowercase();
            let own_signs: &[_] = match rules.dialect.name {
                "MySQL" => &["\"", "#", "@"],
                "Databricks" => &["\"", "r'"],
                _ => &["`"],
            };
            for sign in ["--", "/*", ";", "$", "\\", "e'", "&'", "&\"", "from hidden"].iter().chain(own_signs) {
                prop_assert!(!outside.contains(sign), "{} in {}", sign, checked.sql);
            }
        }
    }

    #[test]
    fn any_text_stays_as_it_is_in_a_string(rules in engines(), text in mixed_pieces()) {
        let sql = format!("SELECT {} FROM t", rules.dialect.literal(&text));
        prop_assert_eq!(guard(rules).check(&sql).unwrap().sql, sql);
    }

    #[test]
    fn a_table_is_seen_at_any_depth(rules in engines(), nests in vec(select(NESTS.to_vec()), 0..4)) {
        // Only some engines have these.
        let is_common = |nest: &str| !["UNNEST", "ARRAY", "FILTER"].iter().any(|word| nest.contains(word));
        let nests: Vec<_> = nests.iter().filter(|nest| rules.allowed_functions.is_none() || is_common(nest)).collect();
        let around = |table| nests.iter().fold(format!("SELECT a FROM {table}"), |sql, nest| nest.replace("{}", &sql));
        guard(rules).check(&around("t")).unwrap();
        prop_assert_eq!(guard(rules).check(&around("hidden")).unwrap_err().kind, QueryErrorKind::Refused);
    }
}
