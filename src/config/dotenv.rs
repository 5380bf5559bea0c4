//! Loads the `.env` file of the current folder into the environment.

use std::fs;
use std::path::Path;

use super::SettingsError;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// Variables that are already set keep their values. Call this before starting any thread.
pub fn read_dotenv() -> Result<(), SettingsError> {
    let path = Path::new(".env");
    // A folder of this name is often a Python virtual environment.
    if !path.is_file() {
        return Ok(());
    }
    load(path).map_err(|cause| SettingsError(format!("cannot read .env: {cause}")))
}

fn load(path: &Path) -> Result<(), String> {
    let text = fs::read_to_string(path).map_err(|error| format!("{error}. Save it as UTF-8."))?;
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    if text.contains('\0') {
        return Err("it is not plain text. Save it as UTF-8.".into());
    }
    let lines: Vec<&str> = text
        .lines()
        .filter(|line| !is_blank_setting(line))
        .collect();
    dotenvy::from_read(lines.join("\n").as_bytes()).map_err(|error| explain(error, text))
}

/// A line such as `CAUSETTE_MODEL=`, left from a template, means unset. The flag parser would take it for a value.
fn is_blank_setting(line: &str) -> bool {
    match line.split_once('=') {
        Some((name, value)) => name.starts_with("CAUSETTE_") && value.trim().is_empty(),
        None => false,
    }
}

fn explain(error: dotenvy::Error, file_text: &str) -> String {
    let dotenvy::Error::LineParse(bad_text, _column) = error else {
        return error.to_string();
    };
    // The message gives the line's number and not its text, which may hold a key.
    let bad_line = bad_text.lines().next().unwrap_or_default();
    let number = match file_text.lines().position(|line| line.contains(bad_line)) {
        Some(index) => (index + 1).to_string(),
        None => "?".to_owned(),
    };
    format!("line {number} is not NAME=value. Put quotes around a value that has spaces.")
}
