//! What a model outside Causette, such as the client of MCP, may do for a principal.
//!
//! It reaches only the server's own data. The owner of an upload shares its values with one named provider, and nothing
//! tells where such a client sends them.

use std::sync::Arc;

use super::catalog::Catalog;
use super::conversations::Conversations;
use super::dataset::ScopedDataset;
use super::error::{Result, ServiceError};
use super::live::TurnStream;
use super::text::checked_question;
use super::turns::{Task, Turns};
use crate::domain::{DiscreetTurn, Principal, Turn, new_linked_id};
use crate::telemetry::RemoteParent;

pub struct OutsideModels {
    catalog: Arc<Catalog>,
    conversations: Arc<Conversations>,
    turns: Arc<Turns>,
}

/// A turn that such a model has started.
pub struct OutsideTurn {
    pub conversation_id: String,
    pub stream: TurnStream,
    dataset: Arc<ScopedDataset>,
    own_sql: Option<String>,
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
        }
    }

    /// Starts a turn in that conversation, or else in a new one. With `own_sql`, no model is called.
    pub async fn start(
        &self,
        principal: &Principal,
        conversation_id: Option<String>,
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
        let is_new = conversation_id.is_none();
        let id = conversation_id.unwrap_or_else(new_linked_id);
        if is_new {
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
            }),
            Err(error) => {
                // A question that is refused must not leave an empty conversation behind.
                if is_new {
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
