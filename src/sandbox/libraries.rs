//! Lists the host's shared libraries that Python loads, so that the jail can show those and not the whole of /usr.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fmt::Display;
use std::path::{Component, Path, PathBuf};

use tokio::process::Command;
use tokio::task::spawn_blocking;
use walkdir::WalkDir;

use super::SandboxError;
use super::environment::Environment;

/// The list is made at each start and not stored, because system updates move libraries.
pub async fn needed_by(environment: &Environment) -> Result<BTreeSet<PathBuf>, SandboxError> {
    let mut folders = Vec::new();
    for standard_library in &environment.standard_library {
        folders.push(standard_library.join("lib-dynload"));
    }
    folders.push(environment.packages.clone());
    let modules = spawn_blocking(move || compiled_modules_in(&folders))
        .await
        .map_err(no_list)?;

    let mut ldd = Command::new("ldd");
    ldd.arg(&environment.interpreter).args(modules);
    // The jail does not have these variables, so they must not change what is found.
    ldd.env_remove("LD_LIBRARY_PATH").env_remove("LD_PRELOAD");
    // The exit status is ignored, because ldd fails if any one module is not a library.
    let output = ldd.output().await.map_err(no_list)?;

    let libraries: BTreeSet<_> = String::from_utf8_lossy(&output.stdout)
        .lines()
        .filter_map(parse_ldd_line)
        .filter(|library| !library.starts_with(&environment.packages))
        .collect();
    if libraries.is_empty() {
        return Err(no_list(String::from_utf8_lossy(&output.stderr).trim()));
    }
    Ok(libraries)
}

fn no_list(cause: impl Display) -> SandboxError {
    SandboxError::NoLibraryList(cause.to_string())
}

fn compiled_modules_in(folders: &[PathBuf]) -> Vec<PathBuf> {
    let mut modules = Vec::new();
    for folder in folders {
        for entry in WalkDir::new(folder).into_iter().flatten() {
            if entry.path().extension() == Some(OsStr::new("so")) {
                modules.push(entry.into_path());
            }
        }
    }
    modules
}

/// Reads the path in `name => /path (address)` or `/path (address)`.
fn parse_ldd_line(line: &str) -> Option<PathBuf> {
    let (library, _address) = line.rsplit_once(" (0x")?;
    let path = Path::new(library.rsplit(" => ").next()?.trim());
    if !path.is_absolute() {
        return None;
    }
    Some(without_parent_components(path))
}

/// Resolves `..` but not links, since the loader asks for a library by the name of its link.
fn without_parent_components(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
        }
    }
    resolved
}
