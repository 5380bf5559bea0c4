//! The reasons why a turn can fail.

use serde::{Deserialize, Serialize};

/// Why a turn has no answer. The sentence that the person reads is chosen later, in their language.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    /// The technical cause and its remedy, in English. A provider's own words come after the first `: `.
    pub detail: String,
}

impl Failure {
    pub fn new(kind: FailureKind, detail: impl Into<String>) -> Self {
        Self {
            kind,
            detail: detail.into(),
        }
    }

    /// The detail without the provider's words, which may repeat the prompt.
    pub fn headline(&self) -> &str {
        self.detail.split(": ").next().unwrap_or_default()
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::EnumIter,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FailureKind {
    /// The local model could not be set up.
    NoModel,
    ProviderDown,
    ProviderBusy,
    ProviderTimeout,
    WrongKey,
    RequestRejected,
    ContextOverflow,
    ContentFiltered,
    OutputLimit,
    /// The model kept sending replies that were neither an answer nor a valid call.
    ModelConfused,
    /// The model insisted on figures, and no query had succeeded.
    AnswerWithheld,
    /// The query came with the question and failed, so there was no model to correct it.
    QueryFailed,
    Internal,
}

impl FailureKind {
    /// Whether it can go away with no change to the question or to the settings.
    pub fn may_pass(self) -> bool {
        !matches!(
            self,
            Self::WrongKey
                | Self::RequestRejected
                | Self::ContextOverflow
                | Self::ContentFiltered
                | Self::OutputLimit
                | Self::QueryFailed
        )
    }

    pub fn code(self) -> &'static str {
        self.into()
    }
}
