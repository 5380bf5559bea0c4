//! Calls the [`UploadStore`] from async code. Its calls block, so they run off the async workers.

use std::fs::File;
use std::io;
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use super::upload_store::{Aside, Snapshot, UploadStore};
use crate::domain::{Owner, Upload};
use crate::service::error::{Result, ServiceError};

/// How long to wait for another change by the same owner to end.
const LOCK_TIMEOUT: Duration = Duration::from_secs(60);
const LOCK_RETRY_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct Disk {
    store: UploadStore,
}

impl Disk {
    pub fn new(store: UploadStore) -> Self {
        Self { store }
    }

    pub async fn list(&self, owner: &Owner) -> Result<Vec<Upload>> {
        let owner = owner.clone();
        self.run(move |store| Ok(store.list(&owner))).await
    }

    pub async fn read(&self, owner: &Owner, id: &str) -> Result<Option<Upload>> {
        let owner = owner.clone();
        let id = id.to_owned();
        self.run(move |store| store.read(&owner, &id)).await
    }

    pub async fn write(&self, owner: &Owner, upload: &Upload) -> Result<()> {
        let owner = owner.clone();
        let upload = upload.clone();
        self.run(move |store| store.write(&owner, &upload)).await
    }

    pub async fn read_aside(
        &self,
        owner: &Owner,
        id: &str,
        aside: Aside,
    ) -> Result<Option<Snapshot>> {
        let owner = owner.clone();
        let id = id.to_owned();
        self.run(move |store| store.read_aside(&owner, &id, aside))
            .await
    }

    pub async fn set_aside(
        &self,
        owner: &Owner,
        id: &str,
        aside: Aside,
        snapshot: Option<Snapshot>,
    ) -> Result<()> {
        let owner = owner.clone();
        let id = id.to_owned();
        self.run(move |store| store.set_aside(&owner, &id, aside, snapshot.as_ref()))
            .await
    }

    pub async fn remove(&self, owner: &Owner, id: &str) -> Result<()> {
        let owner = owner.clone();
        let id = id.to_owned();
        self.run(move |store| store.remove(&owner, &id)).await
    }

    pub async fn transfer(&self, from: &Owner, to: &Owner) -> Result<()> {
        let (from, to) = (from.clone(), to.clone());
        self.run(move |store| store.transfer(&from, &to)).await
    }

    /// Creates a temporary file for content that is about to arrive.
    pub async fn incoming_file(&self) -> Result<NamedTempFile> {
        self.run(UploadStore::incoming).await
    }

    /// Moves content that has arrived into an upload's folder.
    pub async fn add_file(
        &self,
        owner: &Owner,
        id: &str,
        file_id: String,
        content: NamedTempFile,
    ) -> Result<()> {
        let owner = owner.clone();
        let id = id.to_owned();
        self.run(move |store| store.add_file(&owner, &id, &file_id, content))
            .await
    }

    /// The size of everyone's files, including those that are still arriving.
    pub async fn used_bytes(&self) -> Result<u64> {
        self.run(|store| Ok(store.bytes())).await
    }

    /// Removes the files that the saved upload does not list. A failure only wastes space, so it is ignored.
    pub async fn remove_unlisted_files(&self, owner: &Owner, id: &str) {
        let owner = owner.clone();
        let id = id.to_owned();
        let _ = self.run(move |store| store.tidy(&owner, &id)).await;
    }

    /// Removes the files that a crash left behind. A failure only wastes space, so it is ignored.
    pub async fn remove_abandoned_files(&self) {
        let store = self.store.clone();
        let _ = tokio::task::spawn_blocking(move || store.sweep()).await;
    }

    /// Lets an owner make one change at a time, across processes. The lock lasts until the file is dropped.
    pub async fn lock(&self, owner: &Owner) -> Result<File> {
        // This polls, because a blocking wait would take a thread that the holder of the lock may need.
        let started = Instant::now();
        while started.elapsed() < LOCK_TIMEOUT {
            let owner = owner.clone();
            if let Some(lock) = self.run(move |store| store.try_lock(&owner)).await? {
                return Ok(lock);
            }
            tokio::time::sleep(LOCK_RETRY_INTERVAL).await;
        }
        Err(ServiceError::TooBusy)
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&UploadStore) -> io::Result<T> + Send + 'static,
    ) -> Result<T> {
        let store = self.store.clone();
        let task = tokio::task::spawn_blocking(move || work(&store));
        let outcome = task.await.map_err(ServiceError::upload_store)?;
        outcome.map_err(ServiceError::upload_store)
    }
}
