//! Turns the text and numbers that both backends store back into Causette's types.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use super::documents::{Document, DocumentKind, StoredDocument};
use super::{Result, StoreError};
use crate::domain::text::folded_words;
use crate::domain::{Status, Step, StepKind, Table, Turn};
use crate::scheduling::{off_workers, sized};

/// Steps that were stored in format 1 have no `kind`. Those of these tools are lookups.
const FORMAT_1_LOOKUP_TOOLS: &[&str] = &["list_tables", "describe_tables"];

/// A stored turn, as JSON that is parsed once the store is free for others.
pub struct TurnRecord {
    pub body: String,
    pub feedback: Option<String>,
    pub holds_lease: bool,
    /// An array.
    pub steps: String,
    /// One for each step.
    pub tables: Vec<TableRecord>,
}

pub struct TableRecord {
    pub bytes: usize,
    /// `None` if it was left unread.
    pub json: Option<String>,
}

impl TurnRecord {
    /// Takes the latest first, and returns the oldest first.
    pub async fn parse_all(records: Vec<Self>) -> serde_json::Result<Vec<Turn>> {
        let is_one = records.len() <= 1;
        let parse = move || records.into_iter().rev().map(Self::parse).collect();
        if is_one {
            parse()
        } else {
            off_workers(parse).await
        }
    }

    fn parse(self) -> serde_json::Result<Turn> {
        let mut turn: Turn = serde_json::from_str(&self.body)?;
        turn.feedback = self
            .feedback
            .as_deref()
            .map(serde_json::from_str)
            .transpose()?;
        // The body is not rewritten when its lease expires, so it still says that the turn is running.
        if turn.is_running() && !self.holds_lease {
            turn.end(Status::Interrupted, None);
            turn.last_event += 1;
        }
        let steps: Vec<Step> = serde_json::from_str(&self.steps)?;
        for (mut step, table) in steps.into_iter().zip(self.tables) {
            match table.json {
                Some(json) => step.table = serde_json::from_str(&json)?,
                None => step.unread_bytes = Some(table.bytes),
            }
            if FORMAT_1_LOOKUP_TOOLS.contains(&step.tool.as_str()) {
                step.kind = StepKind::Lookup;
            }
            turn.steps.push(Arc::new(step));
        }
        Ok(turn)
    }
}

/// The JSON of the table of each step.
pub async fn tables_json(steps: &[Arc<Step>]) -> Result<Vec<String>> {
    let bytes = steps.iter().map(|step| step.table.bytes()).sum();
    let steps = steps.to_vec();
    sized(bytes, move || {
        steps.iter().map(|step| to_json(&step.table)).collect()
    })
    .await
}

pub fn parse_table(json: &str) -> Result<Table> {
    serde_json::from_str(json).map_err(|error| {
        StoreError(format!(
            "a stored table is unreadable ({error}): delete its conversation"
        ))
    })
}

pub fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value)
        .map_err(|error| StoreError(format!("the turn cannot be stored: {error}")))
}

pub struct DocumentRecord {
    pub id: String,
    pub owner: String,
    pub scope: String,
    pub version: String,
    pub body: String,
}

impl DocumentRecord {
    pub fn parse(self, kind: DocumentKind) -> Result<StoredDocument> {
        let unreadable = |error: serde_json::Error| {
            StoreError(format!(
                "the stored {} {} is unreadable ({error}): restore the store from a backup",
                kind.as_str(),
                self.id
            ))
        };
        let owner = serde_json::from_value(Value::String(self.owner)).map_err(unreadable)?;
        let body = serde_json::from_str(&self.body).map_err(unreadable)?;
        Ok(StoredDocument {
            document: Document {
                kind,
                id: self.id,
                owner,
                scope: self.scope,
                body,
            },
            version: self.version.into(),
        })
    }
}

/// Times are stored as microseconds since 1970.
pub fn timestamp(microseconds: i64) -> Timestamp {
    Timestamp::from_microsecond(microseconds).unwrap_or_default()
}

/// The words of a text as search compares them: in lower case, without accents, and separated by spaces.
pub fn search_words(text: &str) -> String {
    folded_words(text).join(" ")
}
