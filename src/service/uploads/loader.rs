//! Loads an upload's files into an engine, within limits that suit files from anyone, and reports its progress.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::engines::Engine;
use super::upload_store::UploadStore;
use crate::config::Settings;
use crate::domain::{LoadProblem, LoadProblemKind, Owner, Privacy, Upload};
use crate::import::{Limits, LoadRequest, Progress};
use crate::scheduling::FairPool;
use crate::service::dataset::{Dataset, DatasetOptions};
use crate::service::error::Result;

const MAX_CONCURRENT_LOADS: usize = 3;
/// So each person has one load at a time.
const RESERVED_LOADS: usize = 2;
const LOAD_TIMEOUT: Duration = Duration::from_secs(600);
const MAX_COLUMNS: usize = 2000;
/// How many times larger than `--max-upload-size` a file may be once it is unpacked.
const MAX_UNPACKED_RATIO: u64 = 4;
const DEFAULT_MEMORY_LIMIT: u64 = 2_000_000_000;

type ProgressByOwner = Arc<Mutex<HashMap<Owner, Progress>>>;

pub struct Loader {
    store: UploadStore,
    options: Arc<DatasetOptions>,
    memory_limit: u64,
    limits: Limits,
    places: FairPool,
    progress: ProgressByOwner,
}

impl Loader {
    pub fn new(store: UploadStore, settings: &Settings, options: Arc<DatasetOptions>) -> Self {
        let max_upload_size = settings.uploads.max_upload_size;
        Self {
            store,
            options,
            memory_limit: settings.data.memory_limit.unwrap_or(DEFAULT_MEMORY_LIMIT),
            limits: Limits {
                max_unpacked_bytes: max_upload_size.saturating_mul(MAX_UNPACKED_RATIO),
                max_columns: MAX_COLUMNS,
                allows_duckdb: false,
            },
            places: FairPool::new(MAX_CONCURRENT_LOADS, RESERVED_LOADS),
            progress: ProgressByOwner::default(),
        }
    }

    pub fn progress(&self, owner: &Owner) -> Option<Progress> {
        self.progress.lock().get(owner).cloned()
    }

    /// Brings the engine in `slot` up to date with the upload. The files are read again only if they have changed, or
    /// if the way to read them has. If that fails, the slot is left as it was.
    pub async fn load(
        &self,
        slot: &mut Option<Engine>,
        owner: &Owner,
        upload: &Upload,
        privacy: Privacy,
    ) -> Result<Arc<Dataset>> {
        if let Some(engine) = slot
            && engine.dataset.upload() == Some(upload)
        {
            return Ok(engine.dataset.clone());
        }
        let request = LoadRequest {
            files: self.store.data_files(owner, upload),
            tables: Vec::new(),
            choices: upload.notes.choices(),
            memory_limit: Some(self.memory_limit),
            limits: self.limits,
            is_in_background: true,
        };
        let dataset = match slot {
            Some(engine) if engine.request == request => {
                engine.dataset.revised(upload, privacy).await
            }
            _ => {
                self.read_files(owner, upload, request.clone(), privacy)
                    .await?
            }
        };
        let engine = slot.insert(Engine {
            request,
            dataset: Arc::new(dataset),
        });
        Ok(engine.dataset.clone())
    }

    async fn read_files(
        &self,
        owner: &Owner,
        upload: &Upload,
        request: LoadRequest,
        privacy: Privacy,
    ) -> Result<Dataset, LoadProblem> {
        let _place = self.places.take(owner).await;
        let reporter = ProgressReporter {
            progress: self.progress.clone(),
            owner: owner.clone(),
        };
        let on_progress = Arc::new(move |progress| reporter.report(progress));
        let load =
            Dataset::load_upload(upload, request, privacy, self.options.clone(), on_progress);
        match tokio::time::timeout(LOAD_TIMEOUT, load).await {
            Ok(outcome) => outcome,
            Err(elapsed) => Err(LoadProblem {
                file: upload.name.clone(),
                ..LoadProblem::new(LoadProblemKind::Engine, elapsed)
            }),
        }
    }
}

/// Publishes the progress of one load, and withdraws it when it is dropped.
struct ProgressReporter {
    progress: ProgressByOwner,
    owner: Owner,
}

impl ProgressReporter {
    fn report(&self, progress: Progress) {
        self.progress.lock().insert(self.owner.clone(), progress);
    }
}

impl Drop for ProgressReporter {
    fn drop(&mut self) {
        self.progress.lock().remove(&self.owner);
    }
}
