//! Two servers on one real Redis.

use std::process::Stdio;

use reqwest::Method;
use serde_json::json;
use tokio::process::{Child, Command};

use crate::support::*;

pub async fn redis(setup: &Setup, port: u16) -> Child {
    let mut command = Command::new("redis-server");
    command.args([
        "--bind",
        "127.0.0.1",
        "--port",
        &port.to_string(),
        "--appendonly",
        "yes",
        "--appendfsync",
        "always",
        "--dir",
    ]);
    let server = command
        .arg(setup.path("."))
        .stdout(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .expect("redis-server is missing");
    eventually("Redis listens", async || {
        tokio::net::TcpStream::connect(("127.0.0.1", port))
            .await
            .ok()
    })
    .await;
    server
}

/// Each has a state folder of its own, so whatever they share is in Redis.
async fn replicas() -> (Setup, u16, Child, App, App) {
    let port = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let setup = Setup::new()
        .await
        .with("CAUSETTE_STORE", &format!("redis://127.0.0.1:{port}"));
    let server = redis(&setup, port).await;
    let (one, other) = (
        setup.serve().await,
        setup
            .clone()
            .with("CAUSETTE_STATE_DIR", "other")
            .serve()
            .await,
    );
    (setup, port, server, one, other)
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn replicas_take_turns_stop_each_other_and_share_cookies() {
    let (_setup, _, _redis, one, other) = replicas().await;
    let conversation = one.conversation().await;
    one.model.will([
        says("Enchantée."),
        says("Inès."),
        says("Hum ⏸ jamais"),
        says("Salut."),
    ]);
    one.ask(&conversation, "Je suis Inès.").await;
    other.ask(&conversation, "Mon prénom").await;
    assert_contains(one.model.last_request().conversation(), "Enchantée.");

    let mut events = one.ask_streaming(&conversation, "Bonjour").await;
    let turn = events.until("turn").await;
    events.until("delta").await;
    assert_eq!(
        other
            .post(
                &format!("{conversation}/turns"),
                json!({"question": "Et ?"})
            )
            .await
            .0,
        409
    );
    other
        .post(
            &format!("{conversation}/turns/{}/stop", turn["id"].as_str().unwrap()),
            json!({}),
        )
        .await;
    assert_eq!(events.until("done").await["status"], "cancelled");

    let browser = App::browser();
    browser
        .post(format!("{}/ask", one.url))
        .form(&[("question", "Coucou")])
        .send()
        .await
        .unwrap();
    assert_contains(
        browser
            .get(&other.url)
            .send()
            .await
            .unwrap()
            .text()
            .await
            .unwrap(),
        "Coucou",
    );
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn the_turn_of_a_killed_replica_is_retried_on_the_other() {
    let (_setup, _, _redis, one, other) = replicas().await;
    let conversation = one.conversation().await;
    one.model.will([says("Hum ⏸ jamais"), says("Voilà.")]);
    let mut events = one.ask_streaming(&conversation, "Bonjour").await;
    let turn = format!(
        "{conversation}/turns/{}",
        events.until("turn").await["id"].as_str().unwrap()
    );
    events.until("delta").await;
    one.kill().await;

    eventually("its lease lapses", async || {
        (other.get(&turn).await["status"] == "interrupted").then_some(())
    })
    .await;
    assert_eq!(
        other.post(&format!("{turn}/retry"), json!({})).await.1["answer"],
        "Voilà."
    );
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn replicas_outlast_redis_going_away() {
    let (setup, port, mut server, one, other) = replicas().await;
    let conversation = one.conversation().await;
    one.model.will([says("Avant."), says("Après.")]);
    one.ask(&conversation, "Bonjour").await;
    let health = async |app: &App| {
        app.request(Method::GET, "/healthz")
            .send()
            .await
            .unwrap()
            .status()
            .as_u16()
    };

    server.kill().await.unwrap();
    let (status, body) = other
        .post(
            &format!("{conversation}/turns"),
            json!({"question": "Salut"}),
        )
        .await;
    assert_eq!(
        (status, &body["error"]["code"], health(&one).await),
        (503, &json!("store_failed"), 503)
    );
    let _server = redis(&setup, port).await;
    eventually("both are back", async || {
        (health(&one).await == 200 && health(&other).await == 200).then_some(())
    })
    .await;
    assert_eq!(other.ask(&conversation, "Salut").await["answer"], "Après.");
    assert_eq!(one.get(&conversation).await["turns"][0]["answer"], "Avant.");
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn an_answer_that_ends_while_redis_restarts_is_kept() {
    let (setup, port, mut server, app, _other) = replicas().await;
    let conversation = app.conversation().await;
    app.model.will([says("Bonjour ⏸ à vous.")]);
    let mut events = app.ask_streaming(&conversation, "Bonjour").await;
    events.until("delta").await;

    server.kill().await.unwrap();
    app.model.resume();
    eventually("the model has ended", async || {
        (app.model.open_replies() == 0).then_some(())
    })
    .await;
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    let _server = redis(&setup, port).await;

    assert_eq!(events.until("done").await["status"], "answered");
    assert_eq!(
        app.get(&conversation).await["turns"][0]["answer"],
        "Bonjour à vous."
    );
}
