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

const SUPPORTED_VERSIONS: [&str; 4] = [
    "cpython 3.11",
    "cpython 3.12",
    "cpython 3.13",
    "cpython 3.14",
];
const PRINT_VERSION: &str =
    "import sys; print('%s %d.%d' % (sys.implementation.name, *sys.version_info[:2]))";

/// Makes the environment in `cache` from the `python3` on PATH, unless it is there already, and returns its folder.
pub async fn install(cache: &Path) -> Result<PathBuf, SandboxError> {
    // Spares a download on a system that could not use it.
    syscalls::filter()?;
    fs::create_dir_all(cache)
        .await
        .map_err(SandboxError::file(cache))?;
    let lock_path = cache.join("python.lock");
    let _lock = lock(&lock_path)
        .await
        .map_err(SandboxError::file(&lock_path))?;
    let folder = Environment::folder_in(cache);
    if Environment::find(cache).await.is_err() {
        check_python().await?;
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
    }
    Ok(folder)
}

async fn lock(path: &Path) -> io::Result<File> {
    let file = File::create(path)?;
    let mut is_first_try = true;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if is_first_try => {
                eprintln!("Waiting for another installation to end")
            }
            Err(TryLockError::WouldBlock) => {}
        }
        is_first_try = false;
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
}

async fn check_python() -> Result<(), SandboxError> {
    let cannot_run =
        |cause: String| SandboxError::UnsuitablePython(format!("python3 cannot be run ({cause})."));
    let output = python("python3").args(["-c", PRINT_VERSION]).output().await;
    let output = output.map_err(|error| cannot_run(error.to_string()))?;
    match String::from_utf8_lossy(&output.stdout).trim() {
        "" => Err(cannot_run(one_line(&String::from_utf8_lossy(
            &output.stderr,
        )))),
        version if SUPPORTED_VERSIONS.contains(&version) => Ok(()),
        version => Err(SandboxError::UnsuitablePython(format!(
            "python3 is {version}."
        ))),
    }
}

async fn create_venv(folder: &Path) -> Result<(), SandboxError> {
    let output = python("python3")
        .args(["-m", "venv", "--clear", "--symlinks"])
        .arg(folder)
        .output()
        .await;
    let output = output.map_err(|error| SandboxError::NoVenv(error.to_string()))?;
    if output.status.success() {
        return Ok(());
    }
    Err(SandboxError::NoVenv(one_line(&String::from_utf8_lossy(
        &[output.stdout, output.stderr].concat(),
    ))))
}

async fn install_packages(folder: &Path) -> Result<(), SandboxError> {
    let mut pip = python(folder.join("bin/python"));
    // Wheels only: building from source would run a package's code, and take an hour.
    pip.args([
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--only-binary=:all:",
        "--disable-pip-version-check",
    ]);
    pip.args(REQUIREMENTS.lines().filter(|line| !line.starts_with('#')))
        .stdout(io::stderr());
    if pip.status().await.is_ok_and(|status| status.success()) {
        Ok(())
    } else {
        Err(SandboxError::Download)
    }
}

/// Isolated, so that a `venv.py` or `pip.py` in the current folder is not run.
fn python(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    command.arg("-I").stdin(Stdio::null()).kill_on_drop(true);
    command
}
