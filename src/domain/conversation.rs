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

const LINKED_PREFIX: &str = "mcp-";

/// The id of a conversation that is held outside the page, and read on it through a link.
pub fn new_linked_id() -> String {
    format!("{LINKED_PREFIX}{}", super::random_id())
}

/// A name that someone chose in the terminal is not one, since it could be guessed.
pub fn is_linked_id(id: &str) -> bool {
    id.strip_prefix(LINKED_PREFIX)
        .is_some_and(|random| uuid::Uuid::try_parse(random).is_ok())
}
