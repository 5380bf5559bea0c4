//! Finds the Ollama program, and installs it if it is missing and an installer is configured.

use std::env;
use std::path::{Path, PathBuf};

use super::OnStage;
use super::tether::TetheredProcess;
use crate::config::Environment;
use crate::domain::{SetupProblem, SetupStage};

pub async fn find_or_install(
    cache_dir: &Path,
    environment: &Environment,
    on_stage: OnStage<'_>,
) -> anyhow::Result<PathBuf> {
    if let Some(program) = find(cache_dir, environment) {
        return Ok(program);
    }
    if let Some(installer) = environment.get("CAUSETTE_OLLAMA_INSTALLER") {
        on_stage(SetupStage::InstallingOllama);
        run_installer(Path::new(installer), cache_dir).await?;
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

async fn run_installer(installer: &Path, cache_dir: &Path) -> anyhow::Result<()> {
    let log = cache_dir.join("install-ollama.log");
    let mut process = TetheredProcess::spawn(TetheredProcess::command(installer), &log)?;
    if !process.wait().await?.success() {
        tracing::warn!("Ollama could not be installed: see {}", log.display());
    }
    Ok(())
}
