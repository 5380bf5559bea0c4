//! One person's heavy or abandoned work leaves room for everyone else. The API is that person, and a browser another.

#![cfg(target_os = "linux")]

use std::time::Duration;

use reqwest::Method;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use walkdir::WalkDir;

use crate::support::*;
use crate::uploads::{files, send, upload, value};

const CSV: &str = "a,b\nx,1\ny,2\n";

async fn patient_setup() -> Setup {
    Setup::new().await.with("CAUSETTE_QUERY_TIMEOUT", "600")
}

/// Sends some or all of a request. Dropping the connection abandons it.
async fn begin(
    app: &App,
    line: &str,
    content_type: &str,
    length: usize,
    body: impl AsRef<[u8]>,
) -> TcpStream {
    let mut connection = TcpStream::connect(app.url.trim_start_matches("http://"))
        .await
        .unwrap();
    let head = format!(
        "{line} HTTP/1.1\r\nhost: localhost\r\ncontent-type: {content_type}\r\ncontent-length: {length}\r\n\r\n"
    );
    connection
        .write_all(&[head.as_bytes(), body.as_ref()].concat())
        .await
        .unwrap();
    connection
}

async fn begin_query(app: &App, sql: &str) -> TcpStream {
    let body = json!({"sql": sql}).to_string();
    begin(
        app,
        "POST /api/v1/query",
        "application/json",
        body.len(),
        body,
    )
    .await
}

/// `missing_bytes` of the request never come.
async fn begin_upload(app: &App, content: &[u8], missing_bytes: usize) -> TcpStream {
    let start = b"--x\r\ncontent-disposition: form-data; name=file; filename=t.csv\r\n\r\n";
    let end: &[u8] = if missing_bytes == 0 {
        b"\r\n--x--\r\n"
    } else {
        b""
    };
    let body = [start, content, end].concat();
    let length = body.len() + missing_bytes;
    begin(
        app,
        "POST /api/v1/datasets",
        "multipart/form-data; boundary=x",
        length,
        body,
    )
    .await
}

/// All that the server sends before it closes the connection.
async fn last_words(mut connection: impl AsyncReadExt + Unpin) -> String {
    let mut bytes = Vec::new();
    let _ = tokio::time::timeout(PATIENCE, connection.read_to_end(&mut bytes))
        .await
        .unwrap();
    String::from_utf8_lossy(&bytes).into()
}

async fn upload_in_a_browser(app: &App) -> reqwest::StatusCode {
    let request = App::browser()
        .post(format!("{}/data", app.url))
        .multipart(files(&[("t.csv", CSV)]));
    request.timeout(PATIENCE).send().await.unwrap().status()
}

fn stored_sizes(setup: &Setup) -> Vec<u64> {
    let entries = WalkDir::new(setup.path("state/uploads"))
        .into_iter()
        .flatten();
    let files = entries
        .flat_map(|entry| entry.metadata())
        .filter(|metadata| metadata.is_file());
    files
        .map(|metadata| metadata.len())
        .filter(|&bytes| bytes > 0)
        .collect()
}

/// Small to send, and long to load.
fn slow_file() -> Vec<u8> {
    let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut member, "1,2\n".repeat(1_000_000).as_bytes()).unwrap();
    member.finish().unwrap().repeat(100)
}

async fn until(what: &str, holds: impl Fn() -> bool) {
    eventually(what, async || holds().then_some(())).await;
}

#[tokio::test]
async fn slow_queries_leave_room_for_another_person_and_end_with_their_client() {
    let app = patient_setup().await.serve().await;
    let mut connections = Vec::new();
    for _ in 0..32 {
        connections.push(begin_query(&app, ENDLESS_QUERY).await);
    }
    until("they run", || app.running_queries() >= 11).await;

    app.model
        .will([sql(&hottest("Toulouse")), says("Il a fait 42,4 °C.")]);
    let browser = App::browser();
    let address = app
        .ask_as(&browser, "Le maximum à Toulouse en 2023 ?")
        .await;
    assert_contains(App::page_as(&browser, &address).await, "42,4");

    drop(connections);
    until("they have all stopped", || app.running_queries() == 0).await;
}

#[tokio::test]
async fn exports_leave_room_for_another_person_and_end_with_their_client() {
    let setup = patient_setup()
        .await
        .with("CAUSETTE_MAX_EXPORT_ROWS", "1000000");
    let app = setup.serve().await;
    // Its first rows come at once, and the rest would take hours.
    let endless = "SELECT range FROM range(1000000000000) WHERE range < 3000000 OR hash(range) = 1";
    let conversation = app.conversation().await;
    let turn = app
        .replay_in(&conversation, "Tout", &[endless], "Voilà.")
        .await;
    let line = format!(
        "GET /api/v1{conversation}/turns/{}/steps/0/export?format=xlsx",
        turn["id"].as_str().unwrap()
    );
    let mut connections = Vec::new();
    for _ in 0..6 {
        connections.push(begin(&app, &line, "text/plain", 0, "").await);
    }
    until("two run", || app.running_queries() == 2).await;

    app.model.will([sql("FROM range(2000)"), says("Voilà.")]);
    let browser = App::browser();
    let address = app.ask_as(&browser, "Tout").await;
    let page = App::page_as(&browser, &address).await;
    let link = regex::Regex::new(r"/c/[^\x22]+/export\?format=csv")
        .unwrap()
        .find(&page)
        .unwrap();
    let file = browser
        .get(format!("{}{}", app.url, link.as_str()))
        .timeout(PATIENCE)
        .send()
        .await
        .unwrap();
    assert_eq!(file.text().await.unwrap().lines().count(), 2001);

    drop(connections);
    until("they have all stopped", || app.running_queries() == 0).await;
}

#[tokio::test]
async fn one_person_cannot_take_every_turn() {
    let setup = Setup::new().await.with("CAUSETTE_MAX_TURNS", "4");
    let app = setup.with("CAUSETTE_MAX_QUEUED_TURNS", "0").serve().await;
    for _ in 0..3 {
        app.model.will([says("Un ⏸ instant.")]);
        app.ask_streaming(&app.conversation().await, "Bonjour")
            .await
            .until("delta")
            .await;
    }
    let turns = format!("{}/turns", app.conversation().await);
    assert_eq!(
        app.post(&turns, json!({"question": "Bonjour"})).await.0,
        429
    );

    app.model.will([says("Bonjour.")]);
    app.ask_as(&App::browser(), "Bonjour").await;
    assert_eq!(app.model.calls(), 4);
}

#[tokio::test]
async fn stalled_uploads_leave_room_for_another_person() {
    let setup = Setup::new().await.with("CAUSETTE_READ_TIMEOUT", "600");
    let app = setup.serve().await;
    let mut connections = Vec::new();
    for _ in 0..32 {
        connections.push(begin_upload(&app, &[b'a'; 1000], 1000).await);
    }
    until("they are arriving", || stored_sizes(&setup).len() == 12).await;

    assert_eq!(upload_in_a_browser(&app).await, 200);
}

#[tokio::test]
async fn a_request_that_stops_or_trickles_is_given_up_and_leaves_nothing() {
    let setup = Setup::new().await.with("CAUSETTE_READ_TIMEOUT", "1");
    let app = setup.serve().await;
    let address = app.url.trim_start_matches("http://");

    let mut half_a_head = TcpStream::connect(address).await.unwrap();
    half_a_head.write_all(b"GET / HT").await.unwrap();
    let silent = TcpStream::connect(address).await.unwrap();
    let stalled_upload = begin_upload(&app, CSV.as_bytes(), 1000).await;
    let stalled_query = begin(&app, "POST /api/v1/query", "application/json", 100, "{").await;
    let (trickling, mut writer) = begin_upload(&app, CSV.as_bytes(), 1_000_000)
        .await
        .into_split();
    tokio::spawn(async move {
        while writer.write_all(b"x").await.is_ok() {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    });

    assert_eq!(
        last_words(half_a_head).await + &last_words(silent).await,
        ""
    );
    for connection in [stalled_upload, stalled_query] {
        let reply = last_words(connection).await;
        assert!(
            reply.starts_with("HTTP/1.1 408") && reply.contains("--read-timeout"),
            "{reply}"
        );
    }
    last_words(trickling).await;
    until("nothing is left", || stored_sizes(&setup).is_empty()).await;
}

#[tokio::test]
async fn a_long_load_leaves_room_for_another_person_and_ends_with_its_client() {
    let setup = Setup::new().await;
    let app = setup.serve().await;
    let file = slow_file();
    let connections = [
        begin_upload(&app, &file, 0).await,
        begin_upload(&app, &file, 0).await,
    ];
    until("one is loading", || app.children().len() == 2).await;

    assert_eq!(upload_in_a_browser(&app).await, 200);
    drop(connections);

    until("only the browser's file and its manifest are left", || {
        stored_sizes(&setup).len() == 2
    })
    .await;
    until("their engines are gone", || app.children().len() == 2).await;
    assert_eq!(app.get("/datasets").await["datasets"], json!([]));
}

#[tokio::test]
async fn what_a_kill_strands_is_removed_and_counts_against_no_quota() {
    let file = slow_file();
    assert!(file.len() > 1_000_000);
    let setup = Setup::new().await;
    let (survivor, victim) = (setup.serve().await, setup.serve().await);
    let (id, _) = upload(&victim, files(&[("t.csv", CSV)])).await;
    let kept = stored_sizes(&setup).len();
    let _arriving = begin_upload(&victim, &file, 1000).await;
    let _loading = begin_upload(&victim, &file, 0).await;
    until("one is loading", || victim.children().len() == 3).await;
    let mut elsewhere = begin_upload(&survivor, CSV.repeat(100).as_bytes(), 9).await;
    until("all are on disk", || stored_sizes(&setup).len() == kept + 3).await;

    victim.kill().await;
    let app = setup
        .clone()
        .with("CAUSETTE_MAX_UPLOAD_STORAGE", "1MB")
        .serve()
        .await;

    assert_eq!(
        send(&app, Method::POST, "/datasets", files(&[("u.csv", CSV)]))
            .await
            .0,
        200
    );
    assert!(stored_sizes(&setup).iter().sum::<u64>() < 100_000);
    assert_eq!(value(&app, &id, "SELECT sum(b) FROM t").await, 3);
    // The other process was still receiving this one.
    elsewhere.write_all(b"\r\n--x--\r\n").await.unwrap();
    let mut status = [0; 12];
    elsewhere.read_exact(&mut status).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 200");
}
