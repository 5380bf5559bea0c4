//! A principal's conversations, and the turns that are stored in them.

use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::catalog::Catalog;
use super::dataset::ScopedDataset;
use super::error::{Result, ServiceError};
use super::live::LiveTurns;
use super::text::{checked_question, title_from};
use crate::domain::{Conversation, ConversationKey, Principal, Step, Turn, random_id};
use crate::store::{Selection, Store};

const MAX_LISTED: usize = 200;
const RETENTION_CHECK_INTERVAL: Duration = Duration::from_hours(1);
const HOURS_PER_DAY: i64 = 24;

pub struct Conversations {
    store: Arc<dyn Store>,
    catalog: Arc<Catalog>,
    live: Arc<LiveTurns>,
    retention_days: Option<u16>,
}

impl Conversations {
    pub(super) fn new(
        store: Arc<dyn Store>,
        catalog: Arc<Catalog>,
        live: Arc<LiveTurns>,
        retention_days: Option<u16>,
    ) -> Self {
        Self {
            store,
            catalog,
            live,
            retention_days,
        }
    }

    /// Starts a conversation about one of the principal's uploads, or else the server's own data, and returns its id.
    pub async fn create(&self, principal: &Principal, upload_id: Option<&str>) -> Result<String> {
        let id = random_id();
        self.create_if_missing(principal, &id, upload_id).await?;
        Ok(id)
    }

    /// Like [`Self::create`], with an id of the caller's choice. A conversation that has that id is left as it is.
    pub async fn create_if_missing(
        &self,
        principal: &Principal,
        id: &str,
        upload_id: Option<&str>,
    ) -> Result<()> {
        let dataset_id = self.catalog.dataset_id(principal, upload_id).await?;
        let key = ConversationKey::new(principal, id);
        Ok(self.store.create_conversation(&key, &dataset_id).await?)
    }

    /// The latest conversations whose title or questions contain every word of `search`.
    pub async fn list(&self, principal: &Principal, search: &str) -> Result<Vec<Conversation>> {
        let owner = principal.id();
        Ok(self.store.conversations(owner, search, MAX_LISTED).await?)
    }

    /// A conversation with all its turns, oldest first.
    pub async fn read(&self, principal: &Principal, id: &str) -> Result<(Conversation, Vec<Turn>)> {
        let key = ConversationKey::new(principal, id);
        let conversation = self.find(&key).await?;
        let mut turns = self.store.turns(&key, Selection::All).await?;
        // The store is up to a second behind a turn that is running.
        if let Some(last) = turns.last_mut()
            && let Some(live) = self.live.find(&key, &last.id)
        {
            *last = live.snapshot();
        }
        Ok((conversation, turns))
    }

    pub async fn rename(&self, principal: &Principal, id: &str, title: &str) -> Result<()> {
        let title = title_from(&checked_question(title)?);
        let key = ConversationKey::new(principal, id);
        let exists = self.store.rename(&key, &title).await?;
        if !exists {
            return Err(ServiceError::NotFound);
        }
        Ok(())
    }

    pub async fn delete(&self, principal: &Principal, id: &str) -> Result<()> {
        let key = ConversationKey::new(principal, id);
        self.live.stop_in_conversation(&key);
        let existed = self.store.delete_conversation(&key).await?;
        if !existed {
            return Err(ServiceError::NotFound);
        }
        Ok(())
    }

    /// The id of the data set that a conversation is about.
    pub async fn dataset_id(&self, principal: &Principal, id: &str) -> Result<String> {
        let key = ConversationKey::new(principal, id);
        Ok(self.find(&key).await?.dataset)
    }

    /// Opens the data set that a conversation is about.
    pub(super) async fn dataset(
        &self,
        principal: &Principal,
        id: &str,
    ) -> Result<Arc<ScopedDataset>> {
        let dataset_id = self.dataset_id(principal, id).await?;
        self.catalog
            .open_by_dataset_id(principal, &dataset_id)
            .await
    }

    /// A turn as it was last saved.
    pub async fn turn(&self, principal: &Principal, id: &str, turn_id: &str) -> Result<Turn> {
        let key = ConversationKey::new(principal, id);
        let selection = Selection::One(turn_id.to_owned());
        let mut turns = self.store.turns(&key, selection).await?;
        turns.pop().ok_or(ServiceError::NotFound)
    }

    /// The last turn of a conversation, without the rows of its steps.
    pub(super) async fn last_turn(&self, principal: &Principal, id: &str) -> Result<Option<Turn>> {
        let key = ConversationKey::new(principal, id);
        let selection = Selection::LatestWithoutRows(1);
        Ok(self.store.turns(&key, selection).await?.pop())
    }

    /// One step of a turn. A step that failed has no result, and is not found.
    pub async fn result(
        &self,
        principal: &Principal,
        id: &str,
        turn_id: &str,
        step_index: usize,
    ) -> Result<Arc<Step>> {
        let turn = self.turn(principal, id, turn_id).await?;
        turn.result(step_index).ok_or(ServiceError::NotFound)
    }

    /// The body of each request that a turn made to the model.
    pub async fn model_requests(
        &self,
        principal: &Principal,
        id: &str,
        turn_id: &str,
    ) -> Result<Vec<String>> {
        // The store would give an empty list for a turn that does not exist.
        self.turn(principal, id, turn_id).await?;
        let key = ConversationKey::new(principal, id);
        Ok(self.store.requests(&key, turn_id).await?)
    }

    /// Deletes the conversations that are past `--retention-days`, every hour. It returns only if that is not set.
    pub(super) async fn enforce_retention(&self) {
        let Some(days) = self.retention_days else {
            return;
        };
        let retention = SignedDuration::from_hours(HOURS_PER_DAY * i64::from(days));
        loop {
            let cutoff = Timestamp::now()
                .checked_sub(retention)
                .unwrap_or(Timestamp::MIN);
            match self.store.remove_older_than(cutoff).await {
                Ok(count) => {
                    tracing::info!("{count} conversations were past their retention period.");
                }
                Err(error) => tracing::warn!("{error}"),
            }
            tokio::time::sleep(RETENTION_CHECK_INTERVAL).await;
        }
    }

    async fn find(&self, key: &ConversationKey) -> Result<Conversation> {
        let conversation = self.store.conversation(key).await?;
        conversation.ok_or(ServiceError::NotFound)
    }
}
