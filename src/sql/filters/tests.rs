//! Tests of reading a query's conditions.

use proptest::prelude::*;
use sqlparser::dialect::PostgreSqlDialect;

use super::Conditions;
use crate::domain::Language;
use crate::render::Translator;
use crate::sql::{DUCKDB, Dialect};
use crate::testing::seeded;

static POSTGRES: Dialect = Dialect {
    parser: &PostgreSqlDialect {},
    ..Dialect::STANDARD
};

/// Conditions, each with the line that a French reader sees for it.
const ORDINARY_CONDITIONS: &[(&str, &str)] = &[
    (
        "v.ville = 'Lyon' AND year(date) = 2023",
        "ville = Lyon · année = 2023",
    ),
    (
        "(EXTRACT(MONTH FROM date) IN (6, 7)) AND date_part('year', date) >= 2020",
        "mois = juin ou juillet · année ≥ 2020",
    ),
    (
        "date BETWEEN DATE '2020-01-01' AND '2020-03-31'::DATE",
        "date de 1er janvier 2020 à 31 mars 2020",
    ),
    (
        "t < -2.5 AND (a = 1 OR b IS NULL AND c <> 'x')",
        "t < -2,5 · a = 1 ou (b non renseigné et c ≠ x)",
    ),
    (
        "year(date_livraison) = 2020 AND nom ILIKE '%dup%'",
        "année de date_livraison = 2020 · nom ressemble à …dup…",
    ),
    (
        "a NOT IN (SELECT a FROM v WHERE b = 1) AND lower(c) = lower('X')",
        "a NOT IN (SELECT a FROM v WHERE b = 1) · c = X · pour une partie du calcul\u{a0}: b = 1",
    ),
    (
        "a = 1 HAVING count_if(b > 2)",
        "a = 1 · count_if(b > 2) · pour une partie du calcul\u{a0}: b > 2",
    ),
    (
        "a = 1 UNION SELECT a FROM v WHERE a = 2",
        "pour une partie du calcul\u{a0}: a = 1 · pour une partie du calcul\u{a0}: a = 2",
    ),
    ("a > b GROUP BY a HAVING sum(b) > 3", "a > b · sum(b) > 3"),
];

fn filters_line(condition: &str, dialect: &Dialect) -> Option<String> {
    let sql = format!("SELECT a FROM v WHERE {condition}");
    let conditions = Conditions::read(&sql, dialect)?;
    Some(Translator(Language::French).filters(&conditions.filters))
}

#[test]
fn filters_read_as_the_same_plain_words_in_every_dialect() {
    for dialect in [&DUCKDB, &POSTGRES] {
        for &(condition, words) in ORDINARY_CONDITIONS {
            let line = filters_line(condition, dialect);
            assert_eq!(line.as_deref(), Some(words), "{}", dialect.name);
        }
    }
}

#[test]
fn a_query_is_parsed_in_the_dialect_of_its_source() {
    // Only PostgreSQL has the `#` operator, and only DuckDB has struct literals.
    let exclusive_or = "a = 1 AND b # 2 > 0";
    assert_eq!(
        filters_line(exclusive_or, &POSTGRES).as_deref(),
        Some("a = 1 · b # 2 > 0")
    );
    assert_eq!(filters_line(exclusive_or, &DUCKDB), None);

    let struct_literal = "b = {'x': 2}";
    assert!(filters_line(struct_literal, &DUCKDB).is_some());
    assert_eq!(filters_line(struct_literal, &POSTGRES), None);
}

#[test]
fn a_string_is_located_in_a_query_that_has_no_select() {
    let sql = "FROM v WHERE ville = 'Lyon'";
    let located = Conditions::read(sql, &DUCKDB)
        .unwrap()
        .required
        .remove(0)
        .located;
    assert_eq!(&sql[located.string_ranges[0].clone().unwrap()], "'Lyon'");
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_string_is_located_exactly(comment in "[a-zé売 \t]{0,8}(\r?\n)?", value in "[a-zé売' \n]{0,8}") {
        let literal = DUCKDB.literal(&value);
        let sql = format!("/*{comment}*/ SELECT 1 FROM t\nWHERE \"é\" = {literal} LIMIT 1");
        let located = Conditions::read(&sql, &DUCKDB).unwrap().required.remove(0).located;
        prop_assert_eq!(&sql[located.string_ranges[0].clone().unwrap()], literal);
        prop_assert_eq!(&sql[located.column_range.unwrap()], "\"é\"");
    }
}
