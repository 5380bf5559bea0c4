//! The conversations that a principal has or is shown, and the turns that are stored in them.

mod copying;
mod reading;
mod retelling;

use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

pub use self::reading::PageRequest;
use self::retelling::Reruns;
use super::access::{Authorizer, Resource};
use super::catalog::Catalog;
use super::dataset::ScopedDataset;
use super::error::{Result, ServiceError};
use super::live::LiveTurns;
use super::text::{checked_question, title_from};
use crate::domain::{
    Clearance, Conversation, ConversationKey, Held, Principal, ResourceKind, Right, random_id,
};
use crate::scheduling::FairPool;
use crate::store::Store;

const MAX_LISTED: usize = 200;
const MAX_LISTED_SHARED: usize = 50;
const MAX_CONCURRENT_TABLE_READS: usize = 4;
const RESERVED_TABLE_READS: usize = 3;
const RETENTION_CHECK_INTERVAL: Duration = Duration::from_hours(1);
const HOURS_PER_DAY: i64 = 24;

/// A conversation that a principal has been let into.
#[derive(Clone)]
pub struct Opened {
    principal: Principal,
    pub key: ConversationKey,
    pub conversation: Conversation,
    right: Right,
    /// The principal's own, on its data. `None` if they may see nothing of that.
    clearance: Option<Clearance>,
}

pub struct Conversations {
    authorizer: Arc<Authorizer>,
    reruns: Reruns,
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
        authorizer: Arc<Authorizer>,
        live: Arc<LiveTurns>,
        retention_days: Option<u16>,
    ) -> Self {
        Self {
            authorizer,
            reruns: Reruns::default(),
            store,
            catalog,
            live,
            retention_days,
            table_reads: FairPool::new(MAX_CONCURRENT_TABLE_READS, RESERVED_TABLE_READS),
        }
    }

    /// Starts a conversation about an upload, or else the server's own data, and returns its id.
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

    /// The latest that others have shared with the principal.
    pub async fn list_shared(&self, principal: &Principal) -> Result<Vec<Held<Conversation>>> {
        let shared = self
            .authorizer
            .shared_with(principal, ResourceKind::Conversation)
            .await?;
        let mut listed = Vec::new();
        for Held {
            item: id,
            owner,
            right,
        } in shared.into_iter().take(MAX_LISTED_SHARED)
        {
            let key = ConversationKey { owner, id };
            match self.store.conversation(&key).await? {
                Some(item) => listed.push(Held {
                    item,
                    owner: key.owner,
                    right,
                }),
                // It was past its retention period.
                None => {
                    self.authorizer
                        .unshare(&key.owner, ResourceKind::Conversation, &key.id)
                        .await?
                }
            }
        }
        Ok(listed)
    }

    pub(super) async fn open(
        &self,
        principal: &Principal,
        id: &str,
        needed: Right,
    ) -> Result<Opened> {
        let permit = self
            .authorizer
            .authorize(principal, Resource::Conversation(id), needed)
            .await?;
        let key = ConversationKey {
            owner: permit.owner,
            id: id.into(),
        };
        let conversation = self
            .store
            .conversation(&key)
            .await?
            .ok_or(ServiceError::NotFound)?;
        Ok(Opened {
            principal: principal.clone(),
            clearance: self
                .catalog
                .clearance(principal, &conversation.dataset, &key.owner)
                .await?,
            right: permit.right,
            key,
            conversation,
        })
    }

    pub async fn read(&self, principal: &Principal, id: &str) -> Result<Held<Conversation>> {
        let opened = self.open(principal, id, Right::Read).await?;
        Ok(Held {
            item: opened.conversation,
            owner: opened.key.owner,
            right: opened.right,
        })
    }

    pub async fn rename(&self, principal: &Principal, id: &str, title: &str) -> Result<()> {
        let title = title_from(&checked_question(title)?);
        let key = self.open(principal, id, Right::Edit).await?.key;
        let exists = self.store.rename(&key, &title).await?;
        if !exists {
            return Err(ServiceError::NotFound);
        }
        Ok(())
    }

    pub async fn delete(&self, principal: &Principal, id: &str) -> Result<()> {
        self.remove(&self.open(principal, id, Right::Own).await?.key)
            .await
    }

    pub(super) async fn remove(&self, key: &ConversationKey) -> Result<()> {
        self.live.stop_in_conversation(key);
        self.authorizer
            .unshare(&key.owner, ResourceKind::Conversation, &key.id)
            .await?;
        self.store.delete_conversation(key).await?;
        Ok(())
    }

    /// The id of the data set that a conversation is about.
    pub async fn dataset_id(&self, principal: &Principal, id: &str) -> Result<String> {
        Ok(self.read(principal, id).await?.item.dataset)
    }

    /// Opens the data set that a conversation is about.
    pub(super) async fn dataset(
        &self,
        principal: &Principal,
        id: &str,
    ) -> Result<Arc<ScopedDataset>> {
        self.dataset_of(&self.open(principal, id, Right::Read).await?)
            .await
    }

    pub(super) async fn dataset_of(&self, opened: &Opened) -> Result<Arc<ScopedDataset>> {
        self.catalog
            .open_by_dataset_id(&opened.principal, &opened.conversation.dataset)
            .await
    }

    /// The body of each request that a turn made to the model. They hold the asker's saved questions, so nobody else
    /// may read them.
    pub async fn model_requests(
        &self,
        principal: &Principal,
        id: &str,
        turn_id: &str,
    ) -> Result<Vec<String>> {
        let opened = self.open(principal, id, Right::Read).await?;
        let turn = self.stored_turn(&opened, turn_id).await?;
        let key = &opened.key;
        if turn.asked_by.as_ref().unwrap_or(&key.owner) != principal.id() || !opened.may_see(&turn)
        {
            return Err(ServiceError::Forbidden);
        }
        Ok(self.store.requests(key, turn_id).await?)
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
