//! Tests that need a server on loopback. `.ci/run` starts both, and runs these with `--ignored`.

use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
#[ignore = "needs Jaeger: OTLP/HTTP on 4318, its API on 16686"]
async fn jaeger_finds_a_turn_that_corrected_itself() {
    let setup = Setup::new()
        .await
        .with("OTEL_EXPORTER_OTLP_ENDPOINT", "http://127.0.0.1:4318");
    let app = setup.with("CAUSETTE_MODEL", "grok-4.3").serve().await;
    let conversation = app.conversation().await;
    app.model.will([
        sql("SELECT absente FROM meteo"),
        sql(&hottest("Lyon")),
        says("39,9 °C."),
    ]);
    let turn = app.ask(&conversation, "Quel maximum à Lyon ?").await;
    app.terminate().await;

    // As an analyst would: by conversation, outcome and duration.
    let tags = json!({"gen_ai.conversation.id": conversation.rsplit('/').next(), "causette.outcome": "answered"});
    let search = [
        ("service", "causette"),
        ("minDuration", "1ms"),
        ("tags", &tags.to_string()),
    ];
    let address = url::Url::parse_with_params("http://127.0.0.1:16686/api/traces", search).unwrap();
    let trace = eventually("Jaeger has the whole trace", async || {
        let mut found: Value = App::browser()
            .get(address.clone())
            .send()
            .await
            .unwrap()
            .json()
            .await
            .unwrap();
        let trace = found["data"].get_mut(0)?.take();
        (trace["spans"].as_array()?.len() == 8).then_some(trace)
    })
    .await;

    assert_eq!(
        format!("{:0>32}", trace["traceID"].as_str().unwrap()),
        turn["trace_id"]
    );
    let tagged = |key: &str| {
        let spans = trace["spans"].as_array().unwrap().iter();
        spans
            .filter(|span| {
                span["tags"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .any(|tag| tag["key"] == key)
            })
            .count()
    };
    assert_eq!(
        (
            tagged("gen_ai.usage.input_tokens"),
            tagged("causette.cost_usd")
        ),
        (4, 4)
    );
    assert_eq!(
        (
            tagged("gen_ai.response.time_to_first_chunk"),
            tagged("error")
        ),
        (3, 2)
    );
}

#[tokio::test]
#[ignore = "needs Ollama on 8081, with the default model as `smollm3`"]
async fn a_real_ollama_answers_on_a_file_with_no_notes() {
    let setup = Setup::new().await.with_file(
        "ventes.csv",
        "client,montant\nDupont,120\nMartin,35\nDupont,60\n",
    );
    let setup = setup
        .with("CAUSETTE_DATA", "ventes.csv")
        .with("CAUSETTE_BASE_URL", "http://127.0.0.1:8081/v1");
    let app = setup
        .with("CAUSETTE_PROVIDER", "ollama")
        .with("CAUSETTE_MODEL", "smollm3")
        .with("CAUSETTE_TOOL_CALLS", "text")
        .serve()
        .await;

    let turn = app
        .ask(
            &app.conversation().await,
            "Quel est le montant total pour Dupont ?",
        )
        .await;

    assert_eq!(
        (&turn["status"], &turn["steps"][0]["rows"]),
        (&json!("answered"), &json!([[180]])),
        "{turn}"
    );
    assert!(turn["usage"]["output_tokens"].as_u64().unwrap() > 0);
}
