//! Finds the data files in a folder.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

use super::Result;
use super::problem::io_problem;

const DATA_EXTENSIONS: &[&str] = &[
    "csv", "tsv", "tab", "psv", "txt", "dat", "gz", "json", "jsonl", "ndjson", "parquet", "pq",
    "xlsx", "xlsm", "xlsb", "xls", "ods", "sqlite", "sqlite3", "db", "db3", "duckdb", "ddb",
];
/// Files that belong to another file, and need no mention.
const COMPANION_EXTENSIONS: &[&str] = &[
    "wal",
    "db-wal",
    "db-shm",
    "sqlite-wal",
    "sqlite-shm",
    "toml",
];

/// The size and the date of each data file in some folders, which tell when one is added, changed or removed.
#[derive(Clone, Default, PartialEq)]
pub struct Fingerprint(Vec<(PathBuf, u64, Option<SystemTime>)>);

impl Fingerprint {
    /// The paths that are not folders are ignored.
    pub fn of(paths: &[PathBuf]) -> Self {
        let folders = paths.iter().filter(|path| path.is_dir());
        let files = folders.flat_map(|folder| files(folder).unwrap_or_default());
        let marks = files
            .filter(|path| looks_like_data(path))
            .filter_map(|path| {
                let metadata = path.metadata().ok()?;
                Some((path, metadata.len(), metadata.modified().ok()))
            });
        Self(marks.collect())
    }
}

/// The files of a folder and its subfolders, in the order of their paths. Links to folders are not followed.
pub fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name();
    let mut files = Vec::new();
    for entry in entries.into_iter().filter_entry(|entry| !is_ignored(entry)) {
        let entry = entry.map_err(|error| io_problem(error.into()))?;
        if !entry.file_type().is_dir() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// Nearly any text would load as a table of one column, so in a folder the name must say that it is data.
pub fn looks_like_data(path: &Path) -> bool {
    let name = lower_case_name(path);
    path.is_file() && DATA_EXTENSIONS.contains(&extension(&name)) && !name.starts_with("readme")
}

fn is_ignored(entry: &DirEntry) -> bool {
    let name = lower_case_name(entry.path());
    let is_office_lock = name.starts_with("~$");
    name.starts_with('.') || is_office_lock || COMPANION_EXTENSIONS.contains(&extension(&name))
}

fn lower_case_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

fn extension(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(_, extension)| extension)
}
