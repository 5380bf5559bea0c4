//! `--provider local`: fetches a model, and runs it on this machine. Causette's own engine runs it, unless it has one
//! of Ollama's names.

mod choice;
mod engine;
mod ollama;
mod preparation;
mod states;
mod tether;

use std::future;
use std::sync::Arc;

use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;

use self::choice::Choice;
use self::engine::EngineError;
use self::ollama::Ollama;
use self::preparation::Preparation;
pub use self::states::forget_prompts;
use super::prices::PriceList;
use super::providers::Provider;
use super::status::ModelStatus;
use crate::config::{self, Environment, ModelSettings, SettingsError};
use crate::domain::SetupProblem;

pub struct LocalModel {
    preparation: Preparation,
}

impl LocalModel {
    pub fn new(
        provider: &'static Provider,
        settings: &ModelSettings,
        environment: &Environment,
        prices: PriceList,
        status: watch::Sender<ModelStatus>,
    ) -> Result<Self, SettingsError> {
        let preparation = Preparation {
            provider,
            settings: settings.clone(),
            environment: environment.clone(),
            prices,
            cache_dir: config::cache_dir()?,
            status,
        };
        Ok(Self { preparation })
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
                let status = ModelStatus::Unavailable(setup_problem(error));
                self.preparation.status.send_replace(status);
                stop.run_until_cancelled(try_again.notified()).await;
            }
        }
    }

    /// Sets the model up, and serves it until something fails.
    ///
    /// Ollama is left in `process`, so that the caller can stop it even if this future is cancelled.
    async fn serve(&self, process: &mut Option<Ollama>) -> anyhow::Result<()> {
        let preparation = &self.preparation;
        let Some(choice) = Choice::named(preparation.settings.name.as_deref()) else {
            return ollama::serve(preparation, process).await;
        };
        let error = match engine::start(preparation, &choice).await {
            Ok(model) => {
                preparation.status.send_replace(ModelStatus::Ready(model));
                // The engine restarts by itself.
                return future::pending().await;
            }
            Err(error) => error,
        };
        let is_worth_asking_ollama = match error.downcast_ref() {
            // A Causette that cargo built alone has no engine.
            Some(EngineError::Missing) => choice.may_be_in_ollama,
            Some(EngineError::NotOnHub(_)) => choice.is_ambiguous(),
            _ => false,
        };
        if !is_worth_asking_ollama {
            return Err(error);
        }
        let outcome = ollama::serve(preparation, process).await;
        match error.downcast_ref() {
            Some(EngineError::NotOnHub(message)) => outcome
                .map_err(|other| anyhow::anyhow!("{message} Ollama was tried too: {other:#}")),
            _ => outcome,
        }
    }
}

fn setup_problem(error: anyhow::Error) -> SetupProblem {
    match error.downcast::<SetupProblem>() {
        Ok(problem) => problem,
        Err(other) => SetupProblem::Failed(format!("{other:#}")),
    }
}
