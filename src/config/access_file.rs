//! The file that `--access` names: the administrators, and the row rules of the server's own data.

use std::fs;
use std::path::Path;

use serde::Deserialize;

use super::SettingsError;
use crate::domain::{Audience, RowRule};

const FORMAT_VERSION: i64 = 1;

/// A misspelled key is refused, since ignoring it could leave a table open.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AccessFile {
    version: Option<i64>,
    pub admins: Vec<Audience>,
    pub rows: Vec<RowRule>,
}

impl AccessFile {
    pub fn read(path: &Path) -> Result<Self, SettingsError> {
        let text = fs::read_to_string(path)
            .map_err(|error| format!("{error}. Give a TOML file, saved as UTF-8."));
        text.and_then(|text| Self::parse(&text)).map_err(|cause| {
            SettingsError(format!("cannot read --access {}: {cause}", path.display()))
        })
    }

    fn parse(text: &str) -> Result<Self, String> {
        // The version is checked first, because a newer file would otherwise fail on its first unknown key.
        let table: toml::Table = toml::from_str(text).map_err(|error| error.to_string())?;
        match table.get("version").and_then(toml::Value::as_integer) {
            Some(FORMAT_VERSION) => toml::from_str(text).map_err(|error| error.to_string()),
            Some(version) if version > FORMAT_VERSION => Err(format!(
                "it has version {version} and this Causette reads {FORMAT_VERSION}: upgrade Causette"
            )),
            _ => Err(format!(
                "it must start with the line: version = {FORMAT_VERSION}"
            )),
        }
    }
}
