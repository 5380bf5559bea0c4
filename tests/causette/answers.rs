//! Replays corpora of true and false answers, and counts the errors of the checks. `docs/figures.md` reports them.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::support::*;

#[derive(Deserialize)]
struct Case {
    data: String,
    question: String,
    sql: Vec<String>,
    answer: String,
    truth: String,
}

/// The answers that the checks got wrong.
#[derive(Debug, Default)]
struct Errors {
    true_and_flagged: Vec<String>,
    false_and_passed: Vec<String>,
    true_answers: usize,
    false_answers: usize,
}

async fn serving(data: &str) -> App {
    let setup = Setup::new().await;
    let setup = match data {
        "meteo" => setup,
        "chinook" => setup.with("CAUSETTE_DATA", &shared("chinook/chinook.sqlite")),
        folder => setup.with("CAUSETTE_DATA", &fixture(&format!("answers/data/{folder}"))),
    };
    setup.serve().await
}

async fn replay(corpus: &str, wants_data: fn(&str) -> bool) -> Errors {
    let mut by_data = BTreeMap::<_, Vec<_>>::new();
    for line in std::fs::read_to_string(fixture(&format!("answers/{corpus}.jsonl")))
        .unwrap()
        .lines()
    {
        let case: Case = serde_json::from_str(line).unwrap();
        if wants_data(&case.data) {
            by_data.entry(case.data.clone()).or_default().push(case);
        }
    }
    let mut errors = Errors::default();
    for (data, cases) in by_data {
        let app = serving(&data).await;
        for case in cases {
            let earlier_calls = app.model.calls();
            let turn = app.replay(&case.question, &case.sql, &case.answer).await;
            let was_sent_back = app.model.calls() - earlier_calls > case.sql.len() + 1;
            let is_flagged =
                was_sent_back || !unverified(&turn).is_empty() || !caution_codes(&turn).is_empty();
            if case.truth == "true" {
                errors.true_answers += 1;
                errors
                    .true_and_flagged
                    .extend(is_flagged.then_some(case.answer));
            } else {
                errors.false_answers += 1;
                errors
                    .false_and_passed
                    .extend((!is_flagged).then_some(case.answer));
            }
        }
    }
    errors
}

impl Errors {
    fn counts(&self) -> (usize, usize) {
        (self.true_and_flagged.len(), self.false_and_passed.len())
    }
}

#[tokio::test]
async fn the_rates_on_the_held_out_corpus_are_those_that_the_docs_report() {
    let errors = replay("held-out", |_| true).await;

    let docs = include_str!("../../docs/figures.md");
    let (flagged, passed) = errors.counts();
    assert_contains(
        docs,
        &format!(
            "| True answers that get a mark, a caution or another model call | {flagged} of {} |",
            errors.true_answers
        ),
    );
    assert_contains(
        docs,
        &format!(
            "| False answers that pass | {passed} of {} |",
            errors.false_answers
        ),
    );
}

#[tokio::test]
async fn the_development_corpus_has_no_new_errors() {
    let errors = replay("development", |_| true).await;

    let (flagged, passed) = errors.counts();
    assert!(
        flagged <= 32 && passed <= 62,
        "{flagged}, {passed}: {errors:#?}"
    );
}

#[tokio::test]
async fn every_answer_of_the_first_corpus_on_the_weather_is_judged_rightly() {
    let errors = replay("first", |data| data == "meteo").await;

    assert_eq!(errors.counts(), (0, 0), "{errors:#?}");
    assert!(errors.true_answers > 0 && errors.false_answers > 0);
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn every_answer_of_the_first_corpus_on_chinook_is_judged_rightly() {
    let errors = replay("first", |data| data == "chinook").await;

    assert_eq!(errors.counts(), (0, 0), "{errors:#?}");
    assert!(errors.true_answers > 0 && errors.false_answers > 0);
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn spiders_queries_get_the_cautions_that_the_docs_report() {
    let mut by_database = BTreeMap::<_, Vec<_>>::new();
    for line in std::fs::read_to_string(shared("spider/queries.jsonl"))
        .unwrap()
        .lines()
    {
        let case: BTreeMap<String, String> = serde_json::from_str(line).unwrap();
        by_database
            .entry(case["database"].clone())
            .or_default()
            .push(case);
    }
    let mut counts = BTreeMap::<String, usize>::new();
    for (database, cases) in by_database {
        let data = shared(&format!("spider/{database}.sqlite"));
        let app = Setup::new()
            .await
            .with("CAUSETTE_DATA", &data)
            .serve()
            .await;
        for case in cases {
            let turn = app
                .replay(&case["question"], &[&case["sql"]], "Here is the result.")
                .await;
            assert_eq!(
                turn["steps"][0]["skipped_checks"],
                serde_json::json!([]),
                "{}",
                case["sql"]
            );
            let mut codes = caution_codes(&turn);
            codes.dedup();
            for code in codes {
                *counts.entry(code.into()).or_default() += 1;
            }
        }
    }

    let docs = include_str!("../../docs/figures.md");
    assert!(!counts.is_empty());
    for (code, count) in counts {
        assert_contains(docs, &format!("| `{code}` | {count} |"));
    }
}
