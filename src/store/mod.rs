//! Conversations and cookies, kept where no query can reach them.

mod redis;
mod requests;
mod saved_questions;
mod sqlite;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use secrecy::SecretString;

use self::redis::RedisStore;
pub use self::saved_questions::SavedQuestions;
use self::sqlite::SqliteStore;
use crate::domain::{Conversation, ConversationKey, Feedback, Owner, SavedQuestion, Status, Turn};

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct StoreError(String);

pub type Result<T> = std::result::Result<T, StoreError>;

/// Redis at `url`, or with none, SQLite in the state folder. `password` outranks one in the URL.
pub async fn open(
    url: Option<&str>,
    password: Option<SecretString>,
    state_dir: &Path,
) -> Result<Arc<dyn Store>> {
    Ok(match url {
        Some(url) => Arc::new(RedisStore::open(url, password).await?),
        None => Arc::new(SqliteStore::open(state_dir)?),
    })
}

/// A running turn holds its conversation through a lease, which each save renews. A turn whose lease has lapsed
/// is read as interrupted, and frees the conversation.
#[async_trait]
pub trait Store: Send + Sync {
    /// Tells this store from any other, and never changes.
    fn id(&self) -> &str;
    /// Succeeds if the store can be read.
    async fn ping(&self) -> Result<()>;

    /// Does nothing if the conversation exists.
    async fn create_conversation(&self, key: &ConversationKey, dataset: &str) -> Result<()>;
    async fn conversation(&self, key: &ConversationKey) -> Result<Option<Conversation>>;
    /// Those whose title or questions hold every word of `search`, whatever its accents and case. The most recently
    /// used come first, and those with no title are left out.
    async fn conversations(
        &self,
        owner: &Owner,
        search: &str,
        limit: usize,
    ) -> Result<Vec<Conversation>>;
    /// Returns whether it exists.
    async fn rename(&self, key: &ConversationKey, title: &str) -> Result<bool>;
    /// Returns whether it existed.
    async fn delete_conversation(&self, key: &ConversationKey) -> Result<bool>;
    /// Deletes the conversations last used before `cutoff`, except those with a running turn, and returns how many.
    /// It works in batches, between which other calls go through.
    async fn remove_older_than(&self, cutoff: Timestamp) -> Result<usize>;

    /// Oldest first.
    async fn turns(&self, key: &ConversationKey, selection: Selection) -> Result<Vec<Turn>>;
    /// What [`Turn::requests`] held when the turn was saved.
    async fn requests(&self, key: &ConversationKey, turn_id: &str) -> Result<Vec<String>>;
    async fn begin_turn(&self, key: &ConversationKey, opening: Opening) -> Result<Begun>;
    /// Saves a turn that this store began. One that is no longer running gives up its lease.
    async fn save_turn(&self, turn: &Turn, lease: Duration) -> Result<Lease>;
    /// Asks whichever process runs the turn to stop it.
    async fn request_stop(&self, key: &ConversationKey, turn_id: &str) -> Result<()>;
    async fn set_feedback(
        &self,
        key: &ConversationKey,
        turn_id: &str,
        feedback: &Feedback,
    ) -> Result<()>;

    /// Replaces one that has the same id.
    async fn save_question(
        &self,
        owner: &Owner,
        dataset: &str,
        saved: &SavedQuestion,
    ) -> Result<()>;
    /// One owner's, or everyone's; the latest first.
    async fn saved_questions(
        &self,
        owner: Option<&Owner>,
        dataset: &str,
    ) -> Result<Vec<SavedQuestion>>;
    /// Returns whether it existed.
    async fn delete_saved_question(&self, owner: &Owner, id: &str) -> Result<bool>;
    async fn delete_saved_questions(&self, owner: &Owner, dataset: &str) -> Result<()>;

    async fn save_session(&self, id: &str, session: Session) -> Result<()>;
    /// `None` once it has expired.
    async fn session(&self, id: &str) -> Result<Option<Session>>;
    async fn delete_session(&self, id: &str) -> Result<()>;

    /// Returns the new total, which stops at `i64::MAX`. A counter lasts for the `lifetime` that it was created with.
    /// An amount of 0 reads it, and creates nothing.
    async fn add_to_counter(&self, name: &str, amount: u64, lifetime: Duration) -> Result<u64>;
}

#[derive(Clone, Debug)]
pub enum Selection {
    All,
    One(String),
    /// The latest turns, their steps without tables.
    LatestWithoutRows(usize),
}

pub struct Opening {
    pub turn: Turn,
    pub lease: Duration,
    /// For a conversation that has none yet.
    pub title: String,
    /// A turn to remove in the same move.
    pub replaces: Option<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Begun {
    Running,
    /// Another turn holds the conversation.
    Busy,
    NoConversation,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Lease {
    Held,
    StopRequested,
    /// It lapsed, or the conversation was deleted. Nothing was saved.
    Lost,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Session {
    pub json: String,
    pub expires_at: Timestamp,
}

/// A turn's stored body is not rewritten when its lease lapses, so it still says that it runs.
fn read_turn(body: &str, feedback: Option<&str>, holds_lease: bool) -> serde_json::Result<Turn> {
    let mut turn: Turn = serde_json::from_str(body)?;
    turn.feedback = feedback.map(serde_json::from_str).transpose()?;
    if turn.is_running() && !holds_lease {
        turn.end(Status::Interrupted, None);
        turn.last_event += 1;
    }
    Ok(turn)
}
