//! Loads files into DuckDB, before it is locked. Nothing is left out or guessed without a remark that says so.

mod cell;
mod delimited;
mod folder;
mod format;
mod grid;
mod input;
mod loader;
mod naming;
mod native;
mod problem;
mod spellings;
mod sqlite;
mod stack;
#[cfg(test)]
mod tests;
mod text;
mod workbook;
mod writer;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::folder::Fingerprint;
pub use self::loader::load;
pub use self::naming::table_for_file;
pub use self::problem::{engine_problem, is_out_of_memory};
use crate::domain::{Choices, EarlierTable, LoadProblem};

type Result<T> = std::result::Result<T, LoadProblem>;

/// As many columns as a sheet of Excel has.
const DEFAULT_MAX_COLUMNS: usize = 16_384;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LoadRequest {
    /// With no files, the built-in weather table is loaded.
    pub files: Vec<DataFile>,
    /// The only tables to load. If it is empty, all are loaded.
    pub tables: Vec<String>,
    /// By table name, in lower case.
    pub choices: BTreeMap<String, Choices>,
    pub memory_limit: Option<u64>,
    pub limits: Limits,
    /// Whether it gives way to other work.
    pub is_in_background: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataFile {
    pub path: PathBuf,
    /// The name that the person knows the file by.
    pub name: String,
    /// The name of its table, unless its tables have names of their own.
    pub table: String,
    /// Whether the first sheet of a workbook is called `table` too, if no sheet matches an earlier table.
    pub names_its_sheet: bool,
    pub earlier_tables: Vec<EarlierTable>,
    /// The encoding that is on record for the file, which replaces the guess. [`Choices::encoding`] outranks it.
    pub encoding: Option<String>,
    /// Whether its columns keep the names and types that the first release gave them.
    pub keeps_first_columns: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub max_unpacked_bytes: u64,
    pub max_columns: usize,
    /// DuckDB runs what its own files hold as trusted code.
    pub allows_duckdb: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub file: String,
    pub percent: u8,
}

pub type OnProgress = Arc<dyn Fn(Progress) + Send + Sync>;

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_unpacked_bytes: u64::MAX,
            max_columns: DEFAULT_MAX_COLUMNS,
            allows_duckdb: true,
        }
    }
}

impl DataFile {
    pub fn at(path: PathBuf) -> Self {
        let name = path.file_name().unwrap_or(path.as_os_str());
        let name = name.to_string_lossy().into_owned();
        Self {
            table: table_for_file(&name),
            name,
            path,
            names_its_sheet: false,
            earlier_tables: Vec::new(),
            encoding: None,
            keeps_first_columns: false,
        }
    }
}
