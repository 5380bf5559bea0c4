//! Turns the text and numbers that both backends store back into Causette's types.

use jiff::Timestamp;
use serde_json::Value;

use super::documents::{Document, DocumentKind, StoredDocument};
use super::{Result, StoreError};
use crate::domain::text::folded_words;
use crate::domain::{Status, Step, StepKind, Turn};

/// Steps that were stored in format 1 have no `kind`. Those of these tools are lookups.
const FORMAT_1_LOOKUP_TOOLS: &[&str] = &["list_tables", "describe_tables"];

/// A stored turn. Its steps are stored apart.
pub struct TurnRecord<'a> {
    pub body: &'a str,
    pub feedback: Option<&'a str>,
    pub holds_lease: bool,
}

impl TurnRecord<'_> {
    pub fn parse(self) -> serde_json::Result<Turn> {
        let mut turn: Turn = serde_json::from_str(self.body)?;
        turn.feedback = self.feedback.map(serde_json::from_str).transpose()?;
        // The body is not rewritten when its lease expires, so it still says that the turn is running.
        if turn.is_running() && !self.holds_lease {
            turn.end(Status::Interrupted, None);
            turn.last_event += 1;
        }
        Ok(turn)
    }
}

/// Adds what a step's own JSON lacks: its table, if that was read, and the kind of an old lookup.
pub fn complete_step(mut step: Step, table: Option<&str>) -> serde_json::Result<Step> {
    if let Some(table) = table {
        step.table = serde_json::from_str(table)?;
    }
    if FORMAT_1_LOOKUP_TOOLS.contains(&step.tool.as_str()) {
        step.kind = StepKind::Lookup;
    }
    Ok(step)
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
