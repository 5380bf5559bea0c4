//! Finds the data files in a folder.

use std::path::{Path, PathBuf};

use super::{Result, io_problem};
use crate::domain::text::is_among;

/// Nearly any text would load as a table of one column, so in a folder the name must say that it is data.
const EXTENSIONS: &str = "csv tsv tab psv txt dat gz json jsonl ndjson parquet pq xlsx xlsm xlsb xls ods sqlite sqlite3 db db3 duckdb ddb";
/// What belongs to another file, and needs no mention.
const COMPANIONS: &str = "wal db-wal db-shm sqlite-wal sqlite-shm toml";

/// Each with whether it looks like data, in the order of their paths. Links to folders are not followed.
pub fn files(folder: &Path) -> Result<Vec<(PathBuf, bool)>> {
    let mut entries: Vec<_> = std::fs::read_dir(folder)
        .and_then(Iterator::collect)
        .map_err(io_problem)?;
    entries.sort_by_key(std::fs::DirEntry::file_name);
    let mut found = Vec::new();
    for entry in entries {
        let (path, name) = (
            entry.path(),
            entry.file_name().to_string_lossy().to_lowercase(),
        );
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        if name.starts_with('.') || name.starts_with("~$") || is_among(extension, COMPANIONS) {
            continue;
        } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            found.extend(files(&path)?);
        } else {
            let is_data =
                path.is_file() && is_among(extension, EXTENSIONS) && !name.starts_with("readme");
            found.push((path, is_data));
        }
    }
    Ok(found)
}
