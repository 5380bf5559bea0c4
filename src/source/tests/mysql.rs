//! Queries and the catalog, on a real MariaDB and a real MySQL.

use std::time::Duration;

use mysql_async::prelude::Queryable;
use mysql_async::{Conn, Opts, OptsBuilder};
use serde_json::json;

use super::suite::Engine::MySql;
use super::{
    PATIENCE, connect_error, error, eventually, only, open, request, row_rules, rows, run, suite,
    unguarded, variable,
};
use crate::domain::QueryErrorKind::{Failed, Refused, Timeout};
use crate::domain::{WarningKind, random_id};
use crate::source::Source;
use crate::source::remote::guard::Checked;
use crate::source::remote::rows::RowCollector;

struct Database {
    name: String,
    address: String,
    owner: Conn,
}

impl Database {
    /// A new one on each server, in which the statements have been run.
    async fn on_both(statements: &[&str]) -> [Self; 2] {
        [
            Self::new("CAUSETTE_TEST_MARIADB", statements).await,
            Self::new("CAUSETTE_TEST_MYSQL", statements).await,
        ]
    }

    async fn new(server: &str, statements: &[&str]) -> Self {
        let server = variable(server);
        let name = format!("t{}", &random_id()[..16]);
        let options = OptsBuilder::from_opts(Opts::from_url(&server).unwrap()).prefer_socket(false);
        let mut database = Self {
            address: format!("{}/{name}", server.rsplit_once('/').unwrap().0),
            owner: Conn::new(options).await.unwrap(),
            name,
        };
        database
            .execute(&["CREATE DATABASE $db", "USE $db", "SET sql_mode = ''"])
            .await;
        database.execute(statements).await;
        database
    }

    async fn execute(&mut self, statements: &[&str]) {
        for sql in statements {
            let sql = MySql.spell(sql).replace("$db", &self.name);
            self.owner
                .query_drop(&sql)
                .await
                .unwrap_or_else(|error| panic!("{sql}: {error}"));
        }
    }

    async fn running_queries(&self) -> u64 {
        let sql = format!(
            "SELECT count(*) FROM information_schema.processlist WHERE db = '{}' AND info LIKE 'SELECT max%'",
            self.name
        );
        unguarded(&self.address)
            .fetch(&sql, PATIENCE)
            .await
            .unwrap()
            .rows[0][0]
            .as_u64()
            .unwrap()
    }
}

#[tokio::test]
#[ignore = "needs MariaDB and MySQL: run through scripts/with-databases"]
async fn the_suite_passes_and_row_rules_hold() {
    for database in Database::on_both(&[&suite::FIXTURE[..], &[row_rules::VIEW]].concat()).await {
        suite::all(&*open(&database.address, &suite::VISIBLE).await, MySql).await;
        let source = open(&database.address, &row_rules::VISIBLE).await;
        row_rules::all(source, &database.name).await;
    }
}

#[tokio::test]
#[ignore = "needs MariaDB and MySQL: run through scripts/with-databases"]
async fn every_type_keeps_its_value() {
    let table = "CREATE TABLE t (a BIGINT UNSIGNED, b TINYINT(1), c DECIMAL(65,30), d DECIMAL(6,2) ZEROFILL, e DATE, \
        f DATETIME(6), g TIME, h YEAR, i BIT(10), j ENUM('oui', 'non'), k VARBINARY(4), l INT(5) ZEROFILL, m TEXT CHARACTER SET latin1)";
    let row = "INSERT INTO t VALUES (18446744073709551615, 2, -0.000000000000000000000000000001, 12.5, '0000-00-00', \
        '2024-02-29 10:20:30.000001', '-838:59:59', 2024, 513, 'non', x'00ff', 42, 'été')";
    for database in Database::on_both(&[table, row]).await {
        let source = open(&database.address, &[]).await;

        let result = run(&*source, "SELECT * FROM t").await.unwrap();

        assert_eq!(
            json!(result.rows[0]),
            json!([
                "18446744073709551615",
                2,
                "-0.000000000000000000000000000001",
                "12.50",
                "0000-00-00",
                "2024-02-29T10:20:30.000001",
                "-838:59:59",
                2024,
                513,
                "non",
                "\\x00ff",
                42,
                "été"
            ])
        );
        let types = "UBIGINT TINYINT DECIMAL(65,30) DECIMAL(6,2) DATE TIMESTAMP TIME SMALLINT UBIGINT VARCHAR BLOB UINTEGER VARCHAR";
        assert_eq!(
            Vec::from_iter(result.columns.iter().map(|column| column.sql_type.as_str())).join(" "),
            types
        );
        assert_eq!(
            Vec::from_iter(source.schema().columns().map(|(_, column)| column.clone())),
            result.columns
        );
        let computed =
            "SELECT l - 43, CAST(1 / 80000 AS DOUBLE) * 80000, 'a' || 'b', year(e) FROM t";
        assert_eq!(rows(&*source, computed).await, json!([[-1, 1.0, "ab", 0]]));
        assert_eq!(source.schema().tables[0].column("e").unwrap().range, None);
        for bits in [
            "SELECT max(i) FROM t",
            "SELECT max(i) FROM t GROUP BY j",
            "SELECT coalesce(i, i) FROM t",
            "SELECT i FROM t UNION SELECT i FROM t",
            "SELECT * FROM (SELECT max(i) FROM t) AS a",
        ] {
            assert_eq!(rows(&*source, bits).await, json!([[513]]), "{bits}");
        }
    }
}

#[tokio::test]
#[ignore = "needs MariaDB and MySQL: run through scripts/with-databases"]
async fn a_value_that_the_server_would_make_up_is_an_error() {
    for database in Database::on_both(
        &[
            &suite::FIXTURE[..],
            &["CREATE TABLE textes AS SELECT '12,5' AS prix"],
        ]
        .concat(),
    )
    .await
    {
        let source = open(&database.address, &[]).await;
        for sql in [
            "SELECT sum(trim(prix)) FROM textes",
            "SELECT CAST(prix AS DECIMAL(9, 2)) * n FROM textes, chiffres",
            "SELECT count(*) FROM clients WHERE nom = 0",
            "SELECT CAST(12345 AS DECIMAL(3, 1))",
            "SELECT length(group_concat(repeat('x', 500000))) FROM chiffres",
            "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 5000) SELECT count(*) FROM r",
        ] {
            assert_eq!(error(&*source, sql).await.kind, Failed, "{sql}");
            assert!(source.query(request(sql, 2)).await.is_err(), "{sql}");
        }
        // MySQL gives no warning for these.
        for (sql, words) in [
            ("SELECT sum(prix) AS prix FROM textes", "prix holds text"),
            (
                "SELECT (t.PRIX) * n FROM textes t, chiffres",
                "(t.PRIX) holds text",
            ),
            (
                "WITH a AS (SELECT * FROM textes) SELECT CAST(prix AS DOUBLE) FROM a",
                "prix holds text",
            ),
            (
                "SELECT sum(CASE WHEN 1 = 1 THEN coalesce(prix, 0) ELSE 0 END) FROM textes",
                "coalesce(prix, 0) ELSE 0 END holds text",
            ),
            (
                "SELECT floor(p) FROM (SELECT max(prix) AS p FROM textes) AS a",
                "p holds text",
            ),
            ("SELECT max(jour) - min(jour) FROM ventes", "DATEDIFF"),
            (
                "SELECT count(*) FROM ventes WHERE jour > CURRENT_DATE - 30",
                "DATEDIFF",
            ),
            (
                "WITH a AS (SELECT lag(jour) OVER (ORDER BY jour) AS avant FROM ventes) SELECT avg(avant) FROM a",
                "DATEDIFF",
            ),
        ] {
            let message = error(&*source, sql).await.message;
            assert!(message.contains(words), "{sql}: {message}");
        }
        let on_dates = "SELECT DATEDIFF(max(jour) + INTERVAL 1 DAY, min(jour)) * 2, max(year(jour)) - 1 FROM ventes";
        assert_eq!(rows(&*source, on_dates).await, json!([[134, 2023]]));
        let converted = "WITH a AS (SELECT CAST(REPLACE(prix, ',', '.') AS DECIMAL(9, 1)) AS prix FROM textes) \
            SELECT sum(a.prix) FROM a";
        assert_eq!(rows(&*source, converted).await, json!([["12.5"]]));
    }
}

#[tokio::test]
#[ignore = "needs MariaDB and MySQL: run through scripts/with-databases"]
async fn the_catalog_is_what_the_account_may_read() {
    let statements = [
        "CREATE TABLE Sites (id INT PRIMARY KEY COMMENT 'Le site', secret INT) COMMENT 'Les sites'",
        "CREATE TABLE cachee (id INT PRIMARY KEY)",
        "CREATE TABLE postes (b INT, a INT, site INT, c INT, PRIMARY KEY (a, b), FOREIGN KEY (site) REFERENCES Sites (id), \
         FOREIGN KEY (c) REFERENCES cachee (id))",
        "INSERT INTO Sites VALUES (1, 2)",
        "CREATE VIEW vue AS SELECT id FROM Sites",
        "CREATE FUNCTION fuite() RETURNS INT READS SQL DATA RETURN (SELECT max(secret) FROM Sites)",
        "CREATE USER $db@'127.0.0.1' IDENTIFIED BY 'lecture'",
        "GRANT SELECT (id) ON Sites TO $db@'127.0.0.1'",
        "GRANT SELECT ON postes TO $db@'127.0.0.1'",
    ];
    for mut database in Database::on_both(&statements).await {
        let whole = open(&database.address, &["sites", "postes", "vue"]).await;
        let [sites, postes, view] = &whole.schema().tables[..] else {
            panic!("{:?}", whole.schema())
        };
        assert_eq!(
            (
                sites.comment.as_deref(),
                sites.columns[0].comment.as_deref()
            ),
            (Some("Les sites"), Some("Le site"))
        );
        assert_eq!(postes.primary_key, ["a", "b"]);
        assert_eq!(
            json!(postes.foreign_keys),
            json!([{"columns": ["site"], "table": "Sites", "references": ["id"]}])
        );
        assert_eq!(
            (view.is_derived, view.rows, &view.comment),
            (true, Some(1), &None)
        );
        assert_eq!(whole.schema().warnings[0].kind, WarningKind::CouldWrite);
        assert_eq!(error(&*whole, "SELECT fuite()").await.kind, Refused);

        let (_, server) = database.address.split_once('@').unwrap();
        let as_reader = |password| format!("mariadb://{}:{password}@{server}", database.name);
        let refusal = connect_error(&as_reader("hunter2"), only(&[])).await;
        assert!(
            refusal.contains("CAUSETTE_DATA_PASSWORD") && !refusal.contains("hunter2"),
            "{refusal}"
        );
        let reader = open(&as_reader("lecture"), &[]).await;
        let columns = Vec::from_iter(
            reader
                .schema()
                .columns()
                .map(|(_, column)| column.name.as_str()),
        );
        assert_eq!(columns, ["id", "b", "a", "site", "c"]);
        assert!(reader.schema().warnings.is_empty() && reader.relisted().await.is_none());
        database.execute(&["ALTER TABLE postes ADD d INT"]).await;
        assert!(reader.relisted().await.is_some());
    }
}

#[tokio::test]
#[ignore = "needs MariaDB and MySQL: run through scripts/with-databases"]
async fn a_wanted_table_may_be_dropped_and_come_back_and_no_other_takes_its_place() {
    let names = |source: &dyn Source| {
        Vec::from_iter(
            source
                .schema()
                .tables
                .iter()
                .map(|table| table.name.clone()),
        )
    };
    let tables = [
        "CREATE TABLE a (n INT)",
        "CREATE TABLE b (n INT)",
        "CREATE TABLE secret (n INT)",
    ];
    for mut database in Database::on_both(&tables).await {
        let both = open(&database.address, &["a", "b"]).await;

        database.execute(&["DROP TABLE a"]).await;
        let one = both.relisted().await.unwrap();
        assert_eq!(names(&*one), ["b"]);

        database.execute(&["DROP TABLE b"]).await;
        assert!(one.relisted().await.is_none());

        database.execute(&tables[..2]).await;
        assert_eq!(names(&*one.relisted().await.unwrap()), ["a", "b"]);
    }
}

#[tokio::test]
#[ignore = "needs MariaDB and MySQL: run through scripts/with-databases"]
async fn behind_the_guard_nothing_writes_and_nothing_runs_on() {
    for database in Database::on_both(&suite::FIXTURE).await {
        let engine = unguarded(&database.address);
        for sql in [
            "DELETE FROM ventes",
            "DROP TABLE ventes",
            "SELECT 1; SET SESSION TRANSACTION READ WRITE",
        ] {
            engine.fetch(sql, PATIENCE).await.expect_err(sql);
        }
        assert_eq!(
            engine
                .fetch("SELECT count(*) FROM ventes", PATIENCE)
                .await
                .unwrap()
                .rows,
            [[4]]
        );

        // Only the server applies this timeout.
        let endless = MySql.spell(&suite::endless());
        let mut collected = RowCollector::without_row_limit();
        let outcome = engine
            .read(
                &Checked::trusted(&endless),
                Duration::from_millis(300),
                &mut collected,
            )
            .await;
        assert_eq!(outcome.unwrap_err().kind, Timeout);

        tokio::select! {
            outcome = engine.fetch(&endless, PATIENCE) => panic!("{outcome:?}"),
            () = eventually("the query runs", async || database.running_queries().await == 1) => {}
        }
        eventually("the query is killed", async || {
            database.running_queries().await == 0
        })
        .await;
    }
}

#[tokio::test]
#[ignore = "needs MariaDB and MySQL: run through scripts/with-databases"]
async fn a_row_that_is_too_large_is_not_held() {
    for database in Database::on_both(&suite::FIXTURE).await {
        let source = open(&database.address, &[]).await;
        let cell = "repeat('x', 15000000)";

        let error = error(
            &*source,
            &format!("SELECT {cell} AS a, {cell} AS b, {cell} AS c"),
        )
        .await;

        assert_eq!(error.class(), "Size Error", "{error}");
        assert_eq!(rows(&*source, "SELECT 1").await, json!([[1]]));
    }
}
