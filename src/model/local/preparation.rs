//! What setting up a local model needs, whichever program then runs it.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use tokio::sync::watch;

use super::tether::TetheredProcess;
use crate::config::{Environment, ModelSettings};
use crate::domain::SetupStage;
use crate::model::prices::PriceList;
use crate::model::providers::Provider;
use crate::model::status::ModelStatus;

const LOCK_POLL_INTERVAL: Duration = Duration::from_millis(250);

/// A model's program inherits only the variables that start with one of these, because the others may hold keys.
const INHERITED_PREFIXES: &[&str] = &[
    "PATH",
    "HOME",
    "TMPDIR",
    "XDG_",
    "LD_",
    "DYLD_",
    "SSL_",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "CUDA_",
    "ROCR_",
    "HIP_",
    "HSA_",
    "GGML_",
];

pub struct Preparation {
    pub provider: &'static Provider,
    pub settings: ModelSettings,
    pub environment: Environment,
    pub prices: PriceList,
    pub cache_dir: PathBuf,
    pub status: watch::Sender<ModelStatus>,
}

impl Preparation {
    pub fn report(&self, stage: SetupStage) {
        self.status.send_replace(ModelStatus::Preparing(stage));
    }

    /// Only one process at a time may download into the cache.
    pub async fn lock_cache(&self) -> anyhow::Result<File> {
        let create = || {
            fs::create_dir_all(&self.cache_dir)?;
            File::create(self.cache_dir.join("setup.lock"))
        };
        let file = create().with_context(|| {
            format!(
                "Cannot write in {}; set XDG_CACHE_HOME to another folder",
                self.cache_dir.display()
            )
        })?;
        while let Err(TryLockError::WouldBlock) = file.try_lock() {
            self.report(SetupStage::Queued);
            tokio::time::sleep(LOCK_POLL_INTERVAL).await;
        }
        Ok(file)
    }
}

/// Runs a script that installs a program, and returns whether it succeeded.
pub async fn run_script(script: &str, log: &Path) -> anyhow::Result<bool> {
    let mut process = TetheredProcess::spawn(TetheredProcess::command(Path::new(script)), log)?;
    Ok(process.wait().await?.success())
}

/// The variables that any model's program inherits, and those that start with one of its own prefixes.
pub fn inherited_variables(own_prefixes: &[&str]) -> impl Iterator<Item = (OsString, OsString)> {
    env::vars_os().filter(move |(name, _value)| {
        let name = name.to_string_lossy().to_uppercase();
        let mut prefixes = INHERITED_PREFIXES.iter().chain(own_prefixes);
        prefixes.any(|prefix| name.starts_with(prefix))
    })
}
