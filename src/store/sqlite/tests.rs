//! What is particular to SQLite.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use jiff::Timestamp;

use super::SqliteStore;
use crate::domain::{Owner, Status};
use crate::store::documents::{DocumentKind, Documents};
use crate::store::tests::{LEASE, ask, begin, conversation, key, statuses};
use crate::store::{Lease, Selection, Store};

#[test]
fn a_newer_or_foreign_file_is_refused_and_left_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("causette.sqlite");
    let refusal = || {
        let before = std::fs::read(&path).unwrap();
        let error = SqliteStore::open(folder.path()).err().unwrap().to_string();
        assert_eq!(std::fs::read(&path).unwrap(), before);
        error
    };
    rusqlite::Connection::open(&path)
        .unwrap()
        .pragma_update(None, "user_version", 99)
        .unwrap();
    assert!(refusal().contains("upgrade Causette"));
    std::fs::write(&path, "Not a database, though long enough to be looked at.").unwrap();
    assert!(refusal().contains("--state-dir"));
}

#[tokio::test]
async fn a_process_that_is_gone_loses_its_lease_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let gone = SqliteStore::open(folder.path()).unwrap();
    let other = SqliteStore::open(folder.path()).unwrap();
    let key = conversation(&gone).await;
    begin(&gone, &key, LEASE).await;

    drop(gone);

    assert_eq!(statuses(&other, &key).await, [Status::Interrupted]);
}

#[tokio::test]
async fn a_full_disk_is_an_error_that_passes() {
    let folder = tempfile::tempdir().unwrap();
    let store = SqliteStore::open(folder.path()).unwrap();
    let limit_pages = |pages: u32| {
        store
            .connection
            .try_lock()
            .unwrap()
            .pragma_update(None, "max_page_count", pages)
            .unwrap()
    };
    let key = conversation(&store).await;
    let earlier = ask(&store, &key, "Avant").await.unwrap();
    let (mut turn, _) = begin(&store, &key, LEASE).await;
    turn.requests.push("x".repeat(100_000).into());
    turn.end(Status::Answered, None);

    // The limit never goes below the file's present size.
    limit_pages(1);
    let error = store.save_turn(&turn, LEASE).await.unwrap_err().to_string();

    assert!(
        error.contains("disk is full") && error.contains("free some room"),
        "{error}"
    );
    assert_eq!(
        statuses(&store, &key).await,
        [Status::Answered, Status::Running]
    );
    limit_pages(1_000_000);
    assert_eq!(store.save_turn(&turn, LEASE).await.unwrap(), Lease::Held);
    assert_eq!(
        store.requests(&key, &turn.id).await.unwrap()[0].len(),
        100_000
    );
    assert_eq!(store.turns(&key, Selection::ALL).await.unwrap()[0], earlier);
    let check: String = store
        .connection
        .try_lock()
        .unwrap()
        .pragma_query_value(None, "integrity_check", |row| row.get(0))
        .unwrap();
    assert_eq!(check, "ok");
}

#[tokio::test]
async fn an_interrupted_turn_is_read_although_nothing_can_be_written() {
    let folder = tempfile::tempdir().unwrap();
    let store = SqliteStore::open(folder.path()).unwrap();
    let key = conversation(&store).await;
    begin(&store, &key, Duration::ZERO).await;

    store
        .reader
        .try_lock()
        .unwrap()
        .pragma_update(None, "query_only", true)
        .unwrap();

    assert_eq!(statuses(&store, &key).await, [Status::Interrupted]);
}

/// Counts SQLite's instructions. A table scan would multiply them, but unlike time they do not vary with the load.
async fn cost_of_a_turn(store: &SqliteStore) -> usize {
    let instructions = Arc::new(AtomicUsize::new(0));
    let counted = instructions.clone();
    let count = move || {
        counted.fetch_add(1, Ordering::Relaxed);
        false
    };
    let connections = [&store.connection, &store.reader, &store.table_reader];
    for connection in connections {
        connection
            .lock()
            .await
            .progress_handler(1, Some(count.clone()))
            .unwrap();
    }
    let long = key("longue");
    let owner = Owner::local();
    let first = store
        .turns(&long, Selection::One("first".into()))
        .await
        .unwrap();
    assert_eq!(first.len(), 1);
    ask(store, &long, "Combien ?").await.unwrap();
    store.conversation(&long).await.unwrap();
    store
        .documents(DocumentKind::SavedQuestion, "meteo", Some(&owner))
        .await
        .unwrap();
    store
        .turns(&long, Selection::LatestWithoutRows(5))
        .await
        .unwrap();
    store.conversations(&owner, "", 5).await.unwrap();
    store.add_to_counter("jetons", 1, LEASE).await.unwrap();
    store
        .remove_older_than(Timestamp::UNIX_EPOCH)
        .await
        .unwrap();
    store.purge().await.unwrap();
    let page = Selection::Until {
        last_id: None,
        count: 5,
    };
    store.turns(&long, page).await.unwrap();
    store.table_json(&long, "first", 0).await.unwrap().unwrap();
    for connection in connections {
        connection
            .lock()
            .await
            .progress_handler(0, None::<fn() -> bool>)
            .unwrap();
    }
    instructions.load(Ordering::Relaxed)
}

#[tokio::test]
async fn a_turn_costs_no_more_with_100_000_stored() {
    let folder = tempfile::tempdir().unwrap();
    let store = SqliteStore::open(folder.path()).unwrap();
    for number in 0..9 {
        ask(&store, &key("longue"), "Combien ?").await.unwrap();
        ask(&store, &key(number), "Combien ?").await.unwrap();
    }
    store
        .connection
        .try_lock()
        .unwrap()
        .execute("UPDATE turns SET id = 'first' WHERE number = 1", [])
        .unwrap();
    let with_few = cost_of_a_turn(&store).await;

    let copies = "
        CREATE TEMP TABLE copies AS
            WITH RECURSIVE numbers (n) AS (VALUES (100) UNION ALL SELECT n + 1 FROM numbers LIMIT 100000)
            SELECT n FROM numbers;
        INSERT INTO turns (number, conversation, id, body) SELECT n, 1, n, body FROM copies, turns WHERE number = 1;
        INSERT INTO steps SELECT n, 0, body, result FROM copies, steps WHERE turn = 1;
        INSERT INTO question_words SELECT 1, n FROM copies LIMIT 5000;
        INSERT INTO conversations (owner, id, dataset, title, updated_at)
            SELECT 'local', n, 'meteo', iif(n % 2, 'Titre', ''), iif(n % 2, n, 9e15) FROM copies LIMIT 5000;
        INSERT INTO documents SELECT n, 'saved_question', n, n, 'meteo', '', '{}' FROM copies LIMIT 5000;";
    store
        .connection
        .try_lock()
        .unwrap()
        .execute_batch(copies)
        .unwrap();
    let with_many = cost_of_a_turn(&store).await;

    assert!(
        with_many <= with_few + with_few / 10,
        "{with_few} instructions, then {with_many}"
    );
}
