//! Tells whether the process that holds a lease is alive, so that a crash frees its conversations at once.
//!
//! Each process locks a file of its own. The system drops the lock however the process ends.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::domain::random_id;

pub struct Holder {
    pub id: String,
    folder: PathBuf,
    _lock: File,
}

impl Holder {
    pub fn register(state_folder: &Path) -> io::Result<Self> {
        let (id, folder) = (random_id(), state_folder.join("processes"));
        fs::create_dir_all(&folder)?;
        for entry in fs::read_dir(&folder)?.flatten() {
            if entry.path().extension().is_none() && !is_locked(&entry.path()) {
                let _ = fs::remove_file(entry.path());
            }
        }
        // Locked under another name, which the sweep above leaves alone.
        let unfinished = folder.join(format!("{id}.new"));
        let lock = File::create(&unfinished)?;
        lock.lock()?;
        fs::rename(unfinished, folder.join(&id))?;
        Ok(Self {
            id,
            folder,
            _lock: lock,
        })
    }

    pub fn sees_alive(&self, holder_id: &str) -> bool {
        holder_id == self.id || is_locked(&self.folder.join(holder_id))
    }
}

impl Drop for Holder {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.folder.join(&self.id));
    }
}

fn is_locked(path: &Path) -> bool {
    // Shared, so that two processes that look at once do not take each other for the holder.
    File::open(path)
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}
