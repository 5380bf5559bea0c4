//! Keeps conversations, documents, cookies and counters where no query can reach them.

mod collection;
mod documents;
mod records;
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

pub use self::collection::{Collection, Filed, ONE_SCOPE};
use self::documents::Documents;
pub use self::records::parse_table;
use self::redis::RedisStore;
pub use self::saved_questions::SavedQuestions;
use self::sqlite::SqliteStore;
use crate::domain::{Conversation, ConversationKey, Feedback, Owner, Turn};

/// A table that is stored in no more bytes is read with its turn.
const SMALL_TABLE_BYTES: usize = 16 << 10;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct StoreError(String);

pub type Result<T> = std::result::Result<T, StoreError>;

/// Opens the Redis at `url`, or SQLite in the state folder if there is no URL, and brings it to the current format.
/// `password` takes precedence over a password in the URL.
pub async fn open(
    url: Option<&str>,
    password: Option<SecretString>,
    state_dir: &Path,
) -> Result<Arc<dyn Store>> {
    match url {
        Some(url) => Ok(Arc::new(RedisStore::open(url, password).await?)),
        None => Ok(Arc::new(SqliteStore::open(state_dir)?)),
    }
}

/// Storage that several processes can share.
///
/// A running turn holds its conversation through a lease, which each save renews. If the lease expires, the turn is
/// read as interrupted and the conversation is free again.
#[async_trait]
pub trait Store: Documents {
    /// Distinguishes this store from any other, and never changes.
    fn id(&self) -> &str;

    /// Succeeds if the store can be read.
    async fn ping(&self) -> Result<()>;

    /// Does nothing if the conversation exists.
    async fn create_conversation(&self, key: &ConversationKey, dataset: &str) -> Result<()>;

    async fn conversation(&self, key: &ConversationKey) -> Result<Option<Conversation>>;

    /// Finds the conversations whose title or questions contain every word of `search`, ignoring accents and case.
    /// The most recently used come first, and those with no title are left out.
    async fn conversations(
        &self,
        owner: &Owner,
        search: &str,
        limit: usize,
    ) -> Result<Vec<Conversation>>;

    /// Returns whether the conversation exists.
    async fn rename(&self, key: &ConversationKey, title: &str) -> Result<bool>;

    /// Returns whether the conversation existed.
    async fn delete_conversation(&self, key: &ConversationKey) -> Result<bool>;

    /// Deletes the conversations last used before `cutoff`, except those with a running turn, and returns how many.
    /// It works in batches, so that other calls do not have to wait for all of it.
    async fn remove_older_than(&self, cutoff: Timestamp) -> Result<usize>;

    /// Returns the selected turns, oldest first. Large tables are left unread: see [`crate::domain::Step::unread_bytes`].
    async fn turns(&self, key: &ConversationKey, selection: Selection) -> Result<Vec<Turn>>;

    /// The table of one step, as JSON. Parsing it can take long, so that is left to the caller.
    async fn table_json(
        &self,
        key: &ConversationKey,
        turn_id: &str,
        step: usize,
    ) -> Result<Option<String>>;

    /// Returns what [`Turn::requests`] held when the turn was saved.
    async fn requests(&self, key: &ConversationKey, turn_id: &str) -> Result<Vec<String>>;

    /// Stores a new turn and gives it the conversation's lease, unless another turn holds it.
    async fn begin_turn(&self, key: &ConversationKey, opening: Opening) -> Result<Begun>;

    /// Saves a turn that this process began. A running turn renews its lease, and one that has ended gives it up.
    async fn save_turn(&self, turn: &Turn, lease: Duration) -> Result<Lease>;

    /// Asks whichever process runs the turn to stop it.
    async fn request_stop(&self, key: &ConversationKey, turn_id: &str) -> Result<()>;

    async fn set_feedback(
        &self,
        key: &ConversationKey,
        turn_id: &str,
        feedback: &Feedback,
    ) -> Result<()>;

    /// The names of the people who have a listed conversation or a document, as they are stored.
    async fn owner_names(&self) -> Result<Vec<String>>;

    /// Gives one owner's listed conversations and documents to another. It can be cut short and run again.
    async fn transfer(&self, from: &Owner, to: &Owner) -> Result<()>;

    async fn save_session(&self, id: &str, session: Session) -> Result<()>;

    /// Returns `None` once the session has expired.
    async fn session(&self, id: &str) -> Result<Option<Session>>;

    async fn delete_session(&self, id: &str) -> Result<()>;

    /// Returns the new total, which stops at `i64::MAX`. A counter lasts for the `lifetime` that it was created with.
    /// An amount of 0 reads the counter without creating it.
    async fn add_to_counter(&self, name: &str, amount: u64, lifetime: Duration) -> Result<u64>;
}

/// Which turns of a conversation to read.
#[derive(Clone, Debug)]
pub enum Selection {
    /// The turn with this id.
    One(String),
    /// Up to `count` turns that end with that one, or else with the latest. There are none if no turn has that id.
    Until {
        last_id: Option<String>,
        count: usize,
    },
    /// This many of the latest turns, with all their tables unread.
    LatestWithoutRows(usize),
}

impl Selection {
    #[cfg(test)]
    pub const ALL: Self = Self::Until {
        last_id: None,
        count: usize::MAX,
    };

    fn last_id(&self) -> Option<&str> {
        match self {
            Self::One(id) => Some(id),
            Self::Until { last_id, .. } => last_id.as_deref(),
            Self::LatestWithoutRows(_) => None,
        }
    }

    fn count(&self) -> usize {
        match self {
            Self::One(_) => 1,
            Self::Until { count, .. } | Self::LatestWithoutRows(count) => *count,
        }
    }

    fn max_table_bytes(&self) -> usize {
        match self {
            Self::LatestWithoutRows(_) => 0,
            _ => SMALL_TABLE_BYTES,
        }
    }
}

/// What is needed to begin a turn.
pub struct Opening {
    pub turn: Turn,
    pub lease: Duration,
    /// Used only if the conversation has no title yet.
    pub title: String,
    /// The id of a turn to remove in the same transaction.
    pub replaces: Option<String>,
}

/// The outcome of beginning a turn.
#[derive(Debug, PartialEq, Eq)]
pub enum Begun {
    Running,
    /// Another turn holds the conversation.
    Busy,
    NoConversation,
}

/// The state of a turn's lease, as found when saving the turn.
#[derive(Debug, PartialEq, Eq)]
pub enum Lease {
    Held,
    /// The turn was saved, and someone has asked for it to stop.
    StopRequested,
    /// The lease expired, or the conversation was deleted. Nothing was saved.
    Lost,
}

/// The content of a browser's cookie session.
#[derive(Clone, Debug, PartialEq)]
pub struct Session {
    pub json: String,
    pub expires_at: Timestamp,
}
