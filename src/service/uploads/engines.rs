//! Each upload has an engine of its own, loaded when it is needed and dropped when it has been idle.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::Semaphore;

use crate::domain::{LoadProblem, LoadProblemKind, Privacy, Upload};
use crate::import::{LoadRequest, OnProgress};
use crate::service::{Dataset, Service};
use crate::source;

const LOADED_AT_ONCE: usize = 16;
const LOADING_AT_ONCE: usize = 2;
const LOADING_TIME: Duration = Duration::from_secs(600);

/// Locked while it loads or changes, so that a reader gets what is on the shelf.
type Slot = Arc<tokio::sync::Mutex<Loaded>>;
pub type Loaded = Option<(LoadRequest, Arc<Dataset>)>;

pub struct Engines {
    /// By upload, with its latest use.
    slots: Mutex<HashMap<String, (Slot, Instant)>>,
    loading: Semaphore,
}

impl Default for Engines {
    fn default() -> Self {
        Self {
            slots: Mutex::default(),
            loading: Semaphore::new(LOADING_AT_ONCE),
        }
    }
}

impl Engines {
    /// Loads the files again only if they, or the way to read them, have changed.
    pub async fn open(
        &self,
        loaded: &mut Loaded,
        upload: &Upload,
        request: LoadRequest,
        privacy: Privacy,
        service: &Service,
        on_progress: OnProgress,
    ) -> Result<Arc<Dataset>, LoadProblem> {
        let source = match &*loaded {
            Some((_, dataset)) if dataset.upload.as_ref() == Some(upload) => {
                return Ok(dataset.clone());
            }
            Some((earlier, dataset)) if *earlier == request => dataset.source.clone(),
            _ => {
                let _turn_to_load = self.loading.acquire().await;
                let loaded =
                    tokio::time::timeout(LOADING_TIME, source::load(request.clone(), on_progress))
                        .await;
                loaded.map_err(|late| LoadProblem {
                    file: upload.name.clone(),
                    ..LoadProblem::new(LoadProblemKind::Engine, late)
                })??
            }
        };
        let (id, sandbox) = (
            Upload::dataset_id(&upload.id),
            service.dataset.agent.sandbox.clone(),
        );
        let dataset = Dataset::new(
            id,
            source,
            upload.notes.clone(),
            privacy,
            sandbox,
            &service.settings,
        );
        let dataset = Arc::new(Dataset {
            upload: Some(upload.clone()),
            ..dataset
        });
        *loaded = Some((request, dataset.clone()));
        Ok(dataset)
    }

    pub fn slot(&self, id: &str) -> Slot {
        let mut slots = self.slots.lock();
        let slot = slots.remove(id).map(|(slot, _)| slot).unwrap_or_default();
        if let Some(oldest) = slots
            .iter()
            .min_by_key(|(_, (_, used))| *used)
            .map(|(id, _)| id.clone())
            && slots.len() >= LOADED_AT_ONCE
        {
            slots.remove(&oldest);
        }
        slots.insert(id.into(), (slot.clone(), Instant::now()));
        slot
    }

    /// A turn that is running keeps its engine until it ends.
    pub fn unload(&self, id: &str) {
        self.slots.lock().remove(id);
    }

    pub fn unload_idle(&self, idle: Duration) {
        self.slots.lock().retain(|id, (slot, used)| {
            let is_in_use = used.elapsed() < idle || slot.try_lock().is_err();
            if !is_in_use {
                tracing::info!("The upload {id} was idle, and is unloaded.");
            }
            is_in_use
        });
    }
}
