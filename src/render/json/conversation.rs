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

// A conversation may be far larger than the memory, so it is written a turn at a time.
impl Conversation<'_> {
    /// The JSON that comes before the items of `turns`, and that which comes after.
    pub fn around_turns(conversation: &domain::Conversation) -> (String, String) {
        const END: &str = "]}";
        let without_turns = Conversation {
            id: &conversation.id,
            title: &conversation.title,
            updated_at: conversation.updated_at,
            turns: Vec::new(),
        };
        (
            to_json(&without_turns).trim_end_matches(END).into(),
            END.into(),
        )
    }

    pub fn turn_item(position: usize, turn: &domain::Turn) -> String {
        let separator = if position == 0 { "" } else { "," };
        separator.to_owned() + &to_json(&Turn::from(turn))
    }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("these types have only text for keys")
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
