//! The data that the settings name, which is replaced when its files or its tables change.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::dataset::Dataset;
use crate::config::DataSettings;
use crate::import::Fingerprint;

/// How often the folders of `--data` are looked at.
const WATCH_INTERVAL: Duration = Duration::from_secs(1);
/// The pause between two listings of a database's tables is this many times what the first one took.
const LISTING_INTERVAL_FACTOR: u32 = 10;
const MIN_LISTING_INTERVAL: Duration = Duration::from_secs(3);
const MAX_LISTING_INTERVAL: Duration = Duration::from_mins(1);
/// A listing that takes longer goes on in the background, and serves the next request.
const MAX_LISTING_WAIT: Duration = Duration::from_millis(500);

pub struct ServerData {
    /// A turn that has begun keeps the one that it had.
    current: Mutex<Arc<Dataset>>,
    settings: DataSettings,
    /// When the tables may be listed again. It is locked while they are.
    next_listing: Arc<tokio::sync::Mutex<Instant>>,
}

impl ServerData {
    pub fn new(dataset: Dataset, settings: DataSettings) -> Self {
        Self {
            current: Mutex::new(Arc::new(dataset)),
            settings,
            next_listing: Arc::new((Instant::now() + MIN_LISTING_INTERVAL).into()),
        }
    }

    pub fn current(&self) -> Arc<Dataset> {
        self.current.lock().clone()
    }

    /// Reads the folders of `--data` again whenever their files change. It returns at once if there is no folder.
    pub async fn watch_folders(&self) {
        if !self.settings.paths.iter().any(|path| path.is_dir()) {
            return;
        }
        let mut previous = self.current().fingerprint().clone();
        loop {
            tokio::time::sleep(WATCH_INTERVAL).await;
            let paths = self.settings.paths.clone();
            let Ok(fingerprint) =
                tokio::task::spawn_blocking(move || Fingerprint::of(&paths)).await
            else {
                return;
            };
            let dataset = self.current();
            // A file that is still being copied differs from one look to the next.
            if fingerprint == previous && fingerprint != *dataset.fingerprint() {
                let reread = dataset.reread(&self.settings, fingerprint.clone()).await;
                *self.current.lock() = Arc::new(reread);
            }
            previous = fingerprint;
        }
    }

    /// Takes up the new tables and columns of a database. This is done when the data is used, and not at intervals, so
    /// that an idle Causette sends no query.
    pub async fn look_for_new_tables(self: &Arc<Self>) {
        let dataset = self.current();
        if !dataset.is_live() {
            return;
        }
        let Ok(mut next_listing) = self.next_listing.clone().try_lock_owned() else {
            return;
        };
        let started = Instant::now();
        if started < *next_listing {
            return;
        }
        let this = self.clone();
        let listing = tokio::spawn(async move {
            let mut interval = MIN_LISTING_INTERVAL;
            match dataset.relisted().await {
                Some(relisted) => *this.current.lock() = Arc::new(relisted),
                None => {
                    interval = (started.elapsed() * LISTING_INTERVAL_FACTOR)
                        .clamp(interval, MAX_LISTING_INTERVAL)
                }
            }
            *next_listing = Instant::now() + interval;
        });
        let _ = tokio::time::timeout(MAX_LISTING_WAIT, listing).await;
    }
}
