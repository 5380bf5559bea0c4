//! Why a use case was refused or failed.

use bytesize::{ByteSize, MB};

use super::limits::{
    MAX_APPROVALS, MAX_BLOCKS, MAX_FILES, MAX_GRANTS, MAX_NOTES_BYTES, MAX_QUESTION_CHARACTERS,
    MAX_REPORTS, MAX_RULE_VALUES, MAX_RUNS, MAX_SAVED_QUESTIONS, MAX_TEXT_CHARACTERS, MAX_TOKENS,
};
use crate::domain::text::clip;
use crate::domain::{BadDefinition, GlossaryError, LoadProblem, QueryError};
use crate::store::StoreError;

const MAX_QUOTED_BYTES: usize = 600;

pub type Result<T, E = ServiceError> = std::result::Result<T, E>;

/// The name of each variant, in snake case, is its code in the API.
#[derive(Debug, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ServiceError {
    #[error(
        "There is no such conversation, turn, result or saved question. It may have been deleted."
    )]
    NotFound,
    #[error("The text is empty. Write something.")]
    EmptyQuestion,
    #[error("The text is longer than {MAX_QUESTION_CHARACTERS} characters. Shorten it.")]
    #[strum(serialize = "question_too_long")]
    LongQuestion,
    #[error("A question is still being answered in this conversation. Wait for it, or stop it.")]
    #[strum(serialize = "conversation_busy")]
    Busy,
    #[error(
        "This conversation is about other data ({0}). Start Causette on that data, or begin a new conversation."
    )]
    OtherData(String),
    #[error("This turn has no result, so there is nothing to save or to pin.")]
    NothingToSave,
    #[error("{MAX_SAVED_QUESTIONS} questions are saved already. Remove one first.")]
    TooManySaved,
    #[error(
        "Another saved question is worded \"{0}\". Word this one differently, or remove that one."
    )]
    WordingTaken(String),
    /// With what it is now, if it is a text.
    #[error("This was changed elsewhere after the page was opened, so nothing was saved.")]
    ChangedMeanwhile(String),
    #[error("The glossary defines \"{0}\" twice. Keep one of the two lines.")]
    RepeatedTerm(String),
    #[error(
        "The glossary's line \"{0}\" has no =. Add one, or indent the line to continue the one above."
    )]
    TermWithoutMeaning(String),
    #[error(transparent)]
    BadDefinition(#[from] BadDefinition),
    #[error("There is no such report, block or run. It may have been deleted.")]
    NoReport,
    #[error("You have {MAX_REPORTS} reports already. Delete one first.")]
    TooManyReports,
    #[error("A report may have {MAX_BLOCKS} blocks. Remove one, or start another report.")]
    TooManyBlocks,
    #[error("This report has {MAX_RUNS} runs already. Delete some first.")]
    TooManyRuns,
    #[error("The text is longer than {MAX_TEXT_CHARACTERS} characters. Shorten it.")]
    #[strum(serialize = "text_too_long")]
    LongText,
    #[error("This answer is about other data than the report. Pin it to a report on its own data.")]
    OtherReportData,
    #[error("The period must be a month such as 2026-12, a quarter such as 2026-Q3, or a year.")]
    BadPeriod,
    #[error(
        "This change cannot be broken down: its rows have no label in both periods, or its data has changed. Ask the question again."
    )]
    Unexplained,
    #[error("This is shared with you, but not for that. Ask its owner.")]
    Forbidden,
    #[error(
        "Only someone who has signed in by name can do that. The server needs --oidc-issuer or --user-header."
    )]
    NoAccount,
    #[error("There is no such token. It may have been revoked.")]
    NoToken,
    #[error("You have {MAX_TOKENS} tokens already. Revoke one first.")]
    TooManyTokens,
    #[error("Name one person or one group, with the right to read or to edit.")]
    BadGrant,
    #[error("It can be shared with {MAX_GRANTS} people and groups. Share it with a group instead.")]
    TooManyGrants,
    #[error(
        "The data has no table or column \"{0}\" that a rule can be on. Choose one that it lists."
    )]
    UnknownRuleColumn(String),
    #[error("A rule needs at least one value, in plain text. Choose one.")]
    NoRuleValue,
    #[error(
        "The rules of a data set may list {MAX_RULE_VALUES} values. Use a column that has fewer."
    )]
    TooManyRuleValues,
    #[error("{MAX_APPROVALS} questions are approved already. Withdraw one first.")]
    TooManyApprovals,
    #[error("There is no query. Write one.")]
    NoQuery,

    #[error("That is more than {0} questions in a minute (--rate-limit). Wait a little.")]
    RateLimited(u64),
    #[error("Too many questions are being answered (--max-turns). Try again in a moment.")]
    TooBusy,
    #[error("Today's token budget is spent (--daily-tokens). It is renewed at midnight UTC.")]
    BudgetSpent,
    #[error("There were too many attempts from this address. Wait a minute.")]
    TooManyAttempts,
    #[error("The server is stopping. Try again in a moment.")]
    ShuttingDown,
    #[error("The form is incomplete. Reload the page, and send it again.")]
    BadForm,
    #[error("There is no such data set or file. It may have been deleted.")]
    NoDataset,
    #[error("Uploads are turned off on this server (--uploads).")]
    UploadsOff,
    #[error("No file was sent. Send one or more as multipart/form-data.")]
    NoFile,
    #[error("A data set may weigh {} (--max-upload-size). Gzip the file, or send less of it.", readable_size(*.0))]
    UploadTooLarge(u64),
    #[error(
        "The server has no room left for uploads (--max-upload-storage). Delete a data set first."
    )]
    UploadsFull,
    #[error("You have {0} data sets already (--max-uploads). Delete one first.")]
    TooManyUploads(usize),
    #[error("A data set may have {MAX_FILES} files. Remove one, or join them.")]
    TooManyFiles,
    #[error("A data set needs a file. Replace this one, or delete the data set.")]
    LastFile,
    #[error("The notes are longer than {MAX_NOTES_BYTES} bytes. Shorten them.")]
    #[strum(serialize = "notes_too_long")]
    LongNotes,
    #[error(transparent)]
    #[strum(serialize = "unreadable_file")]
    Load(#[from] LoadProblem),
    #[error("The upload could not be stored or read ({0}). Check the disk that holds --state-dir.")]
    #[strum(serialize = "upload_failed")]
    UploadStore(String),
    #[error(transparent)]
    Query(#[from] QueryError),
    #[error("The file could not be written ({0}). Check the server's temporary folder.")]
    #[strum(serialize = "export_failed")]
    Export(String),
    #[error(transparent)]
    #[strum(serialize = "store_failed")]
    Store(#[from] StoreError),
}

impl From<GlossaryError> for ServiceError {
    fn from(error: GlossaryError) -> Self {
        match error {
            GlossaryError::Repeated(term) => Self::RepeatedTerm(term),
            GlossaryError::NoMeaning(line) => Self::TermWithoutMeaning(line),
        }
    }
}

fn readable_size(bytes: u64) -> String {
    ByteSize(bytes).display().si().to_string()
}

impl ServiceError {
    pub(super) fn upload_store(cause: impl ToString) -> Self {
        Self::UploadStore(cause.to_string())
    }

    pub fn code(&self) -> &'static str {
        match self {
            Self::Query(error) => error.code(),
            other => other.into(),
        }
    }

    /// The limit, the name or the cause that a translated message quotes.
    pub fn detail(&self) -> String {
        match self {
            Self::LongQuestion => MAX_QUESTION_CHARACTERS.to_string(),
            Self::OtherData(text)
            | Self::WordingTaken(text)
            | Self::UnknownRuleColumn(text)
            | Self::ChangedMeanwhile(text)
            | Self::RepeatedTerm(text)
            | Self::TermWithoutMeaning(text) => clip(text, MAX_QUOTED_BYTES).into(),
            Self::UploadTooLarge(bytes) => (bytes / MB).to_string(),
            Self::TooManyUploads(count) => count.to_string(),
            Self::RateLimited(limit) => limit.to_string(),
            Self::TooManyFiles => MAX_FILES.to_string(),
            Self::TooManyReports => MAX_REPORTS.to_string(),
            Self::TooManyBlocks => MAX_BLOCKS.to_string(),
            Self::TooManyTokens => MAX_TOKENS.to_string(),
            Self::TooManyGrants => MAX_GRANTS.to_string(),
            Self::TooManyRuleValues => MAX_RULE_VALUES.to_string(),
            Self::TooManyApprovals => MAX_APPROVALS.to_string(),
            Self::TooManyRuns => MAX_RUNS.to_string(),
            Self::LongText => MAX_TEXT_CHARACTERS.to_string(),
            _ => String::new(),
        }
    }
}
