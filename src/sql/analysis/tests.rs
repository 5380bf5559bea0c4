//! Tests of the analysis, through the words that a French reader sees.

use proptest::prelude::*;
use sqlparser::dialect::PostgreSqlDialect;

use super::Analysis;
use crate::domain::{Grain, Language, Notes, Role, Step};
use crate::render::Translator;
use crate::sql::{DUCKDB, Dialect};
use crate::testing::{schema, seeded, step};

static POSTGRES: Dialect = Dialect {
    parser: &PostgreSqlDialect {},
    ..Dialect::STANDARD
};
const FRENCH: Translator = Translator(Language::French);

/// Conditions, each with its line.
const ORDINARY_CONDITIONS: &[(&str, &str)] = &[
    (
        "v.client = 'Lyon' AND year(date) = 2023",
        "client = Lyon · année = 2023",
    ),
    (
        "(EXTRACT(MONTH FROM date) IN (6, 7)) AND date_part('year', date) >= 2020",
        "mois = juin ou juillet · année ≥ 2020",
    ),
    (
        "date BETWEEN DATE '2020-01-01' AND '2020-03-31'::DATE",
        "date du 1er janvier 2020 au 31 mars 2020",
    ),
    (
        "montant < -2.5 AND (a = 1 OR b IS NULL AND c <> 'x')",
        "montant < -2,5 · a = 1 ou (b non renseigné et c ≠ x)",
    ),
    (
        "strftime(date, '%Y-%m') = '2023-08' AND client ILIKE '%dup%'",
        "mois = août 2023 · client ressemble à …dup…",
    ),
    (
        "date_trunc('month', date) = DATE '2023-08-01' AND 1 = 1",
        "mois = août 2023",
    ),
    (
        "client NOT IN (SELECT client FROM ventes WHERE montant = 1) AND lower(client) = lower('X')",
        "condition sur client · client = X · pour une partie du calcul\u{a0}: montant = 1",
    ),
    (
        "montant = 1 AND client = 'A' UNION SELECT 1 FROM ventes WHERE montant = 2 AND client = 'A'",
        "client = A · pour une partie du calcul\u{a0}: montant = 1 · pour une partie du calcul\u{a0}: montant = 2",
    ),
    (
        "montant > length(client) GROUP BY 1 HAVING sum(montant) > 3",
        "condition sur montant, client · somme de montant > 3",
    ),
];

fn notes() -> Notes {
    Notes::parse("tables.ventes.columns.montant = { label = 'Montant HT', unit = '€' }").unwrap()
}

fn analysis(sql: &str, dialect: &Dialect) -> Option<Analysis> {
    Analysis::of(sql, dialect, &schema(), &notes())
}

fn filters_line(condition: &str, dialect: &Dialect) -> Option<String> {
    let analysis = analysis(
        &format!("SELECT client FROM ventes v WHERE {condition}"),
        dialect,
    )?;
    Some(FRENCH.filters(&analysis.filters))
}

fn analysed_step(sql: &str, columns: &[&str]) -> Step {
    let analysis = analysis(sql, &DUCKDB).unwrap();
    let mut step = step(columns, serde_json::json!([]));
    step.headings = analysis.headings(&step.table, &notes());
    step.filters = Some(analysis.filters);
    step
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
    let exclusive_or = "montant # 2 > 0";
    assert!(filters_line(exclusive_or, &POSTGRES).is_some());
    assert_eq!(filters_line(exclusive_or, &DUCKDB), None);

    let struct_literal = "b = {'x': 2}";
    assert!(filters_line(struct_literal, &DUCKDB).is_some());
    assert_eq!(filters_line(struct_literal, &POSTGRES), None);
}

#[test]
fn the_line_says_what_was_computed_and_which_conditions_bound_it() {
    for (sql, line) in [
        (
            "SELECT client, sum(montant) FROM ventes WHERE year(date) = 2025 GROUP BY ALL",
            "somme de montant · par client · année = 2025",
        ),
        (
            "WITH c AS (SELECT DISTINCT client FROM ventes) SELECT c.client, count(*) FROM c JOIN ventes v ON v.client = c.client AND year(v.date) = 2023 GROUP BY 1",
            "nombre de lignes · par client · année = 2023",
        ),
        (
            "SELECT client, sum(montant) FILTER (year(date) = 2025) FROM ventes GROUP BY ALL",
            "somme de montant · par client · pour une partie du calcul\u{a0}: année = 2025",
        ),
        (
            "WITH r AS (SELECT avg(montant) m FROM ventes WHERE year(date) < 2020) SELECT client, avg(montant) - max(m) FROM ventes, r GROUP BY 1",
            "calcul sur montant · par client · pour une partie du calcul\u{a0}: année < 2020",
        ),
        (
            "WITH t AS (SELECT client, year(date) AS an, sum(montant) AS ca FROM ventes GROUP BY 1, 2) SELECT client, ca FROM t WHERE an = 2024 QUALIFY rank() OVER (PARTITION BY an ORDER BY ca) <= 3",
            "somme de montant · par client · année = 2024 · 3 premiers rangs par date",
        ),
        (
            "SELECT CASE WHEN montant > 5 THEN 'gros' ELSE 'petit' END AS client, count(DISTINCT client) FROM ventes GROUP BY 1",
            "nombre de valeurs de client · par client · sans filtre",
        ),
    ] {
        assert_eq!(
            FRENCH.description(&analysed_step(sql, &["client", "x DOUBLE"])),
            line
        );
    }
}

#[test]
fn columns_get_a_title_and_the_unit_that_they_keep() {
    for (expression, column, title) in [
        ("montant", "montant DOUBLE", "Montant HT (€)"),
        (
            "round(avg(montant), 1)",
            "x DOUBLE",
            "Montant HT en moyenne (€)",
        ),
        (
            "sum(v.montant) AS total_du_mois",
            "total_du_mois DOUBLE",
            "Montant HT (€)",
        ),
        (
            "max(montant) - min(montant) AS ecart",
            "ecart DOUBLE",
            "Écart (€)",
        ),
        ("count(*)", "x BIGINT", "Nombre"),
        (
            "count(montant) AS n",
            "n BIGINT",
            "Nombre de lignes avec montant",
        ),
        ("year(date)", "x BIGINT", "Année"),
        ("100 * montant / 3 AS part", "part DOUBLE", "Part"),
        ("montant > 0 AS positif", "positif BOOLEAN", "Positif"),
    ] {
        let direct = format!("SELECT {expression} FROM ventes v");
        for sql in [format!("WITH t AS ({direct}) SELECT * FROM t"), direct] {
            assert_eq!(
                FRENCH.fields(&analysed_step(&sql, &[column]))[0].title(),
                title,
                "{sql}"
            );
        }
    }
}

#[test]
fn each_column_has_its_role() {
    let sql = "SELECT client, date_trunc('month', date), rank() OVER (ORDER BY montant), montant FROM ventes";
    let step = analysed_step(sql, &["a", "b DATE", "c BIGINT", "d DOUBLE"]);

    let roles: Vec<_> = step.headings.iter().map(|heading| heading.role).collect();
    assert_eq!(
        roles,
        [
            Role::Label,
            Role::Period(Grain::Month),
            Role::Rank,
            Role::Measure
        ]
    );
}

#[test]
fn a_chain_of_doubling_ctes_stays_small() {
    let mut sql = "WITH t0 AS (SELECT sum(montant) AS x FROM ventes)".to_owned();
    for link in 1..60 {
        sql += &format!(
            ", t{link} AS (SELECT a.x + b.x AS x FROM t{0} a, t{0} b)",
            link - 1
        );
    }
    let step = analysed_step(&format!("{sql} SELECT x FROM t59"), &["x DOUBLE"]);

    assert_eq!(step.headings[0].unit.as_deref(), Some("€"));
}

fn first_string_range(sql: &str) -> std::ops::Range<usize> {
    let analysis = analysis(sql, &DUCKDB).unwrap();
    let (_, predicate) = analysis.predicates().next().unwrap();
    predicate.comparison.as_ref().unwrap().string_ranges[0]
        .clone()
        .unwrap()
}

#[test]
fn a_string_is_located_in_a_query_that_has_no_select() {
    let sql = "FROM ventes WHERE client = 'Lyon'";
    assert_eq!(&sql[first_string_range(sql)], "'Lyon'");
}

/// Pieces of queries, put together in any order that the grammar allows.
const ANY_QUERY: &str = r"(WITH t AS \((SELECT \* FROM ventes|VALUES \(1\)|SELECT 1 UNION SELECT 2)\) )?SELECT (\*|t\.\*|x|montant x, x \+ x y|sum\(montant\) OVER \(\)|avg\(\)|year\(\)|count_if\(x\)|\(SELECT max\(v\.date\)\))( FROM (t|ventes v|t\(a, b\)|unnest\(\[1\]\))( (NATURAL |LEFT |FULL )?JOIN (t|ventes)( USING \(client\)| ON TRUE)?)?)?( WHERE (x|date = 1|x IN \(SELECT 1\)))?( GROUP BY (ALL|0|9|x|ROLLUP \(x\)))?( ORDER BY (9|x|sum\(x\)))?";

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_string_is_located_exactly(comment in "[a-zé売 \t]{0,8}(\r?\n)?", value in "[a-zé売' \n]{0,8}") {
        let literal = DUCKDB.literal(&value);
        let sql = format!("/*{comment}*/ SELECT 'é' FROM ventes\nWHERE client = {literal} LIMIT 1");
        prop_assert_eq!(&sql[first_string_range(&sql)], literal);
    }

    #[test]
    fn any_query_gives_a_heading_for_each_column(sql in ANY_QUERY, width in 1_usize..4) {
        let table = step(&["a", "b DOUBLE", "c DATE"][..width], serde_json::json!([])).table;
        if let Some(analysis) = analysis(&sql, &DUCKDB) {
            prop_assert_eq!(analysis.headings(&table, &notes()).len(), width);
        }
    }
}
