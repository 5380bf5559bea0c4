//! Something that the operator should know about a data set, and that does not stop it from being used.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Warning {
    pub kind: WarningKind,
    /// For the operator, in English, with its cause and its remedy.
    pub message: String,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::EnumIter,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum WarningKind {
    CouldWrite,
    NotEncrypted,
    UnlistedSchemas,
    NoSamples,
    /// The files have changed, and cannot be read.
    Outdated,
    /// The notes describe something that the data lacks.
    OrphanedNotes,
    /// A metric, a join or a formula of the glossary does not fit the data.
    BadDefinition,
    /// A table seems to lack a row rule, or the rules no longer fit the data.
    RowRules,
}

impl WarningKind {
    pub fn saying(self, message: impl Into<String>) -> Warning {
        Warning {
            kind: self,
            message: message.into(),
        }
    }
}
