//! `--provider local`: an Ollama of our own on loopback, and a model fetched for it.

mod api;
mod process;
mod smollm2;

use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;

use self::api::OllamaApi;
use self::process::Ollama;
use super::endpoint::Endpoint;
use super::handle::ModelStatus;
use super::presets::Preset;
use super::prices::PriceList;
use super::{Model, client};
use crate::config::{self, Environment, ModelSettings, SettingsError};
use crate::domain::{SetupProblem, SetupStage};

/// Tells whoever is watching how the set-up goes.
type Report<'a> = &'a (dyn Fn(SetupStage) + Sync);

pub struct LocalModel {
    preset: &'static Preset,
    settings: ModelSettings,
    environment: Environment,
    prices: PriceList,
    cache: PathBuf,
    status: watch::Sender<ModelStatus>,
}

impl LocalModel {
    pub fn new(
        preset: &'static Preset,
        settings: &ModelSettings,
        environment: &Environment,
        prices: PriceList,
        status: watch::Sender<ModelStatus>,
    ) -> Result<Self, SettingsError> {
        let (settings, environment) = (settings.clone(), environment.clone());
        Ok(Self {
            preset,
            settings,
            environment,
            prices,
            cache: config::cache_dir()?,
            status,
        })
    }

    /// Keeps the model available until `stop`. After a failure, it waits to be asked before it tries again.
    pub async fn supervise(self, try_again: Arc<Notify>, stop: CancellationToken) {
        while !stop.is_cancelled() {
            let mut ollama = None;
            let outcome = stop.run_until_cancelled(self.serve(&mut ollama)).await;
            if let Some(ollama) = ollama {
                ollama.stop().await;
            }
            if let Some(Err(error)) = outcome {
                let problem = error
                    .downcast()
                    .unwrap_or_else(|error| SetupProblem::Failed(format!("{error:#}")));
                self.status.send_replace(ModelStatus::Unavailable(problem));
                stop.run_until_cancelled(try_again.notified()).await;
            }
        }
    }

    /// Runs until something fails. The caller holds the process, so that it can stop it whatever happens here.
    async fn serve(&self, slot: &mut Option<Ollama>) -> anyhow::Result<std::convert::Infallible> {
        let report = |stage| drop(self.status.send_replace(ModelStatus::Preparing(stage)));
        let exclusive = self.lock_cache(&report).await?;
        let program = process::find_or_install(&self.cache, &self.environment, &report).await?;

        report(SetupStage::Starting);
        let context_tokens = self
            .settings
            .context_tokens
            .unwrap_or(self.preset.context_tokens);
        let ollama = slot.insert(Ollama::spawn(
            &program,
            &self.cache,
            &self.environment,
            context_tokens,
        )?);
        let api = OllamaApi::new(ollama.url())?;
        ollama.wait_until_up(&api).await?;

        let name = self.obtain(&api, ollama, &report).await?;
        drop(exclusive);
        self.status
            .send_replace(ModelStatus::Ready(self.connect(name, ollama)?));
        Err(ollama.exit().await)
    }

    /// Ollama deletes unfinished downloads when it starts, so two must not set up in one folder at once.
    async fn lock_cache(&self, report: Report<'_>) -> anyhow::Result<File> {
        let file = std::fs::create_dir_all(&self.cache)
            .and_then(|()| File::create(self.cache.join("setup.lock")))
            .with_context(|| {
                format!(
                    "Cannot write in {}; set XDG_CACHE_HOME to another folder",
                    self.cache.display()
                )
            })?;
        while let Err(TryLockError::WouldBlock) = file.try_lock() {
            report(SetupStage::Queued);
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
        Ok(file)
    }

    /// Returns the name of the model that is now installed.
    async fn obtain(
        &self,
        api: &OllamaApi,
        ollama: &Ollama,
        report: Report<'_>,
    ) -> anyhow::Result<String> {
        let wanted = self
            .settings
            .name
            .as_deref()
            .or(self.preset.model)
            .unwrap_or(smollm2::NAME);
        if wanted != smollm2::NAME {
            let pulled = if api.describe(wanted).await?.is_some() {
                Ok(())
            } else {
                api.pull(wanted, report).await
            };
            match pulled {
                Ok(()) => return Ok(wanted.into()),
                Err(error) if self.settings.name.is_some() => {
                    anyhow::bail!(
                        "{wanted} could not be fetched ({error:#}). Check --model and the network."
                    )
                }
                Err(error) => tracing::warn!(
                    "{wanted} could not be fetched ({error:#}); using SmolLM2 instead"
                ),
            }
        }
        if api.describe(smollm2::NAME).await?.is_none() {
            let installed =
                smollm2::install(api, &self.cache, ollama.models(), &self.environment, report)
                    .await;
            installed.context(
                "SmolLM2 could not be fetched; check the network and that 9 GB of disk are free",
            )?;
        }
        Ok(smollm2::NAME.into())
    }

    fn connect(&self, name: String, ollama: &Ollama) -> Result<Arc<dyn Model>, SettingsError> {
        let base_url = Some(format!("{}v1", ollama.url()));
        let settings = ModelSettings {
            name: Some(name),
            base_url,
            ..self.settings.clone()
        };
        client::connect(Endpoint::resolve(
            self.preset,
            &settings,
            &Environment::default(),
            &self.prices,
        )?)
    }
}
