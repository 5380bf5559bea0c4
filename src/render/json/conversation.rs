//! The JSON of a conversation, and of a list of them.

use serde::Serialize;
use utoipa::ToSchema;

use super::turn::Turn;
use crate::domain;

#[derive(Serialize, ToSchema)]
pub struct Conversation<'a> {
    id: &'a str,
    title: &'a str,
    #[schema(value_type = String, format = DateTime)]
    updated_at: jiff::Timestamp,
    turns: Vec<Turn<'a>>,
}

impl<'a> Conversation<'a> {
    pub fn new(conversation: &'a domain::Conversation, turns: &'a [domain::Turn]) -> Self {
        Self {
            id: &conversation.id,
            title: &conversation.title,
            updated_at: conversation.updated_at,
            turns: turns.iter().map(Turn::from).collect(),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct ConversationList<'a> {
    conversations: Vec<ConversationSummary<'a>>,
}

impl<'a> ConversationList<'a> {
    pub fn new(conversations: &'a [domain::Conversation]) -> Self {
        let summaries = conversations.iter().map(ConversationSummary::from);
        Self {
            conversations: summaries.collect(),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct ConversationSummary<'a> {
    id: &'a str,
    title: &'a str,
    #[schema(value_type = String, format = DateTime)]
    updated_at: jiff::Timestamp,
}

impl<'a> From<&'a domain::Conversation> for ConversationSummary<'a> {
    fn from(conversation: &'a domain::Conversation) -> Self {
        Self {
            id: &conversation.id,
            title: &conversation.title,
            updated_at: conversation.updated_at,
        }
    }
}
