//! Reads and writes SQL text. Nothing here does I/O.

pub mod analysis;
pub mod constants;
pub mod definitions;
mod dialect;
mod duckdb;
pub mod masking;
pub mod nested_types;
pub mod periods;
pub mod prose;
mod reserved_words;
pub mod statement;
pub mod tree;

pub use self::dialect::{CaseFolding, DatePartSyntax, Dialect};
pub use self::duckdb::DUCKDB;
