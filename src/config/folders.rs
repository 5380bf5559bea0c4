//! The folders in which Causette keeps its files.

use std::path::PathBuf;

use etcetera::BaseStrategy;
use etcetera::base_strategy::{choose_base_strategy, choose_native_strategy};

use super::SettingsError;

const FOLDER_NAME: &str = "causette";

/// Where conversations and uploads are kept by default, which is the platform's own data folder.
pub fn default_state_dir() -> Result<PathBuf, SettingsError> {
    let folders = choose_native_strategy().map_err(|_| {
        SettingsError("there is no home folder to keep conversations in: set --state-dir".into())
    })?;
    Ok(folders.data_dir().join(FOLDER_NAME))
}

/// Where downloads go. This is the XDG cache folder on every platform, because the scripts use it too.
pub fn cache_dir() -> Result<PathBuf, SettingsError> {
    let folders = choose_base_strategy().map_err(|_| {
        SettingsError("there is no home folder to keep a local model in: set HOME".into())
    })?;
    Ok(folders.cache_dir().join(FOLDER_NAME))
}
