//! The whole product on the databases that `scripts/with-databases` starts.

mod backticks;

use reqwest::Method;
use serde_json::json;

use crate::cautions::{SHOP, assert_shop_is_audited, assert_shop_is_audited_under_rules};
use crate::support::*;

fn address(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| {
        panic!("{variable} is not set: run this test through scripts/with-databases")
    })
}

/// `table` has `name` and `regionkey`, as TPC-H's nations do, and `large` has more than 1000 rows.
async fn chat_chart_export_and_privacy(
    setup: Setup,
    dialect: &str,
    table: &str,
    large: &str,
) -> App {
    let app = setup.serve().await;
    let conversation = app.conversation().await;
    app.model.will([
        sql(&format!("SELECT regionkey FROM {table} WHERE name = 'Fraance'")),
        sql(&format!("SELECT name, regionkey + 1 AS n FROM {table} WHERE name IN ('FRANCE', 'JAPAN') ORDER BY 1")),
        says("La France vaut 4."),
    ]);
    let turn = app.ask(&conversation, "Et pour la France ?").await;
    let requests = app.model.requests();
    assert_contains(requests[0].system(), &format!("a {dialect} database"));
    assert_contains(requests[0].last_message(), "name = 'FRANCE'");
    assert_contains(
        requests[1].last_message(),
        "The nearest values are 'FRANCE'",
    );
    assert_eq!(
        (&turn["figures"][0]["verified"], &turn["steps"][1]["rows"]),
        (&json!(true), &json!([["FRANCE", 4], ["JAPAN", 3]]))
    );
    assert_contains(turn["steps"][1]["chart"].to_string(), "\"bar\"");

    let given = app
        .post(
            &format!("{conversation}/queries"),
            json!({"sql": format!("SELECT custkey FROM {large}")}),
        )
        .await
        .1;
    let export = format!(
        "/api/v1{conversation}/turns/{}/steps/0/export?format=csv",
        given["id"].as_str().unwrap()
    );
    assert_eq!(
        (
            &given["steps"][0]["truncated"],
            app.page(&export).await.lines().count()
        ),
        (&json!(true), 1501)
    );

    let private = setup.with("CAUSETTE_PRIVACY", "schema");
    private.model.will([
        sql(&format!(
            "SELECT CAST(name AS DECIMAL(9)) FROM {table} WHERE regionkey = 2 AND name LIKE 'J%'"
        )),
        says("Non."),
    ]);
    assert_contains(
        private.ask("Lequel ?").await["steps"][0]["error"].to_string(),
        "JAPAN",
    );
    assert_lacks(private.model.last_request().body.to_string(), "JAPAN");
    app
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn postgres_is_questioned_and_its_password_goes_nowhere() {
    let address = address("CAUSETTE_TEST_POSTGRES");
    let (client, connection) = tokio_postgres::connect(&address, tokio_postgres::NoTls)
        .await
        .unwrap();
    tokio::spawn(connection);
    let fixture = "DROP SCHEMA IF EXISTS chat CASCADE; CREATE SCHEMA chat;
        CREATE TABLE chat.nation AS SELECT * FROM (VALUES ('FRANCE', 3), ('JAPAN', 2)) AS nation (name, regionkey);
        CREATE TABLE chat.customer AS SELECT generate_series(1, 1500) AS custkey";
    client.batch_execute(fixture).await.unwrap();

    let collector = Collector::start().await;
    let setup = Setup::new()
        .await
        .with("CAUSETTE_DATA", &address)
        .with("CAUSETTE_TABLES", "chat.nation,chat.customer");
    let setup = setup
        .with("RUST_LOG", "debug")
        .with("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url)
        .with("CAUSETTE_TRACE_CONTENT", "on");
    let app =
        chat_chart_export_and_privacy(setup.clone(), "PostgreSQL", "chat.nation", "chat.customer")
            .await;

    let mut seen =
        app.page("/").await + &app.page("/data").await + &setup.run(&["--help"]).await.stdout;
    assert_contains(&seen, "postgres://causette@");
    seen.extend(
        app.model
            .requests()
            .iter()
            .map(|request| request.body.to_string()),
    );
    app.terminate().await;
    seen.extend(
        collector
            .take()
            .0
            .iter()
            .map(|span| span.attributes.to_string()),
    );
    seen += &std::fs::read_to_string(setup.path("server.log")).unwrap();
    assert_lacks(seen, url::Url::parse(&address).unwrap().password().unwrap());
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn postgres_is_audited_as_it_is_now() {
    let address = address("CAUSETTE_TEST_POSTGRES");
    let (client, connection) = tokio_postgres::connect(&address, tokio_postgres::NoTls)
        .await
        .unwrap();
    tokio::spawn(connection);
    let mut fixture = "DROP SCHEMA IF EXISTS shop CASCADE; CREATE SCHEMA shop;
        CREATE TABLE shop.commandes (id int, client int, ville text, passee_le timestamp, total numeric, note int);
        CREATE TABLE shop.lignes (commande int, quantite int);
        CREATE TABLE shop.clients (id int, segment text);
        CREATE TABLE shop.baux (ville text, statut text, debut date, fin date, loyer numeric);"
        .to_owned();
    for (table, csv) in SHOP {
        for row in csv.lines().skip(1) {
            let values = format!("'{}'", row.replace(',', "','")).replace("''", "NULL");
            fixture += &format!("INSERT INTO shop.{table} VALUES ({values});");
        }
    }
    client.batch_execute(&fixture).await.unwrap();
    let setup = Setup::new()
        .await
        .with("CAUSETTE_DATA", &address)
        .with("CAUSETTE_PRIVACY", "schema");
    let setup = setup.with(
        "CAUSETTE_TABLES",
        "shop.commandes,shop.lignes,shop.clients,shop.baux",
    );
    assert_shop_is_audited_under_rules(setup.clone(), |table| format!("shop.{table}")).await;
    let app = setup.serve().await;

    assert_shop_is_audited(&app, |table| format!("shop.{table}")).await;

    client
        .batch_execute("INSERT INTO shop.clients VALUES (4, 'eti')")
        .await
        .unwrap();
    let turn = app
        .replay(
            "Lequel ?",
            &["SELECT id FROM shop.clients WHERE segment = 'eti'"],
            "Le client {{A1}}.",
        )
        .await;
    assert_eq!(
        (&turn["answer"], &turn["steps"][0]["substitutions"]),
        (&json!("Le client 4."), &json!([]))
    );
}

/// It is not a test of its own, because a Trino that serves two at once is too slow to index its values.
async fn assert_trino_is_audited(address: &str) {
    let setup = Setup::new().await.with("CAUSETTE_DATA", address);
    let app = setup
        .with("CAUSETTE_TABLES", "orders,customer")
        .serve()
        .await;
    for (query, expected) in [
        (
            "SELECT sum(c.acctbal) FROM customer c JOIN orders o USING (custkey)",
            &["repeated_rows"][..],
        ),
        (
            "SELECT sum(o.totalprice) FROM customer c JOIN orders o USING (custkey) WHERE mktsegment = 'BUILDING'",
            &[],
        ),
        (
            "SELECT year(orderdate), count(*) FROM orders GROUP BY 1",
            &["partial_period"],
        ),
        (
            "SELECT avg(m) FROM (SELECT totalprice > 400000, avg(totalprice) AS m FROM orders GROUP BY 1) AS g",
            &["mean_of_means"],
        ),
    ] {
        let turn = app.replay("Alors ?", &[query], "Voici le résultat.").await;
        assert_eq!(caution_codes(&turn), expected, "{query}");
        assert_eq!(turn["steps"][0]["skipped_checks"], json!([]), "{query}");
    }
}

#[tokio::test]
#[ignore = "needs Trino"]
async fn trino_is_questioned_and_audited() {
    let address = address("CAUSETTE_TEST_TRINO").replace("memory/default", "tpch/tiny");
    let setup = Setup::new()
        .await
        .with("CAUSETTE_DATA", &address)
        .with("CAUSETTE_TABLES", "nation,customer");
    let app = chat_chart_export_and_privacy(setup, "Trino", "nation", "customer").await;
    assert_eq!(
        app.api(
            Method::POST,
            "/query",
            json!({"sql": "SELECT * FROM orders"})
        )
        .await
        .0,
        400
    );
    assert_trino_is_audited(&address).await;
}

#[tokio::test]
async fn a_database_that_does_not_answer_is_named_without_its_password() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!(
        "postgres://ana:hunter2@{}/ventes",
        listener.local_addr().unwrap()
    );
    tokio::spawn(async move { while listener.accept().await.is_ok() {} });
    let failed = Setup::new()
        .await
        .run(&["schema", "--data", &address])
        .await;
    assert_eq!(failed.code, 1);
    assert_contains(&failed.stderr, "127.0.0.1");
    assert_lacks(&failed.stderr, "hunter2");
}
