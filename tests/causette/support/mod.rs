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
