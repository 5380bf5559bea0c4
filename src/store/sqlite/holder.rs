//! Tells whether the process that holds a lease is alive, so that a crash frees its conversations at once.
//!
//! Each process locks a file of its own. The system drops the lock however the process ends.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::domain::random_id;

/// This process, as a holder of leases.
pub struct Holder {
    pub id: String,
    /// Has one lock file for each process, named after its id.
    folder: PathBuf,
    _lock: File,
}

impl Holder {
    pub fn register(state_folder: &Path) -> io::Result<Self> {
        let folder = state_folder.join("processes");
        fs::create_dir_all(&folder)?;
        remove_files_of_dead_processes(&folder)?;

        // The file has an extension until it is locked, so that another process does not remove it meanwhile.
        let id = random_id();
        let temporary_path = folder.join(format!("{id}.new"));
        let lock = File::create(&temporary_path)?;
        lock.lock()?;
        fs::rename(temporary_path, folder.join(&id))?;
        Ok(Self {
            id,
            folder,
            _lock: lock,
        })
    }

    /// Whether the process with this id is still running.
    pub fn sees_alive(&self, holder_id: &str) -> bool {
        holder_id == self.id || is_locked(&self.folder.join(holder_id))
    }
}

impl Drop for Holder {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.folder.join(&self.id));
    }
}

fn remove_files_of_dead_processes(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)?.flatten() {
        let path = entry.path();
        if path.extension().is_none() && !is_locked(&path) {
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}

fn is_locked(path: &Path) -> bool {
    let Ok(file) = File::open(path) else {
        return false;
    };
    // A shared lock, so that two processes that look at the same time do not take each other for the holder.
    matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock))
}
