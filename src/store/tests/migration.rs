//! The migration from format 1 to format 2. Each test adds to the fixture of format 1 what that format would write.

use std::sync::Barrier;
use std::thread;

use tokio::runtime::Builder;

use super::fixtures::weather;
use super::{MANY, Place, owner};
use crate::domain::{SavedQuestion, StepKind};
use crate::store::{SavedQuestions, Selection};

const OWNERS: &[&str] = &["local", "user:a", "user:a:b", "user:zoé*売"];
const DATASETS: &[&str] = &["c", "b:c", "", "[é]* ?", "causette:question:"];

on_both_stores! {
    every_saved_question_keeps_its_id_owner_data_set_and_order,
    migrated_questions_can_be_replaced_and_deleted,
    reopening_changes_nothing,
    processes_that_start_together_migrate_once,
    a_migration_that_fails_leaves_format_1_and_can_be_run_again,
    old_steps_of_the_schema_tools_are_lookups,
}

struct OldQuestion {
    owner: &'static str,
    dataset: &'static str,
    saved: SavedQuestion,
}

/// Oldest first. Their ids sort in another order.
fn old_questions(count: usize) -> Vec<OldQuestion> {
    let old_question = |number: usize| OldQuestion {
        owner: OWNERS[number % OWNERS.len()],
        dataset: DATASETS[number % DATASETS.len()],
        saved: SavedQuestion {
            id: format!("{}:é*{number}", number % 7),
            question: format!("« {number} » \"a\" \\ / \n\0\u{7f} 売上 🙂"),
            queries: vec![format!(r#"{{"looks like JSON": {number}}}"#).into()],
        },
    };
    (0..count).map(old_question).collect()
}

fn load_format_1(place: &Place, questions: &[OldQuestion]) {
    place.load_fixture(1);
    let Some(redis) = &place.redis else {
        let mut connection = place.sqlite_connection();
        let transaction = connection.transaction().unwrap();
        let sql = "INSERT INTO saved_questions (id, owner, dataset, question, sql) VALUES (?, ?, ?, ?, ?)";
        for OldQuestion {
            owner,
            dataset,
            saved,
        } in questions
        {
            let values = (
                &saved.id,
                owner,
                dataset,
                &saved.question,
                &saved.queries[0].sql,
            );
            transaction.execute(sql, values).unwrap();
        }
        transaction.commit().unwrap();
        return;
    };
    // Format 1 orders by time in microseconds, so these differ only in their sixteenth digit.
    let times = 1_798_188_665_920_000_u64..;
    for (
        OldQuestion {
            owner,
            dataset,
            saved,
        },
        time,
    ) in questions.iter().zip(times)
    {
        let hash = format!("causette:question:{}", saved.id);
        redis.command::<()>(&["HSET", &hash, "owner", owner, "dataset", dataset]);
        redis.command::<()>(&[
            "HSET",
            &hash,
            "question",
            &saved.question,
            "sql",
            &saved.queries[0].sql,
        ]);
        for list in [
            format!("causette:questions-on:{dataset}"),
            format!("causette:questions-of:{}:{owner}:{dataset}", owner.len()),
        ] {
            redis.command::<()>(&["ZADD", &list, &time.to_string(), &saved.id]);
        }
    }
}

fn latest_first(old: &[OldQuestion], wanted: impl Fn(&OldQuestion) -> bool) -> Vec<SavedQuestion> {
    let matching = old.iter().rev().filter(|question| wanted(question));
    matching.map(|question| question.saved.clone()).collect()
}

async fn assert_migrated(place: &Place, old: &[OldQuestion]) {
    let questions = SavedQuestions::new(place.open().await);
    for &dataset in DATASETS {
        assert_eq!(
            questions.list(None, dataset).await.unwrap(),
            latest_first(old, |old| old.dataset == dataset)
        );
        for &name in OWNERS {
            assert_eq!(
                questions.list(Some(&owner(name)), dataset).await.unwrap(),
                latest_first(old, |old| old.dataset == dataset && old.owner == name)
            );
        }
    }
    assert_eq!(place.format(), 2);
    match &place.redis {
        Some(redis) => {
            let left: Vec<String> = redis.command(&["KEYS", "causette:question*"]);
            assert!(left.is_empty(), "{left:?}");
        }
        None => {
            let connection = place.sqlite_connection();
            assert!(connection.prepare("SELECT 1 FROM saved_questions").is_err());
        }
    }
}

async fn every_saved_question_keeps_its_id_owner_data_set_and_order(place: &Place) {
    // More keys than one SCAN returns.
    let old = old_questions(1500);
    load_format_1(place, &old);

    assert_migrated(place, &old).await;
}

async fn migrated_questions_can_be_replaced_and_deleted(place: &Place) {
    let mut old = old_questions(MANY);
    load_format_1(place, &old);
    let questions = SavedQuestions::new(place.open().await);

    let deleted = old.remove(0);
    let was_deleted = questions
        .delete(&owner(deleted.owner), &deleted.saved.id)
        .await;
    assert!(was_deleted.unwrap());
    let mut replaced = old.remove(0);
    replaced.saved.queries[0].sql = "SELECT 2".into();
    questions
        .save(&owner(replaced.owner), replaced.dataset, &replaced.saved)
        .await
        .unwrap();
    old.push(replaced);

    assert_migrated(place, &old).await;
}

async fn reopening_changes_nothing(place: &Place) {
    load_format_1(place, &old_questions(10));
    drop(place.open().await);
    let migrated = place.contents();

    drop(place.open().await);

    assert!(place.contents() == migrated);
}

async fn processes_that_start_together_migrate_once(place: &Place) {
    const PROCESSES: usize = 4;
    let old = old_questions(MANY);
    load_format_1(place, &old);

    // Opening SQLite blocks, so only threads can really do it at the same time.
    let barrier = Barrier::new(PROCESSES);
    thread::scope(|scope| {
        for _ in 0..PROCESSES {
            scope.spawn(|| {
                let runtime = Builder::new_current_thread().enable_all().build().unwrap();
                barrier.wait();
                runtime.block_on(place.open());
            });
        }
    });

    assert_migrated(place, &old).await;
}

async fn a_migration_that_fails_leaves_format_1_and_can_be_run_again(place: &Place) {
    let old = old_questions(10);
    load_format_1(place, &old);
    // Redis is full. In SQLite, the name of an index that the migration creates is taken.
    let run_sql = |sql| place.sqlite_connection().execute_batch(sql).unwrap();
    match &place.redis {
        Some(redis) => redis.command(&["CONFIG", "SET", "maxmemory", "1"]),
        None => run_sql("CREATE TABLE documents_by_scope (x)"),
    }
    let before = place.contents();

    assert!(place.try_open().await.is_err());

    assert_eq!(place.format(), 1);
    assert!(place.contents() == before);
    match &place.redis {
        Some(redis) => redis.command(&["CONFIG", "SET", "maxmemory", "0"]),
        None => run_sql("DROP TABLE documents_by_scope"),
    }
    assert_migrated(place, &old).await;
}

async fn old_steps_of_the_schema_tools_are_lookups(place: &Place) {
    place.load_fixture(1);
    let old_step = |tool| {
        format!(
            r#"{{"tool":"{tool}","sql":"","error":null,"headings":[],"chart_hint":null,"filters":null,
                "substitutions":[],"nothing_matched":false,"excerpted":false,"duration_ms":0}}"#
        )
    };
    let steps = ["list_tables", "describe_tables", "run_sql"].map(old_step);
    add_steps_to_the_failed_turn(place, &steps);
    let store = place.open().await;

    for selection in [Selection::ALL, Selection::LatestWithoutRows(9)] {
        let turns = store.turns(&weather(), selection).await.unwrap();
        let kinds: Vec<_> = turns[1].steps.iter().map(|step| step.kind).collect();
        assert_eq!(kinds, [StepKind::Lookup, StepKind::Lookup, StepKind::Query]);
    }
}

fn add_steps_to_the_failed_turn(place: &Place, steps: &[String]) {
    const TABLE: &str = r#"{"columns":[],"rows":[],"truncated":false,"limit_reached":false}"#;
    let Some(redis) = &place.redis else {
        let connection = place.sqlite_connection();
        let sql = "INSERT INTO steps SELECT number, ?, ?, ? FROM turns WHERE id = 'failed'";
        for (position, step) in (0..).zip(steps) {
            connection.execute(sql, (position, step, TABLE)).unwrap();
        }
        return;
    };
    let set = |field: &str, value: &str| {
        redis.command::<()>(&["HSET", "causette:turn:failed", field, value]);
    };
    set("steps", &format!("[{}]", steps.join(",")));
    set("results", &steps.len().to_string());
    for position in 0..steps.len() {
        set(&format!("result:{position}"), TABLE);
    }
}
