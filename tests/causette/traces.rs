//! What a collector receives, decoded from real OTLP protobuf.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::*;

async fn traced() -> (Setup, Collector) {
    let collector = Collector::start().await;
    let setup = Setup::new()
        .await
        .with("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url)
        .with("CAUSETTE_MODEL", "grok-4.3");
    (setup, collector)
}

#[track_caller]
fn assert_attributes(trace: &Trace, index: usize, expected: Value) {
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(
            &trace.0[index].attributes[key], value,
            "{key} of {:#?}",
            trace.0[index]
        );
    }
}

#[tokio::test]
async fn a_turn_that_corrects_itself_is_one_trace() {
    let (setup, collector) = traced().await;
    setup.model.will([
        Reply::status(429),
        sql("SELECT absente FROM meteo"),
        sql(&hottest("Lyon")),
        says("39,9 °C."),
        says("De rien."),
    ]);

    let turn = setup.ask("Quel maximum à Lyon ?").await;

    let trace = collector.take();
    let expected = [
        "invoke_agent causette",
        "  chat grok-4.3",
        "  execute_tool run_sql !",
        "    SELECT meteo !",
        "  chat grok-4.3",
        "  execute_tool run_sql",
        "    SELECT meteo",
        "  chat grok-4.3",
    ];
    assert_eq!(trace.outline(), expected);
    assert!(trace.0.iter().all(|span| span.trace_id == turn["trace_id"]));
    let root = json!({
        "service.name": "causette", "gen_ai.conversation.id": "essai", "causette.outcome": "answered",
        "gen_ai.usage.input_tokens": 300, "causette.cost_usd": turn["usage"]["cost_usd"], "causette.question": "Quel maximum à Lyon ?",
    });
    assert_attributes(&trace, 0, root);
    let chat = json!({
        "gen_ai.operation.name": "chat", "gen_ai.request.model": "grok-4.3", "gen_ai.response.finish_reasons": ["tool_calls"],
        "gen_ai.usage.input_tokens": 100, "gen_ai.usage.cache_read.input_tokens": 60, "gen_ai.usage.output_tokens": 10,
        "causette.retries": 1, "causette.cost_usd": (40.0 * 1.25 + 60.0 * 0.2 + 10.0 * 2.5) / 1e6,
    });
    assert_attributes(&trace, 1, chat);
    assert!(trace.0[1].attributes["gen_ai.response.time_to_first_chunk"].is_f64());
    assert_attributes(&trace, 3, json!({"error.type": "query_failed"}));
    assert_attributes(
        &trace,
        6,
        json!({"db.system.name": "duckdb", "db.response.returned_rows": 1, "db.query.text": hottest("Lyon")}),
    );

    setup.ask("Merci").await;
    assert_attributes(&collector.take(), 0, json!({"causette.pruned_messages": 4}));
}

#[tokio::test]
async fn ones_own_data_leaves_no_content_unless_asked() {
    let (setup, collector) = traced().await;
    let setup = setup
        .with_file("ventes.csv", "client,montant\nZorglub,73519\n")
        .with("CAUSETTE_DATA", "ventes.csv")
        .with("CAUSETTE_API_KEY", "sk-zorglub");
    let script = || {
        let query =
            "SELECT montant AS total_zorglub FROM ventes WHERE client = 'Zorglub' -- Zorglub";
        [
            sql("SELECT client::INT FROM ventes"),
            sql("FROM zorglub"),
            call("zorglub", "{}"),
            sql(query),
            says("Zorglub : 73519."),
        ]
    };
    setup.model.will(
        script()
            .into_iter()
            .chain([Reply::fixture("error-quotes-prompt")])
            .chain(script()),
    );

    setup.ask("Combien pour Zorglub ?").await;
    setup.ask("Et Zorglub ?").await;
    let masked = format!("{:?}", collector.take());
    setup
        .clone()
        .with("CAUSETTE_TRACE_CONTENT", "on")
        .ask("Combien pour Zorglub ?")
        .await;
    let whole = format!("{:?}", collector.take());

    ["zorglub", "73519"]
        .iter()
        .for_each(|value| assert_lacks(masked.to_lowercase(), value));
    ["WHERE client = ?", "Conversion Error", "answered 400"]
        .iter()
        .for_each(|part| assert_contains(&masked, part));
    [
        "Combien pour Zorglub ?",
        "Zorglub : 73519.",
        "Could not convert string 'Zorglub'",
    ]
    .iter()
    .for_each(|part| assert_contains(&whole, part));
    assert_lacks(whole, "sk-zorglub");
}

#[tokio::test]
async fn doubts_about_an_answer_are_searchable() {
    let (setup, collector) = traced().await;
    setup.model.will([
        says("```sql\nSELECT 1\n```"),
        says("777"),
        says("777"),
        says("888"),
        says("888"),
    ]);

    setup.ask("Quel vent à Caen ?").await;
    let marked = json!({"causette.sent_back": true, "causette.sent_back.unsourced_figure": true, "causette.unverified": true, "causette.withheld": false});
    assert_attributes(&collector.take(), 0, marked);
    let setup = setup.with("CAUSETTE_TOOL_CALLS", "text");
    setup.ask("Et à Nice ?").await;
    assert_attributes(
        &collector.take(),
        0,
        json!({"causette.withheld": true, "causette.restated": true, "error.type": "answer_withheld"}),
    );
}

#[tokio::test]
async fn a_callers_trace_is_continued_and_a_stopped_turn_closes_its_spans() {
    let (setup, collector) = traced().await;
    let app = setup.serve().await;
    let (trace_id, parent_id) = ("4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7");
    app.model.will([says("Alors ⏸ jamais")]);
    let request = app.request(
        Method::POST,
        &format!("/api/v1{}/turns", app.conversation().await),
    );
    let mut events = Events::of(
        request
            .header("traceparent", format!("00-{trace_id}-{parent_id}-01"))
            .json(&json!({"question": "Salut"})),
    )
    .await;
    assert_eq!(events.until("turn").await["trace_id"], trace_id);
    events.until("delta").await;

    app.terminate().await;

    let trace = collector.take();
    assert_eq!(
        trace.outline(),
        ["invoke_agent causette !", "  chat grok-4.3"]
    );
    assert_eq!(
        (trace.0[0].trace_id.as_str(), trace.0[0].parent_id.as_str()),
        (trace_id, parent_id)
    );
}

#[tokio::test]
async fn the_standard_variables_turn_tracing_off() {
    let (setup, collector) = traced().await;
    for (variable, value) in [
        ("OTEL_SDK_DISABLED", "TRUE"),
        ("OTEL_TRACES_EXPORTER", "none"),
        ("OTEL_TRACES_SAMPLER", "always_off"),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"),
        ("OTEL_EXPORTER_OTLP_ENDPOINT", ""),
        ("OTEL_EXPORTER_OTLP_ENDPOINT", "pas une adresse"),
    ] {
        setup.model.will([says("Bonjour.")]);
        let turn = setup.clone().with(variable, value).ask("Bonjour").await;
        assert_eq!(
            (&turn["status"], &turn["trace_id"], collector.take().0.len()),
            (&json!("answered"), &Value::Null, 0),
            "{variable}"
        );
    }
}

#[tokio::test]
async fn a_collector_that_never_answers_holds_up_nothing() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let setup = Setup::new().await.with(
        "OTEL_EXPORTER_OTLP_ENDPOINT",
        &format!("http://{}", silent.local_addr().unwrap()),
    );
    // Far longer than a test waits: the run ends only if nothing waits for the collector.
    let setup = setup
        .with("OTEL_EXPORTER_OTLP_TIMEOUT", "3600000")
        .with("OTEL_BSP_SCHEDULE_DELAY", "1");
    setup.model.will([sql("SELECT 1"), says("Bonjour.")]);

    let output = setup.run(&["ask", "Bonjour"]).await;

    assert_eq!((output.code, output.stdout.as_str()), (0, "Bonjour.\n"));
    assert_contains(output.stderr, "traces were not delivered");
}

#[tokio::test]
async fn the_page_links_each_turn_to_its_trace() {
    let (setup, _collector) = traced().await;
    let app = setup
        .with("CAUSETTE_JAEGER_URL", "http://jaeger.example:16686/")
        .serve()
        .await;
    app.model.will([says("Bonjour.")]);
    let asked = app
        .request(Method::POST, "/ask")
        .form(&[("question", "Bonjour")])
        .send()
        .await
        .unwrap();

    let has_link = async || {
        app.page(asked.url().path())
            .await
            .contains("href=\"http://jaeger.example:16686/trace/")
            .then_some(())
    };
    eventually("the link shows", has_link).await;
}
