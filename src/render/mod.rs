//! Turns values into text for a given reader.
//!
//! A model's output, cells and names are untrusted, so each format here escapes them.

mod cautions;
pub mod chart;
mod columns;
mod computation;
pub mod csv;
pub mod field;
mod file_names;
mod filters;
pub mod json;
pub mod markdown;
mod next_questions;
mod notice;
pub mod paging;
mod reading;
mod report;
pub mod saved;
mod scope;
mod setup;
mod source_rows;
pub mod sql;
mod starters;
mod team;
pub mod terminal;
mod title;
pub mod transcript;
mod translator;
mod turn;
pub mod workbook;
pub mod xlsx;

pub use self::notice::Notice;
pub use self::translator::Translator;
