//! A cache of the uploads that are loaded. Each has an engine of its own, which is dropped when it has been idle.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{Mutex as AsyncMutex, OwnedMutexGuard};

use crate::domain::Owner;
use crate::import::LoadRequest;
use crate::service::dataset::Dataset;

const MAX_LOADED_UPLOADS: usize = 16;

pub struct Engine {
    /// The files that were loaded, and how they were read.
    pub request: LoadRequest,
    pub dataset: Arc<Dataset>,
}

#[derive(Default)]
pub struct Engines {
    by_upload_id: Mutex<HashMap<String, Entry>>,
}

struct Entry {
    owner: Owner,
    /// It is locked while the upload loads or changes, so that a reader gets what is on disk.
    slot: Arc<AsyncMutex<Option<Engine>>>,
    last_used: Instant,
}

impl Engines {
    /// Waits for the sole use of an upload's slot, which is empty until the caller loads an engine into it.
    pub async fn lock_slot(
        &self,
        owner: &Owner,
        upload_id: &str,
    ) -> OwnedMutexGuard<Option<Engine>> {
        self.slot(owner, upload_id).lock_owned().await
    }

    fn slot(&self, owner: &Owner, upload_id: &str) -> Arc<AsyncMutex<Option<Engine>>> {
        let mut entries = self.by_upload_id.lock();
        if let Some(entry) = entries.get_mut(upload_id) {
            entry.last_used = Instant::now();
            return entry.slot.clone();
        }
        if entries.len() >= MAX_LOADED_UPLOADS {
            make_room(&mut entries);
        }
        let slot = Arc::new(AsyncMutex::new(None));
        let entry = Entry {
            owner: owner.clone(),
            slot: slot.clone(),
            last_used: Instant::now(),
        };
        entries.insert(upload_id.to_owned(), entry);
        slot
    }

    /// A turn that is running keeps its engine until it ends.
    pub fn unload(&self, upload_id: &str) {
        self.by_upload_id.lock().remove(upload_id);
    }

    pub fn unload_idle(&self, max_idle: Duration) {
        self.by_upload_id.lock().retain(|id, entry| {
            // A locked slot is still loading, however long ago that began.
            let is_idle = entry.last_used.elapsed() >= max_idle && entry.slot.try_lock().is_ok();
            if is_idle {
                tracing::info!("The upload {id} was idle, and is unloaded.");
            }
            !is_idle
        });
    }
}

/// Whoever has the most engines loses the one that they used longest ago.
fn make_room(entries: &mut HashMap<String, Entry>) {
    let count_of = |owner: &Owner| {
        entries
            .values()
            .filter(|entry| entry.owner == *owner)
            .count()
    };
    let oldest = entries
        .iter()
        .min_by_key(|(_, entry)| (Reverse(count_of(&entry.owner)), entry.last_used));
    if let Some(id) = oldest.map(|(id, _)| id.clone()) {
        entries.remove(&id);
    }
}
