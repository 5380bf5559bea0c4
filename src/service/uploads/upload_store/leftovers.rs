//! Removes the files that no upload needs.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{
    Aside, INCOMING, MANIFEST, entries_at_depth, is_id, read_manifest_at, try_lock_folder,
};
use crate::domain::Upload;

/// The caller holds the lock of the upload's owner.
pub fn tidy(upload_folder: &Path) -> io::Result<()> {
    if !upload_folder.join(MANIFEST).try_exists()? {
        return fs::remove_dir_all(upload_folder);
    }
    let mut files = Vec::new();
    for name in Aside::ALL
        .map(Aside::file_name)
        .into_iter()
        .chain([MANIFEST])
    {
        if let Some(manifest) = read_manifest_at(&upload_folder.join(name))? {
            files.extend(Upload::deserialize(manifest.upload)?.files);
        }
    }
    for entry in entries_at_depth(upload_folder, 1) {
        let path = entry.path();
        // A repaired copy has the same stem as its original.
        let stem = path.file_stem().unwrap_or_default();
        let is_listed = files.iter().any(|file| stem == file.id.as_str());
        let is_manifest = path
            .extension()
            .is_some_and(|extension| extension == "json");
        if !is_listed && !is_manifest {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

/// A process holds a lock on whatever it works on, and its locks end with it. A failure only wastes space.
pub fn sweep(root: &Path) {
    for entry in entries_at_depth(&root.join(INCOMING), 1) {
        if let Ok(file) = File::open(entry.path())
            && file.try_lock().is_ok()
        {
            let _ = fs::remove_file(entry.path());
        }
    }
    for owner_folder in folders_with_ids(root) {
        if let Ok(Some(_lock)) = try_lock_folder(&owner_folder) {
            for upload_folder in folders_with_ids(&owner_folder) {
                let _ = tidy(&upload_folder);
            }
        }
    }
}

fn folders_with_ids(parent: &Path) -> impl Iterator<Item = PathBuf> {
    let folders = entries_at_depth(parent, 1).filter(|entry| entry.file_type().is_dir());
    folders
        .filter(|entry| is_id(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.into_path())
}
