//! Fetching, from a stand-in for Hugging Face on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::{fs, thread};

use serde_json::{Value, json};

const COMMIT: &str = "abc123";
const CONTENT: &str = "0123456789";

/// Serves `served/m`, whose download is cut after four bytes unless it starts later. It refuses any other name.
fn answer(mut connection: TcpStream, ranges: &Sender<String>) {
    let lines = BufReader::new(&connection).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let range = head.iter().find_map(|line| line.strip_prefix("range: "));
    let info = json!({"id": "served/m", "sha": COMMIT, "siblings": [{"rfilename": "m-Q8_0.gguf"}]})
        .to_string();
    let (status, length, body) = match range {
        _ if !head[0].contains("served/m") => (403, 0, ""),
        _ if head[0].contains("/api/") => (200, info.len(), info.as_str()),
        _ if head[0].starts_with("HEAD") => (200, CONTENT.len(), ""),
        None => (200, CONTENT.len(), &CONTENT[..4]),
        Some(range) => {
            ranges.send(range.into()).unwrap();
            (206, CONTENT.len() - 4, &CONTENT[4..])
        }
    };
    let headers = format!(
        "content-length: {length}\r\netag: \"e\"\r\nx-repo-commit: {COMMIT}\r\nconnection: close"
    );
    write!(connection, "HTTP/1.1 {status} -\r\n{headers}\r\n\r\n{body}").unwrap();
}

/// Returns the last event, the file if there is one, and the ranges that were asked for.
fn fetch(names: &[&str]) -> (Value, Option<String>, Vec<String>) {
    let hub = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", hub.local_addr().unwrap());
    let (sender, ranges) = mpsc::channel();
    thread::spawn(move || {
        hub.incoming()
            .flatten()
            .for_each(|connection| answer(connection, &sender))
    });
    let folder = tempfile::tempdir().unwrap();
    let destination = folder.path().join("m.gguf");
    let mut engine = Command::new(env!("CARGO_BIN_EXE_causette-inference"))
        .env("HF_ENDPOINT", endpoint)
        .env("HF_HOME", folder.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();

    let sources: Vec<_> = names.iter().map(|name| json!({"name": name})).collect();
    let command =
        json!({"fetch": {"quantisation": "Q8_0", "sources": sources, "destination": destination}});
    writeln!(engine.stdin.as_ref().unwrap(), "{command}").unwrap();
    let last = BufReader::new(engine.stdout.take().unwrap())
        .lines()
        .map_while(Result::ok)
        .last();
    engine.wait().unwrap();
    let event = serde_json::from_str(&last.unwrap()).unwrap();
    (
        event,
        fs::read_to_string(destination).ok(),
        ranges.try_iter().collect(),
    )
}

#[test]
fn a_refused_source_is_skipped_and_a_cut_download_resumes() {
    let (event, file, ranges) = fetch(&["refused/m", "served/m"]);
    assert_eq!((event, file.as_deref()), (json!("fetched"), Some(CONTENT)));
    assert_eq!(ranges, ["bytes=4-9"]);
}

#[test]
fn a_model_that_the_hub_refuses_is_told_from_other_failures() {
    let (event, file, _) = fetch(&["refused/m"]);
    assert_eq!(
        (&event["failed"]["kind"], file),
        (&json!("not_on_hub"), None)
    );
}
