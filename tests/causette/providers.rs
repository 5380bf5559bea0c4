//! A contract test for each provider, on fixtures written from its documentation. Each preset is pointed at the
//! scripted server; their default addresses are checked in `model::endpoint`, where nothing is sent.

use serde_json::{Value, json};

use crate::support::*;

const KEY: &str = "sk-secret-123";

async fn provider(name: &str, key_variable: &str) -> Setup {
    Setup::new()
        .await
        .with("CAUSETTE_PROVIDER", name)
        .with(key_variable, KEY)
}

/// Runs a turn whose first reply is the fixture's call to `SELECT 7`.
async fn query_and_answer(setup: &Setup, fixture: &str) -> Value {
    let answer = if fixture.starts_with("responses") {
        Reply::fixture("responses-answer")
    } else {
        says("Il y en a 7.")
    };
    setup.model.will([Reply::fixture(fixture), answer]);
    let turn = setup.ask("Combien ?").await;
    assert_eq!(
        (&turn["answer"], &turn["steps"][0]["rows"]),
        (&json!("Il y en a 7."), &json!([[7]])),
        "{turn}"
    );
    turn
}

#[tokio::test]
async fn xai_and_openai_speak_responses_store_nothing_and_carry_reasoning_within_a_turn() {
    for (name, variable, model) in [
        ("xai", "XAI_API_KEY", "grok-4.3"),
        ("openai", "OPENAI_API_KEY", "gpt-6-sol"),
    ] {
        let setup = provider(name, variable).await;
        let turn = query_and_answer(&setup, "responses-call").await;
        query_and_answer(&setup, "responses-call").await;

        let requests = setup.model.requests();
        let (request, body) = (&requests[1], &requests[1].body);
        assert_eq!(
            (request.uri.as_str(), &request.headers["authorization"]),
            ("/v1/responses", &format!("Bearer {KEY}").parse().unwrap())
        );
        assert_eq!(
            (&body["model"], &body["store"], &body["include"]),
            (
                &json!(model),
                &json!(false),
                &json!(["reasoning.encrypted_content"])
            )
        );
        assert_eq!(
            (&body["tools"][0]["name"], body.get("temperature").is_some()),
            (&json!("run_sql"), name == "xai")
        );
        let input = body["input"].as_array().unwrap();
        assert_eq!(input[2]["encrypted_content"], "b3BhcXVl");
        assert_eq!(input[2].get("status"), None);
        assert!(body["prompt_cache_key"].is_string());
        assert_eq!(
            body["prompt_cache_key"],
            requests[3].body["prompt_cache_key"]
        );
        assert_eq!(
            (&input[3]["type"], &input[4]["type"], &input[4]["call_id"]),
            (
                &json!("function_call"),
                &json!("function_call_output"),
                &json!("call_r")
            )
        );
        assert_lacks(requests[2].body["input"].to_string(), "b3BhcXVl");
        assert_eq!(
            (
                &turn["usage"]["cached_tokens"],
                turn["usage"]["cost_usd"].is_f64()
            ),
            (&json!(100), true)
        );
        assert_eq!(
            request.headers.get("x-grok-conv-id"),
            requests[3].headers.get("x-grok-conv-id")
        );
        assert_eq!(
            request.headers.contains_key("x-grok-conv-id"),
            name == "xai"
        );
    }
}

#[tokio::test]
async fn xai_over_chat_counts_reasoning_and_reports_its_cost() {
    let setup = provider("xai", "XAI_API_KEY")
        .await
        .with("CAUSETTE_API", "chat")
        .with("CAUSETTE_MAX_STEPS", "1");
    setup.model.will([Reply::fixture("xai-chat-call")]);

    let turn = setup.ask("Combien ?").await;

    assert_eq!(setup.model.last_request().uri, "/v1/chat/completions");
    assert_eq!(
        (
            &turn["steps"][0]["rows"],
            &turn["usage"]["output_tokens"],
            &turn["usage"]["cost_usd"]
        ),
        (&json!([[7]]), &json!(40), &json!(0.0025))
    );
}

#[tokio::test]
async fn openai_over_chat_turns_reasoning_off_or_says_that_it_cannot() {
    let setup = provider("openai", "OPENAI_API_KEY")
        .await
        .with("CAUSETTE_API", "chat");
    let turn = query_and_answer(&setup, "openai-chat-call").await;
    let refused = setup
        .run(&["ask", "Bonjour", "--model", "gpt-6-astra"])
        .await;

    let body = setup.model.last_request().body;
    assert_eq!(
        (
            &body["reasoning_effort"],
            body.get("max_tokens"),
            body.get("temperature")
        ),
        (&json!("none"), None, None)
    );
    assert!(body["max_completion_tokens"].is_u64());
    assert_eq!(turn["usage"]["output_tokens"], 20);
    assert_eq!(refused.code, 2);
    assert_contains(refused.stderr, "Responses");
}

#[tokio::test]
async fn azure_has_two_forms_of_address_and_its_own_header() {
    for (version, uri) in [
        ("", "/openai/v1/chat/completions"),
        (
            "2024-10-21",
            "/openai/deployments/prod/chat/completions?api-version=2024-10-21",
        ),
    ] {
        let setup = provider("azure", "AZURE_OPENAI_API_KEY")
            .await
            .without("CAUSETTE_BASE_URL")
            .with("CAUSETTE_MODEL", "prod");
        let endpoint = format!("{}/", setup.model.url);
        let setup = setup
            .with("AZURE_OPENAI_ENDPOINT", &endpoint)
            .with("AZURE_OPENAI_API_VERSION", version);

        let turn = query_and_answer(&setup, "azure-call").await;

        let request = setup.model.last_request();
        assert_eq!(
            (
                request.uri.as_str(),
                request.headers["api-key"].to_str().unwrap()
            ),
            (uri, KEY)
        );
        assert_eq!(
            (&request.body["model"], request.headers.get("authorization")),
            (&json!("prod"), None)
        );
        assert_eq!(turn["usage"]["cost_usd"], Value::Null);
    }
}

#[tokio::test]
async fn deepseek_gets_reasoning_back_on_every_assistant_message() {
    let setup = provider("deepseek", "DEEPSEEK_API_KEY").await;
    query_and_answer(&setup, "deepseek-call").await;
    let turn = query_and_answer(&setup, "deepseek-call").await;

    let request = setup.model.last_request();
    assert_eq!(
        (
            &request.messages()[2]["reasoning_content"],
            &request.messages()[4]["reasoning_content"]
        ),
        (&json!(" "), &json!("Je compte."))
    );
    assert_eq!(
        (&request.body["model"], &turn["usage"]["cached_tokens"]),
        (&json!("deepseek-flash"), &json!(124))
    );
}

#[tokio::test]
async fn mistral_gets_short_ids_no_stream_options_and_no_user_after_a_tool() {
    let setup = provider("mistral", "MISTRAL_API_KEY").await;
    setup.model.will([
        Reply::fixture("mistral-call"),
        says(""),
        says("Il y en a 7."),
    ]);

    assert_eq!(setup.ask("Combien ?").await["answer"], "Il y en a 7.");

    let request = setup.model.last_request();
    let (call, result) = (&request.messages()[2], &request.messages()[3]);
    let thinking =
        json!({"type": "thinking", "thinking": [{"type": "text", "text": "Je compte."}]});
    let id = result["tool_call_id"].as_str().unwrap();
    assert!(
        id.len() == 9 && id.chars().all(char::is_alphanumeric) && call["tool_calls"][0]["id"] == id
    );
    assert_eq!(
        (&call["content"], request.body.get("stream_options")),
        (
            &json!([thinking, {"type": "text", "text": "Voyons."}]),
            None
        )
    );
    assert_eq!(
        request.roles(),
        ["system", "user", "assistant", "tool", "assistant", "user"]
    );
}

#[tokio::test]
async fn ollama_needs_no_key_and_may_number_every_call_zero() {
    let setup = Setup::new().await.with("CAUSETTE_PROVIDER", "ollama");
    let turn = query_and_answer(&setup, "ollama-two-calls").await;

    let request = setup.model.last_request();
    assert_eq!(
        (&turn["steps"][1]["rows"], &turn["usage"]["cost_usd"]),
        (&json!([[8]]), &Value::Null)
    );
    assert_eq!(
        (
            &request.body["max_tokens"],
            request.headers.get("authorization")
        ),
        (&json!(1024), None)
    );
}

#[tokio::test]
async fn any_other_server_gets_the_general_key_alone_and_the_users_prices() {
    let setup = Setup::new()
        .await
        .with("XAI_API_KEY", KEY)
        .with("CAUSETTE_MODEL", "maison");
    query_and_answer(&setup, "unstreamed-call").await;
    assert_eq!(
        setup.model.last_request().headers.get("authorization"),
        None
    );

    let setup = setup
        .with("CAUSETTE_API_KEY", "dapi")
        .with_file("prix.toml", "[models]\nmaison = { input = 1, output = 10 }");
    let turn = query_and_answer(
        &setup.clone().with("CAUSETTE_PRICES", "prix.toml"),
        "unstreamed-call",
    )
    .await;
    assert_eq!(
        setup.model.last_request().headers["authorization"],
        "Bearer dapi"
    );
    assert_eq!(turn["usage"]["cost_usd"], 0.0004);
}

#[tokio::test]
async fn openai_gets_each_phase_back_and_only_the_final_answer_is_shown() {
    let setup = provider("openai", "OPENAI_API_KEY").await;
    for _ in 0..2 {
        let fixtures = ["responses-commentary-call", "responses-commentary-answer"];
        setup.model.will(fixtures.map(Reply::fixture));
        assert_eq!(setup.ask("Combien ?").await["answer"], "Il y en a 7.");
    }

    let input = &setup.model.last_request().body["input"];
    assert_eq!(input[2]["phase"], "final_answer");
    assert_eq!(
        input[4],
        json!({"role": "assistant", "content": "Je compte.", "phase": "commentary"})
    );
}

#[tokio::test]
async fn a_model_that_does_not_reason_is_not_asked_for_its_reasoning() {
    for model in ["gpt-4o", "gpt-4.1-mini"] {
        let setup = provider("openai", "OPENAI_API_KEY")
            .await
            .with("CAUSETTE_MODEL", model);
        query_and_answer(&setup, "responses-call").await;
        assert_eq!(setup.model.requests()[0].body.get("include"), None);
    }
}

#[tokio::test]
async fn anthropic_gets_no_temperature() {
    let setup = provider("anthropic", "ANTHROPIC_API_KEY").await;
    let turn = query_and_answer(&setup, "openai-chat-call").await;

    let request = setup.model.last_request();
    assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));
    assert_eq!(request.body.get("temperature"), None);
    assert!(request.body["max_tokens"].is_u64() && turn["usage"]["cost_usd"].is_f64());
}

#[tokio::test]
async fn gemini_gets_its_signature_back_and_its_thinking_is_counted() {
    let setup = provider("gemini", "GEMINI_API_KEY").await;
    let turn = query_and_answer(&setup, "gemini-call").await;

    let request = setup.model.last_request();
    let call = &request.messages()[2]["tool_calls"][0];
    assert_eq!(
        call["extra_content"]["google"]["thought_signature"],
        "c2lnbmVk"
    );
    assert_eq!(turn["usage"]["output_tokens"], 50 + 10);
}

#[tokio::test]
async fn an_optional_field_that_a_server_refuses_is_left_out_from_then_on() {
    for (provider, api, fixture, field) in [
        ("", "chat", "databricks-no-stream-options", "stream_options"),
        ("", "chat", "mistral-extra-field", "stream_options"),
        ("", "chat", "anthropic-no-temperature", "temperature"),
        ("", "chat", "openai-no-max-tokens", "max_tokens"),
        ("", "responses", "openai-no-encrypted-content", "include"),
        (
            "ollama",
            "chat",
            "ollama-no-think-value",
            "reasoning_effort",
        ),
    ] {
        let mut setup = Setup::new().await.with("CAUSETTE_API", api);
        if !provider.is_empty() {
            setup = setup.with("CAUSETTE_PROVIDER", provider);
        }
        let app = setup.serve().await;
        let answer = match api {
            "chat" => says("Bonjour."),
            _ => Reply::fixture("responses-greeting"),
        };
        app.model
            .will([Reply::fixture(fixture), answer.clone(), answer]);
        for _ in 0..2 {
            let turn = app.ask(&app.conversation().await, "Bonjour").await;
            assert_eq!(turn["answer"], "Bonjour.", "{fixture}: {turn}");
        }

        let requests = app.model.requests();
        let has_field = requests
            .iter()
            .map(|request| request.body.get(field).is_some());
        assert_eq!(
            has_field.collect::<Vec<_>>(),
            [true, false, false],
            "{fixture}"
        );
    }
}

#[tokio::test]
async fn empty_content_beside_a_call_is_left_out_for_a_server_that_refuses_it() {
    let setup = Setup::new().await;
    setup.model.will([
        Reply::fixture("databricks-no-stream-options"),
        sql("SELECT 7 AS n"),
        Reply::fixture("databricks-no-empty-content"),
        says("Il y en a 7."),
    ]);

    assert_eq!(setup.ask("Combien ?").await["answer"], "Il y en a 7.");
    assert_eq!(
        setup.model.last_request().messages()[2].get("content"),
        None
    );
}

#[tokio::test]
async fn a_chosen_field_is_never_dropped_and_a_change_that_did_not_help_is_forgotten() {
    let refusal = || Reply::fixture("anthropic-no-temperature");
    let setup = Setup::new().await.with("CAUSETTE_TEMPERATURE", "0.5");
    setup.model.will([refusal()]);
    assert_eq!(
        setup.ask("Bonjour").await["error"]["code"],
        "request_rejected"
    );
    assert_eq!(setup.model.calls(), 1);

    let app = App::start().await;
    app.model.will([refusal(), refusal(), says("Bonjour.")]);
    let conversation = app.conversation().await;
    assert_eq!(
        app.ask(&conversation, "Bonjour").await["error"]["code"],
        "request_rejected"
    );
    assert_eq!(
        app.ask(&conversation, "Bonjour").await["answer"],
        "Bonjour."
    );
    assert_eq!(app.model.last_request().body["temperature"], 0.0);
}

#[tokio::test]
async fn with_no_model_named_the_server_is_asked_which_one_it_holds() {
    let app = App::start().await;
    let conversation = app.conversation().await;
    app.model.holds(json!([{"id": "Qwen/Qwen3-8B", "parent": null}, {"id": "sql-lora", "parent": "Qwen/Qwen3-8B"}]));
    app.model.will([says("Bonjour.")]);
    app.ask(&conversation, "Bonjour").await;
    assert_eq!(app.model.last_request().body["model"], "Qwen/Qwen3-8B");

    app.model.holds(json!([{"id": "one"}, {"id": "two"}]));
    app.model
        .will(["vllm-unknown-model"; 2].map(Reply::fixture));
    app.ask(&conversation, "Bonjour").await;
    let error = app.ask(&conversation, "Bonjour").await["error"].to_string();
    assert_contains(&error, "--model");
    assert_contains(&error, "one, two");
}

#[tokio::test]
async fn ollama_is_asked_to_think_as_little_as_it_can() {
    for (model, effort) in [
        ("qwen3:8b", "none"),
        ("deepseek-r1:7b", "none"),
        ("gpt-oss:20b", "low"),
    ] {
        let setup = Setup::new().await.with("CAUSETTE_PROVIDER", "ollama");
        let setup = setup
            .with("CAUSETTE_MODEL", model)
            .with("CAUSETTE_CONTEXT_TOKENS", "16384");
        setup.model.will([says("Bonjour.")]);
        setup.ask("Bonjour").await;

        let body = setup.model.last_request().body;
        assert_eq!(
            (&body["reasoning_effort"], &body["max_tokens"]),
            (&json!(effort), &json!(4096))
        );
    }
}

#[tokio::test]
async fn the_model_is_told_once_of_a_call_that_ollama_could_not_parse() {
    for fixture in [
        "ollama-malformed-call",
        "ollama-malformed-xml",
        "ollama-cut-at-call",
    ] {
        let setup = Setup::new().await.with("CAUSETTE_PROVIDER", "ollama");
        setup.model.will([Reply::fixture(fixture)]);
        query_and_answer(&setup, "openai-chat-call").await;
        assert_contains(setup.model.requests()[1].last_message(), "malformed");

        setup.model.will([fixture; 2].map(Reply::fixture));
        assert_eq!(
            setup.ask("Combien ?").await["error"]["code"],
            "model_confused"
        );
    }
}

#[tokio::test]
async fn passing_faults_are_retried_twice() {
    let app = App::start().await;
    for status in [408, 409, 429, 500, 503] {
        app.model.will([
            Reply::status(status),
            Reply::status(status),
            says("Bonjour."),
        ]);
        assert_eq!(
            app.ask(&app.conversation().await, "Bonjour").await["answer"],
            "Bonjour.",
            "{status}"
        );
    }
}

#[tokio::test]
async fn each_lasting_fault_is_tried_once_named_and_runs_no_query() {
    for (api, fixture, code, detail) in [
        ("chat", "chat-cut", "provider_down", "in the middle"),
        ("chat", "chat-length", "output_limit", "--max-output-tokens"),
        (
            "chat",
            "chat-error-in-stream",
            "provider_down",
            "The server had an error",
        ),
        (
            "chat",
            "llamacpp-error-line",
            "provider_down",
            "in the middle",
        ),
        (
            "chat",
            "azure-output-filtered",
            "content_filtered",
            "filter",
        ),
        (
            "chat",
            "azure-prompt-filtered",
            "content_filtered",
            "filtered",
        ),
        (
            "chat",
            "openai-context",
            "context_overflow",
            "--context-tokens",
        ),
        (
            "chat",
            "llamacpp-context",
            "context_overflow",
            "--context-tokens",
        ),
        ("chat", "openai-wrong-key", "wrong_key", "XAI_API_KEY"),
        ("chat", "xai-wrong-key", "wrong_key", "XAI_API_KEY"),
        ("chat", "gemini-wrong-key", "wrong_key", "XAI_API_KEY"),
        (
            "chat",
            "gemini-no-signature",
            "request_rejected",
            "thought_signature",
        ),
        ("chat", "error-quotes-prompt", "request_rejected", "[key]"),
        ("chat", "retry-forbidden", "provider_down", "500"),
        ("chat", "retry-much-later", "provider_busy", "429"),
        ("chat", "redirect", "request_rejected", "--base-url"),
        (
            "responses",
            "responses-incomplete",
            "output_limit",
            "--max-output-tokens",
        ),
        (
            "responses",
            "responses-filtered",
            "content_filtered",
            "filter",
        ),
        (
            "responses",
            "responses-failed",
            "provider_down",
            "Something broke",
        ),
        (
            "responses",
            "responses-error-event",
            "provider_busy",
            "Slow down",
        ),
        (
            "responses",
            "responses-cut",
            "provider_down",
            "in the middle",
        ),
    ] {
        let setup = provider("xai", "XAI_API_KEY")
            .await
            .with("CAUSETTE_API", api)
            .with("RUST_LOG", "debug");
        setup.model.will([Reply::fixture(fixture)]);

        let output = setup.run(&["ask", "Combien ?", "--json"]).await;

        let turn = output.json();
        assert_eq!(
            (output.code, &turn["error"]["code"], &turn["steps"]),
            (1, &json!(code), &json!([])),
            "{fixture}: {turn}"
        );
        assert_eq!(setup.model.requests().len(), 1, "{fixture}");
        assert_contains(turn["error"]["message"].as_str().unwrap(), detail);
        assert_lacks(output.stdout + &output.stderr, "sk-sec");
    }
}
