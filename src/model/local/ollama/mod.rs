//! Runs a model that has one of Ollama's names, in a private Ollama on loopback.

mod api;
mod process;
mod program;

use anyhow::bail;

use self::api::OllamaApi;
pub use self::process::Ollama;
use super::preparation::Preparation;
use crate::config::{Environment, ModelSettings};
use crate::domain::SetupStage;
use crate::model::client;
use crate::model::endpoint::Endpoint;
use crate::model::status::ModelStatus;

/// Returns only with an error. Ollama is left in `process`, for the caller to stop.
pub async fn serve(preparation: &Preparation, process: &mut Option<Ollama>) -> anyhow::Result<()> {
    let Preparation {
        provider, settings, ..
    } = preparation;
    // Ollama deletes unfinished downloads when it starts.
    let setup_lock = preparation.lock_cache().await?;
    let program = program::find_or_install(preparation).await?;

    preparation.report(SetupStage::Starting);
    let context_tokens = settings.context_tokens.unwrap_or(provider.context_tokens);
    let ollama = Ollama::spawn(
        &program,
        &preparation.cache_dir,
        &preparation.environment,
        context_tokens,
    )?;
    let ollama = process.insert(ollama);
    let api = OllamaApi::new(ollama.url())?;
    ollama.wait_until_up(&api).await?;

    let settings = ModelSettings {
        base_url: Some(format!("{}v1", ollama.url())),
        ..settings.clone()
    };
    // The environment is empty, so that no key is sent to Ollama.
    let endpoint = Endpoint::resolve(
        provider,
        &settings,
        &Environment::default(),
        &preparation.prices,
    )?;
    let name = &endpoint.profile.name;
    if !api.has_model(name).await?
        && let Err(error) = api.pull(name, |stage| preparation.report(stage)).await
    {
        bail!("{name} could not be fetched ({error:#}). Check --model and the network.");
    }
    drop(setup_lock);

    preparation
        .status
        .send_replace(ModelStatus::Ready(client::connect(endpoint)?));
    Err(ollama.wait_for_crash().await)
}
