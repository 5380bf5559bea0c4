//! Turns values into text for a given reader. Model output, cells and names are untrusted in every form.

pub mod chart;
pub mod csv;
mod filters;
mod headings;
pub mod json;
pub mod markdown;
pub mod paging;
mod reading;
pub mod saved;
pub mod sql;
mod starters;
pub mod terminal;
pub mod transcript;
mod translator;
pub mod xlsx;

pub use self::translator::Translator;
