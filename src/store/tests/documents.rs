//! Documents, their versions and their lists.

use std::fmt::Debug;

use futures::future::join_all;
use serde_json::json;

use super::{Place, owner};
use crate::store::Store;
use crate::store::documents::{Document, DocumentKind, WriteError, WriteResult};

const KIND: DocumentKind = DocumentKind::Example;

on_both_stores! {
    a_document_comes_back_whole,
    a_stale_write_or_deletion_conflicts_and_changes_nothing,
    a_version_does_not_match_a_document_that_was_made_again,
    of_many_processes_that_write_at_once_one_succeeds,
    lists_are_by_kind_scope_and_owner_with_the_latest_first,
    a_document_can_move_to_another_owner_and_scope,
}

pub fn example(id: &str, owner_name: &str, scope: &str) -> Document {
    Document {
        kind: KIND,
        id: id.into(),
        owner: owner(owner_name),
        scope: scope.into(),
        body: json!({}),
    }
}

fn draft(number: usize) -> Document {
    Document {
        body: json!({"draft": number}),
        ..example("a", "ada", "meteo")
    }
}

async fn current_draft(store: &dyn Store) -> Option<Document> {
    let stored = store.document(KIND, "a").await.unwrap()?;
    Some(stored.document)
}

async fn ids(store: &dyn Store, scope: &str, owner_name: Option<&str>) -> Vec<String> {
    let owner = owner_name.map(owner);
    let listed = store.documents(KIND, scope, owner.as_ref()).await.unwrap();
    listed.into_iter().map(|found| found.document.id).collect()
}

#[track_caller]
fn assert_conflict(outcome: WriteResult<impl Debug>) {
    assert!(matches!(outcome, Err(WriteError::Conflict)), "{outcome:?}");
}

async fn a_document_comes_back_whole(place: &Place) {
    let document = Document {
        body: json!({"text": "売上\n\0\"", "numbers": [0.1 + 0.2, u64::MAX], "empty": [[], {}, null]}),
        ..example("é:*", "user:zoé", "")
    };
    let writer = place.open().await;
    let version = writer.write_document(&document, None).await.unwrap();

    let reader = place.open().await;
    let stored = reader.document(KIND, "é:*").await.unwrap().unwrap();

    assert_eq!(stored.document, document);
    assert_eq!(stored.version, version);
    assert_eq!(reader.documents(KIND, "", None).await.unwrap(), [stored]);
}

async fn a_stale_write_or_deletion_conflicts_and_changes_nothing(place: &Place) {
    let one = place.open().await;
    let other = place.open().await;
    let stale = one.write_document(&draft(1), None).await.unwrap();
    let current = other.write_document(&draft(2), Some(&stale)).await.unwrap();

    assert_conflict(one.write_document(&draft(3), Some(&stale)).await);
    assert_conflict(one.write_document(&draft(3), None).await);
    assert_conflict(one.delete_document(KIND, "a", &stale).await);
    assert_eq!(current_draft(&*one).await, Some(draft(2)));

    one.delete_document(KIND, "a", &current).await.unwrap();
    assert_conflict(other.write_document(&draft(3), Some(&current)).await);
    assert_conflict(other.delete_document(KIND, "a", &current).await);
    assert_eq!(current_draft(&*one).await, None);
    place.assert_empty();
}

async fn a_version_does_not_match_a_document_that_was_made_again(place: &Place) {
    let store = place.open().await;
    let old = store.write_document(&draft(1), None).await.unwrap();
    store.delete_document(KIND, "a", &old).await.unwrap();
    store.write_document(&draft(1), None).await.unwrap();

    assert_conflict(store.write_document(&draft(2), Some(&old)).await);
}

async fn of_many_processes_that_write_at_once_one_succeeds(place: &Place) {
    let stores = join_all((0..8).map(|_| place.open())).await;
    let drafts: Vec<_> = (0..stores.len()).map(draft).collect();
    // The first round creates the document, and the others replace it.
    let mut version = None;
    for _ in 0..5 {
        let writes = stores
            .iter()
            .zip(&drafts)
            .map(|(store, draft)| store.write_document(draft, version.as_ref()));
        let mut outcomes = join_all(writes).await;

        let winner = outcomes.iter().position(Result::is_ok).unwrap();
        version = Some(outcomes.remove(winner).unwrap());
        outcomes.into_iter().for_each(assert_conflict);
        assert_eq!(current_draft(&*stores[0]).await, Some(draft(winner)));
    }
}

async fn lists_are_by_kind_scope_and_owner_with_the_latest_first(place: &Place) {
    let store = place.open().await;
    let first = example("a", "user:a", "b:c");
    let version = store.write_document(&first, None).await.unwrap();
    let of_another_kind = Document {
        kind: DocumentKind::SavedQuestion,
        ..first.clone()
    };
    for document in [
        of_another_kind,
        example("z", "user:a", "b:c"),
        example("m", "bob", "b:c"),
        example("lookalike", "user:a:b", "c"),
    ] {
        store.write_document(&document, None).await.unwrap();
    }
    assert_eq!(ids(&*store, "b:c", None).await, ["m", "z", "a"]);

    store.write_document(&first, Some(&version)).await.unwrap();

    assert_eq!(ids(&*store, "b:c", None).await, ["a", "m", "z"]);
    assert_eq!(ids(&*store, "b:c", Some("user:a")).await, ["a", "z"]);
    assert!(ids(&*store, "b:c", Some("")).await.is_empty());
}

async fn a_document_can_move_to_another_owner_and_scope(place: &Place) {
    let store = place.open().await;
    let before = example("a", "ada", "meteo");
    let after = example("a", "bob", "ventes");
    let version = store.write_document(&before, None).await.unwrap();

    let version = store.write_document(&after, Some(&version)).await.unwrap();

    assert!(ids(&*store, "meteo", None).await.is_empty());
    assert!(ids(&*store, "meteo", Some("ada")).await.is_empty());
    assert_eq!(ids(&*store, "ventes", Some("bob")).await, ["a"]);
    store.delete_document(KIND, "a", &version).await.unwrap();
    place.assert_empty();
}
