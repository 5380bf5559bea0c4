//! The fixed limits that error messages quote.

pub const MAX_QUESTION_CHARACTERS: usize = 4000;
/// For one person and one data set.
pub const MAX_SAVED_QUESTIONS: usize = 200;
/// In one upload.
pub const MAX_FILES: usize = 50;
/// For an upload's notes, measured as JSON.
pub const MAX_NOTES_BYTES: usize = 200_000;
/// For one person.
pub const MAX_REPORTS: usize = 100;
/// In one report.
pub const MAX_BLOCKS: usize = 50;
pub const MAX_RUNS: usize = 1000;
/// In the text of a block.
pub const MAX_TEXT_CHARACTERS: usize = 10_000;

/// For one person.
pub const MAX_TOKENS: usize = 20;
/// On one upload, report or conversation.
pub const MAX_GRANTS: usize = 200;
/// In all the row rules of an upload.
pub const MAX_RULE_VALUES: usize = 5000;
/// For one data set.
pub const MAX_APPROVALS: usize = 1000;
