//! Giving what one owner has to another.

use super::{LEASE, Place, ask, begin};
use crate::domain::{ConversationKey, Owner, SavedQuestion};
use crate::store::{Lease, SavedQuestions, Selection};

on_both_stores! {
    a_transfer_keeps_what_both_had_and_touches_nobody_else,
}

async fn a_transfer_keeps_what_both_had_and_touches_nobody_else(place: &Place) {
    let store = place.open().await;
    let questions = SavedQuestions::new(store.clone());
    let names = ["Ada:x", "Ada:x:y", "ada:x"];
    let [from, bystander, to] = names.map(Owner::as_spelled);
    let key = |owner: &Owner, id: &str| ConversationKey {
        owner: owner.clone(),
        id: id.into(),
    };
    let mut turns = Vec::new();
    for (owner, id) in [(&from, "a"), (&bystander, "b"), (&to, "c")] {
        turns.push(
            ask(&*store, &key(owner, id), "Combien de ventes ?")
                .await
                .unwrap(),
        );
        let saved = SavedQuestion {
            id: id.into(),
            question: id.into(),
            queries: vec![String::from("SELECT 1").into()],
        };
        questions.save(owner, "meteo", &saved).await.unwrap();
    }
    let (running, _) = begin(&*store, &key(&from, "a"), LEASE).await;
    let mut stored_names = store.owner_names().await.unwrap();
    stored_names.sort();
    assert_eq!(stored_names, names);

    for _ in 0..2 {
        store.transfer(&from, &to).await.unwrap();
    }

    for (owner, expected) in [(&from, ""), (&bystander, "b"), (&to, "ac")] {
        let conversations = store.conversations(owner, "ventes", 9).await.unwrap();
        assert_eq!(
            conversations
                .into_iter()
                .map(|found| found.id)
                .collect::<String>(),
            expected
        );
        let saved = questions.list(Some(owner), "meteo").await.unwrap();
        assert_eq!(
            saved
                .into_iter()
                .rev()
                .map(|saved| saved.id)
                .collect::<String>(),
            expected
        );
    }
    let moved = key(&to, "a");
    assert_eq!(
        store.turns(&moved, Selection::ALL).await.unwrap()[0],
        turns[0]
    );
    assert_eq!(store.save_turn(&running, LEASE).await.unwrap(), Lease::Held);
    assert!(questions.delete(&to, "a").await.unwrap());
    assert!(store.delete_conversation(&moved).await.unwrap());
}
