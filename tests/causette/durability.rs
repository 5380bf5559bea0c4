//! A turn outlives its request, and a conversation outlives its process.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::*;

fn path_of(conversation: &str, turn: &Value) -> String {
    format!("{conversation}/turns/{}", turn["id"].as_str().unwrap())
}

#[tokio::test]
async fn a_turn_goes_on_without_its_reader_and_can_be_picked_up() {
    let app = App::start().await;
    let conversation = app.conversation().await;
    app.model.will([says("Bonjour ⏸ à vous.")]);
    let mut first = app.ask_streaming(&conversation, "Bonjour").await;
    let turn = path_of(&conversation, &first.until("turn").await);
    first.until("delta").await;
    drop(first);

    let mut second = Events::of(app.request(Method::GET, &format!("/api/v1{turn}"))).await;
    assert_contains(
        second.until("turn").await["answer"].as_str().unwrap(),
        "Bonjour",
    );
    app.model.resume();

    assert_eq!(second.until("done").await["status"], "answered");
    assert_eq!(second.drafts().pop().unwrap(), "Bonjour à vous.");
}

#[tokio::test]
async fn one_turn_at_a_time_holds_a_conversation_across_processes() {
    let setup = Setup::new().await;
    let (runs, watches) = (setup.serve().await, setup.serve().await);
    let conversation = runs.conversation().await;
    setup.model.will([says("Un ⏸ instant.")]);
    let mut events = runs.ask_streaming(&conversation, "Bonjour").await;
    let turn = path_of(&conversation, &events.until("turn").await);
    events.until("delta").await;

    for app in [&runs, &watches] {
        let (status, body) = app
            .post(
                &format!("{conversation}/turns"),
                json!({"question": "Et moi ?"}),
            )
            .await;
        assert_eq!(
            (status, &body["error"]["code"]),
            (409, &json!("conversation_busy"))
        );
    }
    let mut from_afar = Events::of(watches.request(Method::GET, &format!("/api/v1{turn}"))).await;
    watches.post(&format!("{turn}/stop"), json!({})).await;

    assert_eq!(events.until("done").await["status"], "cancelled");
    assert_eq!(from_afar.until("done").await["status"], "cancelled");
}

#[tokio::test]
async fn stopping_closes_the_request_to_the_model_and_the_conversation_goes_on() {
    let app = App::start().await;
    let conversation = app.conversation().await;
    app.model.will([
        says("Alors ⏸ jamais"),
        sql(ENDLESS_QUERY),
        says("Me revoilà."),
    ]);

    let mut writing = app.ask_streaming(&conversation, "Raconte").await;
    let turn = path_of(&conversation, &writing.until("turn").await);
    writing.until("delta").await;
    assert_eq!(
        app.post(&format!("{turn}/stop"), json!({})).await.1["status"],
        "cancelled"
    );
    eventually("the model's request is closed", async || {
        (app.model.open_replies() == 0).then_some(())
    })
    .await;

    let mut querying = app.ask_streaming(&conversation, "Compte").await;
    let turn = path_of(&conversation, &querying.until("turn").await);
    while querying.until("activity").await["activity"] != "querying" {}
    assert_eq!(
        app.post(&format!("{turn}/stop"), json!({})).await.1["status"],
        "cancelled"
    );

    assert_eq!(
        app.ask(&conversation, "Bonjour").await["answer"],
        "Me revoilà."
    );
    assert_eq!(
        app.model.last_request().roles(),
        ["system", "user", "assistant", "user", "assistant", "user"]
    );
}

#[tokio::test]
async fn after_kill_9_nothing_is_lost_and_the_conversation_is_free() {
    let setup = Setup::new().await;
    let app = setup.serve().await;
    let conversation = app.conversation().await;
    setup.model.will([
        sql(&hottest("Lyon")),
        says("39,9 °C."),
        says("Hum ⏸ jamais"),
        says("Bonjour."),
    ]);
    let answered = app.ask(&conversation, "Quel maximum à Lyon ?").await;
    app.ask_streaming(&conversation, "Bonjour")
        .await
        .until("delta")
        .await;
    app.kill().await;

    let app = setup.serve().await;
    let turns = app.get(&conversation).await["turns"].take();
    assert_eq!(turns[0], answered);
    assert_eq!(
        (&turns[1]["question"], &turns[1]["status"]),
        (&json!("Bonjour"), &json!("interrupted"))
    );
    let (_, retried) = app
        .post(
            &format!("{}/retry", path_of(&conversation, &turns[1])),
            json!({}),
        )
        .await;
    assert_eq!(retried["status"], "answered");
}

#[tokio::test]
async fn sigterm_lets_a_running_turn_finish_and_takes_no_other() {
    let app = Setup::new()
        .await
        .with("CAUSETTE_GRACE", "600")
        .serve()
        .await;
    app.model.will([says("Un ⏸ instant.")]);
    let mut events = app
        .ask_streaming(&app.conversation().await, "Bonjour")
        .await;
    events.until("delta").await;

    signal(app.pid(), "TERM");
    eventually("it is draining", async || {
        app.page("/healthz")
            .await
            .contains("shutting_down")
            .then_some(())
    })
    .await;
    assert_eq!(
        app.post(
            &format!("{}/turns", app.conversation().await),
            json!({"question": "Salut"})
        )
        .await
        .0,
        503
    );
    app.model.resume();
    assert_eq!(events.until("done").await["status"], "answered");
}

#[tokio::test]
async fn every_acknowledged_turn_survives_kill_9_under_load() {
    let setup = Setup::new().await;
    let (app, acknowledged) = (setup.serve().await, std::sync::Mutex::new(Vec::new()));
    let ask_forever = async || {
        let conversation = app.conversation().await;
        loop {
            let (_, turn) = app
                .post(
                    &format!("{conversation}/queries"),
                    json!({"sql": "SELECT 1"}),
                )
                .await;
            acknowledged
                .lock()
                .unwrap()
                .push(path_of(&conversation, &turn));
        }
    };
    tokio::select! {
        _ = futures::future::join_all((0..16).map(|_| ask_forever())) => {}
        () = eventually("200 turns are in", async || (acknowledged.lock().unwrap().len() >= 200).then_some(())) => {}
    }
    app.kill().await;

    let app = setup.serve().await;
    for turn in acknowledged.into_inner().unwrap() {
        assert_eq!(app.get(&turn).await["steps"][0]["rows"], json!([[1]]));
    }
}

#[tokio::test]
async fn conversations_past_their_retention_are_removed() {
    let setup = Setup::new().await;
    for name in ["old", "recent"] {
        setup.model.will([says("Bonjour.")]);
        setup.run(&["ask", "Bonjour", "--conversation", name]).await;
    }
    let age = "UPDATE conversations SET updated_at = updated_at - 8 * 86400000000 WHERE id = 'old'";
    rusqlite::Connection::open(setup.path("state/causette.sqlite"))
        .unwrap()
        .execute(age, [])
        .unwrap();

    let app = setup.with("CAUSETTE_RETENTION_DAYS", "7").serve().await;
    eventually("the old one is gone", async || {
        app.get("/conversations/old").await.get("error").cloned()
    })
    .await;
    assert_eq!(app.get("/conversations/recent").await["title"], "Bonjour");
}

#[tokio::test]
async fn past_its_grace_a_turn_is_interrupted_and_the_exit_is_clean() {
    let app = Setup::new().await.with("CAUSETTE_GRACE", "0").serve().await;
    app.model.will([says("Hum ⏸ jamais")]);
    let mut events = app
        .ask_streaming(&app.conversation().await, "Bonjour")
        .await;
    events.until("delta").await;

    assert_eq!(app.terminate().await, Some(0));
    assert_eq!(events.until("done").await["status"], "interrupted");
}

#[tokio::test]
async fn deleting_a_conversation_stops_its_turn() {
    let app = App::start().await;
    let conversation = app.conversation().await;
    app.model.will([says("Hum ⏸ jamais")]);
    let mut events = app.ask_streaming(&conversation, "Bonjour").await;
    events.until("delta").await;

    app.api(Method::DELETE, &conversation, Value::Null).await;

    assert_eq!(events.until("done").await["status"], "cancelled");
    assert_eq!(app.get(&conversation).await["error"]["code"], "not_found");
}

#[tokio::test]
async fn a_conversation_stays_with_its_data() {
    let setup = Setup::new()
        .await
        .with_file("ventes.csv", "client,montant\nA,1\n");
    setup.model.will([says("Bonjour.")]);
    setup.ask("Bonjour").await;

    let output = setup
        .run(&[
            "ask",
            "Et là ?",
            "--conversation",
            "essai",
            "--data",
            "ventes.csv",
        ])
        .await;

    assert_eq!(output.code, 1);
    assert_contains(output.stderr, "other data (meteo)");
}

#[tokio::test]
async fn a_turn_whose_last_save_finds_its_lease_lost_is_not_reported_as_answered() {
    let setup = Setup::new().await;
    let app = setup.serve().await;
    let conversation = app.conversation().await;
    app.model.will([says("Bonjour ⏸ à vous.")]);
    let mut events = app.ask_streaming(&conversation, "Bonjour").await;
    events.until("delta").await;

    let store = rusqlite::Connection::open(setup.path("state/causette.sqlite")).unwrap();
    store
        .execute("UPDATE turns SET lease_holder = NULL", [])
        .unwrap();
    app.model.resume();

    assert_eq!(events.until("done").await["status"], "interrupted");
    assert_eq!(
        app.get(&conversation).await["turns"][0]["status"],
        "interrupted"
    );
}
