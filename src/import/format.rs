//! Tells a file's format from its content.

use std::io::Read;

use serde::de::IgnoredAny;

use super::text::TextFile;
use super::{Result, io_problem};
use crate::domain::{LoadProblem, LoadProblemKind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Delimited,
    Json,
    Parquet,
    /// xlsx, xlsb or ods.
    Zipped,
    /// xls, or an xlsx that has a password.
    Compound,
    Sqlite,
    Duckdb,
}

pub fn of(file: &TextFile, name: &str) -> Result<Format> {
    let mut start = Vec::new();
    file.bytes()
        .and_then(|bytes| bytes.take(4096).read_to_end(&mut start))
        .map_err(io_problem)?;
    let binary = match &start[..] {
        [b'P', b'A', b'R', b'1', ..] => Some(Format::Parquet),
        [b'P', b'K', 3, 4, ..] => Some(Format::Zipped),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => Some(Format::Compound),
        _ if start.starts_with(b"SQLite format 3\0") => Some(Format::Sqlite),
        _ if start.get(8..12) == Some(b"DUCK") && start.get(16..20) == Some(&[0; 4]) => {
            Some(Format::Duckdb)
        }
        _ => None,
    };
    let refused = |kind| Err(LoadProblem::new(kind, ""));
    if let Some(format) = binary {
        return if file.is_gzipped {
            refused(LoadProblemKind::UnknownFormat)
        } else {
            Ok(format)
        };
    }
    let head = file.head(4096)?;
    let text = head.trim_start();
    let controls = head
        .chars()
        .filter(|letter| letter.is_ascii_control() && !letter.is_whitespace() && *letter != '\x1b')
        .count();
    let is_tag = |tag: &&str| {
        text.get(..tag.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(tag))
    };
    if text.is_empty() && head.len() < 4096 {
        refused(LoadProblemKind::Empty)
    } else if text.starts_with("%PDF") || controls * 50 > head.len() {
        refused(LoadProblemKind::UnknownFormat)
    } else if ["<?xml", "<!doctype", "<html", "<table", "<meta", "<head"]
        .iter()
        .any(is_tag)
    {
        refused(LoadProblemKind::Markup)
    } else if name.to_lowercase().ends_with(".json") && text.starts_with(['/', '`', '#']) {
        Err(LoadProblem::new(
            LoadProblemKind::Damaged,
            "JSON begins with { or [, and has no comments",
        ))
    } else {
        Ok(if is_json(text, name) {
            Format::Json
        } else {
            Format::Delimited
        })
    }
}

/// A header such as `[id];[nom]` begins as JSON does.
fn is_json(text: &str, name: &str) -> bool {
    let first = serde_json::Deserializer::from_str(text)
        .into_iter::<IgnoredAny>()
        .next();
    let is_well_formed =
        first.is_some_and(|value| value.map_or_else(|error| error.is_eof(), |_| true));
    text.starts_with(['{', '['])
        && (is_well_formed || text.starts_with("{\"") || name.to_lowercase().contains("json"))
}
