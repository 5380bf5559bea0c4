//! Finds the installed Python environment, and the interpreter that it was made from.

use std::path::{Path, PathBuf};

use tokio::fs;
use tokio::process::Command;

use super::SandboxError;

pub const REQUIREMENTS: &str = include_str!("python/requirements.txt");
/// Written last, and holds the requirements: an interrupted or outdated installation does not match.
pub const MARKER: &str = "installed.txt";

const DESCRIBE: &str = "import json, sys, sysconfig
paths = sysconfig.get_paths()
print(json.dumps([sys.version_info[1], paths['stdlib'], paths['platstdlib']]))";

#[derive(Debug)]
pub struct Environment {
    pub folder: PathBuf,
    /// The real file, past any link or shim.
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
        fs::read_to_string(folder.join(MARKER))
            .await
            .ok()
            .filter(|installed| installed == REQUIREMENTS)?;
        let interpreter = fs::canonicalize(folder.join("bin/python")).await.ok()?;
        let described = Command::new(&interpreter)
            .args(["-I", "-S", "-c", DESCRIBE])
            .env_clear()
            .output()
            .await
            .ok()?;
        let (minor, portable, compiled): (u32, PathBuf, PathBuf) =
            serde_json::from_slice(&described.stdout).ok()?;
        let mut standard_library = vec![portable, compiled];
        standard_library.dedup();
        // Absent once the system's Python has moved on to another version.
        let packages = fs::canonicalize(folder.join(format!("lib/python3.{minor}/site-packages")))
            .await
            .ok()?;
        Some(Self {
            folder,
            interpreter,
            standard_library,
            packages,
        })
    }
}
