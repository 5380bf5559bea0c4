//! `causette doctor`.

use crate::support::*;

/// The verdict and the text of one check.
fn line<'a>(report: &'a str, subject: &str) -> &'a str {
    let found = report.lines().find_map(|line| line.strip_prefix(subject));
    found
        .unwrap_or_else(|| panic!("no {subject} in {report}"))
        .trim()
}

#[tokio::test]
async fn a_sound_installation_passes_and_none_of_its_data_is_sent() {
    let collector = Collector::start().await;
    let setup = Setup::new()
        .await
        .with_file("secrets.csv", "canari,n\nzz,1\nyy,2\n")
        .with("CAUSETTE_DATA", "secrets.csv")
        .with("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url);
    setup
        .model
        .will([sql("SELECT count(*) FROM orders"), says("There are 42.")]);

    let output = setup.run(&["doctor"]).await;

    assert_eq!(output.code, 0, "{}", output.stdout);
    assert_contains(line(&output.stdout, "traces"), "took a test span");
    assert_contains(line(&output.stdout, "model"), "called a tool");
    let request = setup.model.last_request();
    assert_eq!(request.roles(), ["system", "user", "assistant", "tool"]);
    assert_lacks(request.body.to_string(), "canari");
}

#[tokio::test]
async fn every_fault_is_reported_with_the_setting_to_change() {
    let refusing_collector = serve(axum::Router::new()).await;
    let setup = Setup::new()
        .await
        .with("CAUSETTE_DATA", "absent.csv")
        .with_file("state", "a file, where a folder should be")
        .with("OTEL_EXPORTER_OTLP_ENDPOINT", &refusing_collector)
        .with("CAUSETTE_API_KEY", "sk-secret");
    setup.model.will([Reply::fixture("openai-wrong-key")]);

    let output = setup.run(&["doctor"]).await;

    assert_eq!(output.code, 1);
    for (subject, remedy) in [
        ("data", "absent.csv"),
        ("store", "--state-dir"),
        ("traces", "OTEL_EXPORTER_OTLP_ENDPOINT"),
        ("model", "CAUSETTE_API_KEY"),
    ] {
        let line = line(&output.stdout, subject);
        assert!(
            line.starts_with("FAILED") && line.contains(remedy),
            "{line}"
        );
    }
}

#[tokio::test]
async fn a_model_fails_if_it_calls_no_tool_or_its_server_refuses_the_result() {
    for (replies, remedy) in [
        (
            vec![says("<tool_call>SELECT 1</tool_call>")],
            "--tool-calls text",
        ),
        (vec![Reply::fixture("chat-length")], "--max-output-tokens"),
        (
            vec![sql("SELECT 1"), Reply::fixture("gemini-no-signature")],
            "thought_signature",
        ),
    ] {
        let setup = Setup::new().await;
        setup.model.will(replies);

        let output = setup.run(&["doctor"]).await;

        assert_eq!(output.code, 1);
        assert_contains(line(&output.stdout, "model"), remedy);
    }
}
