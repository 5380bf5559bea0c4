//! Turns and their leases.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use jiff::Timestamp;
use serde_json::json;

use super::{LEASE, MANY, Place, ask, begin, conversation, key, statuses};
use crate::domain::{Privacy, Status, Turn};
use crate::store::{Begun, Lease, Opening, Selection};
use crate::testing::step;

on_both_stores! {
    a_turn_saved_bit_by_bit_comes_back_whole,
    of_many_turns_that_begin_at_once_one_runs,
    a_lapsed_lease_frees_the_conversation_and_fences_its_holder,
    a_turn_whose_last_save_never_came_ends_as_interrupted,
    another_process_can_stop_a_turn_but_not_save_it,
    a_turn_can_replace_one_of_its_own_conversation,
    a_long_conversation_is_read_in_order_and_deleted_whole,
    a_large_table_is_read_only_on_demand_and_only_by_its_owner,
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
        store.turns(&key, Selection::ALL).await.unwrap(),
        [Turn {
            requests: Vec::new(),
            ..turn
        }]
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
    assert_eq!(store.turns(&key, Selection::ALL).await.unwrap(), read);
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
    let replaced = ask(&*store, &here, "Un").await.unwrap();
    let kept = ask(&*store, &elsewhere, "Deux").await.unwrap();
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
        store.turns(&elsewhere, Selection::ALL).await.unwrap(),
        [kept]
    );
    assert_eq!(
        store.conversation(&here).await.unwrap().unwrap().title,
        "Un"
    );
}

async fn a_long_conversation_is_read_in_order_and_deleted_whole(place: &Place) {
    let store = place.open().await;
    let key = key("longue");
    let mut turns = Vec::new();
    for number in 0..MANY {
        turns.push(
            ask(&*store, &key, &format!("Question {number}"))
                .await
                .unwrap(),
        );
    }
    assert_eq!(store.turns(&key, Selection::ALL).await.unwrap(), turns);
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
    let until = |id: &str| Selection::Until {
        last_id: Some(id.into()),
        count: 3,
    };
    assert_eq!(
        store.turns(&key, until(&turns[5].id)).await.unwrap(),
        turns[3..6]
    );
    assert_eq!(store.turns(&key, until("absent")).await.unwrap(), []);
    let (running, _) = begin(&*store, &key, LEASE).await;

    assert!(store.delete_conversation(&key).await.unwrap());

    assert_eq!(store.save_turn(&running, LEASE).await.unwrap(), Lease::Lost);
    assert_eq!(begin(&*store, &key, LEASE).await.1, Begun::NoConversation);
    place.assert_empty();
}

async fn a_large_table_is_read_only_on_demand_and_only_by_its_owner(place: &Place) {
    let store = place.open().await;
    let here = conversation(&*store).await;
    let (mut turn, _) = begin(&*store, &here, LEASE).await;
    for text in ["petit".into(), "é".repeat(20_000)] {
        turn.steps.push(Arc::new(step(&["t"], json!([[text]]))));
        store.save_turn(&turn, LEASE).await.unwrap();
    }

    let read = store
        .turns(&here, Selection::One(turn.id.clone()))
        .await
        .unwrap();
    let json = store.table_json(&here, &turn.id, 1).await.unwrap().unwrap();

    assert_eq!(read[0].steps[0], turn.steps[0]);
    assert_eq!(read[0].steps[1].unread_bytes, Some(json.len()));
    assert!(read[0].steps[1].table.rows.is_empty());
    assert_eq!(
        crate::store::parse_table(&json).unwrap(),
        turn.steps[1].table
    );
    assert_eq!(store.table_json(&here, &turn.id, 2).await.unwrap(), None);
    assert_eq!(
        store
            .table_json(&key("ailleurs"), &turn.id, 1)
            .await
            .unwrap(),
        None
    );
}
