//! TLS, passwords and restarts, each on a PostgreSQL of its own.

use serde_json::json;

use super::own_postgres::{OwnPostgres, PASSWORD};
use super::{connect_error, error, eventually, open, rows, run};
use crate::source::{Options, connect};

fn with_password(password: &str) -> Options {
    Options {
        password: Some(password.into()),
        ..Options::default()
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run through scripts/with-databases"]
async fn sslmode_means_what_it_does_to_libpq() {
    let server = OwnPostgres::create();
    let check = async |host: &str, parameters: &str, problem: Option<&str>| {
        let parameters = parameters.replace("=./", &format!("={}/", server.folder()));
        let address = format!(
            "postgres://ana@{host}:{}/postgres?{parameters}",
            server.port
        );
        match (
            connect(&address, with_password(PASSWORD)).await.err(),
            problem,
        ) {
            (None, None) => {}
            (Some(error), Some(problem)) if error.to_string().contains(problem) => {}
            (error, _) => panic!("{address}: {error:?}"),
        }
    };
    for (host, parameters, problem) in [
        ("127.0.0.1", "", None),
        ("127.0.0.1", "sslmode=disable", Some("pg_hba.conf")),
        ("127.0.0.1", "sslmode=allow", None),
        ("127.0.0.1", "sslmode=require&channel_binding=require", None),
        (
            "127.0.0.1",
            "sslmode=require&sslrootcert=./stranger.crt",
            Some("certificate"),
        ),
        (
            "127.0.0.1",
            "sslmode=verify-ca&sslrootcert=./authority.crt",
            None,
        ),
        (
            "127.0.0.1",
            "sslmode=verify-full&sslrootcert=./authority.crt",
            Some("not valid for name"),
        ),
        (
            "localhost",
            "sslmode=verify-full&sslrootcert=./authority.crt",
            None,
        ),
        ("localhost", "sslrootcert=system", Some("certificate")),
        (
            "localhost",
            "user=carte&sslcert=./client.crt&sslkey=./client.key",
            None,
        ),
        ("localhost", "user=carte", Some("client certificate")),
        ("", "host=./&sslmode=require", None),
    ] {
        check(host, parameters, problem).await;
    }
    server.stop();
    server.start("stranger");
    check(
        "localhost",
        "sslmode=verify-full&sslrootcert=./stranger.crt",
        None,
    )
    .await;
    check(
        "localhost",
        "sslmode=verify-full&sslrootcert=./authority.crt",
        Some("certificate"),
    )
    .await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run through scripts/with-databases"]
async fn passwords_work_and_are_never_shown() {
    let server = OwnPostgres::create();
    let address = |user: &str, database: &str| {
        format!("postgres://{user}@127.0.0.1:{}/{database}", server.port)
    };
    assert!(
        connect(
            &address("ana:p%40ss%2Fwörd", "postgres"),
            with_password("unused")
        )
        .await
        .is_ok()
    );
    for (database, options, expected) in [
        (
            "postgres",
            with_password("hunter2"),
            "password authentication failed",
        ),
        ("postgres", Options::default(), "CAUSETTE_DATA_PASSWORD"),
        ("absent", with_password(PASSWORD), "database's name"),
        ("template1", with_password(PASSWORD), "has no table"),
    ] {
        let message = connect_error(&address("ana", database), options).await;
        assert!(
            message.contains(expected)
                && !message.contains("hunter2")
                && !message.contains(PASSWORD),
            "{message}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL: run through scripts/with-databases"]
async fn the_pool_recovers_from_a_restart() {
    let server = OwnPostgres::create();
    let source = open(
        &format!(
            "postgres://ana:p%40ss%2Fwörd@127.0.0.1:{}/postgres",
            server.port
        ),
        &[],
    )
    .await;
    server.stop();
    server.start("server");
    assert_eq!(rows(&*source, "SELECT a FROM t").await, json!([[1]]));

    let (sender, mut receiver) = tokio::sync::mpsc::channel(1);
    let long = super::request("SELECT generate_series(1, 1000000000)", usize::MAX);
    let running = tokio::spawn({
        let source = source.clone();
        async move { source.stream(long, sender).await }
    });
    receiver.recv().await.unwrap();
    tokio::spawn(async move { while receiver.recv().await.is_some() {} });
    server.stop();
    assert_eq!(
        running.await.unwrap().unwrap_err().class(),
        "Connection Error"
    );
    assert!(
        error(&*source, "SELECT a FROM t")
            .await
            .message
            .contains("cannot be reached")
    );

    server.start("server");
    eventually("an answer", async || {
        run(&*source, "SELECT a FROM t").await.is_ok()
    })
    .await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run through scripts/with-databases"]
async fn falling_back_to_plain_text_is_said_with_its_cause() {
    let server = OwnPostgres::create();
    server.execute("CREATE USER libre; GRANT SELECT ON t TO libre");
    let address = format!("postgres://libre@127.0.0.1:{}/postgres", server.port);
    assert_eq!(open(&address, &[]).await.schema().warnings, []);

    server.stop();
    server.start("old");
    let warnings = format!("{:?}", open(&address, &[]).await.schema().warnings);
    assert!(
        warnings.contains("not encrypted") && warnings.contains("version 1"),
        "{warnings}"
    );
    let refusal = connect_error(&format!("{address}?sslmode=require"), Options::default()).await;
    assert!(refusal.contains("version 1"), "{refusal}");
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run through scripts/with-databases"]
async fn enums_and_domains_are_read_behind_a_pooler() {
    let server = OwnPostgres::create();
    server.execute(
        "CREATE TYPE humeur AS ENUM ('gaie'); CREATE TYPE taille AS ENUM ('L'); CREATE DOMAIN n AS int;
         CREATE TABLE e AS SELECT 'gaie'::humeur AS h; CREATE TABLE f AS SELECT 'L'::taille AS t, ARRAY[1::n] AS l",
    );
    // Each transaction has a new session, or else all share one.
    for settings in ["server_lifetime = 0", "default_pool_size = 1"] {
        let (_pooler, address) = server.behind_pooler(settings);
        eventually("the pooler", async || {
            connect(&address, Options::default()).await.is_ok()
        })
        .await;
        let source = open(&address, &[]).await;
        for _ in 0..3 {
            assert_eq!(rows(&*source, "SELECT h FROM e").await, json!([["gaie"]]));
            assert_eq!(
                rows(&*source, "SELECT t, l FROM f").await,
                json!([["L", [1]]])
            );
            assert_eq!(
                rows(&*source, "SELECT array_agg(h) FROM e").await,
                json!([[["gaie"]]])
            );
        }
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run through scripts/with-databases"]
async fn no_number_can_be_turned_into_the_name_of_a_hidden_table() {
    let server = OwnPostgres::create();
    server.execute(
        "CREATE DOMAIN nom AS regclass; CREATE DOMAIN surnom AS nom;
         CREATE FUNCTION une_table() RETURNS regclass IMMUTABLE LANGUAGE sql AS 'SELECT 1::regclass'",
    );
    let address = format!(
        "postgres://ana@/postgres?host={}&port={}",
        server.folder(),
        server.port
    );
    let source = open(&address, &["t"]).await;
    for expression in [
        "CASE WHEN g < 0 THEN pg_typeof(1) ELSE g END",
        "coalesce(g, une_table())",
        "g::nom",
        "g::surnom",
        "makeaclitem(g, g, 'SELECT', false)",
        "acldefault('r', g)",
    ] {
        let sql = format!("SELECT {expression} FROM generate_series(16384, 16500) AS g");
        assert_eq!(
            error(&*source, &sql).await.code(),
            "query_refused",
            "{expression}"
        );
    }
}
