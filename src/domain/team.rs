//! What is kept about the people of a team and their work together. What serialises is stored in that form.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::{GivenQuery, Grant, Owner, SavedQuestion, TableSchema, Turn, UploadRules};

/// A named person, as they were at their last visit. Their tokens and their reports' scheduled runs go by it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Person {
    pub groups: Vec<String>,
    pub last_visit: Date,
    /// The spellings of their name, with capitals, whose uploads have been given to them.
    pub spellings: Vec<String>,
}

/// The token itself is never stored. Its digest is the id of this record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ApiToken {
    pub name: String,
    pub created_at: Timestamp,
}

/// Who an upload, a report or a conversation is shared with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Share {
    pub grants: Vec<Grant>,
    /// Only an upload has any.
    pub row_rules: UploadRules,
}

/// Something that its owner can share.
pub struct Shareable {
    pub title: String,
    /// The upload that it is, or is about.
    pub upload_id: Option<String>,
    pub share: Share,
}

/// A table, as some audience gets it.
pub struct TablePreview {
    pub name: String,
    pub whole_rows: Option<u64>,
    /// `None` if it is closed to them.
    pub seen: Option<TableSchema>,
}

/// Points at a turn that awaits review. It copies nothing, so deleting the conversation leaves nothing of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Flag {
    pub conversation_id: String,
    pub is_marked_wrong: bool,
    /// The administrators could open its data set when it was asked.
    pub is_for_admins: bool,
}

/// A turn that awaits review.
#[derive(Clone)]
pub struct Flagged {
    pub dataset_id: String,
    pub asker: Owner,
    /// Its large tables are unread.
    pub turn: Turn,
}

/// A part of the turns that await review.
pub struct ReviewPage {
    pub flagged: Vec<Flagged>,
    /// Where the next page starts, if there is one.
    pub next_offset: Option<usize>,
}

/// Who may come to read a question that is asked on a data set.
#[derive(Default)]
pub struct Reviewers {
    /// The data set's owner, unless that is the asker.
    pub owner: Option<Owner>,
    pub has_admins: bool,
}

/// A question whose queries a reviewer has vouched for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Approval {
    pub question: String,
    pub queries: Vec<String>,
    pub approved_by: Owner,
    pub approved_on: Date,
}

/// A record, with the id that it is stored under.
#[derive(Clone, Debug)]
pub struct Listed<T> {
    pub id: String,
    pub record: T,
}

impl From<Listed<Approval>> for SavedQuestion {
    fn from(Listed { id, record }: Listed<Approval>) -> Self {
        Self {
            id,
            question: record.question,
            queries: record.queries.into_iter().map(GivenQuery::from).collect(),
        }
    }
}
