//! What a model outside Causette, such as the client of MCP, may do for a principal.
//!
//! It reaches only the server's own data. The owner of an upload shares its values with one named provider, and nothing
//! tells where such a client sends them.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::{Mutex as AsyncMutex, OwnedMutexGuard};

use super::catalog::Catalog;
use super::conversations::Conversations;
use super::dataset::ScopedDataset;
use super::error::{Result, ServiceError};
use super::live::TurnStream;
use super::text::checked_question;
use super::turns::{Task, Turns};
use crate::domain::{ConversationKey, DiscreetTurn, Principal, Turn, new_linked_id};
use crate::telemetry::RemoteParent;

pub struct OutsideModels {
    catalog: Arc<Catalog>,
    conversations: Arc<Conversations>,
    turns: Arc<Turns>,
    /// One for each conversation in which a call runs or waits.
    locks: Mutex<HashMap<ConversationKey, Weak<AsyncMutex<()>>>>,
}

/// The conversation of a call, in which no other call of this process starts meanwhile.
pub struct Seat {
    conversation_id: String,
    is_new: bool,
    _lock: OwnedMutexGuard<()>,
}

/// A turn that such a model has started.
pub struct OutsideTurn {
    pub conversation_id: String,
    pub stream: TurnStream,
    dataset: Arc<ScopedDataset>,
    own_sql: Option<String>,
    _seat: Seat,
}

impl OutsideTurn {
    /// What the model may be told, unless that is the whole turn.
    pub fn discreet(&self, turn: &Turn) -> Option<DiscreetTurn> {
        self.dataset
            .agent()
            .discreet_turn(turn, self.own_sql.as_deref())
    }
}

impl OutsideModels {
    pub(super) fn new(
        catalog: Arc<Catalog>,
        conversations: Arc<Conversations>,
        turns: Arc<Turns>,
    ) -> Self {
        Self {
            catalog,
            conversations,
            turns,
            locks: Mutex::default(),
        }
    }

    /// Waits for the earlier calls in that conversation, since models make several at once. With none, it is a new one.
    pub async fn wait_in(&self, principal: &Principal, conversation_id: Option<String>) -> Seat {
        let is_new = conversation_id.is_none();
        let conversation_id = conversation_id.unwrap_or_else(new_linked_id);
        let lock = self.lock_of(ConversationKey::new(principal, &conversation_id));
        Seat {
            conversation_id,
            is_new,
            _lock: lock.lock_owned().await,
        }
    }

    fn lock_of(&self, key: ConversationKey) -> Arc<AsyncMutex<()>> {
        let mut locks = self.locks.lock();
        locks.retain(|_, lock| lock.strong_count() > 0);
        let known = locks.entry(key).or_default();
        let lock = known.upgrade().unwrap_or_default();
        *known = Arc::downgrade(&lock);
        lock
    }

    /// Starts a turn. With `own_sql`, no model is called.
    pub async fn start(
        &self,
        principal: &Principal,
        seat: Seat,
        question: &str,
        own_sql: Option<String>,
        parent: RemoteParent,
    ) -> Result<OutsideTurn> {
        let question = checked_question(question)?;
        let task = match &own_sql {
            Some(sql) => Task::Queries {
                question,
                queries: vec![sql.clone().into()],
            },
            None => Task::Question(question),
        };
        let id = seat.conversation_id.clone();
        if seat.is_new {
            self.conversations
                .create_if_missing(principal, &id, None)
                .await?;
        }
        let dataset = self.conversations.dataset(principal, &id).await?;
        if dataset.upload().is_some() {
            return Err(ServiceError::NotFound);
        }
        match self.turns.start(principal, &id, task, parent).await {
            Ok(stream) => Ok(OutsideTurn {
                conversation_id: id,
                stream,
                dataset,
                own_sql,
                _seat: seat,
            }),
            Err(error) => {
                // A question that is refused must not leave an empty conversation behind.
                if seat.is_new {
                    let _ = self.conversations.delete(principal, &id).await;
                }
                Err(error)
            }
        }
    }

    /// Calls one of [`super::lookup_tools`], or gives `None` for another name. The text is an `Err` if the call failed.
    pub async fn look_up(
        &self,
        principal: &Principal,
        name: &str,
        arguments: &str,
    ) -> Result<Option<Result<String, String>>> {
        let dataset = self.catalog.open(principal, None).await?;
        Ok(dataset
            .agent()
            .look_up(principal.id(), name, arguments)
            .await)
    }

    /// The dialect, and the definitions of the notes.
    pub async fn briefing(&self, principal: &Principal) -> Result<String> {
        Ok(self.catalog.open(principal, None).await?.agent().briefing())
    }
}
