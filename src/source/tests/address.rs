//! How addresses are recognised, read and named.

use secrecy::ExposeSecret;

use super::{connect_error, free_port, parsed};
use crate::source::{Options, is_address, public_name};

#[test]
fn addresses_are_told_from_files() {
    assert!(
        ["postgres://a/b", "postgresql:///b", "TRINO://u@a/b"]
            .into_iter()
            .all(is_address)
    );
    assert!(
        ![
            "ventes.csv",
            "postgres.csv",
            "oracle://a/b",
            "data/postgres://a"
        ]
        .into_iter()
        .any(is_address)
    );
}

#[test]
fn a_public_name_has_no_password_and_no_parameters() {
    for (address, name) in [
        (
            "postgresql://ana:secret@db:5433/ventes?sslmode=require",
            "postgres://ana@db:5433/ventes",
        ),
        (
            "postgres://db/ventes?user=ana&password=secret",
            "postgres://ana@db/ventes",
        ),
        (
            "postgres://ana:se@cr#et@[::1]/ventes",
            "postgres://ana@[::1]/ventes",
        ),
        (
            "postgres://ana@/ventes?host=/run/db",
            "postgres://ana@%2Frun%2Fdb/ventes",
        ),
        (
            "trino://ana:secret@db:8443/hive/ventes/",
            "trino://ana@db:8443/hive/ventes",
        ),
        ("postgres://ana:12/secret@db/ventes", "postgres://…"),
        ("postgres://ana:12?secret@db/ventes", "postgres://…"),
    ] {
        assert_eq!(public_name(address), name);
    }
}

#[test]
fn a_password_is_decoded_as_libpq_does() {
    for address in [
        "postgres://ana:a+%2F%40é@db/x",
        "postgres://ana@db/x?password=a+/@é",
    ] {
        assert_eq!(parsed(address).password.unwrap().expose_secret(), "a+/@é");
    }
}

#[tokio::test]
async fn errors_list_every_kind_of_address() {
    assert_eq!(
        connect_error("oracle://a/b", Options::default()).await,
        "A database's address starts with postgres:// or mysql:// or trino:// or databricks://."
    );
    assert_eq!(
        connect_error("trino://a,b/c", Options::default()).await,
        "The database's address cannot be read: it names several hosts, and only one is supported. \
         Write trino://user@host:port/catalog/schema, and put the password in CAUSETTE_DATA_PASSWORD."
    );
}

#[tokio::test]
async fn errors_name_their_cause_and_never_the_password() {
    let server = format!("127.0.0.1:{}", free_port());
    for (address, expected) in [
        (
            format!("postgres://ana:hunter2@{server}/x"),
            "cannot be reached",
        ),
        (
            format!("trino://ana:hunter2@{server}/x"),
            "cannot be reached",
        ),
        (
            format!("postgres://ana:1/hunter2@{server}/x"),
            "an @ after a /",
        ),
        (
            format!("postgres://ana:1?hunter2=@{server}/x"),
            "a parameter other than",
        ),
        (format!("postgres://ana:hunter2%FF@{server}/x"), "not UTF-8"),
        ("postgres://ana:hunter2".into(), "port is not a number"),
        (
            format!("postgres://ana@{server}/x?sslmode=hunter2"),
            "sslmode must be",
        ),
        (
            format!("postgres://ana@{server}/x?sslmode=require&sslrootcert=system"),
            "needs sslmode=verify-full",
        ),
        (
            format!("postgres://ana@{server}/x?sslrootcert=no-such.pem"),
            "no-such.pem cannot be used",
        ),
        (
            format!("trino://ana:hunter2@{server}/x?sslmode=disable"),
            "over TLS only",
        ),
        (
            format!("trino://ana@{server}/x?sslmode=verify-ca"),
            "needs sslrootcert",
        ),
        (format!("trino://{server}/x"), "needs a user"),
        (format!("trino://ana@{server}"), "and a catalog"),
    ] {
        let message = connect_error(&address, Options::default()).await;
        assert!(
            message.contains(expected) && !message.contains("hunter2"),
            "{address}: {message}"
        );
    }
    assert!(
        !format!(
            "{:?}",
            Options {
                password: Some("hunter2".into()),
                ..Options::default()
            }
        )
        .contains("hunter2")
    );
}
