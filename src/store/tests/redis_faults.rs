//! Redis that is away, full, locked or of another format.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use jiff::Timestamp;

use super::documents::example;
use super::redis_proxy::{NetworkFault, Proxy};
use super::redis_server::RedisServer;
use super::{LEASE, Place, ask, begin, conversation, key, statuses};
use crate::domain::{Privacy, Status, Turn};
use crate::store::{self, Begun, Lease, Opening, Result, SavedQuestions, Selection, Store};

async fn open(url: &str, password: Option<&str>) -> Result<Arc<dyn Store>> {
    store::open(Some(url), password.map(Into::into), Path::new("unused")).await
}

#[track_caller]
fn assert_fails<T>(outcome: Result<T>, remedy: &str) {
    let error = outcome.err().expect("it should have failed").to_string();
    assert!(
        error.contains(remedy) && !error.contains("sesame"),
        "{error}"
    );
}

#[tokio::test]
async fn a_malformed_address_is_refused_without_being_repeated() {
    for url in [
        "sesame",
        "postgres://me:sesame@127.0.0.1",
        "redis://:sesame@127.0.0.1/x",
        "redis://:sesame#@127.0.0.1",
    ] {
        assert_fails(open(url, None).await, "redis://HOST:PORT/DATABASE");
    }
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn the_password_is_used_and_never_shown() {
    let mut redis = RedisServer::start(&["--requirepass", "sesame/#@"]);
    let with_password = |password: &str| format!("redis://:{password}@127.0.0.1:{}/3", redis.port);

    open(&with_password("sesame%2F%23%40"), None).await.unwrap();
    let store = open(&with_password("outranked"), Some("sesame/#@"))
        .await
        .unwrap();
    assert_fails(open(&redis.url(), None).await, "CAUSETTE_STORE_PASSWORD");
    assert_fails(
        open(&with_password("sesame"), None).await,
        "CAUSETTE_STORE_PASSWORD",
    );
    redis.kill();
    assert_fails(store.ping().await, "check that it is running");
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_user_needs_only_the_keys_of_the_store() {
    let redis = RedisServer::start(&[]);
    let open_with = async |keys| {
        redis.command::<()>(&[
            "ACL",
            "SETUSER",
            "app",
            "reset",
            "on",
            ">sesame",
            keys,
            "+@all",
            "-@dangerous",
        ]);
        open(
            &format!("redis://app@127.0.0.1:{}", redis.port),
            Some("sesame"),
        )
        .await
    };

    assert_fails(open_with("~other:*").await, "the keys causette:*");
    ask(
        &*open_with("~causette:*").await.unwrap(),
        &key("essai"),
        "Combien ?",
    )
    .await
    .unwrap();
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn turns_outlast_a_crash_of_redis() {
    let mut redis = RedisServer::start(&["--appendonly", "yes"]);
    let store = open(&redis.url(), None).await.unwrap();
    let lapsing = key("autre");
    let key = conversation(&*store).await;
    let earlier = ask(&*store, &key, "Avant").await.unwrap();
    let (turn, _) = begin(&*store, &key, LEASE).await;
    store.create_conversation(&lapsing, "meteo").await.unwrap();
    let (mut unsaved, _) = begin(&*store, &lapsing, Duration::ZERO).await;
    unsaved.end(Status::Answered, None);

    redis.kill();
    assert_fails(
        store.save_turn(&unsaved, LEASE).await,
        &format!("Redis at 127.0.0.1:{}", redis.port),
    );
    redis.restart();

    assert_eq!(store.save_turn(&turn, LEASE).await.unwrap(), Lease::Held);
    assert_eq!(
        store.turns(&key, Selection::ALL).await.unwrap(),
        [earlier, turn]
    );
    assert_eq!(statuses(&*store, &lapsing).await, [Status::Interrupted]);
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn redis_may_come_back_empty() {
    let mut redis = RedisServer::start(&[]);
    let store = open(&redis.url(), None).await.unwrap();
    let key = conversation(&*store).await;
    let (turn, _) = begin(&*store, &key, LEASE).await;

    redis.restart();

    assert_eq!(open(&redis.url(), None).await.unwrap().id(), store.id());
    assert_eq!(store.save_turn(&turn, LEASE).await.unwrap(), Lease::Lost);
    ask(&*store, &key, "Après").await.unwrap();
    redis.command::<()>(&["FLUSHALL"]);
    ask(&*store, &key, "Encore").await.unwrap();
    assert_eq!(
        redis.command::<u32>(&["HGET", "causette:store", "format"]),
        2
    );
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn calls_to_a_frozen_redis_time_out() {
    let redis = RedisServer::start(&[]);
    let store = open(&redis.url(), None).await.unwrap();

    redis.signal("STOP");
    let url = redis.url();
    let (pings, opening) = tokio::join!(join_all((0..20).map(|_| store.ping())), open(&url, None));
    redis.signal("CONT");

    for ping in pings {
        assert_fails(ping, "no answer");
    }
    assert_fails(opening, "no answer");
    store.ping().await.unwrap();
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_call_whose_reply_was_lost_can_be_made_again() {
    let redis = RedisServer::start(&[]);
    let store = open(&redis.url(), None).await.unwrap();
    let key = conversation(&*store).await;
    let mut turn = Turn::new("Combien ?".into(), Privacy::Results, Timestamp::now());

    for _ in 0..2 {
        let opening = Opening {
            turn: turn.clone(),
            lease: LEASE,
            title: "Titre".into(),
            replaces: None,
        };
        assert_eq!(
            store.begin_turn(&key, opening).await.unwrap(),
            Begun::Running
        );
    }
    turn.end(Status::Answered, None);
    for _ in 0..2 {
        assert_eq!(store.save_turn(&turn, LEASE).await.unwrap(), Lease::Held);
    }

    assert_eq!(store.turns(&key, Selection::ALL).await.unwrap(), [turn]);
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_full_redis_refuses_turns_but_lets_them_be_read_and_removed() {
    let redis = RedisServer::start(&[]);
    let store = open(&redis.url(), None).await.unwrap();
    let key = key("essai");
    ask(&*store, &key, "Avant").await.unwrap();

    redis.command::<()>(&["CONFIG", "SET", "maxmemory", "1"]);

    assert_fails(ask(&*store, &key, "Pendant").await, "raise its maxmemory");
    assert_eq!(statuses(&*store, &key).await, [Status::Answered]);
    assert_eq!(store.remove_older_than(Timestamp::MAX).await.unwrap(), 1);
    redis.command::<()>(&["CONFIG", "SET", "maxmemory", "0"]);
    ask(&*store, &key, "Après").await.unwrap();
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_newer_format_is_refused_and_left_as_it_is() {
    let redis = RedisServer::start(&[]);
    let already_open = open(&redis.url(), None).await.unwrap();
    redis.command::<()>(&["HSET", "causette:store", "format", "3"]);
    let before = redis.dump();

    assert_fails(open(&redis.url(), None).await, "upgrade Causette");
    assert_fails(
        already_open
            .create_conversation(&key("essai"), "meteo")
            .await,
        "upgrade Causette",
    );

    assert_eq!(redis.dump(), before);
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_document_whose_reply_was_lost_does_not_conflict_with_itself() {
    let redis = RedisServer::start(&[]);
    let proxy = Proxy::start(&redis).await;
    let store = open(&proxy.url, None).await.unwrap();
    let document = example("a", "ada", "meteo");
    let first = store.write_document(&document, None).await.unwrap();

    proxy.fail_next_reply(NetworkFault::LostReply);
    let second = store.write_document(&document, Some(&first)).await.unwrap();

    let stored = store.document(document.kind, "a").await.unwrap().unwrap();
    assert_eq!(stored.version, second);
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_connection_that_goes_silent_is_replaced() {
    let redis = RedisServer::start(&[]);
    let proxy = Proxy::start(&redis).await;
    let store = open(&proxy.url, None).await.unwrap();

    proxy.fail_next_reply(NetworkFault::Silence);

    assert_fails(store.ping().await, "no answer");
    store.ping().await.unwrap();
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn after_a_failover_writes_go_to_the_new_primary() {
    let old_primary = RedisServer::start(&[]);
    let new_primary = RedisServer::start(&[]);
    let proxy = Proxy::start(&old_primary).await;
    let store = open(&proxy.url, None).await.unwrap();

    old_primary.command::<()>(&["REPLICAOF", "127.0.0.1", &new_primary.port.to_string()]);
    proxy.send_new_connections_to(&new_primary);

    ask(&*store, &key("essai"), "Après").await.unwrap();
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_password_that_was_refused_is_tried_again() {
    let redis = RedisServer::start(&[]);
    redis.command::<()>(&["ACL", "SETUSER", "app", "on", ">sesame", "~*", "+@all"]);
    let url = format!("redis://app@127.0.0.1:{}", redis.port);
    let store = open(&url, Some("sesame")).await.unwrap();

    redis.command::<()>(&["ACL", "SETUSER", "app", "off"]);
    redis.command::<()>(&["CLIENT", "KILL", "USER", "app"]);
    assert_fails(store.ping().await, "CAUSETTE_STORE_PASSWORD");
    redis.command::<()>(&["ACL", "SETUSER", "app", "on"]);

    store.ping().await.unwrap();
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_restricted_user_can_migrate() {
    let place = Place::redis();
    place.load_fixture(1);
    let redis = place.redis.as_ref().unwrap();
    redis.command::<()>(&["ACL", "SETUSER", "app", "on", ">sesame"]);
    redis.command::<()>(&[
        "ACL",
        "SETUSER",
        "app",
        "~causette:*",
        "+@all",
        "-@dangerous",
    ]);

    let url = format!("redis://app@127.0.0.1:{}", redis.port);
    let questions = SavedQuestions::new(open(&url, Some("sesame")).await.unwrap());

    assert_eq!(questions.list(None, "meteo").await.unwrap().len(), 1);
}
