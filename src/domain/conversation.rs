use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Who a conversation belongs to. It is not a cookie's id, so it outlives any one cookie.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Owner(String);

impl Owner {
    /// The owner that the terminal and the API share.
    pub fn local() -> Self {
        Self("local".into())
    }

    /// A person whom a proxy has named, on any device.
    pub fn named(name: &str) -> Self {
        Self(format!("user:{name}"))
    }

    pub fn new_browser() -> Self {
        Self(format!("browser:{}", super::random_id()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// An id means nothing without its owner, so no lookup can forget to check ownership.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConversationKey {
    pub owner: Owner,
    pub id: String,
}

#[derive(Clone, Debug)]
pub struct Conversation {
    pub id: String,
    /// The id of the data set it began on, and stays with.
    pub dataset: String,
    /// Empty until the first question.
    pub title: String,
    pub updated_at: Timestamp,
}
