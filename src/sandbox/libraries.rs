//! Lists the host's shared libraries that Python loads, so that the jail can show those and not the whole of /usr.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use tokio::process::Command;
use walkdir::WalkDir;

use super::SandboxError;
use super::environment::Environment;

/// Asked at each start and not stored, because system updates move libraries.
pub async fn needed_by(environment: &Environment) -> Result<BTreeSet<PathBuf>, SandboxError> {
    let compiled_modules = environment
        .standard_library
        .iter()
        .map(|folder| folder.join("lib-dynload"));
    let folders: Vec<_> = compiled_modules
        .chain([environment.packages.clone()])
        .collect();
    let modules = tokio::task::spawn_blocking(move || shared_objects(&folders)).await;
    let modules = modules.map_err(|error| SandboxError::NoLibraryList(error.to_string()))?;

    let mut ldd = Command::new("ldd");
    ldd.arg(&environment.interpreter)
        .args(modules)
        .env_remove("LD_LIBRARY_PATH")
        .env_remove("LD_PRELOAD");
    // The status is ignored: it fails for any one module that is not a library.
    let listing = ldd
        .output()
        .await
        .map_err(|error| SandboxError::NoLibraryList(error.to_string()))?;
    let mut libraries: BTreeSet<_> = String::from_utf8_lossy(&listing.stdout)
        .lines()
        .filter_map(library_on)
        .collect();
    libraries.retain(|library| !library.starts_with(&environment.packages));
    if libraries.is_empty() {
        return Err(SandboxError::NoLibraryList(
            String::from_utf8_lossy(&listing.stderr).trim().into(),
        ));
    }
    Ok(libraries)
}

fn shared_objects(folders: &[PathBuf]) -> Vec<PathBuf> {
    let files = folders
        .iter()
        .flat_map(WalkDir::new)
        .flatten()
        .map(walkdir::DirEntry::into_path);
    files
        .filter(|path| path.extension() == Some(OsStr::new("so")))
        .collect()
}

/// Reads `name => /path (address)` or `/path (address)`.
fn library_on(line: &str) -> Option<PathBuf> {
    let (named, _address) = line.rsplit_once(" (0x")?;
    let path = Path::new(named.rsplit(" => ").next()?.trim());
    path.is_absolute().then(|| without_parent_steps(path))
}

/// Links are left unresolved, since the loader asks for a library by the link's name.
fn without_parent_steps(path: &Path) -> PathBuf {
    let mut direct = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = direct.pop(),
            other => direct.push(other),
        }
    }
    direct
}
