//! Saved questions, on top of documents.

use futures::future::join_all;
use serde_json::json;

use super::{Place, owner};
use crate::domain::SavedQuestion;
use crate::store::SavedQuestions;
use crate::store::documents::{Document, DocumentKind};

on_both_stores! {
    saved_questions_belong_to_an_owner_and_a_data_set,
    processes_that_save_the_same_id_at_once_all_succeed,
    a_body_of_a_newer_format_is_refused_but_can_be_deleted,
}

fn saved(id: &str) -> SavedQuestion {
    SavedQuestion {
        id: id.into(),
        question: format!("{id} ?"),
        // A question with several queries has a format of its own.
        queries: vec![String::from("SELECT 1").into(); if id == "c" { 2 } else { 1 }],
    }
}

async fn saved_questions_belong_to_an_owner_and_a_data_set(place: &Place) {
    let questions = SavedQuestions::new(place.open().await);
    let ada = owner("ada");
    let bob = owner("bob");
    for (owner, dataset, id) in [
        (&ada, "meteo", "a"),
        (&bob, "meteo", "b"),
        (&ada, "meteo", "c"),
        (&ada, "ventes", "d"),
        (&ada, "meteo", "a"),
    ] {
        questions.save(owner, dataset, &saved(id)).await.unwrap();
    }
    let listed = async |owner| questions.list(owner, "meteo").await.unwrap();
    assert_eq!(listed(Some(&ada)).await, ["a", "c"].map(saved));
    assert_eq!(listed(None).await, ["a", "c", "b"].map(saved));

    assert!(!questions.delete(&ada, "b").await.unwrap());
    questions.delete_all(Some(&ada), "meteo").await.unwrap();

    assert_eq!(listed(None).await, [saved("b")]);
    assert!(questions.delete(&ada, "d").await.unwrap());
    assert!(questions.delete(&bob, "b").await.unwrap());
    assert!(!questions.delete(&bob, "b").await.unwrap());
    place.assert_empty();
}

async fn processes_that_save_the_same_id_at_once_all_succeed(place: &Place) {
    let ada = owner("ada");
    let stores = join_all((0..8).map(|_| place.open())).await;
    let processes: Vec<_> = stores.into_iter().map(SavedQuestions::new).collect();
    let question = saved("a");

    let saves = processes
        .iter()
        .map(|questions| questions.save(&ada, "meteo", &question));
    for outcome in join_all(saves).await {
        outcome.unwrap();
    }

    assert_eq!(processes[0].list(None, "meteo").await.unwrap(), [question]);
}

async fn a_body_of_a_newer_format_is_refused_but_can_be_deleted(place: &Place) {
    let store = place.open().await;
    let document = Document {
        kind: DocumentKind::SavedQuestion,
        id: "a".into(),
        owner: owner("ada"),
        scope: "meteo".into(),
        body: json!({"format": 3, "cells": []}),
    };
    store.write_document(&document, None).await.unwrap();
    let questions = SavedQuestions::new(store);

    let error = questions.list(None, "meteo").await.unwrap_err();

    assert!(error.to_string().contains("upgrade Causette"), "{error}");
    assert!(questions.delete(&document.owner, "a").await.unwrap());
}
