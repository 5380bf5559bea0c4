//! Sessions and counters, which both expire.

use std::time::Duration;

use futures::future::join_all;
use jiff::Timestamp;

use super::{LEASE, Place};
use crate::store::Session;

on_both_stores! {
    a_session_lasts_until_it_expires,
    a_counter_loses_no_addition,
    a_counter_keeps_the_lifetime_it_was_created_with,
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
        i64::MAX.unsigned_abs()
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
