//! Tells a file's format from its content.

use encoding_rs::{UTF_16BE, UTF_16LE};
use serde::de::IgnoredAny;

use super::Result;
use super::input::Input;
use super::problem::damaged;
use super::text::TextFile;
use super::workbook::Container;
use crate::domain::LoadProblemKind;

const HEAD_BYTES: usize = 4096;
/// Text has at most one control character in this many bytes.
const BYTES_PER_CONTROL: usize = 50;
const ESCAPE: char = '\x1b';
const MARKUP_TAGS: &[&str] = &["<?xml", "<!doctype", "<html", "<table", "<meta", "<head"];

#[derive(Clone, Copy)]
pub enum BinaryFormat {
    Parquet,
    Workbook(Container),
    Sqlite,
    Duckdb,
}

#[derive(Clone, Copy)]
pub enum TextFormat {
    Delimited,
    Json,
}

/// `None` if the file has no known signature, and so may be text.
pub fn of_binary(input: &Input) -> Result<Option<BinaryFormat>> {
    let start = &input.start;
    let format = if start.starts_with(b"PAR1") {
        BinaryFormat::Parquet
    } else if start.starts_with(b"PK\x03\x04") {
        BinaryFormat::Workbook(Container::Zip)
    } else if start.starts_with(b"\xd0\xcf\x11\xe0") {
        BinaryFormat::Workbook(Container::Compound)
    } else if start.starts_with(b"SQLite format 3\0") {
        BinaryFormat::Sqlite
    } else if is_duckdb(start) {
        BinaryFormat::Duckdb
    } else {
        return Ok(None);
    };
    // The readers of these formats open the file themselves, and do not unpack it.
    if input.is_gzipped {
        return Err(LoadProblemKind::UnknownFormat.into());
    }
    Ok(Some(format))
}

/// The signature follows a checksum. Then comes a 64-bit version, whose upper half is zero, as text never is.
fn is_duckdb(start: &[u8]) -> bool {
    start.get(8..12) == Some(b"DUCK") && start.get(16..20) == Some(&[0; 4])
}

pub fn of_text(file: &TextFile, name: &str) -> Result<TextFormat> {
    let head = file.head(HEAD_BYTES)?;
    let text = head.trim_start();
    let name = name.to_lowercase();
    if text.is_empty() && head.len() < HEAD_BYTES {
        return Err(LoadProblemKind::Empty.into());
    }
    if text.starts_with("%PDF") {
        return Err(LoadProblemKind::UnknownFormat.into());
    }
    if has_many_controls(&head) || has_nuls_between_letters(file) {
        return Err(LoadProblemKind::NotText.into());
    }
    if is_markup(text) {
        return Err(LoadProblemKind::Markup.into());
    }
    if name.ends_with(".json") && text.starts_with(['/', '`', '#']) {
        return Err(damaged("JSON begins with { or [, and has no comments"));
    }
    if is_json(text, &name) {
        Ok(TextFormat::Json)
    } else {
        Ok(TextFormat::Delimited)
    }
}

fn has_many_controls(head: &str) -> bool {
    let is_control =
        |letter: char| letter.is_ascii_control() && !letter.is_whitespace() && letter != ESCAPE;
    head.matches(is_control).count() * BYTES_PER_CONTROL > head.len()
}

/// Runs of NULs are padding, and are dropped. Dropping the lone NULs of UTF-16 that is read in another encoding
/// would give text that looks right and is not.
fn has_nuls_between_letters(file: &TextFile) -> bool {
    if [UTF_16LE, UTF_16BE].contains(&file.encoding) {
        return false;
    }
    let start = &file.input.start;
    let lone_nuls = start
        .windows(3)
        .filter(|bytes| matches!(bytes, [1..=255, 0, 1..=255]));
    lone_nuls.count() > start.len() / 4
}

fn is_markup(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    MARKUP_TAGS.iter().any(|tag| text.starts_with(tag))
}

/// The first character is not enough, because a header such as `[id];[nom]` begins as JSON does.
fn is_json(text: &str, lower_case_name: &str) -> bool {
    if !text.starts_with(['{', '[']) {
        return false;
    }
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let is_well_formed = match values.next() {
        Some(Ok(_)) => true,
        // The text is only the beginning of the file.
        Some(Err(error)) => error.is_eof(),
        None => false,
    };
    is_well_formed || text.starts_with("{\"") || lower_case_name.contains("json")
}
