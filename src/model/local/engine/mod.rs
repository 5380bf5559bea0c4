//! Causette's own engine, the program in `inference/`: finds it, has it fetch a model, and loads that.

mod client;
mod process;

use std::env;
use std::path::PathBuf;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use causette_inference_protocol::{Command, Event, Fetch, Load};
use tokio::time::timeout;

use self::client::EngineClient;
pub use self::process::EngineError;
use self::process::{Engine, Program};
use super::choice::Choice;
use super::preparation::{Preparation, run_script};
use super::states;
use crate::config::ToolCalls;
use crate::domain::SetupStage;
use crate::model::families::ModelFamily;
use crate::model::{Model, Profile};

const PROGRAM_NAME: &str = "causette-inference";
/// The default model needs 80 kB of memory for each.
const CONTEXT_TOKENS: usize = 8192;
/// A query or a sentence is far shorter, and a small model that goes on for longer is lost.
const MAX_OUTPUT_TOKENS: usize = 400;
/// The builder ends within this time if the engine is up to date, and then the page has no build to announce.
const NOTHING_TO_BUILD_TIME: Duration = Duration::from_secs(2);

pub async fn start(preparation: &Preparation, choice: &Choice) -> anyhow::Result<Arc<dyn Model>> {
    let settings = &preparation.settings;
    let setup_lock = preparation.lock_cache().await?;
    let program = find_or_build(preparation).await?;
    let (file, fetch) = choice.file(&preparation.cache_dir);
    if !file.exists() {
        let Some(fetch) = fetch else {
            bail!("There is no file {}. Check --model.", file.display());
        };
        let fetched = fetch_model(preparation, &program, fetch, &choice.name).await;
        fetched.with_context(|| format!("{} could not be fetched", choice.name))?;
    }
    drop(setup_lock);

    preparation.report(SetupStage::Starting);
    let load = Load {
        model: file,
        context_tokens: settings.context_tokens.unwrap_or(CONTEXT_TOKENS),
        states: states::root(&preparation.cache_dir),
        max_state_bytes: states::MAX_BYTES,
    };
    let (engine, context_tokens) = Engine::load(&program, &load).await?;
    let provider = preparation.provider;
    let profile = Profile {
        name: choice.name.clone(),
        provider: provider.label,
        provider_id: "llama.cpp",
        host: "localhost".into(),
        port: 0,
        tool_calls: ToolCalls::Text,
        takes_grammar: true,
        temperature: settings.temperature.or(provider.temperature),
        reasoning_effort: None,
        max_output_tokens: settings.max_output_tokens.unwrap_or(MAX_OUTPUT_TOKENS),
        context_tokens,
        is_weak: ModelFamily::of(&choice.name).is_weak,
    };
    let timeout = settings.model_timeout.unwrap_or(provider.timeout);
    Ok(Arc::new(EngineClient::new(
        profile, timeout, program, load, engine,
    )))
}

async fn find_or_build(preparation: &Preparation) -> anyhow::Result<Program> {
    let environment = &preparation.environment;
    // It runs even if there is an engine, which may be older than its source.
    if let Some(builder) = environment.get("CAUSETTE_ENGINE_BUILDER") {
        let log = preparation.cache_dir.join("build-engine.log");
        let mut build = pin!(run_script(builder, &log));
        let is_built = match timeout(NOTHING_TO_BUILD_TIME, &mut build).await {
            Ok(outcome) => outcome?,
            Err(_still_running) => {
                preparation.report(SetupStage::BuildingEngine);
                build.await?
            }
        };
        if !is_built {
            bail!("The engine could not be built. See {}.", log.display());
        }
    }
    let path = match environment.get("CAUSETTE_ENGINE") {
        Some(path) => PathBuf::from(path),
        None => env::current_exe()?
            .canonicalize()?
            .with_file_name(PROGRAM_NAME),
    };
    if !path.is_file() {
        bail!(EngineError::Missing);
    }
    Ok(Program {
        path,
        log: preparation.cache_dir.join("engine.log"),
    })
}

async fn fetch_model(
    preparation: &Preparation,
    program: &Program,
    fetch: Fetch,
    name: &str,
) -> Result<(), EngineError> {
    let mut engine = Engine::spawn(program)?;
    engine.send(Command::Fetch(fetch));
    loop {
        let model = name.to_owned();
        preparation.report(match engine.next().await? {
            Event::Downloading {
                done_bytes,
                total_bytes,
            } => SetupStage::Downloading {
                model,
                done_bytes,
                total_bytes,
            },
            Event::Converting => SetupStage::Converting { model },
            _ => return Ok(()),
        });
    }
}
