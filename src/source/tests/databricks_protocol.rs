//! Polling, retries, cancelling and the token, against a scripted server.

use std::time::Duration;

use serde_json::json;

use super::scripted::{Scripted, serve};
use super::{PATIENCE, connect_error, eventually, only, parsed, unguarded};
use crate::domain::QueryErrorKind::{Failed, Invalid, Timeout};
use crate::domain::{QueryError, Table, Value};

const START: &str = "POST /api/2.0/sql/statements Bearer jeton";
const POLL: &str = "GET /api/2.0/sql/statements/s1 Bearer jeton";
const CANCEL: &str = "POST /api/2.0/sql/statements/s1/cancel Bearer jeton";

fn address(server: &Scripted) -> String {
    format!("databricks://:jeton@127.0.0.1:{}/w", server.port)
}

async fn fetch(server: &Scripted, timeout: Duration) -> Result<Table, QueryError> {
    unguarded(&address(server)).fetch("SELECT n", timeout).await
}

fn state(state: &str) -> (u16, Value) {
    (
        200,
        json!({"statement_id": "s1", "status": {"state": state}}),
    )
}

fn success(columns: Value, result: Value) -> (u16, Value) {
    let (status, mut reply) = state("SUCCEEDED");
    reply["manifest"] = json!({"schema": {"columns": columns}});
    reply["result"] = result;
    (status, reply)
}

fn one_row() -> (u16, Value) {
    success(
        json!([{"name": "n", "type_name": "LONG"}]),
        json!({"data_array": [["1"]]}),
    )
}

#[tokio::test]
async fn polls_and_chunks_are_retried_and_no_link_is_followed() {
    let elsewhere = serve(Vec::new()).await;
    let link = format!("http://127.0.0.1:{}/chunk", elsewhere.port);
    let first_chunk =
        json!({"data_array": [["1"]], "next_chunk_index": 1, "next_chunk_internal_link": link});
    let server = serve(vec![
        (429, Value::Null),
        state("PENDING"),
        (503, Value::Null),
        state("RUNNING"),
        success(json!([{"name": "n", "type_name": "LONG"}]), first_chunk),
        (500, Value::Null),
        (200, json!({"data_array": [["2"], [null]]})),
    ])
    .await;

    let table = fetch(&server, PATIENCE).await.unwrap();

    assert_eq!(json!(table.rows), json!([[1], [2], [null]]));
    let chunk = "GET /api/2.0/sql/statements/s1/result/chunks/1 Bearer jeton";
    assert_eq!(
        *server.requests.lock(),
        [START, START, POLL, POLL, POLL, chunk, chunk]
    );
    assert!(elsewhere.requests.lock().is_empty());
}

#[tokio::test]
async fn a_statement_that_may_have_started_is_not_sent_again() {
    for (status, advice) in [
        (500, "later"),
        (502, "later"),
        (503, "later"),
        (504, "later"),
        (307, "not followed"),
        (403, "DATABRICKS_TOKEN"),
    ] {
        let server = serve(vec![
            (status, json!({"message": "Bearer jeton"})),
            one_row(),
        ])
        .await;

        let error = fetch(&server, PATIENCE).await.unwrap_err();

        assert!(
            error.message.contains(advice) && !error.message.contains("jeton"),
            "{error}"
        );
        assert_eq!(*server.requests.lock(), [START]);
    }
}

#[tokio::test]
async fn a_statement_is_cancelled_at_its_deadline_and_when_it_is_dropped() {
    let is_cancelled = async |server: &Scripted| {
        server
            .requests
            .lock()
            .iter()
            .any(|request| request == CANCEL)
    };
    let late = serve(vec![state("RUNNING"); 1000]).await;
    assert_eq!(
        fetch(&late, Duration::from_secs(1)).await.unwrap_err().kind,
        Timeout
    );
    eventually("the cancellation", async || is_cancelled(&late).await).await;

    // It is dropped before its id has come.
    let dropped = serve(vec![state("PENDING"); 2]).await;
    assert!(futures::poll!(Box::pin(fetch(&dropped, PATIENCE))).is_pending());
    eventually("the cancellation", async || is_cancelled(&dropped).await).await;
}

#[tokio::test]
async fn the_time_that_a_warehouse_takes_to_wake_up_is_not_the_querys() {
    // Polling makes these last for several times the timeout.
    let mut replies = vec![state("PENDING"); 20];
    replies.push(one_row());
    let server = serve(replies).await;
    let engine = unguarded(&address(&server));

    let (table, ()) = tokio::join!(
        engine.fetch("SELECT n", Duration::from_secs(1)),
        eventually("it shows as waking", async || engine.is_waking())
    );

    assert_eq!(table.unwrap().rows, [[1]]);
    assert!(!engine.is_waking());
}

#[tokio::test]
async fn every_type_is_read_from_its_string() {
    for (column, cell, sql_type, expected) in [
        (
            json!({"type_name": "LONG", "type_text": "BIGINT"}),
            "9007199254740993",
            "BIGINT",
            json!("9007199254740993"),
        ),
        (json!({"type_name": "BYTE"}), "-3", "TINYINT", json!(-3)),
        (
            json!({"type_name": "DECIMAL", "type_precision": 38, "type_scale": 10}),
            "0E-10",
            "DECIMAL(38,10)",
            json!("0.0000000000"),
        ),
        (
            json!({"type_text": "DECIMAL(20,8)"}),
            "-1.5E-7",
            "DECIMAL(20,8)",
            json!("-0.00000015"),
        ),
        (
            json!({"type_name": "DOUBLE"}),
            "1.0E10",
            "DOUBLE",
            json!(1e10),
        ),
        (
            json!({"type_name": "BOOLEAN"}),
            "false",
            "BOOLEAN",
            json!(false),
        ),
        (
            json!({"type_text": "STRING COLLATE UTF8_LCASE"}),
            "007",
            "VARCHAR",
            json!("007"),
        ),
        (
            json!({"type_text": "ARRAY<INT>"}),
            r#"["1",null]"#,
            "INTEGER[]",
            json!([1, null]),
        ),
        (
            json!({"type_text": "STRUCT<`a, b`: MAP<STRING, BOOLEAN> NOT NULL, c: DECIMAL(4,2)>"}),
            r#"{"a, b":{"k":"true"},"c":"1.50"}"#,
            r#"ROW("a, b" MAP(VARCHAR, BOOLEAN), c DECIMAL(4,2))"#,
            json!({"a, b": {"k": true}, "c": "1.50"}),
        ),
    ] {
        let mut column = column;
        column["name"] = "n".into();
        let server = serve(vec![success(
            json!([column]),
            json!({"data_array": [[cell]]}),
        )])
        .await;

        let table = fetch(&server, PATIENCE).await.unwrap();

        assert_eq!(table.rows[0][0], expected);
        assert_eq!(table.columns[0].sql_type, sql_type);
    }
}

#[tokio::test]
async fn a_result_that_is_not_all_there_is_an_error() {
    let (_, mut behind_links) = success(
        json!([{"name": "n"}]),
        json!({"external_links": [{"external_link": "SELF/rows"}]}),
    );
    behind_links["manifest"]["total_row_count"] = 3.into();
    let failure = |message| {
        (
            200,
            json!({"statement_id": "s1", "status": {"state": "FAILED", "error": {"message": message}}}),
        )
    };
    for (reply, kind) in [
        ((200, behind_links), Failed),
        (state("CLOSED"), Failed),
        (state("CANCELED"), Failed),
        ((200, json!({})), Failed),
        (
            failure("[INVALID_FORMAT.MISMATCH_INPUT] The input Zoé… SQLSTATE: 42601"),
            Failed,
        ),
        (
            failure("[UNRESOLVED_COLUMN.WITH_SUGGESTION] No n;\n+- View secret"),
            Invalid,
        ),
    ] {
        let server = serve(vec![reply]).await;

        let error = fetch(&server, PATIENCE).await.unwrap_err();

        assert!(
            error.kind == kind && !error.message.contains("secret"),
            "{error}"
        );
        assert_eq!(*server.requests.lock(), [START]);
    }
}

/// Each of these is refused before anything is sent.
#[tokio::test]
async fn an_address_that_would_expose_the_token_is_refused() {
    for (address, advice) in [
        (
            "databricks://:jeton@workspace.invalid/w?sslmode=disable",
            "certificate is checked",
        ),
        (
            "databricks://:jeton@workspace.invalid/w?sslmode=require",
            "certificate is checked",
        ),
        ("databricks://:jeton@a%40workspace.invalid/w", "host"),
        ("databricks://workspace.invalid/w", "DATABRICKS_TOKEN"),
        ("databricks://:jeton@workspace.invalid", "WAREHOUSE_ID"),
    ] {
        let error = connect_error(address, only(&[])).await;
        assert!(
            error.contains(advice) && !error.contains("jeton"),
            "{error}"
        );
    }
}

#[test]
fn two_schemas_of_a_warehouse_are_two_data_sets() {
    let address =
        parsed("databricks://:jeton@workspace.invalid/w?schema=s&sslmode=verify-full&catalog=c");
    assert_eq!(
        address.public_name(),
        "databricks://workspace.invalid/w?catalog=c&schema=s"
    );
}
