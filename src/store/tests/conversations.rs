//! Ownership, search and retention of conversations.

use std::time::Duration;

use jiff::Timestamp;

use super::{LEASE, MANY, Place, ask, begin, conversation, key, listed, owner, statuses};
use crate::domain::{ConversationKey, Feedback, Owner, Rating, Status};
use crate::store::{Lease, Selection};

on_both_stores! {
    another_owner_finds_nothing_under_the_same_id,
    search_needs_every_word_whatever_its_accents,
    names_with_separators_do_not_collide,
    retention_spares_what_is_recent_or_running,
    retention_leaves_nothing_behind,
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
        store.turns(&key, Selection::ALL).await.unwrap()[0].feedback,
        None
    );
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
