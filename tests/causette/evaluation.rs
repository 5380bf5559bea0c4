//! `causette eval`.

use serde_json::json;

use crate::support::*;

fn questions() -> String {
    let lines = [
        json!({"id": "suite-1", "turns": [{"question": "Toulouse ?", "sql": hottest("Toulouse")}, {"question": "Et Lyon ?", "sql": hottest("Lyon")}]}),
        json!({"id": "politesse-1", "turns": [{"question": "Salut", "expect": "no_query"}]}),
        json!({"id": "absent-1", "turns": [{"question": "Du soleil ?", "expect": "no_figure"}]}),
    ];
    lines.map(|line| format!("{line}\n")).concat()
}

#[tokio::test]
async fn the_report_counts_by_kind_and_leaves_no_conversation() {
    let setup = Setup::new().await.with_file("q.jsonl", questions());
    let script = || {
        [
            sql(&hottest("Toulouse")),
            says("42,4."),
            sql(&hottest("Nice")),
            says("777."),
            says("777."),
            says("Bonjour."),
            says("Je ne sais pas."),
        ]
    };
    setup.model.will(script().into_iter().chain(script()));

    let report = setup.run(&["eval", "q.jsonl", "--json"]).await.json()["report"].take();
    let text = setup.run(&["eval", "q.jsonl"]).await;

    let share = |right, total| json!({"right": right, "total": total});
    assert_eq!(
        (
            &report["data_questions"],
            &report["follow_ups"],
            &report["turns"]
        ),
        (&share(1, 2), &share(0, 1), &share(3, 4))
    );
    assert_eq!(
        report["kinds"],
        json!({"absent": share(1, 1), "politesse": share(1, 1), "suite": share(1, 2)})
    );
    assert_eq!(
        (
            &report["answers_with_unverified_figures"],
            &report["usage"]["input_tokens"]
        ),
        (&json!(1), &json!(700))
    );
    assert_contains(text.stdout, "1 marked, 0 withheld");
    assert_contains(text.stderr, "2/4 WRONG suite-1: Et Lyon ?");
    assert!(!setup.path("state").exists());
}

#[tokio::test]
async fn a_mistake_in_the_file_is_found_before_the_model_is_asked() {
    for (line, cause) in [
        ("pas du JSON", "expected"),
        (r#"{"id": "a", "turns": [{"question": "?"}]}"#, "either"),
        (
            r#"{"id": "a", "turns": [{"question": "?", "sql": "FROM absente"}]}"#,
            "absente",
        ),
    ] {
        let setup = Setup::new().await.with_file("q.jsonl", questions() + line);
        let output = setup.run(&["eval", "q.jsonl"]).await;

        assert_eq!((output.code, setup.model.requests().len()), (2, 0));
        ["line 4", cause]
            .iter()
            .for_each(|part| assert_contains(&output.stderr, part));
    }
}
