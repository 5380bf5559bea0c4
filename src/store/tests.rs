//! What any store must do. A second `open` of one place stands for another process.

mod fixtures;
mod place;
mod redis_faults;
mod redis_server;

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use jiff::Timestamp;
use serde_json::json;

use self::place::Place;
use super::{Begun, Lease, Opening, Result, Selection, Session, Store};
use crate::domain::{
    ConversationKey, Feedback, Owner, Privacy, Rating, SavedQuestion, Status, Turn,
};
use crate::testing::step;

pub const LEASE: Duration = Duration::from_secs(600);
/// More than two batches, in either store.
const MANY: usize = 210;

macro_rules! on_both_stores {
    ($($case:ident,)*) => {
        mod on_sqlite {$(
            #[tokio::test]
            async fn $case() {
                super::$case(&super::Place::sqlite()).await;
            }
        )*}
        mod on_redis {$(
            #[tokio::test]
            #[ignore = "needs redis-server"]
            async fn $case() {
                super::$case(&super::Place::redis()).await;
            }
        )*}
    };
}

on_both_stores! {
    a_turn_saved_bit_by_bit_comes_back_whole,
    another_owner_finds_nothing_under_the_same_id,
    of_many_turns_that_begin_at_once_one_runs,
    a_lapsed_lease_frees_the_conversation_and_fences_its_holder,
    a_session_lasts_until_it_expires,
    a_turn_whose_last_save_never_came_ends_as_interrupted,
    another_process_can_stop_a_turn_but_not_save_it,
    a_turn_can_replace_one_of_its_own_conversation,
    a_long_conversation_is_read_in_order_and_deleted_whole,
    search_needs_every_word_whatever_its_accents,
    names_with_separators_do_not_collide,
    retention_spares_what_is_recent_or_running,
    retention_leaves_nothing_behind,
    saved_questions_belong_to_an_owner_and_a_data_set,
    a_counter_loses_no_addition,
    a_counter_keeps_the_lifetime_it_was_created_with,
}

pub async fn conversation(store: &dyn Store) -> ConversationKey {
    let key = key("essai");
    store.create_conversation(&key, "meteo").await.unwrap();
    key
}

pub async fn begin(store: &dyn Store, key: &ConversationKey, lease: Duration) -> (Turn, Begun) {
    let turn = Turn::new("Combien ?".into(), Privacy::Results, Timestamp::now());
    let opening = Opening {
        turn: turn.clone(),
        lease,
        title: "Combien ?".into(),
        replaces: None,
    };
    (turn, store.begin_turn(key, opening).await.unwrap())
}

/// A whole turn, in a conversation that is created if need be.
pub async fn ask(store: &dyn Store, key: &ConversationKey, question: &str) -> Result<Turn> {
    store.create_conversation(key, "meteo").await?;
    let mut turn = Turn::new(question.into(), Privacy::Results, Timestamp::now());
    let opening = Opening {
        turn: turn.clone(),
        lease: LEASE,
        title: question.into(),
        replaces: None,
    };
    assert_eq!(store.begin_turn(key, opening).await?, Begun::Running);
    turn.steps.push(Arc::new(step(&["n BIGINT"], json!([[1]]))));
    turn.requests.push(question.into());
    turn.end(Status::Answered, None);
    assert_eq!(store.save_turn(&turn, LEASE).await?, Lease::Held);
    Ok(Turn {
        requests: Vec::new(),
        ..turn
    })
}

pub async fn statuses(store: &dyn Store, key: &ConversationKey) -> Vec<Status> {
    store
        .turns(key, Selection::All)
        .await
        .unwrap()
        .iter()
        .map(|turn| turn.status)
        .collect()
}

pub fn key(id: impl ToString) -> ConversationKey {
    ConversationKey {
        owner: Owner::local(),
        id: id.to_string(),
    }
}

async fn listed(store: &dyn Store, search: &str, limit: usize) -> Vec<String> {
    store
        .conversations(&Owner::local(), search, limit)
        .await
        .unwrap()
        .into_iter()
        .map(|found| found.id)
        .collect()
}

fn owner(name: &str) -> Owner {
    serde_json::from_value(json!(name)).unwrap()
}

async fn a_turn_saved_bit_by_bit_comes_back_whole(place: &Place) {
    let store = place.open().await;
    let key = conversation(&*store).await;
    let (mut turn, _) = begin(&*store, &key, LEASE).await;
    let requests = ["début é", "début è suite", "autre"];
    for request in requests {
        turn.steps.push(Arc::new(step(
            &["n DOUBLE", "n"],
            json!([[0.1 + 0.2, "売上\0"]]),
        )));
        turn.requests.push(request.into());
        assert_eq!(store.save_turn(&turn, LEASE).await.unwrap(), Lease::Held);
    }
    turn.end(Status::Answered, None);
    store.save_turn(&turn, LEASE).await.unwrap();
    drop(store);

    let store = place.open().await;
    assert_eq!(store.requests(&key, &turn.id).await.unwrap(), requests);
    assert_eq!(
        store.turns(&key, Selection::All).await.unwrap(),
        [Turn {
            requests: Vec::new(),
            ..turn
        }]
    );
}

async fn another_owner_finds_nothing_under_the_same_id(place: &Place) {
    let store = place.open().await;
    let key = conversation(&*store).await;
    let (mut turn, _) = begin(&*store, &key, LEASE).await;
    let other = ConversationKey {
        owner: Owner::new_browser(),
        ..key.clone()
    };

    assert!(store.conversation(&other).await.unwrap().is_none());
    assert!(
        store
            .turns(&other, Selection::One(turn.id.clone()))
            .await
            .unwrap()
            .is_empty()
    );
    assert!(
        store
            .conversations(&other.owner, "", 9)
            .await
            .unwrap()
            .is_empty()
    );
    assert!(!store.rename(&other, "Volé").await.unwrap());
    assert!(!store.delete_conversation(&other).await.unwrap());
    store.request_stop(&other, &turn.id).await.unwrap();
    store
        .set_feedback(
            &other,
            &turn.id,
            &Feedback {
                rating: Rating::Up,
                comment: String::new(),
            },
        )
        .await
        .unwrap();
    turn.requests.push("secret".into());
    assert_eq!(store.save_turn(&turn, LEASE).await.unwrap(), Lease::Held);
    assert!(store.requests(&other, &turn.id).await.unwrap().is_empty());
    assert_eq!(
        store.turns(&key, Selection::All).await.unwrap()[0].feedback,
        None
    );
}

async fn of_many_turns_that_begin_at_once_one_runs(place: &Place) {
    let stores: Vec<_> = join_all((0..8).map(|_| place.open())).await;
    let key = conversation(&*stores[0]).await;

    let attempts = join_all(stores.iter().map(|store| begin(&**store, &key, LEASE))).await;

    assert_eq!(
        attempts
            .iter()
            .filter(|(_, begun)| *begun == Begun::Running)
            .count(),
        1
    );
}

async fn a_lapsed_lease_frees_the_conversation_and_fences_its_holder(place: &Place) {
    let (stalled, other) = (place.open().await, place.open().await);
    let key = conversation(&*stalled).await;
    let (turn, _) = begin(&*stalled, &key, Duration::ZERO).await;

    assert_eq!(begin(&*other, &key, LEASE).await.1, Begun::Running);

    assert_eq!(stalled.save_turn(&turn, LEASE).await.unwrap(), Lease::Lost);
    assert_eq!(
        statuses(&*other, &key).await,
        [Status::Interrupted, Status::Running]
    );
}

async fn a_session_lasts_until_it_expires(place: &Place) {
    let store = place.open().await;
    let session = |second| Session {
        json: "{}".into(),
        expires_at: Timestamp::from_second(second).unwrap(),
    };
    store
        .save_session("current", session(9_000_000_000))
        .await
        .unwrap();
    store.save_session("expired", session(1)).await.unwrap();

    assert_eq!(
        store.session("current").await.unwrap(),
        Some(session(9_000_000_000))
    );
    assert_eq!(store.session("expired").await.unwrap(), None);
    store.delete_session("current").await.unwrap();
    assert_eq!(store.session("current").await.unwrap(), None);
}

async fn a_turn_whose_last_save_never_came_ends_as_interrupted(place: &Place) {
    let store = place.open().await;
    let key = conversation(&*store).await;
    let (mut turn, _) = begin(&*store, &key, LEASE).await;
    turn.answer.text = "Il y a".into();
    store.save_turn(&turn, Duration::ZERO).await.unwrap();

    let read = store
        .turns(&key, Selection::One(turn.id.clone()))
        .await
        .unwrap();

    assert_eq!(
        read,
        [Turn {
            status: Status::Interrupted,
            activity: None,
            last_event: 1,
            ..turn.clone()
        }]
    );
    turn.end(Status::Answered, None);
    assert_eq!(store.save_turn(&turn, LEASE).await.unwrap(), Lease::Lost);
    assert_eq!(store.turns(&key, Selection::All).await.unwrap(), read);
}

async fn another_process_can_stop_a_turn_but_not_save_it(place: &Place) {
    let (runner, other) = (place.open().await, place.open().await);
    assert_eq!(runner.id(), other.id());
    other.ping().await.unwrap();
    let key = conversation(&*runner).await;
    let (mut turn, _) = begin(&*runner, &key, LEASE).await;

    other.request_stop(&key, &turn.id).await.unwrap();

    assert_eq!(other.save_turn(&turn, LEASE).await.unwrap(), Lease::Lost);
    assert_eq!(
        runner.save_turn(&turn, LEASE).await.unwrap(),
        Lease::StopRequested
    );
    turn.end(Status::Cancelled, None);
    runner.save_turn(&turn, LEASE).await.unwrap();
    let (next, _) = begin(&*other, &key, LEASE).await;
    runner.request_stop(&key, &turn.id).await.unwrap();
    assert_eq!(other.save_turn(&next, LEASE).await.unwrap(), Lease::Held);
}

async fn a_turn_can_replace_one_of_its_own_conversation(place: &Place) {
    let store = place.open().await;
    let (here, elsewhere) = (key("ici"), key("ailleurs"));
    let (replaced, kept) = (
        ask(&*store, &here, "Un").await.unwrap(),
        ask(&*store, &elsewhere, "Deux").await.unwrap(),
    );
    for replaces in [&replaced.id, &kept.id] {
        let turn = Turn::new("Encore".into(), Privacy::Results, Timestamp::now());
        let opening = Opening {
            turn,
            lease: Duration::ZERO,
            title: "Encore".into(),
            replaces: Some(replaces.clone()),
        };
        store.begin_turn(&here, opening).await.unwrap();
    }

    assert_eq!(statuses(&*store, &here).await, [Status::Interrupted; 2]);
    assert_eq!(
        store.turns(&elsewhere, Selection::All).await.unwrap(),
        [kept]
    );
    assert_eq!(
        store.conversation(&here).await.unwrap().unwrap().title,
        "Un"
    );
}

async fn a_long_conversation_is_read_in_order_and_deleted_whole(place: &Place) {
    let store = place.open().await;
    let (key, mut turns) = (key("longue"), Vec::new());
    for number in 0..MANY {
        turns.push(
            ask(&*store, &key, &format!("Question {number}"))
                .await
                .unwrap(),
        );
    }
    assert_eq!(store.turns(&key, Selection::All).await.unwrap(), turns);
    let latest = store
        .turns(&key, Selection::LatestWithoutRows(MANY - 1))
        .await
        .unwrap();
    assert!(
        latest
            .iter()
            .map(|turn| &turn.id)
            .eq(turns[1..].iter().map(|turn| &turn.id))
    );
    assert!(
        latest
            .iter()
            .all(|turn| turn.steps[0].table.rows.is_empty())
    );
    let (running, _) = begin(&*store, &key, LEASE).await;

    assert!(store.delete_conversation(&key).await.unwrap());

    assert_eq!(store.save_turn(&running, LEASE).await.unwrap(), Lease::Lost);
    assert_eq!(begin(&*store, &key, LEASE).await.1, Begun::NoConversation);
    place.assert_empty();
}

async fn search_needs_every_word_whatever_its_accents(place: &Place) {
    let store = place.open().await;
    ask(&*store, &key("pluie"), "Pluie à Brest ?")
        .await
        .unwrap();
    for number in 0..MANY {
        ask(&*store, &key(number), "Température à Lyon ?")
            .await
            .unwrap();
    }
    ask(&*store, &key(0), "Et en ÉTÉ ?").await.unwrap();
    store
        .create_conversation(&key("vide"), "meteo")
        .await
        .unwrap();
    assert!(store.rename(&key("pluie"), "Bretagne 売上").await.unwrap());

    assert_eq!(
        listed(&*store, "", 2).await,
        ["0".into(), (MANY - 1).to_string()]
    );
    assert_eq!(listed(&*store, "", 999).await.len(), MANY + 1);
    assert_eq!(listed(&*store, "ete TEMPÉ", 9).await, ["0"]);
    assert_eq!(listed(&*store, "brest, bretagne, 上", 9).await, ["pluie"]);
    assert!(listed(&*store, "brest lyon", 9).await.is_empty());
}

async fn names_with_separators_do_not_collide(place: &Place) {
    let store = place.open().await;
    ask(
        &*store,
        &ConversationKey {
            owner: owner("user:a"),
            id: "b:c".into(),
        },
        "Un",
    )
    .await
    .unwrap();

    let lookalike = ConversationKey {
        owner: owner("user:a:b"),
        id: "c".into(),
    };
    assert!(store.conversation(&lookalike).await.unwrap().is_none());
}

async fn retention_spares_what_is_recent_or_running(place: &Place) {
    let store = place.open().await;
    for number in 0..MANY {
        let running = key(format!("en cours {number}"));
        store.create_conversation(&running, "meteo").await.unwrap();
        begin(&*store, &running, LEASE).await;
        ask(&*store, &key(number), "Un").await.unwrap();
    }
    let abandoned = conversation(&*store).await;
    begin(&*store, &abandoned, Duration::ZERO).await;
    store
        .create_conversation(&key("vide"), "meteo")
        .await
        .unwrap();
    ask(&*store, &key(0), "Deux").await.unwrap();
    let cutoff = store
        .conversation(&key(0))
        .await
        .unwrap()
        .unwrap()
        .updated_at;

    assert_eq!(store.remove_older_than(cutoff).await.unwrap(), MANY + 1);

    assert_eq!(listed(&*store, "", 999).await.len(), MANY + 1);
    assert_eq!(statuses(&*store, &key(0)).await, [Status::Answered; 2]);
    assert_eq!(
        statuses(&*store, &key("en cours 0")).await,
        [Status::Running]
    );
    assert_eq!(store.remove_older_than(cutoff).await.unwrap(), 0);
}

async fn retention_leaves_nothing_behind(place: &Place) {
    let store = place.open().await;
    for number in 0..MANY {
        ask(&*store, &key(number % 3), "Un").await.unwrap();
    }

    assert_eq!(store.remove_older_than(Timestamp::MAX).await.unwrap(), 3);

    place.assert_empty();
}

async fn saved_questions_belong_to_an_owner_and_a_data_set(place: &Place) {
    let store = place.open().await;
    let (ada, bob) = (owner("ada"), owner("bob"));
    let saved = |id: &str| SavedQuestion {
        id: id.into(),
        question: format!("{id} ?"),
        sql: "SELECT 1".into(),
    };
    for (owner, dataset, id) in [
        (&ada, "meteo", "a"),
        (&bob, "meteo", "b"),
        (&ada, "meteo", "c"),
        (&ada, "ventes", "d"),
        (&ada, "meteo", "a"),
    ] {
        store
            .save_question(owner, dataset, &saved(id))
            .await
            .unwrap();
    }
    assert_eq!(
        store.saved_questions(Some(&ada), "meteo").await.unwrap(),
        ["a", "c"].map(saved)
    );
    assert_eq!(
        store.saved_questions(None, "meteo").await.unwrap(),
        ["a", "c", "b"].map(saved)
    );

    assert!(!store.delete_saved_question(&ada, "b").await.unwrap());
    store.delete_saved_questions(&ada, "meteo").await.unwrap();

    assert_eq!(
        store.saved_questions(None, "meteo").await.unwrap(),
        [saved("b")]
    );
    assert!(store.delete_saved_question(&ada, "d").await.unwrap());
    assert!(store.delete_saved_question(&bob, "b").await.unwrap());
    place.assert_empty();
}

async fn a_counter_loses_no_addition(place: &Place) {
    let stores = join_all((0..8).map(|_| place.open())).await;

    let totals = join_all(
        stores
            .iter()
            .map(|store| store.add_to_counter("jetons", 5, LEASE)),
    )
    .await;

    let mut totals: Vec<_> = totals.into_iter().map(Result::unwrap).collect();
    totals.sort_unstable();
    assert_eq!(totals, [5, 10, 15, 20, 25, 30, 35, 40]);
    assert_eq!(
        stores[0]
            .add_to_counter("jetons", u64::MAX, LEASE)
            .await
            .unwrap(),
        u64::MAX / 2
    );
}

async fn a_counter_keeps_the_lifetime_it_was_created_with(place: &Place) {
    let store = place.open().await;
    let add =
        async |name, amount, lifetime| store.add_to_counter(name, amount, lifetime).await.unwrap();

    assert_eq!(add("bref", 0, LEASE).await, 0);
    assert_eq!(add("bref", 2, Duration::ZERO).await, 2);
    assert_eq!(add("bref", 0, LEASE).await, 0);
    assert_eq!(add("bref", 3, LEASE).await, 3);

    assert_eq!(add("long", 2, Duration::MAX).await, 2);
    assert_eq!(add("long", 3, Duration::ZERO).await, 5);
    assert_eq!(add("long", 0, Duration::ZERO).await, 5);
}
