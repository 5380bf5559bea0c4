//! A conversation, and the key that it is stored under.

use jiff::Timestamp;

use super::{Owner, Principal};

/// The owner is part of the key, so that no lookup can forget to check ownership.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConversationKey {
    pub owner: Owner,
    pub id: String,
}

impl ConversationKey {
    /// The key of one of the principal's own conversations.
    pub fn new(principal: &Principal, id: &str) -> Self {
        Self {
            owner: principal.id().clone(),
            id: id.to_owned(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Conversation {
    pub id: String,
    /// The id of the data set that it is about, which never changes.
    pub dataset: String,
    /// Empty until the first question.
    pub title: String,
    pub updated_at: Timestamp,
}
