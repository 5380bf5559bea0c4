//! Queries and the catalog, on a real PostgreSQL.

use std::time::Duration;

use serde_json::json;
use tokio_postgres::{Client, NoTls};

use super::{
    assert_cells, connect_error, error, eventually, only, open, request, row_rules, rows, run,
    suite, unguarded, variable,
};
use crate::domain::QueryErrorKind::{Refused, Timeout};
use crate::domain::{ForeignKey, random_id};
use crate::source::connect;

async fn client(address: &str) -> Client {
    let (client, socket) = tokio_postgres::connect(address, NoTls).await.unwrap();
    tokio::spawn(socket);
    client
}

/// The address of a new database that holds the suite's fixture and `more`, and an administrator's connection to it.
async fn database(more: &str) -> (String, Client) {
    let (server, name) = (
        variable("CAUSETTE_TEST_POSTGRES"),
        format!("test_{}", random_id()),
    );
    client(&server)
        .await
        .batch_execute(&format!("CREATE DATABASE {name}"))
        .await
        .unwrap();
    let address = format!("{}/{name}", server.rsplit_once('/').unwrap().0);
    let admin = client(&address).await;
    admin
        .batch_execute(&format!(
            "{}; {}",
            suite::FIXTURE.join(";"),
            more.replace("$name", &name)
        ))
        .await
        .unwrap();
    (address, admin)
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run through scripts/with-databases"]
async fn the_suite_passes() {
    suite::all(
        &*open(&database("").await.0, &suite::VISIBLE).await,
        suite::Engine::Postgres,
    )
    .await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run through scripts/with-databases"]
async fn the_catalogue_is_read_across_schemas() {
    let (address, _admin) = database(
        "CREATE SCHEMA rh; CREATE DOMAIN prix AS numeric(8,3); CREATE TYPE humeur AS ENUM ('gai');
         CREATE TABLE rh.postes (b int, a int, PRIMARY KEY (a, b), p prix[], h humeur);
         COMMENT ON TABLE rh.postes IS 'Les postes'; COMMENT ON COLUMN rh.postes.a IS 'Le site';
         CREATE TABLE \"Album\" (\"Title\" text, x int, y int, FOREIGN KEY (y, x) REFERENCES rh.postes);
         CREATE TABLE grande AS SELECT n, DATE '2000-01-01' + n % 366 AS d, now() AS e
           FROM generate_series(1, 400000) n;
         CREATE INDEX ON grande (d); ANALYZE grande;
         CREATE VIEW legere AS SELECT * FROM clients; CREATE VIEW lourde AS SELECT sum(n) FROM grande;
         CREATE TABLE parts (a int) PARTITION BY LIST (a); CREATE TABLE part PARTITION OF parts DEFAULT",
    )
    .await;
    let source = open(&address, &[]).await;
    let table = |name| source.schema().table(name).unwrap();
    let postes = table("rh.postes");
    assert_eq!(
        (postes.namespace.as_deref(), postes.comment.as_deref()),
        (Some("rh"), Some("Les postes"))
    );
    assert_eq!(
        (
            postes.primary_key.join(","),
            postes.columns[1].comment.as_deref()
        ),
        ("a,b".into(), Some("Le site"))
    );
    assert_eq!(
        [2, 3].map(|index| postes.columns[index].column.sql_type.as_str()),
        ["DECIMAL(8,3)[]", "VARCHAR"]
    );
    let pair = |first: &str, second: &str| vec![first.into(), second.into()];
    let key = ForeignKey {
        columns: pair("y", "x"),
        table: "rh.postes".into(),
        references: pair("a", "b"),
    };
    assert_eq!(table("Album").foreign_keys, [key]);
    let grande = table("grande");
    assert_eq!(
        (grande.rows, grande.samples.len(), &grande.columns[2].range),
        (None, 3, &None)
    );
    assert_eq!(
        grande.columns[1].range,
        Some(("2000-01-01".into(), "2000-12-31".into()))
    );
    assert_eq!(
        (
            table("legere").rows,
            table("legere").samples.len(),
            table("lourde").samples.len()
        ),
        (Some(3), 3, 0)
    );
    assert!(source.schema().table("part").is_none());
    for table in &source.schema().tables {
        run(
            &*source,
            &format!("SELECT * FROM {}", source.dialect().table_name(table)),
        )
        .await
        .unwrap();
    }
    assert_eq!(
        rows(&*source, "SELECT count(Title) FROM Album").await,
        json!([[0]])
    );

    let narrow = open(&address, &["public.album"]).await;
    assert!(!format!("{:?}", narrow.schema()).contains("postes"));
    assert!(
        connect_error(&address, only(&["postes"]))
            .await
            .contains("--tables names postes")
    );
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run through scripts/with-databases"]
async fn a_role_that_could_write_gets_a_warning() {
    let (address, admin) = database(
        "CREATE USER $name PASSWORD 'x'; REVOKE CREATE ON SCHEMA public FROM PUBLIC;
         GRANT SELECT (nom) ON clients TO $name",
    )
    .await;
    assert!(
        open(&address, &[]).await.schema().warnings[0]
            .message
            .contains("could write")
    );
    let role = address.rsplit_once('/').unwrap().1;
    let reader = format!("{address}?user={role}&password=x");
    let schema = open(&reader, &[]).await.schema().clone();
    assert_eq!(
        (
            schema.columns().count(),
            schema.tables[0].samples.len(),
            schema.warnings.len()
        ),
        (1, 3, 0)
    );
    admin
        .batch_execute(&format!("GRANT UPDATE (brut) ON salaires TO {role}"))
        .await
        .unwrap();
    assert!(
        open(&reader, &[]).await.schema().warnings[0]
            .message
            .contains("could write to some tables")
    );
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run through scripts/with-databases"]
async fn values_are_exact_whatever_the_settings() {
    let (address, _admin) = database(
        "CREATE TYPE humeur AS ENUM ('gai', 'très las'); ALTER DATABASE $name SET DateStyle = German;
         ALTER DATABASE $name SET TimeZone = 'Europe/Paris'; ALTER DATABASE $name SET extra_float_digits = -3;
         ALTER DATABASE $name SET standard_conforming_strings = off",
    )
    .await;
    let source = open(&address, &[]).await;
    suite::keeps_values_exact(&*source).await;
    let month = "SELECT date_trunc('month', '2024-02-10 12:00Z'::timestamptz)";
    assert_eq!(
        rows(&*source, month).await,
        json!([["2024-02-01T00:00:00+01:00"]])
    );
    let zoned = "TIMESTAMP WITH TIME ZONE";
    let cases = [
        (
            "1e40 + 0.10",
            "DECIMAL",
            json!("10000000000000000000000000000000000000000.10"),
        ),
        (
            "'1900-01-01 00:00Z'::timestamptz",
            zoned,
            json!("1900-01-01T00:00:00Z"),
        ),
        (
            "'2024-07-01 12:00:00.123456'::timestamptz",
            zoned,
            json!("2024-07-01T10:00:00.123456Z"),
        ),
        ("'infinity'::timestamptz", zoned, json!("infinity")),
        (
            "'0044-03-15 12:00 BC'::timestamp",
            "TIMESTAMP",
            json!("0044-03-15 12:00:00 BC"),
        ),
        ("'24:00'::time", "TIME", json!("24:00:00")),
        (
            "'{gai,très las}'::humeur[]",
            "VARCHAR[]",
            json!(["gai", "très las"]),
        ),
        (
            "'[0:1][1:1]={{1.10},{NULL}}'::numeric[]",
            "DECIMAL[]",
            json!([["1.10"], [null]]),
        ),
        ("'{}'::int[]", "INTEGER[]", json!([])),
        (
            "'{\"a\": 12345678901234567890.10}'::jsonb",
            "JSONB",
            json!("{\"a\": 12345678901234567890.10}"),
        ),
        (
            "INTERVAL '1 month 2 hours'",
            "INTERVAL",
            json!("1 mon 02:00:00"),
        ),
        ("'\\x00ff'::bytea", "BYTEA", json!("\\x00ff")),
        ("int4range(1, 5)", "INT4RANGE", json!("[1,5)")),
        ("E'a\\'\\n' || $$'$$", "VARCHAR", json!("a'\n'")),
    ];
    assert_cells(&*source, &cases).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run through scripts/with-databases"]
async fn functions_stay_within_the_data() {
    let (address, admin) = database("CREATE EXTENSION pg_trgm; CREATE EXTENSION unaccent").await;
    let source = open(&address, &suite::VISIBLE).await;
    let functions = "
        CREATE FUNCTION paie(clients) RETURNS int STABLE LANGUAGE sql AS 'SELECT max(brut) FROM salaires';
        CREATE FUNCTION lance(text) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN EXECUTE $1; RETURN 1; END';
        CREATE FUNCTION ttc(numeric) RETURNS numeric IMMUTABLE LANGUAGE sql AS 'SELECT $1 * 1.2'";
    admin.batch_execute(functions).await.unwrap();
    for expression in [
        "query_to_xml('SELECT * FROM salaires', true, true, '')",
        "pg_catalog.\"table_to_xml\" /**/ ('salaires', true, true, '')",
        "ts_stat('SELECT to_tsvector(nom) FROM salaires')",
        "PG_READ_FILE('PG_VERSION')",
        "('PG_VERSION'::text).pg_read_file",
        "current_setting('port')",
        "set_config('statement_timeout', '0', true)",
        "pg_advisory_lock(1)",
        "lo_import('PG_VERSION')",
        "to_regclass('salaires')",
        "to_json(NULL::salaires)",
        "to_json(salaires '(a,1)')",
        "CAST(NULL AS _salaires)",
        "paie(c)",
        "c.paie",
        "lance('SELECT 1')",
    ] {
        let error = error(&*source, &format!("SELECT {expression} FROM clients c")).await;
        assert_eq!(error.kind, Refused, "{expression}: {error}");
    }
    for sql in [
        "SELECT ttc(1), similarity(unaccent(nom), 'zoe'), left(nom, 2), initcap(nom), nom ~* 'z' FROM clients",
        "SELECT to_char(jour, 'YYYY'), date_trunc('month', jour)::date, age(now(), jour), current_date FROM ventes",
        "SELECT round(avg(montant)::numeric(10,2), 1), percentile_cont(0.5) WITHIN GROUP (ORDER BY id) FROM ventes",
        "SELECT string_agg(nom, ', ' ORDER BY nom), json_agg(c) -> 0 ->> 'nom', ARRAY(SELECT 1) FROM clients c",
        "SELECT DISTINCT ON (x.version) x.version FROM (SELECT id AS version FROM ventes TABLESAMPLE SYSTEM (50)) x",
        "SELECT d AT TIME ZONE 'UTC' FROM generate_series(now(), now(), INTERVAL '1 day') AS g(d)",
        "SELECT client, grouping(client), coalesce(sum(montant), 0) FROM ventes GROUP BY ROLLUP (client)",
    ] {
        rows(&*source, sql).await;
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run through scripts/with-databases"]
async fn a_write_that_passes_the_guard_still_fails() {
    let (address, _admin) =
        database("CREATE SEQUENCE s; CREATE VIEW suivant AS SELECT nextval('s')").await;
    assert!(
        error(&*open(&address, &[]).await, "SELECT * FROM suivant")
            .await
            .message
            .contains("read-only")
    );
    let timeout = unguarded(&address)
        .fetch(
            "SELECT current_setting('statement_timeout')",
            Duration::from_secs(90),
        )
        .await;
    assert_eq!(timeout.unwrap().rows, [[json!("90s")]]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run through scripts/with-databases"]
async fn a_query_that_is_given_up_stops_on_the_server() {
    let (address, admin) = database("").await;
    let source = open(&address, &[]).await;
    let is_running = async || {
        let sql = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'causette' \
                   AND state = 'active' AND query LIKE '%chiffres t%'";
        !admin.query(sql, &[]).await.unwrap().is_empty()
    };
    let mut endless = request(&suite::endless(), 10);
    // More often than the pool has connections.
    for _ in 0..10 {
        tokio::select! {
            outcome = source.query(endless.clone()) => panic!("{outcome:?}"),
            () = eventually("the start", &is_running) => {}
        }
        eventually("the cancellation", async || !is_running().await).await;
    }
    endless.limits.timeout = Duration::from_secs(1);
    assert_eq!(source.query(endless).await.unwrap_err().kind, Timeout);
    eventually("the timeout", async || !is_running().await).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run through scripts/with-databases"]
async fn a_huge_row_stays_on_the_server() {
    let source = open(&database("").await.0, &[]).await;
    assert!(
        error(&*source, "SELECT repeat('x', 40000000)")
            .await
            .message
            .contains("larger than 32 MB")
    );
    let table = run(
        &*source,
        "SELECT repeat('x', n * 40000000) AS head FROM chiffres ORDER BY n LIMIT 2",
    )
    .await
    .unwrap();
    assert_eq!((table.rows, table.truncated), (vec![vec![json!("")]], true));
    assert_eq!(
        rows(&*source, "SELECT FROM clients LIMIT 1").await,
        json!([[]])
    );
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run through scripts/with-databases"]
async fn five_hundred_tables_are_described_even_if_one_is_locked() {
    let create = |n| {
        format!(
            "CREATE TABLE t{n} AS SELECT n, current_date + n AS d FROM generate_series(1, 100) n;"
        )
    };
    let (address, admin) = database(&(0..496).map(create).collect::<String>()).await;
    admin.batch_execute("BEGIN; LOCK t7").await.unwrap();
    let source = connect(&address, only(&[])).await.unwrap();
    let locked = source.schema().table("t7").unwrap();
    assert_eq!(
        (
            source.schema().tables.len(),
            locked.columns.len(),
            locked.rows
        ),
        (500, 2, None)
    );
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run through scripts/with-databases"]
async fn row_rules_hold() {
    let more = "CREATE MATERIALIZED VIEW copie AS TABLE clients; CREATE TABLE anciens () INHERITS (salaires)";
    let (address, _admin) = database(&format!("{}; {more}", row_rules::VIEW)).await;
    let source = open(&address, &row_rules::VISIBLE).await;
    row_rules::all(source.clone(), "public").await;
    row_rules::runs_nothing_on_a_hidden_row(source).await;

    let every = open(&address, &[]).await;
    let derived = every
        .schema()
        .tables
        .iter()
        .filter(|table| table.is_derived);
    assert_eq!(
        derived.map(|table| &table.name).collect::<Vec<_>>(),
        ["anciens", "copie", "noms", "salaires"]
    );
}
