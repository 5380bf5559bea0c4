//! Turns errors and exceeded limits into a [`LoadProblem`].

use std::io::{self, ErrorKind};

use bytesize::ByteSize;

use super::Result;
use crate::domain::{LoadProblem, LoadProblemKind};

/// DuckDB has no single error for running out of memory.
const OUT_OF_MEMORY_MESSAGES: &[&str] = &[
    "Out of Memory",
    "could not allocate",
    "failed to allocate",
    "failed to pin",
    "bad_alloc",
    "Allocation failure",
];

pub fn is_out_of_memory(message: &str) -> bool {
    OUT_OF_MEMORY_MESSAGES
        .iter()
        .any(|part| message.contains(part))
}

pub fn engine_problem(error: impl ToString) -> LoadProblem {
    let message = error.to_string();
    if is_out_of_memory(&message) {
        LoadProblem::new(LoadProblemKind::OutOfMemory, message)
    } else {
        LoadProblem::new(LoadProblemKind::Engine, message)
    }
}

/// An error that DuckDB gave while it was reading a file, and so is probably the file's fault.
pub fn file_problem(error: duckdb::Error) -> LoadProblem {
    let message = error.to_string();
    let without_our_sql = message.split("\n\nLINE ").next().unwrap_or_default();
    let mut problem = engine_problem(without_our_sql);
    if problem.kind == LoadProblemKind::Engine {
        problem.kind = LoadProblemKind::Damaged;
    }
    problem
}

pub fn io_problem(error: io::Error) -> LoadProblem {
    // Our own readers wrap their problems in an `io::Error`.
    let error = match error.downcast::<LoadProblem>() {
        Ok(problem) => return problem,
        Err(error) => error,
    };
    match error.kind() {
        ErrorKind::InvalidInput | ErrorKind::InvalidData | ErrorKind::UnexpectedEof => {
            damaged(error)
        }
        _ => LoadProblem::new(LoadProblemKind::Unreadable, error),
    }
}

pub fn damaged(error: impl ToString) -> LoadProblem {
    LoadProblem::new(LoadProblemKind::Damaged, error)
}

/// `setting` is written as it is in the notes, such as `header_row = 40`.
pub fn bad_choice(setting: String) -> LoadProblem {
    LoadProblem::new(LoadProblemKind::BadChoice, setting)
}

pub fn too_large(limit: u64) -> LoadProblem {
    LoadProblem::new(
        LoadProblemKind::TooLargeUnpacked,
        ByteSize(limit).display().si(),
    )
}

pub fn check_width(columns: usize, limit: usize) -> Result<()> {
    if columns > limit {
        return Err(LoadProblem::new(LoadProblemKind::TooManyColumns, limit));
    }
    Ok(())
}
