//! `--provider local`: starts a private Ollama on loopback, and fetches a model for it.

mod api;
mod download;
mod process;
mod program;
mod smollm2;
mod tether;

use std::convert::Infallible;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;

use self::api::OllamaApi;
use self::process::Ollama;
use super::endpoint::Endpoint;
use super::prices::PriceList;
use super::providers::Provider;
use super::status::ModelStatus;
use super::{Model, client};
use crate::config::{self, Environment, ModelSettings, SettingsError};
use crate::domain::{SetupProblem, SetupStage};

const LOCK_POLL_INTERVAL: Duration = Duration::from_millis(250);

/// Called with each stage of the set-up, so that it can be shown.
type OnStage<'a> = &'a (dyn Fn(SetupStage) + Sync);

pub struct LocalModel {
    provider: &'static Provider,
    settings: ModelSettings,
    environment: Environment,
    prices: PriceList,
    cache_dir: PathBuf,
    status: watch::Sender<ModelStatus>,
}

impl LocalModel {
    pub fn new(
        provider: &'static Provider,
        settings: &ModelSettings,
        environment: &Environment,
        prices: PriceList,
        status: watch::Sender<ModelStatus>,
    ) -> Result<Self, SettingsError> {
        Ok(Self {
            provider,
            settings: settings.clone(),
            environment: environment.clone(),
            prices,
            cache_dir: config::cache_dir()?,
            status,
        })
    }

    /// Keeps the model available until `stop` is cancelled. After a failure, it waits for `try_again`.
    pub async fn supervise(self, try_again: Arc<Notify>, stop: CancellationToken) {
        while !stop.is_cancelled() {
            let mut process = None;
            let outcome = stop.run_until_cancelled(self.serve(&mut process)).await;
            if let Some(ollama) = process {
                ollama.stop().await;
            }
            if let Some(Err(error)) = outcome {
                let problem = setup_problem(error);
                self.status.send_replace(ModelStatus::Unavailable(problem));
                stop.run_until_cancelled(try_again.notified()).await;
            }
        }
    }

    /// Sets the model up, and serves it until something fails.
    ///
    /// Ollama is left in `process`, so that the caller can stop it even if this future is cancelled.
    async fn serve(&self, process: &mut Option<Ollama>) -> anyhow::Result<Infallible> {
        let on_stage = |stage| {
            self.status.send_replace(ModelStatus::Preparing(stage));
        };
        let setup_lock = self.lock_cache(&on_stage).await?;
        let program =
            program::find_or_install(&self.cache_dir, &self.environment, &on_stage).await?;

        on_stage(SetupStage::Starting);
        let ollama = process.insert(self.spawn_ollama(&program)?);
        let api = OllamaApi::new(ollama.url())?;
        ollama.wait_until_up(&api).await?;

        let name = self.install_model(&api, ollama, &on_stage).await?;
        drop(setup_lock);

        let model = self.connect(name, ollama)?;
        self.status.send_replace(ModelStatus::Ready(model));
        Err(ollama.wait_for_crash().await)
    }

    /// Ollama deletes unfinished downloads when it starts, so only one process at a time may set up in the cache.
    async fn lock_cache(&self, on_stage: OnStage<'_>) -> anyhow::Result<File> {
        let file = create_lock_file(&self.cache_dir).with_context(|| {
            format!(
                "Cannot write in {}; set XDG_CACHE_HOME to another folder",
                self.cache_dir.display()
            )
        })?;
        while let Err(TryLockError::WouldBlock) = file.try_lock() {
            on_stage(SetupStage::Queued);
            tokio::time::sleep(LOCK_POLL_INTERVAL).await;
        }
        Ok(file)
    }

    fn spawn_ollama(&self, program: &Path) -> anyhow::Result<Ollama> {
        let context_tokens = self
            .settings
            .context_tokens
            .unwrap_or(self.provider.context_tokens);
        Ollama::spawn(program, &self.cache_dir, &self.environment, context_tokens)
    }

    /// Returns the name of the installed model. SmolLM2 replaces the default model if that cannot be fetched.
    async fn install_model(
        &self,
        api: &OllamaApi,
        ollama: &Ollama,
        on_stage: OnStage<'_>,
    ) -> anyhow::Result<String> {
        let requested = self.settings.name.as_deref();
        let wanted = requested
            .or(self.provider.default_model)
            .unwrap_or(smollm2::NAME);

        if wanted != smollm2::NAME {
            if api.has_model(wanted).await? {
                return Ok(wanted.into());
            }
            let Err(error) = api.pull(wanted, on_stage).await else {
                return Ok(wanted.into());
            };
            if requested.is_some() {
                bail!("{wanted} could not be fetched ({error:#}). Check --model and the network.");
            }
            tracing::warn!("{wanted} could not be fetched ({error:#}); using SmolLM2 instead");
        }

        if !api.has_model(smollm2::NAME).await? {
            let models_dir = ollama.models_dir();
            smollm2::install(
                api,
                &self.cache_dir,
                models_dir,
                &self.environment,
                on_stage,
            )
            .await
            .context(
                "SmolLM2 could not be fetched; check the network and that 9 GB of disk are free",
            )?;
        }
        Ok(smollm2::NAME.into())
    }

    fn connect(&self, name: String, ollama: &Ollama) -> Result<Arc<dyn Model>, SettingsError> {
        let settings = ModelSettings {
            name: Some(name),
            base_url: Some(format!("{}v1", ollama.url())),
            ..self.settings.clone()
        };
        // The environment is empty, so that no key is sent to Ollama.
        let environment = Environment::default();
        let endpoint = Endpoint::resolve(self.provider, &settings, &environment, &self.prices)?;
        client::connect(endpoint)
    }
}

fn create_lock_file(cache_dir: &Path) -> io::Result<File> {
    fs::create_dir_all(cache_dir)?;
    File::create(cache_dir.join("setup.lock"))
}

fn setup_problem(error: anyhow::Error) -> SetupProblem {
    match error.downcast::<SetupProblem>() {
        Ok(problem) => problem,
        Err(other) => SetupProblem::Failed(format!("{other:#}")),
    }
}
