//! Turns values into text for a given reader.
//!
//! A model's output, cells and names are untrusted, so each format here escapes them.

mod cautions;
pub mod chart;
mod columns;
pub mod csv;
mod filters;
pub mod json;
pub mod markdown;
pub mod paging;
mod reading;
pub mod saved;
mod scope;
mod setup;
pub mod sql;
mod starters;
pub mod terminal;
pub mod transcript;
mod translator;
mod turn;
pub mod xlsx;

pub use self::translator::Translator;
