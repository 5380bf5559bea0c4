mod app;
mod collector;
mod model;

use std::time::Duration;

pub use app::{App, Events, Setup};
pub use collector::{Collector, Trace};
pub use model::{Reply, ScriptedModel, call, says, sql};

/// Long enough for a loaded machine. No test passes by waiting it out.
pub const PATIENCE: Duration = Duration::from_secs(60);
pub const ENDLESS_QUERY: &str = "SELECT count(*) FROM range(1000000000000) WHERE hash(range) = 1";

pub fn hottest(city: &str) -> String {
    format!(
        "SELECT max(temperature_max) AS maximum FROM meteo WHERE ville = '{city}' AND year(date) = 2023"
    )
}

/// A file of the `shared` folder beside the checkout.
pub fn shared(path: &str) -> String {
    let path = format!("{}/../shared/{path}", env!("CARGO_MANIFEST_DIR"));
    assert!(std::path::Path::new(&path).exists(), "{path} is missing");
    path
}

pub fn fixture(path: &str) -> String {
    format!("{}/tests/fixtures/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// The codes of a turn's cautions.
pub fn caution_codes(turn: &serde_json::Value) -> Vec<&str> {
    let cautions = turn["cautions"].as_array().unwrap().iter();
    cautions
        .map(|caution| caution["code"].as_str().unwrap())
        .collect()
}

/// The text of each figure of a turn that is not verified.
pub fn unverified(turn: &serde_json::Value) -> Vec<&str> {
    let figures = turn["figures"].as_array().unwrap().iter();
    let marked = figures.filter(|figure| figure["verified"] == false);
    marked
        .map(|figure| figure["text"].as_str().unwrap())
        .collect()
}

/// Waits until `check` gives something.
pub async fn eventually<T>(what: &str, mut check: impl AsyncFnMut() -> Option<T>) -> T {
    let poll = async {
        loop {
            if let Some(found) = check().await {
                return found;
            }
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
    };
    tokio::time::timeout(PATIENCE, poll)
        .await
        .unwrap_or_else(|_| panic!("gave up waiting until {what}"))
}

pub fn signal(pid: impl ToString, name: &str) {
    assert!(
        std::process::Command::new("kill")
            .args([format!("-{name}"), pid.to_string()])
            .status()
            .unwrap()
            .success()
    );
}

/// Serves on a free port of loopback, and returns the address.
pub async fn serve(router: axum::Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    url
}

#[track_caller]
pub fn assert_contains(text: impl AsRef<str>, part: &str) {
    assert!(
        text.as_ref().contains(part),
        "{part:?} is not in:\n{}",
        text.as_ref()
    );
}

#[track_caller]
pub fn assert_lacks(text: impl AsRef<str>, part: &str) {
    assert!(
        !text.as_ref().contains(part),
        "{part:?} is in:\n{}",
        text.as_ref()
    );
}
