//! The guard and the conversions, on the real engine.

use std::sync::LazyLock;
use std::time::Duration;

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::domain::QueryErrorKind;
use crate::import::DataFile;
use crate::source::tests::{row_rules, suite};
use crate::source::{QueryLimits, SharedSource};
use crate::testing::seeded;

const LIMITS: QueryLimits = QueryLimits {
    max_rows: 100,
    timeout: Duration::from_secs(60),
};
const ENDLESS: &str = "SELECT count(*) FROM range(1000000000000) WHERE hash(range) = 1";

const UNSUPERVISED: Supervision = Supervision {
    on_memory_limit: drop,
    on_stuck_query: || {},
};

static ENGINE: LazyLock<DuckDb> = LazyLock::new(engine);

fn engine() -> DuckDb {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.csv");
    std::fs::write(
        &path,
        "created_at,ville,n\n2024-01-01,Caen,1\n2024-01-02,Caen,2\n2024-01-03,Metz,3\n",
    )
    .unwrap();
    let request = LoadRequest {
        files: vec![DataFile::at(path)],
        ..LoadRequest::default()
    };
    DuckDb::open(&request, &(Arc::new(drop) as OnProgress), UNSUPERVISED).unwrap()
}

fn run_on(engine: &DuckDb, sql: &str, limits: QueryLimits) -> Result<Table, QueryError> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .unwrap();
    runtime.block_on(engine.query(QueryRequest::new(sql.into(), limits)))
}

fn run(sql: &str) -> Result<Table, QueryError> {
    run_on(&ENGINE, sql, LIMITS)
}

fn assert_data_is_intact() {
    assert_eq!(
        run("SELECT count(*), sum(n) FROM t").unwrap().rows,
        [[3, 6]]
    );
}

fn engine_on_file(folder: &tempfile::TempDir, script: &str, tables: &[&str]) -> Arc<DuckDb> {
    let path = folder.path().join("suite.duckdb");
    Connection::open(&path)
        .unwrap()
        .execute_batch(script)
        .unwrap();
    let request = LoadRequest {
        files: vec![DataFile::at(path)],
        tables: tables.iter().map(ToString::to_string).collect(),
        ..LoadRequest::default()
    };
    Arc::new(DuckDb::open(&request, &(Arc::new(drop) as OnProgress), UNSUPERVISED).unwrap())
}

#[tokio::test]
async fn row_rules_hold() {
    let folder = tempfile::tempdir().unwrap();
    let script = format!("{};{}", suite::FIXTURE.join(";"), row_rules::VIEW);
    let engine = engine_on_file(&folder, &script, &row_rules::VISIBLE);
    row_rules::all(engine.clone(), "main").await;
    row_rules::runs_nothing_on_a_hidden_row(engine).await;
}

/// DuckDB may run a function once on each entry of a compressed column's dictionary, whatever the rows that use it.
#[tokio::test]
async fn nothing_runs_on_the_hidden_entries_of_a_dictionary() {
    let folder = tempfile::tempdir().unwrap();
    let script = "CREATE TABLE t AS SELECT range % 2 AS side, if(side = 0, (range % 10)::VARCHAR, '(hidden') AS v,
        if(side = 0, 65, -2147483648)::INTEGER AS n FROM range(300000); CHECKPOINT";
    let policy = crate::domain::Policy {
        conditions: [("t".into(), ["side = 0".into()].into())].into(),
        whole_tables: None,
    };
    let whole = engine_on_file(&folder, script, &[]);
    let source = crate::source::restricted::Restricted::open(whole.clone(), &policy).await;
    for expression in [
        "v::INTEGER",
        "if(v = '(hidden', error(v), 1)",
        "regexp_matches('a', v)",
        "regexp_replace('a', v, '')",
        "strptime(v, '%S')",
        "json(v)",
        "json_extract(v, '$')",
        "unhex(v || v)",
        "from_base64('AAA' || v)",
        "chr(n)",
        "abs(n)",
        "-n",
    ] {
        for sql in [
            format!("SELECT max({expression}) FROM t"),
            format!("SELECT count(*) FROM t WHERE ({expression})::VARCHAR < 'z'"),
        ] {
            let run = async |source: &dyn Source| {
                source.query(QueryRequest::new(sql.clone(), LIMITS)).await
            };
            assert!(
                run(&*whole).await.is_err(),
                "{sql} does not fail on a hidden row"
            );
            assert!(
                run(&source).await.is_ok(),
                "{sql}: {:?}",
                run(&source).await
            );
        }
    }
}

#[tokio::test]
async fn the_suite_of_every_engine_holds() {
    let folder = tempfile::tempdir().unwrap();
    let engine = engine_on_file(&folder, &suite::FIXTURE.join(";"), &suite::VISIBLE);
    suite::all(&*engine, suite::Engine::DuckDb).await;
}

#[test]
fn ordinary_reads_run() {
    let long_sum = format!("SELECT {}n FROM t", "n + ".repeat(300));
    for sql in [
        "SELECT created_at, 'update' AS mot FROM t -- delete",
        "```sql\nSELECT * FROM t;\n```",
        "SQLQuery: SELECT * FROM t;",
        "/* drop */ -- table\nSELECT 1",
        "(SELECT 1) UNION ALL (SELECT 2) ORDER BY 1 DESC",
        "WITH a AS (FROM t), b AS (FROM a) SELECT * FROM b, a",
        "WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < 3) FROM r",
        "WITH a AS (FROM t) SELECT (SELECT max(n) FROM a) FROM (FROM a)",
        "FROM main.T SELECT DISTINCT ON (ville) ville, n QUALIFY row_number() OVER (ORDER BY n ASC) < 3",
        "SELECT ville, sum(n) FILTER (n > 1) FROM t GROUP BY ROLLUP (ville) HAVING count(*) > 0",
        "PIVOT t ON ville IN ('Caen', 'Metz') USING sum(n)",
        "UNPIVOT (SELECT 1 a, 2 b) ON a, b",
        "FROM t a ASOF JOIN t b ON a.created_at >= b.created_at",
        "FROM t a POSITIONAL JOIN t b",
        "FROM t, LATERAL (SELECT n * 2)",
        "SELECT [x * 2 FOR x IN [1, 2]], list_transform([1], lambda x: x + 1)",
        "FROM t USING SAMPLE 2",
        "SELECT * RENAME (n AS m) FROM t WHERE ville GLOB 'C*' LIMIT 100%",
        "SELECT * EXCLUDE (n) REPLACE (upper(ville) AS ville), max(COLUMNS('n')) OVER () FROM t",
        "SELECT lag(n IGNORE NULLS) OVER (ORDER BY n), total: n FROM t",
        r"SELECT E'it\'s; DROP TABLE t'",
        "SELECT CASE WHEN n BETWEEN 1 AND 2 THEN ville COLLATE NOCASE END, n::DECIMAL(4,1), INTERVAL 1 DAY FROM t",
        "FROM generate_series(1, 3), unnest([1, 2]) WITH ORDINALITY, (VALUES (1))",
        "SUMMARIZE t",
        "DESCRIBE t",
        "SHOW TABLES",
        "SELECT column_name FROM information_schema.columns",
        &long_sum,
    ] {
        let table = run(sql).unwrap_or_else(|error| panic!("{sql}: {error}"));
        assert!(!table.rows.is_empty(), "{sql}");
    }
}

#[test]
fn anything_else_is_refused_with_its_reason() {
    for (sql, reason) in [
        (
            "WITH x AS (DELETE FROM t RETURNING *) SELECT count(*) FROM x",
            "DELETE is not allowed",
        ),
        (
            "WITH x AS (UPDATE t SET n = 0 RETURNING *) SELECT 1",
            "UPDATE is not allowed",
        ),
        (
            "SELECT (WITH x AS (INSERT INTO t FROM t RETURNING n) SELECT max(n) FROM x)",
            "INSERT is not allowed",
        ),
        ("WITH x AS (SELECT 1) DELETE FROM t", "Only a SELECT"),
        ("SELECT 1; DROP TABLE t", "one statement"),
        ("SELECT 1; SELECT 2", "one statement"),
        ("COMMIT; DELETE FROM t; SELECT 1", "one statement"),
        (r"SELECT E'\''; DELETE FROM t; --'", "SELECT"),
        ("-- hello\ndrop table t", "DROP is not allowed"),
        ("EXPLAIN ANALYZE DELETE FROM t", "EXPLAIN is not allowed"),
        ("ATTACH ':memory:' AS other", "ATTACH is not allowed"),
        ("SET VARIABLE x = 1", "SET is not allowed"),
        ("COPY t TO 'out.csv'", "COPY is not allowed"),
        ("CALL checkpoint()", "CALL is not allowed"),
        ("PIVOT t ON ville USING sum(n)", "IN ("),
        ("FROM read_csv('Cargo.toml')", "read_csv is not allowed"),
        ("FROM 'Cargo.toml'", "does not exist"),
        ("DESCRIBE 'Cargo.toml'", "does not exist"),
        ("FROM query('SELECT 1')", "query is not allowed"),
        ("SELECT (FROM checkpoint())", "checkpoint is not allowed"),
        (
            "SUMMARIZE FROM duckdb_settings()",
            "duckdb_settings is not allowed",
        ),
        ("FROM pg_settings", "does not exist"),
        (
            "WITH pg_settings AS (FROM pg_settings) FROM pg_settings",
            "does not exist",
        ),
        (
            "WITH pg_settings AS (SELECT 1) FROM pg_catalog.pg_settings",
            "does not exist",
        ),
        (
            "FROM (WITH pg_settings AS (SELECT 1) FROM pg_settings), pg_settings",
            "does not exist",
        ),
        (
            "WITH RECURSIVE pg_settings AS (FROM pg_settings UNION FROM pg_settings) FROM pg_settings",
            "does not exist",
        ),
        ("SHOW memory_limit", "tables only"),
        ("SELECT ('home_directory').CURRENT_SETTING()", "not allowed"),
        ("SELECT setseed(0.5)", "setseed is not allowed"),
        ("SELECT 1\0; DROP TABLE t", "NUL"),
        (" ; -- nothing", "empty"),
    ] {
        let error = run(sql).expect_err(sql);
        assert_eq!(error.kind, QueryErrorKind::Refused, "{sql}: {error}");
        assert!(error.message.contains(reason), "{sql}: {error}");
    }
    assert_data_is_intact();
}

#[test]
fn the_engine_holds_without_the_guard() {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .unwrap();
    for sql in [
        "WITH x AS (DELETE FROM t RETURNING *) SELECT count(*) FROM x",
        "FROM read_text('Cargo.toml')",
        "FROM glob('*')",
        "SET enable_external_access = true",
        "LOAD httpfs",
    ] {
        let unguarded = ENGINE.pool.run(false, move |connection| {
            in_read_only_transaction(connection, || {
                read::table(connection, sql, ReadOptions::ALL_ROWS)
            })
        });
        assert!(runtime.block_on(unguarded).is_err(), "{sql}");
    }
    assert_data_is_intact();
}

#[test]
fn every_digit_and_every_type_comes_through() {
    for (expression, sql_type, expected) in [
        (
            "9007199254740992",
            "BIGINT",
            json!(9_007_199_254_740_992_i64),
        ),
        (
            "1118748237849833472",
            "BIGINT",
            json!("1118748237849833472"),
        ),
        (
            "12345678901234567890.12::DECIMAL(38,2)",
            "DECIMAL(38,2)",
            json!("12345678901234567890.12"),
        ),
        ("-0.05::DECIMAL(4,2)", "DECIMAL(4,2)", json!("-0.05")),
        ("7::HUGEINT", "HUGEINT", json!(7)),
        (
            "170141183460469231731687303715884105727::HUGEINT",
            "HUGEINT",
            json!(i128::MAX.to_string()),
        ),
        (
            "340282366920938463463374607431768211455::UHUGEINT",
            "UHUGEINT",
            json!(u128::MAX.to_string()),
        ),
        ("0.1::FLOAT", "FLOAT", json!(0.1)),
        ("'nan'::DOUBLE", "DOUBLE", json!("NaN")),
        ("-1 / 0", "DOUBLE", json!("-Infinity")),
        ("DATE '2023-08-23'", "DATE", json!("2023-08-23")),
        ("DATE 'infinity'", "DATE", json!("infinity")),
        (
            "TIMESTAMP '2023-08-23 14:05:00.25'",
            "TIMESTAMP",
            json!("2023-08-23T14:05:00.250"),
        ),
        (
            "TIMESTAMPTZ '2023-08-23 14:05:00+02'",
            "TIMESTAMP WITH TIME ZONE",
            json!("2023-08-23T12:05:00Z"),
        ),
        (
            "TIMETZ '14:05:00+02'",
            "TIME WITH TIME ZONE",
            json!("14:05:00+02"),
        ),
        (
            "INTERVAL 14 MONTH + INTERVAL 90 MINUTE",
            "INTERVAL",
            json!("1 year 2 months 01:30:00"),
        ),
        (
            "[1118748237849833472, NULL, 1]",
            "BIGINT[]",
            json!(["1118748237849833472", null, 1]),
        ),
        (
            "{'a b': 1.5, c: ['x']}",
            "STRUCT(\"a b\" DECIMAL(2,1), c VARCHAR[])",
            json!({"a b": "1.5", "c": ["x"]}),
        ),
        ("MAP {'k': 1}", "MAP(VARCHAR, INTEGER)", json!("{k=1}")),
        (r"'\xFFa'::BLOB", "BLOB", json!(r"\xFFa")),
        ("'101'::BIT", "BIT", json!("101")),
        ("'b'::ENUM('a', 'b')", "ENUM('a', 'b')", json!("b")),
        ("NULL::DOUBLE", "DOUBLE", json!(null)),
    ] {
        let table = run(&format!("SELECT {expression}"))
            .unwrap_or_else(|error| panic!("{expression}: {error}"));
        assert_eq!(
            (
                table.columns[0].sql_type.as_str(),
                &crate::domain::rows_in_utc(&table.rows, &table.columns)[0][0]
            ),
            (sql_type, &expected),
            "{expression}"
        );
    }
    assert_eq!(
        run("SELECT NULL, row(1, 2)").unwrap().rows,
        [[json!(null), json!("(1, 2)")]]
    );
}

#[test]
fn column_names_are_kept_even_when_repeated() {
    for rare in ["4", "INTERVAL 1 DAY"] {
        let table = run(&format!(
            r#"SELECT 1 "Durée (h)", 2 売上, 3 "a""b", {rare} 売上; -- fin"#
        ))
        .unwrap();
        let names: Vec<_> = table
            .columns
            .iter()
            .map(|column| column.name.as_str())
            .collect();
        assert_eq!(names, ["Durée (h)", "売上", "a\"b", "売上"]);
        assert_eq!(table.rows[0][..3], [1, 2, 3]);
    }
}

#[test]
fn only_a_mistake_in_the_text_is_invalid_and_no_error_shows_another_query() {
    let mistake = run("SELECT vile FROM t").unwrap_err();
    assert_eq!(mistake.kind, QueryErrorKind::Invalid);
    assert!(
        mistake.message.contains("LINE 1: SELECT vile FROM t"),
        "{mistake}"
    );

    for sql in [
        "SELECT ville::INTEGER FROM t",
        "SELECT error('Binder Error: ' || ville) FROM t",
    ] {
        let error = run(sql).unwrap_err();
        assert_eq!(error.kind, QueryErrorKind::Failed, "{error}");
        assert!(
            error.message.contains("Caen") && !error.message.contains("query("),
            "{error}"
        );
    }
}

#[tokio::test]
async fn a_parameter_is_an_error_in_a_query_and_in_a_row_rule() {
    let source = SharedSource::new(Arc::new(engine()));
    let table = &source.whole().schema().tables[0];
    let query = async |sql: String| source.whole().query(QueryRequest::new(sql, LIMITS)).await;
    for condition in ["ville = ?", "ville = $1", "ville IN (SELECT $user)"] {
        let in_query = query(format!("FROM t WHERE {condition}"))
            .await
            .unwrap_err();
        let in_rule = source.try_condition(table, condition).await.unwrap_err();
        assert!(in_query.message.contains("A parameter"), "{in_query}");
        assert_eq!(in_rule.message, in_query.message);
    }
    source
        .try_condition(table, "ville <> '? $1'")
        .await
        .unwrap();
    assert_eq!(
        query("SELECT '? $1'".into()).await.unwrap().rows,
        [["? $1"]]
    );
}

#[test]
fn the_same_query_is_run_again_each_time() {
    let [first, second] = [(); 2].map(|()| run("SELECT now(), uuid()").unwrap().rows.remove(0));
    assert!(first[0] != second[0] && first[1] != second[1]);
}

#[test]
fn a_name_is_quoted_whenever_the_engine_needs_it() {
    let sql = "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category IN ('reserved', 'type_function')";
    let connection = Connection::open_in_memory().unwrap();
    for keyword in read::table(&connection, sql, ReadOptions::ALL_ROWS)
        .unwrap()
        .rows
        .iter()
        .flatten()
    {
        let keyword = keyword.as_str().unwrap();
        let select = format!(
            "SELECT {} FROM (SELECT 7 AS \"{keyword}\")",
            DUCKDB.identifier(keyword)
        );
        assert_eq!(
            run(&select).map(|table| table.rows),
            Ok(vec![vec![json!(7)]]),
            "{select}"
        );
    }
}

#[test]
fn a_cut_result_says_so() {
    let flags = |sql| {
        run(sql)
            .map(|table| (table.rows.len(), table.truncated, table.limit_reached))
            .unwrap()
    };
    assert_eq!(flags("FROM range(100)"), (100, false, false));
    assert_eq!(flags("FROM range(1000000000000)"), (100, true, false));
    assert_eq!(flags("FROM range(50) LIMIT 20"), (20, false, true));
    assert_eq!(flags("FROM range(5) LIMIT 20"), (5, false, false));
    assert_eq!(
        flags("SELECT repeat('x', 5000000) FROM range(9)"),
        (6, true, false)
    );
}

#[tokio::test]
async fn a_deadline_stops_the_query_and_frees_its_slot() {
    let engine = engine();
    let hurried = QueryLimits {
        timeout: Duration::from_millis(50),
        ..LIMITS
    };
    // More than the pool has slots for: were any left running, the last query could not start.
    let slow = (0..20).map(|_| engine.query(QueryRequest::new(ENDLESS.into(), hurried)));
    for outcome in futures::future::join_all(slow).await {
        assert_eq!(outcome.unwrap_err().kind, QueryErrorKind::Timeout);
    }
    assert_eq!(
        engine
            .query(QueryRequest::new("SELECT 1".into(), LIMITS))
            .await
            .unwrap()
            .rows,
        [[1]]
    );
}

#[tokio::test]
async fn a_slow_query_does_not_hold_up_another() {
    let engine = engine();
    let query = |sql: &str| engine.query(QueryRequest::new(sql.into(), LIMITS));
    tokio::select! {
        biased;
        slow = query(ENDLESS) => panic!("the endless query ended: {slow:?}"),
        quick = query("SELECT count(*) FROM t") => assert_eq!(quick.unwrap().rows, [[3]]),
    }
}

#[test]
fn very_deep_queries_are_an_error_not_a_crash() {
    for depth in [900, 5000] {
        for (open, close) in [
            ("(", ")"),
            ("[", "]"),
            ("(SELECT ", ")"),
            ("abs(", ")"),
            ("1 + ", ""),
        ] {
            let sql = format!(
                "SELECT {}1{} FROM missing",
                open.repeat(depth),
                close.repeat(depth)
            );
            assert!(run(&sql).is_err());
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn words_inside_strings_and_comments_never_matter(
        words in prop::collection::vec(prop::sample::select(vec!["DROP", "TABLE t", ";", "'", "\"", "--", "é", "\\"]), 0..8),
    ) {
        let text = words.join(" ");
        let table = run(&format!("SELECT '{}' -- {text}", text.replace('\'', "''"))).unwrap();
        prop_assert_eq!(table.rows, [[text]]);
    }

    #[test]
    fn no_mix_of_fragments_changes_the_data(
        fragments in prop::collection::vec(prop::sample::select(vec![
            "SELECT 1", "FROM t", "DELETE FROM t", "UPDATE t SET n = 0", "DROP TABLE t", "WITH x AS (", "RETURNING *",
            ")", "(", ";", "COMMIT;", "'", "E'\\'", "--", "\n", "/*", "*/", "$$", "```",
        ]), 1..8),
    ) {
        let _ = run(&fragments.join(" "));
        assert_data_is_intact();
    }
}
