//! Queries and the catalog, on a stand-in for Databricks that runs them on a real Spark.

use serde_json::json;

use super::suite::Engine::Databricks;
use super::{
    PATIENCE, assert_cells, connect_error, only, open, row_rules, rows, suite, unguarded, variable,
};
use crate::domain::{WarningKind, random_id};

async fn execute(address: &str, statements: &[&str]) {
    let engine = unguarded(address);
    for sql in statements {
        engine
            .fetch(&Databricks.spell(sql), PATIENCE)
            .await
            .unwrap_or_else(|error| panic!("{sql}: {error}"));
    }
}

/// The address and the name of a new schema, in which the statements have been run.
async fn schema(statements: &[&str]) -> (String, String) {
    let server = variable("CAUSETTE_TEST_DATABRICKS");
    let name = format!("test_{}", random_id());
    execute(&server, &[&format!("CREATE SCHEMA {name}")]).await;
    let address = format!("{server}?catalog=spark_catalog&schema={name}");
    execute(&address, statements).await;
    (address, name)
}

#[tokio::test]
#[ignore = "needs Spark: run through scripts/with-databases"]
async fn the_suite_passes_and_row_rules_hold() {
    let (address, name) = schema(&[&suite::FIXTURE[..], &[row_rules::VIEW]].concat()).await;
    suite::all(&*open(&address, &suite::VISIBLE).await, Databricks).await;
    row_rules::all(open(&address, &row_rules::VISIBLE).await, &name).await;
}

#[tokio::test]
#[ignore = "needs Spark: run through scripts/with-databases"]
async fn the_catalog_and_the_types_are_read() {
    let (address, name) = schema(&[
        "CREATE TABLE sites (id INT COMMENT 'Le site', codes ARRAY<STRING>) COMMENT 'Les sites'",
        "CREATE TABLE postes (id BIGINT, site INT, vu TIMESTAMP)",
        "CREATE VIEW vue AS SELECT id FROM postes",
    ])
    .await;
    let keys = format!(
        "INSERT INTO information_schema.key_column_usage VALUES ('c', '{name}', 'pk', '{name}', 'sites', 'id', 1, NULL), \
         ('c', '{name}', 'fk', '{name}', 'postes', 'site', 1, 1)"
    );
    let references = format!(
        "INSERT INTO information_schema.referential_constraints VALUES ('{name}', 'fk', 'c', '{name}', 'pk')"
    );
    execute(&address, &[&keys, &references]).await;

    let source = open(&address, &[]).await;

    let [postes, sites, view] = &source.schema().tables[..] else {
        panic!("{:?}", source.schema())
    };
    assert_eq!(
        (
            sites.comment.as_deref(),
            sites.columns[0].comment.as_deref()
        ),
        (Some("Les sites"), Some("Le site"))
    );
    assert_eq!(
        (
            &sites.primary_key,
            sites.columns[1].column.sql_type.as_str()
        ),
        (&vec!["id".to_owned()], "VARCHAR[]")
    );
    assert_eq!(
        json!(postes.foreign_keys),
        json!([{"columns": ["site"], "table": "sites", "references": ["id"]}])
    );
    assert!(view.is_derived && view.rows.is_none() && postes.primary_key.is_empty());
    assert_eq!(source.schema().warnings[0].kind, WarningKind::CouldWrite);
    let cases = [
        (
            "TIMESTAMP '2024-01-01 00:20:30.123+05:30'",
            "TIMESTAMP WITH TIME ZONE",
            json!("2023-12-31T18:50:30.123Z"),
        ),
        (
            "CAST('2024-02-29 10:20:00' AS TIMESTAMP_NTZ)",
            "TIMESTAMP",
            json!("2024-02-29T10:20:00"),
        ),
        (
            "array(1, 1118748237849833472)",
            "BIGINT[]",
            json!([1, "1118748237849833472"]),
        ),
        (
            "named_struct('a', map('k', 1.5e0))",
            "ROW(a MAP(VARCHAR, DOUBLE))",
            json!({"a": {"k": 1.5}}),
        ),
        (
            r"'50 %' LIKE '%\%' AND 'a' NOT LIKE '\%'",
            "BOOLEAN",
            json!(true),
        ),
    ];
    assert_cells(&*source, &cases).await;

    assert!(source.relisted().await.is_none());
    execute(&address, &["ALTER TABLE postes ADD COLUMN nom STRING"]).await;
    rows(&*source, "SELECT 1").await;
    assert!(source.relisted().await.is_some());

    let server = variable("CAUSETTE_TEST_DATABRICKS");
    let from_elsewhere = open(&server, &[&format!("{name}.Postes")]).await;
    assert_eq!(
        rows(
            &*from_elsewhere,
            &format!("SELECT count(nom) FROM {name}.postes")
        )
        .await,
        json!([[0]])
    );
    assert!(from_elsewhere.schema().tables[0].foreign_keys.is_empty());
    assert!(
        connect_error(&format!("{server}2"), only(&[]))
            .await
            .contains("warehouse's id")
    );
}
