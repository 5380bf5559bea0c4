//! Stores that were written in each released format, which every later release must open.
//!
//! With `CAUSETTE_WRITE_FIXTURES` set to a folder, these tests also write a store of the current format there.

use std::env;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{LEASE, Place, key, listed, owner};
use crate::domain::{
    ConversationKey, Feedback, Privacy, Rating, SavedQuestion, Status, Step, Turn,
};
use crate::store::{Opening, SavedQuestions, Selection, Session, Store};
use crate::testing::step;

const CENTURY: Duration = Duration::from_secs(100 * 365 * 86_400);

on_both_stores! {
    format_1_opens_whole,
    format_2_opens_whole,
    a_new_store_reopens_whole,
}

async fn format_1_opens_whole(place: &Place) {
    place.load_fixture(1);
    assert_whole(place.open().await).await;
}

async fn format_2_opens_whole(place: &Place) {
    place.load_fixture(2);
    assert_whole(place.open().await).await;
}

async fn a_new_store_reopens_whole(place: &Place) {
    fill(place.open().await).await;
    if let Some(folder) = env::var_os("CAUSETTE_WRITE_FIXTURES") {
        place.save_as_fixture(Path::new(&folder));
    }
    assert_whole(place.open().await).await;
}

fn parsed<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

pub fn weather() -> ConversationKey {
    ConversationKey {
        owner: owner("browser:1"),
        id: "météo".into(),
    }
}

fn turn(id: &str, question: &str) -> Turn {
    Turn {
        id: id.into(),
        ..Turn::new(
            question.into(),
            Privacy::Results,
            "2026-01-02T03:04:05.678Z".parse().unwrap(),
        )
    }
}

/// One that was answered after a correction, one that failed, and one that never ended.
fn turns() -> [Turn; 3] {
    let refused = Step {
        tool: "run_sql".into(),
        sql: "DROP TABLE meteo".into(),
        error: parsed(json!({"kind": "refused", "message": "Only SELECT is allowed."})),
        ..Step::default()
    };
    let mut worked = Step {
        tool: "run_sql".into(),
        sql: "SELECT max(tmax), note FROM meteo WHERE ville = 'Orléans' GROUP BY ALL".into(),
        headings: vec![Default::default(); 2],
        chart_hint: parsed(json!("bar")),
        filters: parsed(
            json!([{"comparison": {"column": "ville", "operator": "is", "values": ["Orléans"]}}]),
        ),
        substitutions: parsed(
            json!([{"written": "Orleans", "stored": "Orléans", "column": "ville"}]),
        ),
        excerpted: true,
        duration_ms: 3,
        ..step(
            &["maximum DOUBLE", "note"],
            json!([[42.4, "売上\n\0"], [0.1 + 0.2, null]]),
        )
    };
    worked.headings[0].unit = Some("°C".into());
    worked.table.truncated = true;
    let mut answered = Turn {
        restated: Some("Température maximale à Orléans ?".into()),
        answer: parsed(json!({
            "text": "42,4 °C", "basis": "data", "as_written": "42,4 °C",
            "figures": [{"range": {"start": 0, "end": 4}, "origin": {"cell": {"step": 1, "row": 0, "column": 0}}}],
        })),
        steps: vec![Arc::new(refused), Arc::new(worked)],
        requests: vec![
            r#"{"messages":["é"]}"#.into(),
            r#"{"messages":["è","suite"]}"#.into(),
        ],
        usage: parsed(
            json!({"input_tokens": 900, "cached_tokens": 600, "output_tokens": 40, "cost_usd": 0.0012}),
        ),
        trace_id: Some("0af7651916cd43dd8448eb211c80319c".into()),
        span_id: Some("b7ad6b7169203331".into()),
        feedback: Some(Feedback {
            rating: Rating::Up,
            comment: "Très clair".into(),
        }),
        duration_ms: 1800,
        last_event: 9,
        ..turn("answered", "Le record à Orleans ?")
    };
    answered.end(Status::Answered, None);
    let mut failed = Turn {
        given_sql: Some("SELECT x".into()),
        ..turn("failed", "Et en été ?")
    };
    failed.end(
        Status::Failed,
        parsed(json!({"kind": "query_failed", "detail": "No column x."})),
    );
    [answered, failed, turn("abandoned", "Et à Lyon ?")]
}

fn saved_question() -> SavedQuestion {
    SavedQuestion {
        id: "record".into(),
        question: "Le record ?".into(),
        queries: vec![String::from("SELECT max(tmax) FROM meteo").into()],
    }
}

fn session() -> Session {
    Session {
        json: r#"{"owner":"browser:1"}"#.into(),
        expires_at: "2200-01-01T00:00:00Z".parse().unwrap(),
    }
}

async fn fill(store: Arc<dyn Store>) {
    store
        .create_conversation(&key("vide"), "ventes")
        .await
        .unwrap();
    store
        .create_conversation(&weather(), "meteo")
        .await
        .unwrap();
    for turn in turns() {
        let opening = Opening {
            turn: turn.clone(),
            lease: LEASE,
            title: turn.question.clone(),
            replaces: None,
        };
        store.begin_turn(&weather(), opening).await.unwrap();
        store.save_turn(&turn, Duration::ZERO).await.unwrap();
        if let Some(feedback) = &turn.feedback {
            store
                .set_feedback(&weather(), &turn.id, feedback)
                .await
                .unwrap();
        }
    }
    store.rename(&weather(), "Canicules").await.unwrap();
    SavedQuestions::new(store.clone())
        .save(&weather().owner, "meteo", &saved_question())
        .await
        .unwrap();
    store.save_session("cookie", session()).await.unwrap();
    store.add_to_counter("tokens", 940, CENTURY).await.unwrap();
}

async fn assert_whole(store: Arc<dyn Store>) {
    let key = weather();
    let mut turns = turns();
    let requests = std::mem::take(&mut turns[0].requests);
    turns[2].end(Status::Interrupted, None);
    turns[2].last_event += 1;
    assert_eq!(store.turns(&key, Selection::ALL).await.unwrap(), turns);
    assert!(
        store
            .requests(&key, "answered")
            .await
            .unwrap()
            .iter()
            .map(String::as_str)
            .eq(requests.iter().map(|body| &**body))
    );
    let found = store
        .conversations(&key.owner, "canicule ete lyon", 9)
        .await
        .unwrap();
    assert_eq!(
        [&found[0].id, &found[0].dataset, &found[0].title],
        ["météo", "meteo", "Canicules"]
    );
    assert_eq!(
        store
            .conversation(&super::key("vide"))
            .await
            .unwrap()
            .unwrap()
            .dataset,
        "ventes"
    );
    assert!(listed(&*store, "", 9).await.is_empty());
    let questions = SavedQuestions::new(store.clone());
    for owner in [Some(&key.owner), None] {
        assert_eq!(
            questions.list(owner, "meteo").await.unwrap(),
            [saved_question()]
        );
    }
    assert_eq!(store.session("cookie").await.unwrap(), Some(session()));
    assert_eq!(
        store.add_to_counter("tokens", 1, CENTURY).await.unwrap(),
        941
    );

    super::ask(&*store, &key, "Et maintenant ?").await.unwrap();
    assert_eq!(store.remove_older_than(Timestamp::MAX).await.unwrap(), 2);
}
