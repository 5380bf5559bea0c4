//! Queries and the catalog, on a real Trino.

use std::time::Duration;

use serde_json::json;

use super::{
    PATIENCE, assert_cells, connect_error, error, eventually, only, open, request, row_rules, rows,
    suite, unguarded, variable,
};
use crate::domain::QueryErrorKind::{Failed, Timeout};
use crate::domain::random_id;

fn address(path: &str) -> String {
    let server = variable("CAUSETTE_TEST_TRINO");
    format!(
        "{}/{path}",
        server.splitn(4, '/').take(3).collect::<Vec<_>>().join("/")
    )
}

/// The address and the name of a new schema, in which the statements have been run.
async fn schema(statements: &[&str]) -> (String, String) {
    let name = format!("test_{}", random_id());
    let address = address(&format!("memory/{name}"));
    for sql in [format!("CREATE SCHEMA {name}").as_str()]
        .iter()
        .chain(statements)
    {
        unguarded(&address)
            .fetch(sql, PATIENCE)
            .await
            .unwrap_or_else(|error| panic!("{sql}: {error}"));
    }
    (address, name)
}

#[tokio::test]
#[ignore = "needs Trino: run through scripts/with-databases"]
async fn the_suite_passes() {
    suite::all(
        &*open(&schema(&suite::FIXTURE).await.0, &suite::VISIBLE).await,
        suite::Engine::Trino,
    )
    .await;
}

#[tokio::test]
#[ignore = "needs Trino: run through scripts/with-databases"]
async fn the_catalogue_is_read_across_schemas() {
    let (elsewhere, name) = schema(&[
        "CREATE TABLE postes (a INTEGER COMMENT 'Le site', b ARRAY(CHAR(2))) COMMENT 'Les postes'",
        "CREATE TABLE cachee AS SELECT 1 AS a",
        "CREATE VIEW vue AS SELECT a FROM cachee",
        "DROP TABLE cachee",
    ])
    .await;
    let source = open(
        &address("memory/default"),
        &[&format!("{name}.Postes"), &format!("{name}.vue")],
    )
    .await;
    let postes = &source.schema().tables[0];
    assert_eq!(
        (postes.namespace.as_ref(), postes.comment.as_deref()),
        (Some(&name), Some("Les postes"))
    );
    assert_eq!(postes.columns[0].comment.as_deref(), Some("Le site"));
    assert_eq!(postes.columns[1].column.sql_type, "VARCHAR[]");
    assert_eq!(
        rows(
            &*source,
            &format!(
                "SELECT count(*) FROM memory.{}",
                source.dialect().table_name(postes)
            )
        )
        .await,
        json!([[0]])
    );
    assert_eq!(
        error(&*source, &format!("SELECT * FROM {name}.vue"))
            .await
            .kind,
        Failed
    );
    assert!(source.schema().warnings[0].message.contains("could write"));

    assert!(
        connect_error(&elsewhere, only(&["absente"]))
            .await
            .contains("--tables names absente")
    );
    assert!(
        connect_error(&address("tpch/absent"), only(&[]))
            .await
            .contains("has no table")
    );
    assert!(
        connect_error(&address("absent/tiny"), only(&[]))
            .await
            .contains("Check the catalog")
    );
}

#[tokio::test]
#[ignore = "needs Trino: run through scripts/with-databases"]
async fn large_tables_are_not_scanned() {
    let source = open(&address("tpch/sf100"), &[]).await;
    let lineitem = source.schema().table("lineitem").unwrap();
    assert_eq!(
        (
            lineitem.samples.len(),
            lineitem.rows,
            &lineitem.column("shipdate").unwrap().range
        ),
        (3, None, &None)
    );
    assert_eq!(
        rows(&*source, "SELECT count(*) FROM tiny.lineitem").await,
        json!([[60175]])
    );
    assert!(
        source
            .query(request("SELECT * FROM lineitem", 10))
            .await
            .unwrap()
            .truncated
    );
}

#[tokio::test]
#[ignore = "needs Trino: run through scripts/with-databases"]
async fn its_own_types_and_syntax_work() {
    let source = open(&address("tpch/tiny"), &["nation"]).await;
    let zoned = "TIMESTAMP WITH TIME ZONE";
    let cases = [
        (
            "TIMESTAMP '2024-07-01 12:00:00.123456 Europe/Paris'",
            zoned,
            json!("2024-07-01T10:00:00.123456Z"),
        ),
        (
            "TIMESTAMP '2024-10-27 02:30:00 Europe/Paris'",
            zoned,
            json!("2024-10-27 02:30:00 Europe/Paris"),
        ),
        (
            "TIMESTAMP '2024-07-01 12:00:00.123456789012'",
            "TIMESTAMP",
            json!("2024-07-01 12:00:00.123456789012"),
        ),
        ("JSON '{\"a\": 1}'", "JSON", json!("{\"a\":1}")),
        ("DECIMAL '0.10'", "DECIMAL(2,2)", json!("0.10")),
        (
            "MAP(ARRAY['a'], ARRAY[9007199254740993])",
            "MAP(VARCHAR, BIGINT)",
            json!({"a": "9007199254740993"}),
        ),
        (
            "CAST(ROW(1, 'x') AS ROW(a BIGINT, \"b c\" VARCHAR))",
            "ROW(a BIGINT, \"b c\" VARCHAR)",
            json!({"a": 1, "b c": "x"}),
        ),
        (
            "ROW(1, TIMESTAMP '2024-01-01 00:00 UTC')",
            "ROW(INTEGER, TIMESTAMP WITH TIME ZONE)",
            json!([1, "2024-01-01T00:00:00Z"]),
        ),
        (
            "INTERVAL '2' DAY",
            "INTERVAL DAY TO SECOND",
            json!("2 00:00:00.000"),
        ),
        (
            "transform(CAST(ARRAY[1] AS ARRAY(BIGINT)), x -> x + 1)",
            "BIGINT[]",
            json!([2]),
        ),
    ];
    assert_cells(&*source, &cases).await;
    for sql in [
        "SELECT reduce(ARRAY[1], 0, (a, b) -> a + b, a -> a), TRY_CAST(name AS INTEGER), if(true, 1, 2) FROM nation",
        "SELECT extract(DAY_OF_WEEK FROM current_date), now() AT TIME ZONE 'UTC', try(1 / 0), X'00ff', trim(' a', ' ')",
        "SELECT listagg(name, ',') WITHIN GROUP (ORDER BY name), approx_percentile(nationkey, 0.5) FROM nation",
        "SELECT name, i FROM nation CROSS JOIN UNNEST(sequence(1, 2)) AS u(i) ORDER BY 1 OFFSET 1 LIMIT 2",
        "SELECT regionkey, count(*) FROM nation TABLESAMPLE BERNOULLI (50) GROUP BY GROUPING SETS ((regionkey), ())",
        "SELECT lag(name) IGNORE NULLS OVER w, split(name, ' ')[1] FROM nation WINDOW w AS (ORDER BY name)",
        "SELECT * FROM (VALUES (1, 'a'), (2, 'b')) AS v(n, t) WHERE t LIKE 'a\\_' ESCAPE '\\'",
    ] {
        rows(&*source, sql).await;
    }
}

#[tokio::test]
#[ignore = "needs Trino: run through scripts/with-databases"]
async fn a_query_that_is_given_up_stops_on_the_server() {
    let (source, admin) = (
        open(&address("tpch/sf100000"), &["orders"]).await,
        unguarded(&address("system/runtime")),
    );
    let reaches = async |mark: &str, condition: &str| {
        let sql =
            format!("SELECT 1 FROM queries WHERE query LIKE 'SELECT ''{mark}%' AND {condition}");
        eventually(condition, async || {
            !admin.fetch(&sql, PATIENCE).await.unwrap().rows.is_empty()
        })
        .await;
    };
    let marked = |columns: &str| {
        let mark = random_id();
        (
            request(&format!("SELECT '{mark}', {columns} FROM orders"), 10),
            mark,
        )
    };
    let cancelled = "error_code = 'USER_CANCELED'";

    let (dropped, mark) = marked("max(comment)");
    tokio::select! {
        outcome = source.query(dropped) => panic!("{outcome:?}"),
        () = reaches(&mark, "state = 'RUNNING'") => {}
    }
    reaches(&mark, cancelled).await;

    let (mut late, mark) = marked("max(comment)");
    late.limits.timeout = Duration::from_secs(10);
    assert_eq!(source.query(late).await.unwrap_err().kind, Timeout);
    reaches(&mark, cancelled).await;

    let (capped, mark) = marked("comment");
    assert!(source.query(capped).await.unwrap().truncated);
    reaches(&mark, cancelled).await;
}

#[tokio::test]
#[ignore = "needs Trino: run through scripts/with-databases"]
async fn row_rules_hold() {
    let (address, name) = schema(&[&suite::FIXTURE[..], &[row_rules::VIEW]].concat()).await;
    row_rules::all(open(&address, &row_rules::VISIBLE).await, &name).await;
}
