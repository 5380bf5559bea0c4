//! Where the engine keeps the state of each prompt's stable start. A state holds stored values, so each data set has
//! a folder of its own for each policy, which goes when the data does.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::config;

/// A state takes about 100 MB.
pub const MAX_BYTES: u64 = 2 * 1024 * 1024 * 1024;

pub fn root(cache_dir: &Path) -> PathBuf {
    cache_dir.join("prompts")
}

/// `policy` is empty for those who see every row.
pub fn folder_name(dataset: &str, policy: &str) -> String {
    format!("{:x}{policy}", Sha256::digest(dataset))
}

/// Deletes what the local model has kept of a data set, whichever model is in use now.
pub async fn forget_prompts(dataset: &str) {
    let Ok(cache_dir) = config::cache_dir() else {
        return;
    };
    let Ok(mut entries) = tokio::fs::read_dir(root(&cache_dir)).await else {
        return;
    };
    let prefix = folder_name(dataset, "");
    while let Ok(Some(entry)) = entries.next_entry().await {
        let folder = entry.path();
        if entry.file_name().to_string_lossy().starts_with(&prefix)
            && let Err(error) = tokio::fs::remove_dir_all(&folder).await
            && folder.exists()
        {
            tracing::warn!("{} could not be deleted: {error}", folder.display());
        }
    }
}
