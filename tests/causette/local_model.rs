//! `--provider local` on Ollama, which runs its own names, and the default model when there is no engine.
//!
//! The stand-in program only notes its address and waits; the test then serves Ollama's API there.

use std::os::unix::fs::PermissionsExt;
use std::sync::{Arc, Mutex};

use axum::body::{Body, Bytes};
use axum::extract::Path;
use axum::http::StatusCode;
use axum::routing::{get, post};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::sync::Notify;

use crate::support::*;

const PROGRAM: &str = "#!/bin/sh\nenv > \"$HOME/ollama.env\"\necho \"$$ $OLLAMA_HOST\" > \"$HOME/started\"\nexec sleep 300\n";

/// The `PATH` holds only what the stand-in needs, so that a real Ollama is never found.
async fn setup() -> Setup {
    let setup = Setup::new()
        .await
        .without("CAUSETTE_BASE_URL")
        .with_file("bin/.keep", "");
    for tool in ["env", "sleep", "cp"] {
        let real = ["/usr/bin", "/bin"]
            .map(|folder| std::path::Path::new(folder).join(tool))
            .into_iter()
            .find(|path| path.exists());
        std::os::unix::fs::symlink(real.unwrap(), setup.path("bin").join(tool)).unwrap();
    }
    let bin = setup.path("bin");
    setup.with("PATH", bin.to_str().unwrap())
}

pub fn write_program(setup: &Setup, name: &str, script: &str) {
    let path = setup.clone().with_file(name, script).path(name);
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o755)).unwrap();
}

#[derive(Clone, Default)]
struct Ollama {
    calls: Arc<Mutex<Vec<(String, Value)>>>,
    /// Lets a download go on past its middle.
    download: Arc<Notify>,
}

impl Ollama {
    /// Waits for Causette to start the program, serves in its place, and returns its process id.
    async fn stand_in(&self, setup: &Setup, last_line_of_pull: Value) -> String {
        let read = async || {
            std::fs::read_to_string(setup.path("started"))
                .ok()
                .filter(|line| line.ends_with('\n'))
        };
        let started = eventually("Ollama is started", read).await;
        let (id, address) = started.trim().split_once(' ').unwrap();
        assert!(address.starts_with("127.0.0.1:"));
        let ollama = self.clone();
        let api = async move |Path(operation): Path<String>, body: Bytes| {
            let body = serde_json::from_slice(&body)
                .unwrap_or_else(|_| String::from_utf8_lossy(&body).into());
            ollama.calls.lock().unwrap().push((operation.clone(), body));
            let pull = async_stream::stream! {
                yield Ok::<_, std::convert::Infallible>(format!("{}\n", json!({"digest": "a", "completed": 1_700_000_000_u64, "total": 3_400_000_000_u64})));
                ollama.download.notified().await;
                yield Ok(format!("{last_line_of_pull}\n"));
            };
            match operation.as_str() {
                "show" => (StatusCode::NOT_FOUND, Body::empty()),
                "pull" => (StatusCode::OK, Body::from_stream(pull)),
                _ => (StatusCode::OK, r#"{"status":"success"}"#.into()),
            }
        };
        let router = setup
            .model
            .router()
            .route("/", get(""))
            .route("/api/{*operation}", post(api));
        tokio::spawn(
            axum::serve(
                tokio::net::TcpListener::bind(address).await.unwrap(),
                router,
            )
            .into_future(),
        );
        id.into()
    }

    fn called(&self, operation: &str) -> Vec<Value> {
        self.calls
            .lock()
            .unwrap()
            .iter()
            .filter(|(name, _)| name == operation)
            .map(|(_, body)| body.clone())
            .collect()
    }
}

pub async fn page_shows(app: &App, text: &str) {
    eventually(&format!("the page shows {text:?}"), async || {
        app.page("/").await.contains(text).then_some(())
    })
    .await;
}

pub async fn has_ended(process_id: &str) {
    let is_over = async || {
        let state = std::process::Command::new("ps")
            .args(["-o", "stat=", "-p", process_id])
            .output()
            .unwrap()
            .stdout;
        (state.is_empty() || state.trim_ascii().starts_with(b"Z")).then_some(())
    };
    eventually("the program has ended", is_over).await;
}

async fn health(app: &App) -> u16 {
    app.request(Method::GET, "/healthz")
        .send()
        .await
        .unwrap()
        .status()
        .as_u16()
}

#[tokio::test]
async fn the_default_model_is_fetched_while_the_page_is_up_and_a_question_waits() {
    let (setup, ollama) = (
        setup().await.with("CAUSETTE_STORE_PASSWORD", "secret"),
        Ollama::default(),
    );
    write_program(&setup, "bin/ollama", PROGRAM);
    let app = setup.serve().await;
    let process = ollama.stand_in(&setup, json!({"status": "success"})).await;

    page_shows(&app, "1,7 Go sur 3,4").await;
    assert_eq!(health(&app).await, 503);
    // One of the two goes to the request that has the model read its prompt.
    app.model.will([says("Bonjour."), says("Bonjour.")]);
    let mut events = app
        .ask_streaming(&app.conversation().await, "Bonjour")
        .await;
    assert_eq!(
        events.until("activity").await["activity"],
        "waiting_for_model"
    );
    ollama.download.notify_one();

    assert_eq!(events.until("done").await["answer"], "Bonjour.");
    assert_eq!(
        (health(&app).await, ollama.called("pull")),
        (200, vec![json!({"model": "qwen3.5:4b"})])
    );
    assert!(app.model.last_request().body["tools"].is_array());
    assert_lacks(
        std::fs::read_to_string(setup.path("ollama.env")).unwrap(),
        "secret",
    );
    assert_eq!(app.terminate().await, Some(0));
    has_ended(&process).await;
}

#[tokio::test]
async fn ollama_does_not_outlive_kill_9() {
    let (setup, ollama) = (
        setup().await.with("CAUSETTE_MODEL", "smollm2:135m"),
        Ollama::default(),
    );
    write_program(&setup, "bin/ollama", PROGRAM);
    ollama.download.notify_one();
    let app = setup.serve().await;
    let process = ollama.stand_in(&setup, json!({"status": "success"})).await;

    page_shows(&app, "très petit modèle").await;

    let warm_up = eventually("the model reads its prompt", async || {
        app.model.requests().pop()
    })
    .await;
    assert_eq!(
        (warm_up.body.get("tools"), &warm_up.body["max_tokens"]),
        (None, &json!(1))
    );
    app.kill().await;
    has_ended(&process).await;
}

#[tokio::test]
async fn a_model_that_was_asked_for_by_name_is_not_replaced() {
    let (setup, ollama) = (
        setup().await.with("CAUSETTE_MODEL", "absent:1b"),
        Ollama::default(),
    );
    write_program(&setup, "bin/ollama", PROGRAM);
    ollama.download.notify_one();

    let (output, process) = tokio::join!(
        setup.run(&["ask", "Bonjour"]),
        ollama.stand_in(&setup, json!({"error": "no such model"}))
    );

    assert_eq!(output.code, 1);
    assert_contains(
        output.stderr,
        "absent:1b could not be fetched (no such model)",
    );
    has_ended(&process).await;
}

#[tokio::test]
async fn with_neither_key_nor_ollama_the_page_says_how_to_get_either() {
    let (setup, ollama) = (
        setup().await.with("CAUSETTE_MODEL", "smollm2"),
        Ollama::default(),
    );
    let app = setup.serve().await;
    page_shows(&app, "ollama.com/download").await;
    assert_contains(app.page("/").await, "XAI_API_KEY");
    assert_eq!(
        app.ask(&app.conversation().await, "Bonjour").await["error"]["code"],
        "no_model"
    );

    write_program(&setup, "bin/ollama", PROGRAM);
    app.request(Method::POST, "/model/retry")
        .send()
        .await
        .unwrap();
    ollama.download.notify_one();
    ollama.stand_in(&setup, json!({"status": "success"})).await;

    page_shows(&app, "très petit modèle").await;
    assert_eq!(ollama.called("pull"), [json!({"model": "smollm2"})]);
}

#[tokio::test]
async fn the_installer_runs_when_ollama_is_missing_and_a_crash_is_reported() {
    let setup = setup().await.with("CAUSETTE_OLLAMA_INSTALLER", "./install");
    write_program(&setup, "broken", "#!/bin/sh\nexit 3\n");
    write_program(&setup, "install", "#!/bin/sh\ncp broken bin/ollama\n");

    let output = setup.run(&["ask", "Bonjour"]).await;

    assert_eq!(output.code, 1);
    ["Ollama stopped", "ollama.log"]
        .iter()
        .for_each(|part| assert_contains(&output.stderr, part));
}
