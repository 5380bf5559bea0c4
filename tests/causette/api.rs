//! The routes of the JSON API.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
async fn a_conversation_is_created_asked_read_and_deleted() {
    let app = App::start().await;
    assert_eq!(app.page("/healthz").await, "ok\n");
    let conversation = app.conversation().await;
    app.model
        .will([sql(&hottest("Toulouse")), says("Il a fait 42,4 °C.")]);

    let turn = app
        .ask(&conversation, "Quel maximum à Toulouse en 2023 ?")
        .await;

    assert_eq!(
        (&turn["status"], &turn["answer"]),
        (&json!("answered"), &json!("Il a fait 42,4 °C."))
    );
    let step = &turn["steps"][0];
    assert_eq!(
        (&step["tool"], &step["sql"], &step["error"]),
        (&json!("run_sql"), &json!(hottest("Toulouse")), &Value::Null)
    );
    assert_eq!(
        (&step["columns"], &step["rows"]),
        (
            &json!([{"name": "maximum", "type": "DOUBLE"}]),
            &json!([[42.4]])
        )
    );
    assert_eq!(
        turn["usage"],
        json!({"input_tokens": 200, "cached_tokens": 120, "output_tokens": 20, "cost_usd": null})
    );
    assert_eq!(turn["trace_id"], Value::Null);

    let stored = app.get(&conversation).await;
    assert_eq!(
        (&stored["title"], &stored["turns"]),
        (&turn["question"], &json!([turn]))
    );
    assert_eq!(
        app.api(Method::DELETE, &conversation, Value::Null).await.0,
        204
    );
    assert_eq!(app.get(&conversation).await["error"]["code"], "not_found");
}

#[tokio::test]
async fn a_query_gives_a_result_or_a_reason() {
    let app = Setup::new()
        .await
        .with("CAUSETTE_MAX_ROWS", "2")
        .serve()
        .await;
    let query = async |sql: &str| app.post("/query", json!({"sql": sql})).await;

    let expected = json!({"columns": [{"name": "n", "type": "BIGINT"}], "rows": [[345_170]], "truncated": false});
    assert_eq!(query("SELECT count(*) n FROM meteo").await, (200, expected));
    assert_eq!(query("FROM meteo").await.1["truncated"], true);
    for (sql, code) in [
        ("DELETE FROM meteo", "query_refused"),
        ("SELECT soleil FROM meteo", "query_failed"),
    ] {
        let (status, body) = query(sql).await;
        assert_eq!(
            (status, &body["error"]["code"]),
            (400, &json!(code)),
            "{body}"
        );
    }
}

#[tokio::test]
async fn every_bad_request_gets_the_same_shape_of_error() {
    let app = App::start().await;
    let turns = format!("{}/turns", app.conversation().await);
    for (method, path, body, status, code) in [
        (
            Method::POST,
            turns.as_str(),
            json!({}),
            400,
            "invalid_request",
        ),
        (
            Method::POST,
            &turns,
            json!({"question": 3}),
            400,
            "invalid_request",
        ),
        (
            Method::POST,
            &turns,
            json!({"question": " \n"}),
            400,
            "empty_question",
        ),
        (
            Method::POST,
            &turns,
            json!({"question": "é".repeat(4001)}),
            400,
            "question_too_long",
        ),
        (
            Method::POST,
            &turns,
            json!({"question": "a".repeat(300_000)}),
            413,
            "invalid_request",
        ),
        (
            Method::POST,
            "/conversations/absent/turns",
            json!({"question": "?"}),
            404,
            "not_found",
        ),
        (
            Method::DELETE,
            "/conversations/absent",
            Value::Null,
            404,
            "not_found",
        ),
        (
            Method::GET,
            "/conversations/%FF",
            Value::Null,
            400,
            "invalid_request",
        ),
        (Method::GET, "/query", Value::Null, 405, "wrong_method"),
        (Method::GET, "/absent", Value::Null, 404, "not_found"),
    ] {
        let (got, reply) = app.api(method, path, body).await;
        assert_eq!(
            (got, &reply["error"]["code"]),
            (status, &json!(code)),
            "{path}: {reply}"
        );
        assert!(reply["error"]["message"].is_string());
    }
    assert!(app.model.requests().is_empty());
}

#[tokio::test]
async fn events_are_numbered_and_rebuild_the_answer() {
    let app = App::start().await;
    app.model.will([
        sql(&hottest("Lyon")).after_saying("Je regarde. "),
        says("Il a fait ⏸ 39,9 °C."),
    ]);
    let mut events = app
        .ask_streaming(&app.conversation().await, "Quel maximum à Lyon ?")
        .await;

    assert_eq!(events.until("step").await["rows"], json!([[39.9]]));
    events.until("delta").await;
    app.model.resume();
    let turn = events.until("done").await;

    assert_eq!(events.seen[0].1, "turn");
    assert!(
        events
            .seen
            .windows(2)
            .all(|pair| pair[0].0 + 1 == pair[1].0),
        "{:?}",
        events.seen
    );
    assert!(
        events
            .drafts()
            .iter()
            .any(|draft| draft.starts_with("Je regarde."))
    );
    assert_eq!(events.drafts().pop().unwrap(), "Il a fait 39,9 °C.");
    assert_eq!(turn["answer"], "Il a fait 39,9 °C.");
}

#[tokio::test]
async fn a_failed_turn_keeps_its_question_and_can_be_retried() {
    let app = App::start().await;
    let conversation = app.conversation().await;
    app.model.will([503, 503, 503].map(Reply::status));

    let failed = app.ask(&conversation, "Bonjour, tu es là ?").await;
    assert_eq!(
        (&failed["status"], &failed["error"]["code"]),
        (&json!("failed"), &json!("provider_down"))
    );
    assert_contains(failed["answer"].as_str().unwrap(), "réessayer");

    app.model.will([says("Oui.")]);
    let (_, retried) = app
        .post(
            &format!(
                "{conversation}/turns/{}/retry",
                failed["id"].as_str().unwrap()
            ),
            json!({}),
        )
        .await;
    assert_eq!(
        (&retried["question"], &retried["answer"]),
        (&failed["question"], &json!("Oui."))
    );
    assert_eq!(app.get(&conversation).await["turns"], json!([retried]));
}

#[tokio::test]
async fn another_site_cannot_post() {
    let app = App::start().await;
    for (header, value, status) in [
        ("sec-fetch-site", "cross-site", 403),
        ("origin", "https://elsewhere.example", 403),
        ("origin", app.url.as_str(), 200),
    ] {
        let response = app
            .request(Method::POST, "/api/v1/conversations")
            .header(header, value)
            .send()
            .await
            .unwrap();
        assert_eq!(response.status(), status, "{header}: {value}");
    }
}

#[tokio::test]
async fn the_data_is_described_in_the_callers_language() {
    let app = App::start().await;
    let about: Value = app
        .request(Method::GET, "/api/v1/data")
        .header("accept-language", "en")
        .send()
        .await
        .unwrap()
        .json()
        .await
        .unwrap();

    let table = &about["tables"][0];
    assert_eq!(
        (&about["title"], &about["privacy"]),
        (&json!("The weather in French cities"), &json!("results"))
    );
    assert_eq!(
        (&table["columns"][1]["range"], &table["columns"][2]["unit"]),
        (&json!(["1996-01-01", "2023-12-31"]), &json!("°C"))
    );
    assert_eq!(table["preview"].as_array().unwrap().len(), 3);
}

/// `UPDATE_SNAPSHOT=1` rewrites the file. Its diff must only ever add.
#[tokio::test]
async fn the_description_matches_its_snapshot_and_the_manual() {
    let description = App::start().await.get("/openapi.json").await;
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/openapi.json");
    if std::env::var_os("UPDATE_SNAPSHOT").is_some() {
        std::fs::write(path, format!("{description:#}\n")).unwrap();
    }
    assert_eq!(
        description,
        serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap()
    );

    for (route, methods) in description["paths"].as_object().unwrap() {
        let route = route
            .replace("/api/v1/conversations/{id}/turns/{turn}", "TURN")
            .replace("/api/v1", "");
        for method in methods.as_object().unwrap().keys() {
            assert_contains(
                include_str!("../../docs/api.md"),
                &format!("`{} {route}", method.to_uppercase()),
            );
        }
    }
    for reference in description
        .to_string()
        .split("#/components/schemas/")
        .skip(1)
    {
        assert!(
            description["components"]["schemas"][reference.split('"').next().unwrap()].is_object(),
            "{reference}"
        );
    }
}
