//! Paging, retries, TLS and passwords, against a scripted server.

use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::json;
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

use super::scripted::{Scripted, serve};
use super::{PATIENCE, certificates, eventually, unguarded};
use crate::domain::{QueryError, Table, Value};

async fn fetch(address: &str) -> Result<Table, QueryError> {
    unguarded(address).fetch("SELECT n", PATIENCE).await
}

impl Scripted {
    async fn fetch(&self) -> Result<Table, QueryError> {
        fetch(&format!("trino://ana@127.0.0.1:{}/c", self.port)).await
    }
}

fn page(data: Value, next: Option<&str>) -> (u16, Value) {
    (
        200,
        json!({"id": "q", "nextUri": next, "columns": [{"name": "n", "type": "bigint"}], "data": data}),
    )
}

#[tokio::test]
async fn pages_are_followed_and_a_busy_server_is_asked_again() {
    let busy = |status| (status, Value::Null);
    let queued = (200, json!({"id": "q", "nextUri": "SELF/1"}));
    let (first, last) = (page(json!([[1]]), Some("SELF/2")), page(json!([[2]]), None));
    let server = serve(vec![
        busy(503),
        queued,
        busy(502),
        busy(429),
        first,
        busy(504),
        last,
    ])
    .await;
    assert_eq!(server.fetch().await.unwrap().rows, [[json!(1)], [json!(2)]]);
    let post = "POST /v1/statement";
    assert_eq!(
        *server.requests.lock(),
        [post, post, "GET /1", "GET /1", "GET /1", "GET /2", "GET /2"]
    );
}

#[tokio::test]
async fn other_answers_end_the_query() {
    for (replies, expected, requests) in [
        (vec![], "503", 8),
        (vec![(500, Value::Null)], "500", 1),
        (vec![(401, Value::Null)], "CAUSETTE_DATA_PASSWORD", 1),
        (vec![(307, Value::Null)], "not followed", 1),
        (vec![(200, json!({"hello": 1}))], "not Trino's", 1),
        (vec![page(json!([[1, 2]]), None)], "not Trino's", 1),
    ] {
        let server = serve(replies).await;
        let error = server.fetch().await.unwrap_err();
        assert!(
            error.message.contains(expected) && error.class() == "Connection Error",
            "{error}"
        );
        assert_eq!(server.requests.lock().len(), requests, "{error}");
    }
}

#[tokio::test]
async fn a_query_that_fails_midway_is_cancelled() {
    let server = serve(vec![page(json!([[1]]), Some("SELF/1")), (500, Value::Null)]).await;
    assert!(server.fetch().await.is_err());
    eventually("a DELETE", async || {
        server.requests.lock().contains(&"DELETE /1".into())
    })
    .await;
}

#[tokio::test]
async fn another_origin_is_never_asked() {
    let other = serve(vec![page(json!([[1]]), None)]).await;
    let server = serve(vec![page(
        Value::Null,
        Some(&format!("http://127.0.0.1:{}/1", other.port)),
    )])
    .await;
    assert!(
        server
            .fetch()
            .await
            .unwrap_err()
            .message
            .contains("another server")
    );
    assert!(other.requests.lock().is_empty());
}

#[tokio::test]
#[ignore = "needs openssl: run through scripts/with-databases"]
async fn a_password_goes_only_to_a_verified_server() {
    let folder = tempfile::tempdir().unwrap();
    certificates::write(folder.path());
    let chain = vec![CertificateDer::from_pem_file(folder.path().join("server.crt")).unwrap()];
    let key = PrivateKeyDer::from_pem_file(folder.path().join("server.key")).unwrap();
    let config = rustls::ServerConfig::builder_with_provider(
        rustls::crypto::aws_lc_rs::default_provider().into(),
    );
    let config = config
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth();
    let acceptor = TlsAcceptor::from(Arc::new(config.with_single_cert(chain, key).unwrap()));

    let server = serve(vec![
        page(json!([[1]]), None),
        page(Value::Null, Some("SELF/without-tls")),
    ])
    .await;
    let front = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (front_port, port) = (front.local_addr().unwrap().port(), server.port);
    tokio::spawn(async move {
        while let Ok((socket, _)) = front.accept().await {
            let Ok(mut outside) = acceptor.accept(socket).await else {
                continue;
            };
            let mut inside = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
            tokio::spawn(
                async move { tokio::io::copy_bidirectional(&mut outside, &mut inside).await },
            );
        }
    });

    let trusting = format!(
        "sslrootcert={}",
        folder.path().join("authority.crt").display()
    );
    let address = |host: &str, parameters: &str| {
        format!("trino://ana:hunter2@{host}:{front_port}/c?{parameters}")
    };
    for unverified in [address("localhost", ""), address("127.0.0.1", &trusting)] {
        let message = fetch(&unverified).await.unwrap_err().message;
        assert!(
            message.contains("sslrootcert") && !message.contains("hunter2"),
            "{message}"
        );
    }
    assert_eq!(
        fetch(&address("localhost", &trusting)).await.unwrap().rows,
        [[json!(1)]]
    );
    assert!(
        fetch(&address("localhost", &trusting))
            .await
            .unwrap_err()
            .message
            .contains("another server")
    );
    assert_eq!(
        *server.requests.lock(),
        ["POST /v1/statement Basic YW5hOmh1bnRlcjI="; 2]
    );
}
