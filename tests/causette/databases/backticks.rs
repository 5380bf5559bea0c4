//! MariaDB, MySQL and Databricks, whose dialects are the furthest from DuckDB's.

use mysql_async::prelude::Queryable;
use serde_json::{Value, json};

use super::{address, chat_chart_export_and_privacy};
use crate::cautions::{SHOP, assert_shop_is_audited, assert_shop_is_audited_under_rules};
use crate::reports::Report;
use crate::support::*;

/// A database of the test's own.
struct Database {
    server: url::Url,
    name: String,
}

impl Database {
    async fn new(variable: &str) -> Self {
        let database = Self {
            server: address(variable).parse().unwrap(),
            name: format!("product_{}", fastrand::u32(..)),
        };
        database
            .send(&format!("CREATE SCHEMA {}", database.name), None)
            .await;
        database
    }

    fn is_databricks(&self) -> bool {
        self.server.scheme() == "databricks"
    }

    /// `TEXT` tells capitals apart on every engine.
    async fn execute(&self, sql: &str) {
        let sql = match self.is_databricks() {
            true => sql
                .replace("TEXT", "STRING")
                .replace("DATETIME", "TIMESTAMP"),
            false => sql.replace("TEXT", "VARCHAR(50) COLLATE utf8mb4_bin"),
        };
        self.send(&sql, Some(&self.name)).await;
    }

    async fn send(&self, sql: &str, schema: Option<&str>) {
        if !self.is_databricks() {
            let options = mysql_async::OptsBuilder::from_opts(self.server.as_str())
                .db_name(schema)
                .prefer_socket(false);
            return mysql_async::Conn::new(options)
                .await
                .unwrap()
                .query_drop(sql)
                .await
                .unwrap();
        }
        let url = format!(
            "http://127.0.0.1:{}/api/2.0/sql/statements",
            self.server.port().unwrap()
        );
        let reply = async |request: reqwest::RequestBuilder| -> Value {
            request
                .bearer_auth(self.server.password().unwrap())
                .send()
                .await
                .unwrap()
                .json()
                .await
                .unwrap()
        };
        let body = json!({"warehouse_id": "warehouse", "statement": sql, "schema": schema.unwrap_or("default")});
        let started = reply(App::browser().post(&url).json(&body)).await;
        let url = format!("{url}/{}", started["statement_id"].as_str().unwrap());
        eventually("the statement ends", async || {
            let status = reply(App::browser().get(&url)).await["status"].take();
            assert_ne!(status["state"], "FAILED", "{status}");
            (status["state"] == "SUCCEEDED").then_some(())
        })
        .await;
    }

    async fn setup(&self, tables: &str) -> Setup {
        let server = format!("127.0.0.1:{}", self.server.port().unwrap());
        let (data, variable) = match self.is_databricks() {
            true => (
                format!(
                    "databricks://{server}/warehouse?catalog=spark_catalog&schema={}",
                    self.name
                ),
                "DATABRICKS_TOKEN",
            ),
            false => (
                format!("mysql://causette@{server}/{}", self.name),
                "CAUSETTE_DATA_PASSWORD",
            ),
        };
        let setup = Setup::new()
            .await
            .with("CAUSETTE_DATA", &data)
            .with(variable, self.server.password().unwrap());
        match tables {
            "" => setup,
            tables => setup.with("CAUSETTE_TABLES", tables),
        }
    }
}

async fn assert_chat(database: &Database, dialect: &str) {
    database
        .execute("CREATE TABLE nation (name TEXT, regionkey INT)")
        .await;
    database
        .execute("INSERT INTO nation VALUES ('FRANCE', 3), ('JAPAN', 2)")
        .await;
    database
        .execute("CREATE TABLE customer (custkey INT)")
        .await;
    let keys = Vec::from_iter((0..1500).map(|key| format!("({key})"))).join(", ");
    database
        .execute(&format!("INSERT INTO customer VALUES {keys}"))
        .await;

    let setup = database
        .setup("nation,customer")
        .await
        .with("RUST_LOG", "debug");
    let app = chat_chart_export_and_privacy(setup.clone(), dialect, "nation", "customer").await;

    assert_contains(app.model.requests()[0].system(), "backticks");
    let seen =
        app.page("/data").await + &std::fs::read_to_string(setup.path("server.log")).unwrap();
    assert_lacks(seen, database.server.password().unwrap());
}

async fn assert_audit(database: &Database) {
    for table in [
        "commandes (id INT, client INT, ville TEXT, passee_le DATETIME, total DECIMAL(9,2), note INT)",
        "lignes (commande INT, quantite INT)",
        "clients (id INT, segment TEXT)",
        "baux (ville TEXT, statut TEXT, debut DATE, fin DATE, loyer DECIMAL(9,2))",
    ] {
        database.execute(&format!("CREATE TABLE {table}")).await;
    }
    for (table, csv) in SHOP {
        let row = |line: &str| format!("('{}')", line.replace(',', "','")).replace("''", "NULL");
        let rows = Vec::from_iter(csv.lines().skip(1).map(row)).join(", ");
        database
            .execute(&format!("INSERT INTO {table} VALUES {rows}"))
            .await;
    }
    let setup = database.setup("commandes,lignes,clients,baux").await;
    assert_shop_is_audited(&setup.serve().await, str::to_owned).await;
    assert_shop_is_audited_under_rules(setup, str::to_owned).await;
}

const SALES: &str = r"INSERT INTO ventes VALUES
    (DATE '2026-09-01', 'Odile', 5), (DATE '2026-09-30', 'L\'Atelier \\ Sud', NULL),
    (DATE '2026-10-01', 'Odile', 10), (DATE '2026-10-31', 'L\'Atelier \\ Sud', 1),
    (DATE '2026-11-01', 'Odile', 90), (DATE '2026-11-30', 'L\'Atelier \\ Sud', 2), (DATE '2026-11-15', 'Gaston', NULL)";

async fn assert_reports_and_breakdowns(database: &Database) {
    database
        .execute("CREATE TABLE ventes (jour DATE, `nom du client` TEXT, montant DECIMAL(9,2))")
        .await;
    database.execute(SALES).await;
    let app = database.setup("ventes").await.serve().await;
    let month = if database.is_databricks() {
        "date_format(jour, 'yyyy-MM')"
    } else {
        "DATE_FORMAT(jour, '%Y-%m')"
    };

    let conversation = app.conversation().await;
    let report = Report::new(&app, None).await;
    for october in [
        format!("{month} = '2026-10'"),
        "year(jour) = 2026 AND month(jour) = 10".into(),
        "jour >= '2026-10-01' AND jour < '2026-11-01'".into(),
    ] {
        report
            .pin(
                &conversation,
                "Et en octobre ?",
                &format!("SELECT sum(montant) AS ca FROM ventes WHERE {october}"),
            )
            .await;
    }
    let run = report.run_alone("2026-11").await;
    for block in 0..3 {
        assert_eq!(
            run["blocks"][block]["steps"][0]["rows"],
            json!([["92.00"]]),
            "{run}"
        );
    }

    let by_month = format!(
        "SELECT {month} AS mois, sum(montant) AS ca FROM ventes WHERE jour >= '2026-10-01' GROUP BY 1 ORDER BY 1"
    );
    let turn = app
        .replay_in(&conversation, "Par mois ?", &[by_month], "Voilà.")
        .await;
    let path = format!(
        "{conversation}/turns/{}/changes/0",
        turn["id"].as_str().unwrap()
    );
    let (_, explanation) = app.post(&path, json!({})).await;
    assert_eq!(
        explanation["steps"][0]["rows"],
        json!([[11.0, 92.0, 81.0]]),
        "{explanation}"
    );
    assert_eq!(explanation["steps"][1]["rows"][0][0], "Odile");

    let with_backslash = r"SELECT avg(montant) FROM ventes WHERE `nom du client` LIKE '%\\\\%'";
    let turn = app
        .replay("Alors ?", &[with_backslash], "Voici le résultat.")
        .await;
    assert_contains(turn["cautions"][0]["message"].to_string(), "sur 3");
}

/// Causette writes these queries again, in the engine's dialect.
async fn assert_small_model(database: &Database) {
    let app = database
        .setup("ventes")
        .await
        .with("CAUSETTE_TOOL_CALLS", "text")
        .serve()
        .await;
    for (query, first_cell) in [
        (
            "SELECT `nom du client`, sum(montant) FROM data GROUP BY `nom du client` ORDER BY sum(montant) ASC LIMIT 1",
            json!(r"L'Atelier \ Sud"),
        ),
        (
            "SELECT sum(montant) FILTER (WHERE month(jour) = 10) FROM data",
            json!("11.00"),
        ),
        (
            r"SELECT sum(montant) FROM data WHERE `nom du client` = 'L''Atelier \\ Sud'",
            json!("3.00"),
        ),
    ] {
        app.model.forget();
        app.model.will([says(query), says("Voilà.")]);
        let turn = app.ask(&app.conversation().await, "Le chiffre ?").await;
        assert_eq!(
            turn["steps"][0]["rows"][0][0], first_cell,
            "{query}: {turn}"
        );
    }
}

async fn assert_new_tables_are_noticed(database: &Database) {
    let app = database.setup("").await.serve().await;
    database
        .execute("CREATE TABLE primes AS SELECT 7 AS prime")
        .await;
    database
        .execute("ALTER TABLE ventes ADD COLUMN remise INT")
        .await;

    let query = json!({"sql": "SELECT max(prime), count(remise) FROM primes, ventes"});
    eventually("the model is told of them", async || {
        let rows = app.post("/query", query.clone()).await.1["rows"].take();
        app.replay("Bonjour", &[] as &[&str], "Bonjour.").await;
        (rows == json!([[7, 0]]) && app.model.last_request().system().contains("remise"))
            .then_some(())
    })
    .await;
}

async fn assert_whole_product(variable: &str, dialect: &str) {
    let database = Database::new(variable).await;
    assert_chat(&database, dialect).await;
    assert_reports_and_breakdowns(&database).await;
    assert_small_model(&database).await;
    assert_new_tables_are_noticed(&database).await;
    assert_audit(&database).await;
}

#[tokio::test]
#[ignore = "needs MariaDB"]
async fn everything_works_on_mariadb() {
    assert_whole_product("CAUSETTE_TEST_MARIADB", "MySQL").await;
}

#[tokio::test]
#[ignore = "needs MySQL"]
async fn everything_works_on_mysql() {
    assert_whole_product("CAUSETTE_TEST_MYSQL", "MySQL").await;
}

#[tokio::test]
#[ignore = "needs Spark"]
async fn everything_works_on_databricks() {
    assert_whole_product("CAUSETTE_TEST_DATABRICKS", "Databricks").await;
}

#[tokio::test]
#[ignore = "needs MariaDB and MySQL"]
async fn zero_dates_and_a_collation_that_ignores_case_mislead_no_check() {
    for variable in ["CAUSETTE_TEST_MARIADB", "CAUSETTE_TEST_MYSQL"] {
        let database = Database::new(variable).await;
        database
            .execute("CREATE TABLE ventes (jour DATE, ville VARCHAR(9), montant INT)")
            .await;
        let days =
            (0..35).map(|day| format!("(DATE '2026-01-01' + INTERVAL {day} DAY, 'Lyon', 1)"));
        let rows = Vec::from_iter(days).join(", ");
        database
            .execute(&format!(
                "SET sql_mode = ''; INSERT INTO ventes VALUES ('0000-00-00', 'LYON', 1), {rows}"
            ))
            .await;
        let app = database.setup("").await.serve().await;
        for (query, cautions) in [
            (
                "SELECT DATE_FORMAT(jour, '%Y-%m') AS mois, sum(montant) FROM ventes GROUP BY 1",
                &["partial_period"][..],
            ),
            ("SELECT sum(montant) FROM ventes WHERE ville = 'Lyon'", &[]),
            (
                "SELECT jour, sum(montant) FROM ventes GROUP BY 1 ORDER BY 1",
                &[],
            ),
        ] {
            let turn = app.replay("Alors ?", &[query], "Voici le résultat.").await;
            assert_eq!(caution_codes(&turn), cautions, "{query}: {turn}");
            assert_eq!(turn["steps"][0]["skipped_checks"], json!([]), "{query}");
        }
    }
}
