//! The store in Redis, which replicas on several machines can share. `docs/storage.md` lists its keys.

mod connection;
mod documents;
mod owners;
mod scripts;
mod server;
mod turns;
mod wire;

use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use secrecy::SecretString;
use serde_json::json;

use self::connection::Connection;
use self::server::Server;
use self::wire::{BATCH_SIZE, FIRST_PAGE, Page};
use super::records::search_words;
use super::{Begun, Lease, Opening, Result, Selection, Session, Store, requests};
use crate::domain::{Conversation, ConversationKey, Feedback, Owner, Turn, random_id};

/// Redis refuses an expiry that would overflow its clock.
const LONGEST_LIFETIME: Duration = Duration::from_millis(1 << 53);

pub struct RedisStore {
    redis: Connection,
    /// Marks the leases of this process.
    holder_id: String,
}

impl RedisStore {
    pub async fn open(url: &str, password: Option<SecretString>) -> Result<Self> {
        let server = Server::new(url, password)?;
        Ok(Self {
            redis: Connection::open(server).await?,
            holder_id: random_id(),
        })
    }

    /// Deletes the turns of the conversations that were discarded, by this process or by one that stopped halfway.
    async fn purge(&self) -> Result<()> {
        loop {
            let has_more: bool = self.redis.run(&scripts::PURGE, BATCH_SIZE).await?;
            if !has_more {
                return Ok(());
            }
        }
    }
}

#[async_trait]
impl Store for RedisStore {
    fn id(&self) -> &str {
        self.redis.store_id()
    }

    async fn ping(&self) -> Result<()> {
        self.redis.ping().await
    }

    async fn create_conversation(&self, key: &ConversationKey, dataset: &str) -> Result<()> {
        self.redis
            .run(&scripts::CREATE_CONVERSATION, (key, dataset))
            .await
    }

    async fn conversation(&self, key: &ConversationKey) -> Result<Option<Conversation>> {
        self.redis.run(&scripts::CONVERSATION, key).await
    }

    async fn conversations(
        &self,
        owner: &Owner,
        search: &str,
        limit: usize,
    ) -> Result<Vec<Conversation>> {
        let words = search_words(search);
        let mut found = Vec::new();
        let mut cursor = FIRST_PAGE.to_owned();
        while found.len() < limit {
            let arguments = (owner.as_str(), &words, &cursor, BATCH_SIZE);
            let page: Page<Conversation> =
                self.redis.run(&scripts::CONVERSATIONS, arguments).await?;
            found.extend(page.items);
            match page.next_cursor {
                Some(next) => cursor = next,
                None => break,
            }
        }
        found.truncate(limit);
        Ok(found)
    }

    async fn rename(&self, key: &ConversationKey, title: &str) -> Result<bool> {
        let arguments = (key, title, search_words(title));
        self.redis.run(&scripts::RENAME, arguments).await
    }

    async fn delete_conversation(&self, key: &ConversationKey) -> Result<bool> {
        let existed = self.redis.run(&scripts::DISCARD, key).await?;
        self.purge().await?;
        Ok(existed)
    }

    async fn remove_older_than(&self, cutoff: Timestamp) -> Result<usize> {
        let mut removed = 0;
        // Conversations with a running turn stay at the head of the list, so later batches skip them.
        let mut skipped = 0;
        loop {
            let arguments = (cutoff.as_microsecond(), skipped, BATCH_SIZE);
            let (discarded, running): (usize, usize) =
                self.redis.run(&scripts::DISCARD_OLD, arguments).await?;
            self.purge().await?;
            removed += discarded;
            skipped += running;
            if discarded + running < BATCH_SIZE {
                return Ok(removed);
            }
        }
    }

    async fn turns(&self, key: &ConversationKey, selection: Selection) -> Result<Vec<Turn>> {
        turns::read(&self.redis, key, &selection).await
    }

    async fn table_json(
        &self,
        key: &ConversationKey,
        turn_id: &str,
        step: usize,
    ) -> Result<Option<String>> {
        self.redis.run(&scripts::TABLE, (key, turn_id, step)).await
    }

    async fn requests(&self, key: &ConversationKey, turn_id: &str) -> Result<Vec<String>> {
        let deltas = self.redis.run(&scripts::REQUESTS, (key, turn_id)).await?;
        Ok(requests::restore(deltas))
    }

    async fn begin_turn(&self, key: &ConversationKey, opening: Opening) -> Result<Begun> {
        turns::begin(&self.redis, &self.holder_id, key, &opening).await
    }

    async fn save_turn(&self, turn: &Turn, lease: Duration) -> Result<Lease> {
        turns::save(&self.redis, &self.holder_id, turn, lease).await
    }

    async fn request_stop(&self, key: &ConversationKey, turn_id: &str) -> Result<()> {
        self.redis.run(&scripts::REQUEST_STOP, (key, turn_id)).await
    }

    async fn set_feedback(
        &self,
        key: &ConversationKey,
        turn_id: &str,
        feedback: &Feedback,
    ) -> Result<()> {
        let arguments = (key, turn_id, json!(feedback).to_string());
        self.redis.run(&scripts::SET_FEEDBACK, arguments).await
    }

    async fn owner_names(&self) -> Result<Vec<String>> {
        owners::names(&self.redis).await
    }

    async fn transfer(&self, from: &Owner, to: &Owner) -> Result<()> {
        owners::transfer(&self.redis, from, to).await
    }

    async fn save_session(&self, id: &str, session: Session) -> Result<()> {
        let arguments = (id, session.json, session.expires_at.as_microsecond());
        self.redis.run(&scripts::SAVE_SESSION, arguments).await
    }

    async fn session(&self, id: &str) -> Result<Option<Session>> {
        self.redis.run(&scripts::SESSION, id).await
    }

    async fn delete_session(&self, id: &str) -> Result<()> {
        self.redis.run(&scripts::DELETE_SESSION, id).await
    }

    async fn add_to_counter(&self, name: &str, amount: u64, lifetime: Duration) -> Result<u64> {
        let amount = i64::try_from(amount).unwrap_or(i64::MAX);
        let lifetime_ms = lifetime.min(LONGEST_LIFETIME).as_millis();
        let arguments = (name, amount, lifetime_ms.to_string());
        self.redis.run(&scripts::ADD_TO_COUNTER, arguments).await
    }
}
