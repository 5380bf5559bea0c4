//! Loads files into DuckDB, before it is locked. Nothing is left out or guessed without a remark that says so.

mod cell;
mod delimited;
mod folder;
mod format;
mod grid;
mod loader;
mod naming;
mod native;
mod package;
mod sheet;
mod sqlite;
#[cfg(test)]
mod tests;
mod text;
mod workbook;
mod writer;

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use self::loader::load;
pub use self::naming::table_for_file;
use crate::domain::{Choices, LoadProblem, LoadProblemKind};

type Result<T> = std::result::Result<T, LoadProblem>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LoadRequest {
    /// None stands for the weather table.
    pub files: Vec<DataFile>,
    /// The only tables to load; none stands for all.
    pub tables: Vec<String>,
    /// By table name, in lower case.
    pub choices: BTreeMap<String, Choices>,
    pub memory_limit: Option<u64>,
    pub limits: Limits,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataFile {
    pub path: PathBuf,
    /// What the person calls it.
    pub name: String,
    /// What its table is called, unless its tables have names of their own.
    pub table: String,
    /// Whether that goes for the first sheet of a workbook too.
    pub names_its_sheet: bool,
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

pub type OnProgress = std::sync::Arc<dyn Fn(Progress) + Send + Sync>;

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_unpacked_bytes: u64::MAX,
            max_columns: 16_384,
            allows_duckdb: true,
        }
    }
}

impl DataFile {
    pub fn at(path: PathBuf) -> Self {
        let name = path
            .file_name()
            .unwrap_or(path.as_os_str())
            .to_string_lossy()
            .into_owned();
        Self {
            table: table_for_file(&name),
            name,
            path,
            names_its_sheet: false,
        }
    }
}

pub fn is_out_of_memory(message: &str) -> bool {
    [
        "Out of Memory",
        "could not allocate",
        "failed to allocate",
        "failed to pin",
        "bad_alloc",
        "Allocation failure",
    ]
    .iter()
    .any(|sign| message.contains(sign))
}

pub fn engine_problem(error: impl ToString) -> LoadProblem {
    let message = error.to_string();
    LoadProblem::new(
        if is_out_of_memory(&message) {
            LoadProblemKind::OutOfMemory
        } else {
            LoadProblemKind::Engine
        },
        message,
    )
}

/// An error of DuckDB's while it reads a file.
fn file_problem(error: duckdb::Error) -> LoadProblem {
    let problem = engine_problem(
        error
            .to_string()
            .split("\n\nLINE ")
            .next()
            .unwrap_or_default(),
    );
    if problem.kind == LoadProblemKind::Engine {
        damaged(problem.detail)
    } else {
        problem
    }
}

fn damaged(error: impl ToString) -> LoadProblem {
    LoadProblem::new(LoadProblemKind::Damaged, error)
}

fn too_large(limit: u64) -> LoadProblem {
    LoadProblem::new(
        LoadProblemKind::TooLargeUnpacked,
        bytesize::ByteSize(limit).display().si(),
    )
}

fn io_problem(error: io::Error) -> LoadProblem {
    error
        .downcast::<LoadProblem>()
        .unwrap_or_else(|error| match error.kind() {
            io::ErrorKind::InvalidInput
            | io::ErrorKind::InvalidData
            | io::ErrorKind::UnexpectedEof => damaged(error),
            _ => LoadProblem::new(LoadProblemKind::Unreadable, error),
        })
}
