//! Data sets that people send.

mod changes;
mod engines;
mod intake;
mod upload_store;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Semaphore;

pub use self::changes::Revision;
use self::engines::{Engines, Loaded};
pub use self::intake::Intake;
use self::upload_store::UploadStore;
use super::{Dataset, Result, Service, ServiceError};
use crate::domain::{Owner, Privacy, Upload};
use crate::import::{Limits, LoadRequest, Progress};

pub const MAX_FILES: usize = 50;
pub const MAX_NOTES_BYTES: usize = 200_000;
const MAX_COLUMNS: usize = 2000;
/// How much larger than `--max-upload-size` a file may be once it is unpacked.
const UNPACKED_RATIO: u64 = 4;
const DEFAULT_MEMORY: u64 = 2_000_000_000;
/// What a request weighs besides its files.
const ENVELOPE_BYTES: u64 = 64 << 10;
const ARRIVING_AT_ONCE: usize = 16;

pub struct Uploads {
    arriving: Arc<Semaphore>,
    shelf: UploadStore,
    engines: Engines,
    /// What is being loaded for each person.
    progress: Mutex<HashMap<Owner, Progress>>,
}

impl Uploads {
    pub fn new(state_folder: &std::path::Path) -> Self {
        Self {
            arriving: Arc::new(Semaphore::new(ARRIVING_AT_ONCE)),
            shelf: UploadStore::new(state_folder),
            engines: Engines::default(),
            progress: Mutex::default(),
        }
    }
}

fn failed(error: impl ToString) -> ServiceError {
    ServiceError::UploadStore(error.to_string())
}

impl Service {
    pub async fn uploads(&self, owner: &Owner) -> Vec<Upload> {
        let owner = owner.clone();
        let listed = self.on_shelf(move |shelf| Ok(shelf.list(&owner)));
        if self.settings.uploads.are_on {
            listed.await.unwrap_or_default()
        } else {
            Vec::new()
        }
    }

    pub async fn upload(&self, owner: &Owner, id: &str) -> Result<Upload> {
        self.settings
            .uploads
            .are_on
            .then_some(())
            .ok_or(ServiceError::UploadsOff)?;
        let (owner, id) = (owner.clone(), id.to_owned());
        self.on_shelf(move |shelf| shelf.read(&owner, &id))
            .await?
            .ok_or(ServiceError::NoDataset)
    }

    /// One of the owner's uploads, or else the server's own data.
    pub async fn data(
        self: &Arc<Self>,
        owner: &Owner,
        upload: Option<&str>,
    ) -> Result<Arc<Dataset>> {
        let Some(id) = upload else {
            return Ok(self.dataset.clone());
        };
        let (service, owner, id) = (
            self.clone(),
            owner.clone(),
            self.upload(owner, id).await?.id,
        );
        // In a task, so that a long load outlasts the request that began it.
        let loaded = tokio::spawn(async move {
            let mut loaded = service.uploads.engines.slot(&id).lock_owned().await;
            service
                .load(&mut loaded, &owner, &service.upload(&owner, &id).await?)
                .await
        });
        loaded.await.map_err(failed)?
    }

    pub fn loading(&self, owner: &Owner) -> Option<Progress> {
        self.uploads.progress.lock().get(owner).cloned()
    }

    /// Refuses at once what it can tell from `announced`, the length of the request.
    pub async fn intake(
        &self,
        owner: &Owner,
        upload: Option<&str>,
        announced: u64,
    ) -> Result<Intake> {
        let settings = &self.settings.uploads;
        match upload {
            Some(id) => drop(self.upload(owner, id).await?),
            None => self.check_count(owner).await?,
        }
        let room = settings
            .max_upload_storage
            .saturating_sub(self.on_shelf(|shelf| Ok(shelf.bytes())).await?);
        let shelf = self.uploads.shelf.clone();
        let place = self
            .uploads
            .arriving
            .clone()
            .try_acquire_owned()
            .map_err(|_| ServiceError::TooBusy)?;
        let intake = Intake {
            _place: place,
            shelf,
            max_bytes: settings.max_upload_size,
            room,
            files: Vec::new(),
            open: None,
        };
        intake
            .check(announced.saturating_sub(ENVELOPE_BYTES))
            .map(|()| intake)
    }

    /// Runs until the service closes.
    pub(super) async fn look_after_uploads(&self) {
        let idle = self.settings.uploads.upload_idle;
        let _ = self
            .on_shelf(|shelf| {
                shelf.sweep();
                Ok(())
            })
            .await;
        loop {
            tokio::time::sleep(idle / 4).await;
            self.uploads.engines.unload_idle(idle);
        }
    }

    async fn load(
        self: &Arc<Self>,
        loaded: &mut Loaded,
        owner: &Owner,
        upload: &Upload,
    ) -> Result<Arc<Dataset>> {
        let settings = &self.settings;
        let max_unpacked_bytes = settings
            .uploads
            .max_upload_size
            .saturating_mul(UNPACKED_RATIO);
        let request = LoadRequest {
            files: self.uploads.shelf.data_files(owner, upload),
            tables: Vec::new(),
            choices: upload.notes.choices(),
            memory_limit: settings.data.memory_limit.or(Some(DEFAULT_MEMORY)),
            limits: Limits {
                max_unpacked_bytes,
                max_columns: MAX_COLUMNS,
                allows_duckdb: false,
            },
        };
        let privacy = match settings.model.privacy {
            Privacy::Schema => Privacy::Schema,
            Privacy::Results => upload.sharing.privacy(self.model.recipient().as_deref()),
        };
        let watch = Watch(self.clone(), owner.clone());
        Ok(self
            .uploads
            .engines
            .open(
                loaded,
                upload,
                request,
                privacy,
                self,
                Arc::new(move |progress| watch.set(progress)),
            )
            .await?)
    }

    async fn check_count(&self, owner: &Owner) -> Result<()> {
        let settings = &self.settings.uploads;
        match self.uploads(owner).await.len() {
            _ if !settings.are_on => Err(ServiceError::UploadsOff),
            count if count >= settings.max_uploads => {
                Err(ServiceError::TooManyUploads(settings.max_uploads))
            }
            _ => Ok(()),
        }
    }

    async fn on_shelf<T: Send + 'static>(
        &self,
        work: impl FnOnce(&UploadStore) -> std::io::Result<T> + Send + 'static,
    ) -> Result<T> {
        let shelf = self.uploads.shelf.clone();
        tokio::task::spawn_blocking(move || work(&shelf))
            .await
            .map_err(failed)?
            .map_err(failed)
    }
}

/// Shows a load's progress for as long as it lasts.
struct Watch(Arc<Service>, Owner);

impl Watch {
    fn set(&self, progress: Progress) {
        self.0
            .uploads
            .progress
            .lock()
            .insert(self.1.clone(), progress);
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.0.uploads.progress.lock().remove(&self.1);
    }
}
