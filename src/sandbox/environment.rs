//! Finds the installed Python environment, and the interpreter that it was made from.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use tokio::fs;
use tokio::process::Command;

use super::SandboxError;

pub const REQUIREMENTS: &str = include_str!("python/requirements.txt");
/// This file is written last, and holds the requirements. An interrupted or outdated installation has no match for it.
pub const MARKER: &str = "installed.txt";

const DESCRIBE: &str = "import json, sys, sysconfig
paths = sysconfig.get_paths()
print(json.dumps({'minor_version': sys.version_info[1], 'stdlib': paths['stdlib'], 'platstdlib': paths['platstdlib']}))";

/// What [`DESCRIBE`] prints.
#[derive(Deserialize)]
struct Description {
    minor_version: u32,
    stdlib: PathBuf,
    /// The folder of the standard library's compiled modules.
    platstdlib: PathBuf,
}

#[derive(Debug)]
pub struct Environment {
    pub folder: PathBuf,
    /// The real program, and not a link or a shim that leads to it.
    pub interpreter: PathBuf,
    /// One folder, or two where compiled modules are kept apart.
    pub standard_library: Vec<PathBuf>,
    pub packages: PathBuf,
}

impl Environment {
    pub fn folder_in(cache: &Path) -> PathBuf {
        cache.join("python")
    }

    pub async fn find(cache: &Path) -> Result<Self, SandboxError> {
        let folder = Self::folder_in(cache);
        Self::inspect(&folder)
            .await
            .ok_or(SandboxError::NoEnvironment(folder))
    }

    async fn inspect(folder: &Path) -> Option<Self> {
        let folder = fs::canonicalize(folder).await.ok()?;
        let installed = fs::read_to_string(folder.join(MARKER)).await.ok()?;
        if installed != REQUIREMENTS {
            return None;
        }
        let interpreter = fs::canonicalize(folder.join("bin/python")).await.ok()?;
        let description = describe(&interpreter).await?;

        let mut standard_library = vec![description.stdlib, description.platstdlib];
        standard_library.dedup();
        // This folder is missing if the system's Python has changed version since the installation.
        let packages = format!("lib/python3.{}/site-packages", description.minor_version);
        let packages = fs::canonicalize(folder.join(packages)).await.ok()?;
        Some(Self {
            folder,
            interpreter,
            standard_library,
            packages,
        })
    }
}

async fn describe(interpreter: &Path) -> Option<Description> {
    let mut python = Command::new(interpreter);
    python.args(["-I", "-S", "-c", DESCRIBE]).env_clear();
    let output = python.output().await.ok()?;
    serde_json::from_slice(&output.stdout).ok()
}
