//! The types that every other module shares. Nothing here does I/O.

mod answer;
mod calculation;
mod caution;
mod change;
mod conversation;
mod event;
mod failure;
mod file_format;
mod filter;
mod given;
pub mod instant;
mod language;
mod month;
mod notes;
mod outside;
mod presentation;
mod principal;
mod readiness;
mod reading;
mod report;
mod row_rules;
mod run;
mod saved;
mod schema;
mod sharing;
mod step;
mod table;
mod team;
pub mod text;
mod turn;
mod upload;
mod usage;
mod warning;

pub use answer::{Answer, Basis, CellRef, Figure, Origin, Privacy};
pub use calculation::{Calculation, Operation};
pub use caution::{Amount, Caution, Check, Doubt, Edge, Keys, Objected, Uncertainty};
pub use change::{CalendarPeriod, Change};
pub use conversation::{Conversation, ConversationKey, is_linked_id, new_linked_id};
pub use event::{Event, NumberedEvent};
pub use failure::{Failure, FailureKind};
pub use file_format::{FileFormat, WorkbookFormat};
pub use filter::{Comparison, DatePart, Filter, Operator};
pub use given::{GivenQuery, Purpose};
pub use language::Language;
pub use month::{MONTHS_IN_YEAR, Month, Months};
pub use notes::{
    BadDefinition, DefinitionFault, DefinitionField, DefinitionKind, Example, FRACTION,
    FiscalStart, GlossaryError, Metric, Notes, Orphan, TableField, Wording, glossary, seen_mark,
};
pub use outside::{DiscreetTurn, ResultOutline};
pub use presentation::{
    ChartKind, Computation, Function, Grain, Heading, NextQuestion, Quantity, Role,
};
pub use principal::{Owner, Principal};
pub use readiness::{Readiness, SetupProblem, SetupStage};
pub use reading::{
    Choices, JudgedRow, LoadProblem, LoadProblemKind, MONTH_COLUMN, ReadAs, Reading, Remark,
    RemarkKind, VALUE_COLUMN,
};
pub use report::{
    Block, BlockContent, DateColumn, Motion, Obstacle, Pinned, Report, RunPeriod, Timing,
};
pub use row_rules::{Clearance, Policy, RowRule, UploadRules, ValueRule};
pub use run::{DataState, Run, RunBlock, RunContent, RunResults, TableState};
pub use saved::{Feedback, Rating, SavedQuestion};
pub use schema::{ColumnSchema, ForeignKey, Schema, TableSchema};
pub use sharing::{Audience, Grant, Held, MAX_NAME_BYTES, ResourceKind, Right};
pub use step::{QueryError, QueryErrorKind, Step, StepKind, Substitution};
pub use table::{Column, Table, Value, cell_number, cell_text, row_bytes, rows_in_utc};
pub use team::{
    ApiToken, Approval, Flag, Flagged, Listed, Person, ReviewPage, Reviewers, Share, Shareable,
    TablePreview,
};
pub use turn::{Activity, Retelling, Status, Turn, TurnPage};
pub use upload::{Changes, EarlierTable, Loss, Sharing, Upload, UploadedFile};
pub use usage::Usage;
pub use warning::{Warning, WarningKind};

/// An identifier that nobody can guess.
pub fn random_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}
