//! What any store must do, with helpers for these tests. Opening a place a second time stands for another process.

/// Runs each of these functions as two tests, one on each store.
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

mod conversations;
mod documents;
mod expiring;
mod fixtures;
mod migration;
mod owners;
mod place;
mod redis_faults;
mod redis_proxy;
mod redis_server;
mod saved_questions;
mod turns;

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;

use self::place::Place;
use super::{Begun, Lease, Opening, Result, Selection, Store};
use crate::domain::{ConversationKey, Owner, Privacy, Status, Turn};
use crate::testing::step;

pub const LEASE: Duration = Duration::from_secs(600);
/// More than two batches, in either store.
const MANY: usize = 210;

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
        .turns(key, Selection::ALL)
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
