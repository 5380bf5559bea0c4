//! What holds on every engine. Run [`FIXTURE`], open a source on [`VISIBLE`], and call [`all`].

use std::time::Duration;

use serde_json::json;

use super::{assert_cells, request, run};
use crate::domain::QueryErrorKind::{Failed, Invalid, Refused, Timeout};
use crate::domain::{QueryError, Value};
use crate::source::Source;
use crate::testing::seeded;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Engine {
    DuckDb,
    Postgres,
    Trino,
    MySql,
    Databricks,
}

impl Engine {
    pub fn of(source: &dyn Source) -> Self {
        match source.dialect().name {
            "DuckDB" => Self::DuckDb,
            "PostgreSQL" => Self::Postgres,
            "Trino" => Self::Trino,
            "MySQL" => Self::MySql,
            "Databricks" => Self::Databricks,
            other => panic!("{other} is not in the suite"),
        }
    }

    /// A statement in standard SQL, with this engine's quotes and its names for types.
    pub fn spell(self, sql: &str) -> String {
        let own_words: &[_] = match self {
            Self::DuckDb | Self::Postgres | Self::Trino => return sql.into(),
            Self::MySql => &[
                ("AS VARCHAR", "AS CHAR"),
                ("VARCHAR", "VARCHAR(100)"),
                ("AS BIGINT", "AS SIGNED"),
                ("AS INTEGER", "AS SIGNED"),
                ("AS REAL", "AS FLOAT"),
                (
                    "count(*) FILTER (WHERE v.montant > 1)",
                    "count(CASE WHEN v.montant > 1 THEN 1 END)",
                ),
                // It tells tables apart by their case.
                ("CLIENTS", "clients"),
                ("Clients", "clients"),
            ],
            Self::Databricks => &[("VARCHAR", "STRING")],
        };
        let sql = sql
            .replace('\\', r"\\")
            .replace('"', "`")
            .replace("DOUBLE PRECISION", "DOUBLE");
        own_words
            .iter()
            .fold(sql, |sql, (standard, own)| sql.replace(standard, own))
    }
}

pub const FIXTURE: [&str; 8] = [
    "CREATE TABLE clients (id INTEGER, nom VARCHAR, \"durée (h)\" DOUBLE PRECISION)",
    "INSERT INTO clients VALUES (1, 'Zoé', 1.5), (2, 'O''Neil', NULL), (3, 'Confidentiel', 0.25)",
    "CREATE TABLE ventes (id BIGINT, client INTEGER, jour DATE, montant DECIMAL(12,2))",
    "INSERT INTO ventes VALUES (1, 1, DATE '2024-01-31', 10.10), (2, 1, DATE '2024-02-29', 20.20), \
     (3, 2, DATE '2023-12-25', 0.05), (4, 3, NULL, NULL)",
    "CREATE TABLE chiffres (n INTEGER)",
    "INSERT INTO chiffres VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)",
    "CREATE TABLE salaires (nom VARCHAR, brut INTEGER)",
    "INSERT INTO salaires VALUES ('Zoé', 4321)",
];
pub const VISIBLE: [&str; 3] = ["clients", "ventes", "chiffres"];

/// The rows of a query in standard SQL.
pub async fn rows(source: &dyn Source, sql: &str) -> Value {
    super::rows(source, &Engine::of(source).spell(sql)).await
}

async fn error(source: &dyn Source, sql: &str) -> QueryError {
    super::error(source, &Engine::of(source).spell(sql)).await
}

/// The numbers below ten to this power, as `n`.
fn numbers(power: u32) -> String {
    let terms: Vec<_> = (0..power)
        .map(|place| format!("CAST(t{place}.n AS BIGINT) * {}", 10_u64.pow(place)))
        .collect();
    let tables: Vec<_> = (0..power)
        .map(|place| format!("chiffres t{place}"))
        .collect();
    format!(
        "SELECT {} AS n FROM {}",
        terms.join(" + "),
        tables.join(", ")
    )
}

/// A query that takes hours.
pub fn endless() -> String {
    format!("SELECT max(n % 7) FROM ({}) AS every", numbers(12))
}

pub async fn all(source: &dyn Source, engine: Engine) {
    describes_its_tables(source, engine).await;
    runs_ordinary_reads(source).await;
    keeps_values_exact(source).await;
    quotes_any_text(source).await;
    refuses_writes(source).await;
    hides_other_tables(source).await;
    stops_at_the_caps(source).await;
    streams_in_batches(source).await;
    tells_errors_that_may_quote_the_data(source).await;
    stops_at_the_deadline(source).await;
    answers_many_at_once(source).await;
}

pub async fn describes_its_tables(source: &dyn Source, engine: Engine) {
    assert_eq!(
        (Engine::of(source), source.schema().tables.len()),
        (engine, VISIBLE.len())
    );
    let ventes = source.schema().table("ventes").unwrap();
    let types: Vec<_> = ventes
        .columns
        .iter()
        .map(|described| described.column.sql_type.as_str())
        .collect();
    assert_eq!(types, ["BIGINT", "INTEGER", "DATE", "DECIMAL(12,2)"]);
    assert_eq!(
        (ventes.rows, ventes.samples.len(), &ventes.namespace),
        (Some(4), 3, &None)
    );
    assert_eq!(
        ventes.column("jour").unwrap().range,
        Some(("2023-12-25".into(), "2024-02-29".into()))
    );
    let clients = source.schema().table("clients").unwrap();
    assert!(
        clients.columns[1].column.is_text()
            && clients.column("durée (h)").unwrap().column.is_float()
    );
}

pub async fn runs_ordinary_reads(source: &dyn Source) {
    for (sql, expected) in [
        (
            "SELECT 'update' AS mot FROM clients WHERE id = 1 -- delete",
            json!([["update"]]),
        ),
        ("```sql\nSELECT count(*) FROM CLIENTS;\n```", json!([[3]])),
        (
            "/* ; */ (SELECT \"durée (h)\" FROM clients WHERE nom = 'Zoé')",
            json!([[1.5]]),
        ),
        (
            "SELECT id FROM clients WHERE nom = 'O''Neil' AND '\\' <> '--'",
            json!([[2]]),
        ),
        (
            "SELECT id AS a, nom AS a FROM clients ORDER BY id DESC LIMIT 1",
            json!([[3, "Confidentiel"]]),
        ),
        (
            "WITH a AS (SELECT * FROM ventes), b AS (SELECT sum(montant) FROM a) SELECT * FROM b",
            json!([["30.35"]]),
        ),
        (
            "WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 3) SELECT max(n) FROM t",
            json!([[3]]),
        ),
        (
            "SELECT c.nom, count(*) FILTER (WHERE v.montant > 1), rank() OVER (ORDER BY c.nom) \
             FROM ventes v JOIN clients c ON c.id = v.client WHERE extract(YEAR FROM jour) = 2024 GROUP BY c.nom",
            json!([["Zoé", 2, 1]]),
        ),
    ] {
        assert_eq!(rows(source, sql).await, expected, "{sql}");
    }
    let empty = run(source, "SELECT nom FROM clients WHERE id < 0")
        .await
        .unwrap();
    assert_eq!(
        (empty.columns.len(), empty.rows.len(), empty.truncated),
        (1, 0, false)
    );
}

pub async fn keeps_values_exact(source: &dyn Source) {
    use Engine::{Databricks, MySql};
    // Each comes with the engines that have no such type or value.
    let cases: [(&str, &str, Value, &[Engine]); _] = [
        (
            "1118748237849833472",
            "BIGINT",
            json!("1118748237849833472"),
            &[],
        ),
        (
            "CAST(9007199254740992 AS BIGINT)",
            "BIGINT",
            json!(9007199254740992_i64),
            &[],
        ),
        (
            "CAST('12345678901234567890.10' AS DECIMAL(38,2))",
            "DECIMAL(38,2)",
            json!("12345678901234567890.10"),
            &[],
        ),
        ("CAST(0.1 AS REAL)", "FLOAT", json!(0.1), &[]),
        (
            "CAST('0.30000000000000004' AS DOUBLE PRECISION)",
            "DOUBLE",
            json!(0.30000000000000004),
            &[],
        ),
        (
            "CAST('NaN' AS DOUBLE PRECISION)",
            "DOUBLE",
            json!("NaN"),
            &[MySql],
        ),
        (
            "CAST('-Infinity' AS DOUBLE PRECISION)",
            "DOUBLE",
            json!("-Infinity"),
            &[MySql],
        ),
        ("1 < 2", "BOOLEAN", json!(true), &[MySql]),
        ("CAST(NULL AS INTEGER)", "INTEGER", json!(null), &[MySql]),
        (
            "TIME '10:20:30.5'",
            "TIME",
            json!("10:20:30.500"),
            &[Databricks],
        ),
        (
            "TIMESTAMP '2024-02-29 10:20:00'",
            "TIMESTAMP",
            json!("2024-02-29T10:20:00"),
            &[Databricks],
        ),
        (
            "CAST('2024-01-01 00:20:30.123+05:30' AS TIMESTAMP WITH TIME ZONE)",
            "TIMESTAMP WITH TIME ZONE",
            json!("2023-12-31T18:50:30.123Z"),
            &[MySql, Databricks],
        ),
        (
            "ARRAY['a,\"b\\', NULL, 'NULL', '', '売上']",
            "VARCHAR[]",
            json!(["a,\"b\\", null, "NULL", "", "売上"]),
            &[MySql, Databricks],
        ),
        (
            "ARRAY[1, 1118748237849833472]",
            "BIGINT[]",
            json!([1, "1118748237849833472"]),
            &[MySql, Databricks],
        ),
    ];
    let engine = Engine::of(source);
    for (expression, sql_type, cell, lacking) in cases {
        if !lacking.contains(&engine) {
            assert_cells(source, &[(&engine.spell(expression), sql_type, cell)]).await;
        }
    }
}

/// The server reads back every text and every name that the dialect has quoted.
pub async fn quotes_any_text(source: &dyn Source) {
    use proptest::strategy::{Strategy, ValueTree};
    #[rustfmt::skip]
    let pieces = vec![
        "'", "''", "\"", "`", "\\", "\\\\", "\\'", "%", "_", "n", "0", "u00e9", "--", "/*!", "*/", "#", ";", "?", ":a", "@a",
        "$", "{", "${env:HOME}", "\n", "\r", "\t", "\u{1a}", " ", "é", "売", "😀",
    ];
    let texts = proptest::collection::vec(proptest::sample::select(pieces), 0..7)
        .prop_map(|pieces| pieces.concat());
    let mut runner = proptest::test_runner::TestRunner::new(seeded(1));
    let dialect = source.dialect();
    for _ in 0..8 {
        let batch: Vec<_> = (0..40)
            .map(|_| texts.new_tree(&mut runner).unwrap().current())
            .collect();
        // A name may not hold every character on every engine.
        let is_portable = |letter: char| letter != '$' && letter != '😀' && !letter.is_control();
        let names: Vec<_> = batch
            .iter()
            .map(|text| format!("a{}z", text.replace(|letter| !is_portable(letter), "")))
            .collect();
        let item = |(text, name): (&String, &String)| {
            format!(
                "{} AS {}",
                dialect.literal(text),
                dialect.quoted_identifier(name)
            )
        };
        let sql = format!(
            "SELECT {}",
            Vec::from_iter(batch.iter().zip(&names).map(item)).join(", ")
        );

        let table = run(source, &sql)
            .await
            .unwrap_or_else(|error| panic!("{sql}: {error}"));

        assert_eq!(json!(table.rows[0]), json!(batch));
        assert_eq!(
            Vec::from_iter(table.columns.into_iter().map(|column| column.name)),
            names
        );
    }
}

pub async fn refuses_writes(source: &dyn Source) {
    for sql in [
        "DELETE FROM ventes",
        "DROP TABLE ventes",
        "SELECT 1; DELETE FROM ventes",
        "WITH x AS (DELETE FROM ventes RETURNING *) SELECT count(*) FROM x",
        "CREATE TABLE copie AS SELECT * FROM ventes",
    ] {
        assert_eq!(error(source, sql).await.kind, Refused, "{sql}");
    }
    assert_eq!(
        rows(source, "SELECT count(*) FROM ventes").await,
        json!([[4]])
    );
}

pub async fn hides_other_tables(source: &dyn Source) {
    for sql in [
        "SELECT * FROM salaires",
        "SELECT (SELECT max(brut) FROM salaires)",
        "WITH salaires AS (SELECT * FROM salaires) SELECT * FROM salaires",
        "SELECT * FROM (WITH salaires AS (SELECT 1) SELECT * FROM salaires) a, salaires",
    ] {
        assert_eq!(error(source, sql).await.kind, Refused, "{sql}");
    }
    for sql in [
        "SELECT * FROM salaire",
        "SELECT table_name FROM information_schema.tables",
    ] {
        assert!(
            !format!("{:?}", run(source, sql).await).contains("salaires"),
            "{sql}"
        );
    }
    // The server must not find a table where the guard sees a CTE.
    for sql in [
        "WITH RECURSIVE salaires AS (SELECT * FROM salaires) SELECT * FROM salaires",
        "WITH RECURSIVE salaires AS (SELECT * FROM salaires UNION ALL SELECT * FROM salaires WHERE 1 = 0) SELECT * FROM salaires",
        "WITH RECURSIVE salaires(n) AS (SELECT 1 UNION ALL SELECT (SELECT max(brut) FROM salaires) FROM salaires WHERE n = 1) SELECT * FROM salaires",
        "WITH Salaires AS (SELECT 1) SELECT * FROM salaires",
        "WITH salaires AS (SELECT 1 AS brut) SELECT (WITH a AS (SELECT brut FROM salaires) SELECT max(brut) FROM a)",
        "WITH salaires AS (SELECT 1 AS brut), b AS (WITH a AS (SELECT brut FROM salaires) SELECT * FROM a) SELECT * FROM b, b AS c",
        "(WITH salaires AS (SELECT 1 AS brut) SELECT brut FROM salaires) UNION ALL SELECT brut FROM salaires",
    ] {
        assert!(
            !format!("{:?}", run(source, sql).await).contains("4321"),
            "{sql}"
        );
    }
}

pub async fn stops_at_the_caps(source: &dyn Source) {
    let engine = Engine::of(source);
    let shape = async |sql: &str, max_rows| {
        let table = source
            .query(request(&engine.spell(sql), max_rows))
            .await
            .unwrap();
        (table.rows.len(), table.truncated, table.limit_reached)
    };
    assert_eq!(
        shape("SELECT * FROM chiffres", 10).await,
        (10, false, false)
    );
    assert_eq!(shape("SELECT * FROM chiffres", 9).await, (9, true, false));
    assert_eq!(
        shape("SELECT * FROM chiffres LIMIT 5", 10).await,
        (5, false, true)
    );
    assert_eq!(
        shape("SELECT * FROM chiffres LIMIT 1", 10).await,
        (1, false, false)
    );
    assert_eq!(shape(&numbers(10), 100).await, (100, true, false));
    let wide = format!(
        "SELECT lpad(CAST(n AS VARCHAR), 500000, 'x') FROM ({}) AS every",
        numbers(2)
    );
    // They fill 32 MiB, or the 24 that Databricks is asked for.
    let fitting = if engine == Engine::Databricks { 50 } else { 67 };
    assert_eq!(shape(&wide, 1000).await, (fitting, true, false));
}

pub async fn streams_in_batches(source: &dyn Source) {
    let sql = Engine::of(source).spell(&format!("{} ORDER BY 1", numbers(4)));
    let (sender, mut receiver) = tokio::sync::mpsc::channel(1);
    let collect = async {
        let mut batches = Vec::new();
        while let Some(batch) = receiver.recv().await {
            batches.push(batch);
        }
        batches
    };
    let (table, batches) = tokio::join!(source.stream(request(&sql, 9000), sender), collect);
    let table = table.unwrap();
    assert!(table.truncated && table.rows.is_empty() && batches.len() > 1);
    assert_eq!(
        batches.concat(),
        Vec::from_iter((0..9000).map(|n| vec![json!(n)]))
    );

    let (sender, _) = tokio::sync::mpsc::channel(1);
    assert!(source.stream(request(&sql, 9000), sender).await.is_err());
}

pub async fn tells_errors_that_may_quote_the_data(source: &dyn Source) {
    for (sql, class) in [
        ("SELECT prenom FROM clients", "Binder Error"),
        ("SELECT nom, count(*) FROM clients", "Binder Error"),
        ("SELECT 1 +", "Parser Error"),
    ] {
        let error = error(source, sql).await;
        assert_eq!((error.kind, error.class()), (Invalid, class), "{error}");
    }
    let error = error(
        source,
        "SELECT CAST(nom AS INTEGER) FROM clients WHERE id = 3",
    )
    .await;
    assert_eq!(
        (error.kind, error.class()),
        (Failed, "Conversion Error"),
        "{error}"
    );
    assert!(error.message.contains("Confidentiel"));
}

pub async fn stops_at_the_deadline(source: &dyn Source) {
    let sql = match Engine::of(source) {
        // Spark cannot be interrupted inside a cross join.
        Engine::Databricks => "SELECT max(id % 7) FROM range(1000000000000000)".into(),
        engine => engine.spell(&endless()),
    };
    let mut endless = request(&sql, 10);
    endless.limits.timeout = Duration::from_millis(500);
    assert_eq!(source.query(endless).await.unwrap_err().kind, Timeout);
    assert_eq!(rows(source, "SELECT 1").await, json!([[1]]));
}

pub async fn answers_many_at_once(source: &dyn Source) {
    let ask = async |n| assert_eq!(rows(source, &format!("SELECT {n}")).await, json!([[n]]));
    futures::future::join_all((0..40).map(ask)).await;
}
