//! A principal's conversations, and the turns that are stored in them.

mod reading;

use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

pub use self::reading::PageRequest;
use super::catalog::Catalog;
use super::dataset::ScopedDataset;
use super::error::{Result, ServiceError};
use super::live::LiveTurns;
use super::text::{checked_question, title_from};
use crate::domain::{Conversation, ConversationKey, Principal, random_id};
use crate::scheduling::FairPool;
use crate::store::Store;

const MAX_LISTED: usize = 200;
const MAX_CONCURRENT_TABLE_READS: usize = 4;
const RESERVED_TABLE_READS: usize = 3;
const RETENTION_CHECK_INTERVAL: Duration = Duration::from_hours(1);
const HOURS_PER_DAY: i64 = 24;

pub struct Conversations {
    store: Arc<dyn Store>,
    catalog: Arc<Catalog>,
    live: Arc<LiveTurns>,
    retention_days: Option<u16>,
    /// A table takes ten times its stored size in memory, so few are read at once.
    table_reads: FairPool,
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
            table_reads: FairPool::new(MAX_CONCURRENT_TABLE_READS, RESERVED_TABLE_READS),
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

    pub async fn read(&self, principal: &Principal, id: &str) -> Result<Conversation> {
        let key = ConversationKey::new(principal, id);
        let conversation = self.store.conversation(&key).await?;
        conversation.ok_or(ServiceError::NotFound)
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
        Ok(self.read(principal, id).await?.dataset)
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

    /// The body of each request that a turn made to the model.
    pub async fn model_requests(
        &self,
        principal: &Principal,
        id: &str,
        turn_id: &str,
    ) -> Result<Vec<String>> {
        // The store would give an empty list for a turn that does not exist.
        self.turn_outline(principal, id, turn_id).await?;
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
}
