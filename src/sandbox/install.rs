//! Creates the Python environment.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tokio::fs;
use tokio::process::Command;

use super::environment::{Environment, MARKER, REQUIREMENTS};
use super::{SandboxError, syscalls};
use crate::domain::text::one_line;

const LOCK_RETRY_INTERVAL: Duration = Duration::from_millis(200);
const SUPPORTED_VERSIONS: &[&str] = &[
    "cpython 3.11",
    "cpython 3.12",
    "cpython 3.13",
    "cpython 3.14",
];
const PRINT_VERSION: &str =
    "import sys; print('%s %d.%d' % (sys.implementation.name, *sys.version_info[:2]))";

/// Makes the environment in `cache` from the `python3` on PATH, unless it is there already, and returns its folder.
pub async fn install(cache: &Path) -> Result<PathBuf, SandboxError> {
    // This fails on a system that has no sandbox, before anything is downloaded.
    syscalls::filter()?;
    fs::create_dir_all(cache)
        .await
        .map_err(SandboxError::file(cache))?;
    let lock_path = cache.join("python.lock");
    let _lock = lock(&lock_path)
        .await
        .map_err(SandboxError::file(&lock_path))?;

    let folder = Environment::folder_in(cache);
    if Environment::find(cache).await.is_ok() {
        return Ok(folder);
    }
    check_python_version().await?;
    eprintln!(
        "Installing pandas, numpy, scipy and statsmodels in {}",
        folder.display()
    );
    create_venv(&folder).await?;
    install_packages(&folder).await?;
    let marker = folder.join(MARKER);
    fs::write(&marker, REQUIREMENTS)
        .await
        .map_err(SandboxError::file(&marker))?;
    Ok(folder)
}

/// Polls, because a blocking wait for the lock could not be cancelled.
async fn lock(path: &Path) -> io::Result<File> {
    let file = File::create(path)?;
    if !try_lock(&file)? {
        eprintln!("Waiting for another installation to end");
        while !try_lock(&file)? {
            tokio::time::sleep(LOCK_RETRY_INTERVAL).await;
        }
    }
    Ok(file)
}

/// Returns whether the lock was taken.
fn try_lock(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

async fn check_python_version() -> Result<(), SandboxError> {
    let cannot_run =
        |cause: String| SandboxError::UnsuitablePython(format!("python3 cannot be run ({cause})."));
    let output = python("python3").args(["-c", PRINT_VERSION]).output().await;
    let output = output.map_err(|error| cannot_run(error.to_string()))?;

    let printed = String::from_utf8_lossy(&output.stdout);
    let version = printed.trim();
    if version.is_empty() {
        return Err(cannot_run(as_one_line(&output.stderr)));
    }
    if !SUPPORTED_VERSIONS.contains(&version) {
        let problem = format!("python3 is {version}.");
        return Err(SandboxError::UnsuitablePython(problem));
    }
    Ok(())
}

async fn create_venv(folder: &Path) -> Result<(), SandboxError> {
    let mut venv = python("python3");
    venv.args(["-m", "venv", "--clear", "--symlinks"]);
    let output = venv.arg(folder).output().await;
    let output = output.map_err(|error| SandboxError::NoVenv(error.to_string()))?;
    if !output.status.success() {
        let printed = [output.stdout, output.stderr].concat();
        return Err(SandboxError::NoVenv(as_one_line(&printed)));
    }
    Ok(())
}

async fn install_packages(folder: &Path) -> Result<(), SandboxError> {
    let mut pip = python(folder.join("bin/python"));
    pip.args(["-m", "pip", "install", "--no-deps"]);
    // Building from source would run a package's own code, and take an hour.
    pip.arg("--only-binary=:all:");
    pip.arg("--disable-pip-version-check");
    pip.args(REQUIREMENTS.lines().filter(|line| !line.starts_with('#')));
    pip.stdout(io::stderr());
    match pip.status().await {
        Ok(status) if status.success() => Ok(()),
        _ => Err(SandboxError::Download),
    }
}

fn as_one_line(output: &[u8]) -> String {
    one_line(&String::from_utf8_lossy(output))
}

/// Runs Python in isolated mode, so that a `venv.py` or `pip.py` in the current folder is not run.
fn python(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    command.arg("-I").stdin(Stdio::null()).kill_on_drop(true);
    command
}
