//! The store in Redis, which replicas on several machines can share. `docs/storage.md` lists its keys.

mod link;
mod scripts;
mod server;
mod turns;

use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use secrecy::SecretString;

use self::link::Link;
use self::server::Server;
use super::{Begun, Lease, Opening, Result, Selection, Session, Store, requests};
use crate::domain::text::folded_words;
use crate::domain::{
    Conversation, ConversationKey, Feedback, Owner, SavedQuestion, Turn, random_id,
};

/// How many conversations or turns one script goes through, since Redis serves nobody else meanwhile.
const BATCH: usize = 100;
/// Redis refuses an expiry that overflows its clock.
const LONGEST_LIFETIME_MS: u64 = 1 << 53;

pub struct RedisStore {
    link: Link,
    /// Marks the leases of this process.
    holder: String,
}

impl RedisStore {
    pub async fn open(url: &str, password: Option<SecretString>) -> Result<Self> {
        Ok(Self {
            link: Link::open(Server::new(url, password)?).await?,
            holder: random_id(),
        })
    }

    /// Frees the room of the conversations that were discarded, by this process or by one that stopped halfway.
    async fn purge(&self) -> Result<()> {
        while self.link.run(&scripts::PURGE, BATCH).await? {}
        Ok(())
    }
}

type StoredConversation = (String, String, String, i64);

fn conversation((id, dataset, title, updated_at): StoredConversation) -> Conversation {
    Conversation {
        id,
        dataset,
        title,
        updated_at: timestamp(updated_at),
    }
}

fn timestamp(microseconds: i64) -> Timestamp {
    Timestamp::from_microsecond(microseconds).unwrap_or_default()
}

fn search_words(text: &str) -> String {
    folded_words(text).join(" ")
}

#[async_trait]
impl Store for RedisStore {
    fn id(&self) -> &str {
        self.link.store_id()
    }

    async fn ping(&self) -> Result<()> {
        self.link.ping().await
    }

    async fn create_conversation(&self, key: &ConversationKey, dataset: &str) -> Result<()> {
        self.link
            .run(
                &scripts::CREATE_CONVERSATION,
                (key.owner.as_str(), &key.id, dataset),
            )
            .await
    }

    async fn conversation(&self, key: &ConversationKey) -> Result<Option<Conversation>> {
        let stored: Option<_> = self
            .link
            .run(&scripts::CONVERSATION, (key.owner.as_str(), &key.id))
            .await?;
        Ok(stored.map(conversation))
    }

    async fn conversations(
        &self,
        owner: &Owner,
        search: &str,
        limit: usize,
    ) -> Result<Vec<Conversation>> {
        let words = search_words(search);
        let (mut found, mut next) = (Vec::new(), Some("+inf".to_owned()));
        while let Some(from) = next.take().filter(|_| found.len() < limit) {
            let batch: Vec<StoredConversation>;
            (next, batch) = self
                .link
                .run(
                    &scripts::CONVERSATIONS,
                    (owner.as_str(), &words, from, BATCH),
                )
                .await?;
            found.extend(batch.into_iter().map(conversation));
        }
        found.truncate(limit);
        Ok(found)
    }

    async fn rename(&self, key: &ConversationKey, title: &str) -> Result<bool> {
        self.link
            .run(
                &scripts::RENAME,
                (key.owner.as_str(), &key.id, title, search_words(title)),
            )
            .await
    }

    async fn delete_conversation(&self, key: &ConversationKey) -> Result<bool> {
        let existed = self
            .link
            .run(&scripts::DISCARD, (key.owner.as_str(), &key.id))
            .await?;
        self.purge().await?;
        Ok(existed)
    }

    async fn remove_older_than(&self, cutoff: Timestamp) -> Result<usize> {
        let (mut removed, mut kept) = (0, 0);
        loop {
            let (discarded, running): (usize, usize) = self
                .link
                .run(
                    &scripts::DISCARD_OLD,
                    (cutoff.as_microsecond(), kept, BATCH),
                )
                .await?;
            self.purge().await?;
            (removed, kept) = (removed + discarded, kept + running);
            if discarded + running < BATCH {
                return Ok(removed);
            }
        }
    }

    async fn turns(&self, key: &ConversationKey, selection: Selection) -> Result<Vec<Turn>> {
        turns::read(&self.link, key, &selection).await
    }

    async fn requests(&self, key: &ConversationKey, turn_id: &str) -> Result<Vec<String>> {
        self.link
            .run(&scripts::REQUESTS, (key.owner.as_str(), &key.id, turn_id))
            .await
            .map(requests::restore)
    }

    async fn begin_turn(&self, key: &ConversationKey, opening: Opening) -> Result<Begun> {
        turns::begin(&self.link, &self.holder, key, &opening).await
    }

    async fn save_turn(&self, turn: &Turn, lease: Duration) -> Result<Lease> {
        turns::save(&self.link, &self.holder, turn, lease).await
    }

    async fn request_stop(&self, key: &ConversationKey, turn_id: &str) -> Result<()> {
        self.link
            .run(
                &scripts::REQUEST_STOP,
                (key.owner.as_str(), &key.id, turn_id),
            )
            .await
    }

    async fn set_feedback(
        &self,
        key: &ConversationKey,
        turn_id: &str,
        feedback: &Feedback,
    ) -> Result<()> {
        let feedback = serde_json::json!(feedback).to_string();
        self.link
            .run(
                &scripts::SET_FEEDBACK,
                (key.owner.as_str(), &key.id, turn_id, feedback),
            )
            .await
    }

    async fn save_question(
        &self,
        owner: &Owner,
        dataset: &str,
        saved: &SavedQuestion,
    ) -> Result<()> {
        self.link
            .run(
                &scripts::SAVE_QUESTION,
                (
                    owner.as_str(),
                    dataset,
                    &saved.id,
                    &saved.question,
                    &saved.sql,
                ),
            )
            .await
    }

    async fn saved_questions(
        &self,
        owner: Option<&Owner>,
        dataset: &str,
    ) -> Result<Vec<SavedQuestion>> {
        let stored: Vec<_> = self
            .link
            .run(
                &scripts::SAVED_QUESTIONS,
                (dataset, owner.map(Owner::as_str)),
            )
            .await?;
        Ok(stored
            .into_iter()
            .map(|(id, question, sql)| SavedQuestion { id, question, sql })
            .collect())
    }

    async fn delete_saved_question(&self, owner: &Owner, id: &str) -> Result<bool> {
        self.link
            .run(&scripts::DELETE_SAVED_QUESTION, (owner.as_str(), id))
            .await
    }

    async fn delete_saved_questions(&self, owner: &Owner, dataset: &str) -> Result<()> {
        self.link
            .run(&scripts::DELETE_SAVED_QUESTIONS, (owner.as_str(), dataset))
            .await
    }

    async fn save_session(&self, id: &str, session: Session) -> Result<()> {
        self.link
            .run(
                &scripts::SAVE_SESSION,
                (id, session.json, session.expires_at.as_microsecond()),
            )
            .await
    }

    async fn session(&self, id: &str) -> Result<Option<Session>> {
        let stored: Option<_> = self.link.run(&scripts::SESSION, id).await?;
        Ok(stored.map(|(json, expires_at)| Session {
            json,
            expires_at: timestamp(expires_at),
        }))
    }

    async fn delete_session(&self, id: &str) -> Result<()> {
        self.link.run(&scripts::DELETE_SESSION, id).await
    }

    async fn add_to_counter(&self, name: &str, amount: u64, lifetime: Duration) -> Result<u64> {
        let lifetime_ms = u64::try_from(lifetime.as_millis())
            .unwrap_or(u64::MAX)
            .min(LONGEST_LIFETIME_MS);
        self.link
            .run(
                &scripts::ADD_TO_COUNTER,
                (name, i64::try_from(amount).unwrap_or(i64::MAX), lifetime_ms),
            )
            .await
    }
}
