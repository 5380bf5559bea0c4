//! Finds the Ollama program, and installs it if it is missing and an installer is configured.

use std::env;
use std::path::{Path, PathBuf};

use crate::config::Environment;
use crate::domain::{SetupProblem, SetupStage};
use crate::model::local::preparation::{Preparation, run_script};

pub async fn find_or_install(preparation: &Preparation) -> anyhow::Result<PathBuf> {
    let (cache_dir, environment) = (&preparation.cache_dir, &preparation.environment);
    if let Some(program) = find(cache_dir, environment) {
        return Ok(program);
    }
    if let Some(installer) = environment.get("CAUSETTE_OLLAMA_INSTALLER") {
        preparation.report(SetupStage::InstallingOllama);
        let log = cache_dir.join("install-ollama.log");
        if !run_script(installer, &log).await? {
            tracing::warn!("Ollama could not be installed: see {}", log.display());
        }
    }
    find(cache_dir, environment).ok_or_else(|| SetupProblem::NoOllama.into())
}

/// Looks on the `PATH`, and then where the installer puts it.
fn find(cache_dir: &Path, environment: &Environment) -> Option<PathBuf> {
    let search_path = environment.get("PATH").unwrap_or_default();
    let mut folders: Vec<PathBuf> = env::split_paths(search_path).collect();
    folders.push(cache_dir.join("ollama/bin"));
    folders
        .iter()
        .map(|folder| folder.join("ollama"))
        .find(|path| path.is_file())
}
