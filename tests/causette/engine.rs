//! The engine's own process: no query takes the server down.

#![cfg(target_os = "linux")]

use serde_json::{Value, json};

use crate::support::*;

/// Slow enough to be caught by another query's fate.
const INNOCENT: &str = "SELECT count(*), sleep_ms(4000) FROM meteo";

fn engine(app: &App) -> Option<String> {
    app.children().into_iter().next()
}

async fn query(app: &App, sql: &str) -> Value {
    app.post("/query", json!({"sql": sql})).await.1
}

#[tokio::test]
async fn it_has_a_cap_and_no_secret_and_dies_with_its_parent() {
    let setup = Setup::new()
        .await
        .with_file(".env", "XAI_API_KEY=secret-1")
        .with("CAUSETTE_API_KEY", "secret-2");
    let app = setup.with("CAUSETTE_MEMORY_LIMIT", "200MB").serve().await;
    let pid = engine(&app).unwrap();
    let read = |name| std::fs::read_to_string(format!("/proc/{pid}/{name}")).unwrap_or_default();
    assert!(read("environ").starts_with("TMPDIR=") && read("environ").matches('\0').count() == 1);
    assert_contains(read("limits"), &(250_000_000 + (768 << 20)).to_string());
    app.kill().await;
    eventually("the engine is gone", async || {
        (read("stat").is_empty() || read("stat").contains(") Z")).then_some(())
    })
    .await;
}

#[tokio::test]
async fn a_query_that_escapes_duckdbs_memory_limit_fails_alone() {
    let app = Setup::new()
        .await
        .with("CAUSETTE_MEMORY_LIMIT", "200MB")
        .with("CAUSETTE_QUERY_TIMEOUT", "50")
        .serve()
        .await;
    let greedy = "SELECT length(repeat('x', 2000000000 + range)) FROM range(2)";
    let (innocent, greedy) = tokio::join!(query(&app, INNOCENT), query(&app, greedy));
    assert_eq!(
        (&innocent["rows"], &greedy["error"]["code"]),
        (&json!([[345_170, null]]), &json!("query_failed")),
        "{greedy}"
    );
}

#[tokio::test]
async fn a_query_that_ignores_the_stop_button_is_killed_with_its_engine() {
    let app = Setup::new()
        .await
        .with("CAUSETTE_QUERY_TIMEOUT", "50")
        .serve()
        .await;
    let (first, conversation) = (engine(&app).unwrap(), app.conversation().await);
    app.model.will([sql(
        "SELECT jaro_similarity(repeat('a', 9000000 + range), repeat('b', 9000000)) FROM range(1)",
    )]);
    let turn = app
        .ask_streaming(&conversation, "Bonjour")
        .await
        .until("turn")
        .await;
    let ticks = || {
        std::fs::read_to_string(format!("/proc/{first}/stat"))
            .unwrap()
            .split(' ')
            .nth(13)
            .unwrap()
            .parse::<u64>()
            .unwrap()
    };
    let before = ticks();
    eventually("it is hard at work", async || {
        (ticks() > before + 150).then_some(())
    })
    .await;

    let stop = format!("{conversation}/turns/{}/stop", turn["id"].as_str().unwrap());
    let (innocent, (_, stopped)) = tokio::join!(query(&app, INNOCENT), app.post(&stop, json!({})));
    assert_eq!(
        (&innocent["rows"], &stopped["status"]),
        (&json!([[345_170, null]]), &json!("cancelled"))
    );
    eventually("another engine runs", async || {
        engine(&app).filter(|pid| *pid != first)
    })
    .await;
}

#[tokio::test]
async fn a_query_outlives_its_engine() {
    let app = Setup::new()
        .await
        .with_file("t.csv", "n\n7\n")
        .with("CAUSETTE_DATA", "t.csv")
        .serve()
        .await;
    let kill = async {
        let pid = engine(&app).unwrap();
        eventually("the query runs", async || {
            (app.running_queries() > 0).then_some(())
        })
        .await;
        signal(&pid, "KILL");
    };
    assert_eq!(
        tokio::join!(query(&app, "SELECT n, sleep_ms(1500) FROM t"), kill).0["rows"][0][0],
        7
    );
}

#[tokio::test]
async fn a_query_that_waits_to_be_retried_alone_holds_up_no_other() {
    let setup = Setup::new().await.with("CAUSETTE_MEMORY_LIMIT", "100MB");
    let app = setup.with("CAUSETTE_QUERY_TIMEOUT", "600").serve().await;
    let greedy = async {
        eventually("the slow query runs", async || {
            (app.running_queries() > 0).then_some(())
        })
        .await;
        query(&app, "SELECT length(list(range)) FROM range(1000000000)").await
    };
    let quick_ones = async {
        // By the last of these, the greedy query has long been waiting.
        for _ in 0..40 {
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
            assert_eq!(query(&app, "SELECT 1").await["rows"], json!([[1]]));
        }
    };
    tokio::select! {
        ended = query(&app, ENDLESS_QUERY) => panic!("{ended}"),
        ended = greedy => panic!("{ended}"),
        outcome = tokio::time::timeout(PATIENCE, quick_ones) => outcome.unwrap(),
    }
}
