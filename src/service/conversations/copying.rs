//! Makes a conversation of one's own from a colleague's.

use std::time::Duration;

use super::Conversations;
use crate::domain::{ConversationKey, Principal, Right, Status, Turn, random_id};
use crate::service::error::{Result, ServiceError};
use crate::store::{Begun, Opening, Selection};

/// Each may have to be run again, and the latest are those that a follow-up needs.
const MAX_COPIED_TURNS: usize = 50;
const LEASE: Duration = Duration::from_secs(60);

impl Conversations {
    /// The copy has the turns as the principal sees them. If a conversation has `copy_id` already, as when a form is
    /// sent twice, it is left as it is.
    pub async fn copy(&self, principal: &Principal, id: &str, copy_id: &str) -> Result<()> {
        let opened = self.open(principal, id, Right::Read).await?;
        let original = &opened.conversation;
        // A copy is for going on, which takes the data.
        self.catalog
            .open_by_dataset_id(principal, &original.dataset)
            .await?;
        if original.title.is_empty() {
            return Err(ServiceError::NotFound);
        }
        let key = ConversationKey::new(principal, copy_id);
        if self.store.conversation(&key).await?.is_some() {
            return Ok(());
        }
        self.store
            .create_conversation(&key, &original.dataset)
            .await?;

        let stored = self
            .store
            .turns(&opened.key, Selection::LatestWithoutRows(MAX_COPIED_TURNS))
            .await?;
        for turn in stored.into_iter().filter(|turn| !turn.is_running()) {
            let seen = self.as_seen(&opened, turn).await;
            let asker = seen
                .asked_by
                .clone()
                .unwrap_or_else(|| opened.key.owner.clone());
            let turn = Turn {
                id: random_id(),
                asked_by: Some(asker).filter(|asker| asker != principal.id()),
                repeats: None,
                submission_id: None,
                feedback: None,
                ..self.with_tables(&opened.key, seen).await?
            };
            self.store_ended(&key, &original.title, turn).await?;
        }
        Ok(())
    }

    async fn store_ended(&self, key: &ConversationKey, title: &str, turn: Turn) -> Result<()> {
        let opening = Opening {
            turn: Turn {
                status: Status::Running,
                steps: Vec::new(),
                ..turn.clone()
            },
            lease: LEASE,
            title: title.into(),
            replaces: None,
        };
        if self.store.begin_turn(key, opening).await? != Begun::Running {
            return Err(ServiceError::Busy);
        }
        self.store.save_turn(&turn, LEASE).await?;
        Ok(())
    }
}
