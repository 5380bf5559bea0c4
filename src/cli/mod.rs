//! The command line. Results go to standard output; progress and warnings go to standard error.

mod ask;
mod chat;
mod console;
mod eval;
mod progress;
mod python_setup;
mod saved;
mod schema;
mod serve;
mod sql;

use std::process::ExitCode;
use std::sync::Arc;

use clap::{Parser, Subcommand};
use tokio::signal::unix::{SignalKind, signal};

use crate::config::{self, Environment, Settings, SettingsError};
use crate::domain::{Language, LoadProblemKind};
use crate::model::ModelHandle;
use crate::render::Translator;
use crate::render::terminal::inert;
use crate::sandbox::{self, Sandbox};
use crate::service::{Dataset, DatasetError, Progress, Service, is_engine, run_engine};
use crate::store::{self, Store};
use crate::telemetry::{self, Telemetry};

const WRONG_SETTINGS: u8 = 2;

/// Talk with a database: ask in plain words, get the answer with its query and rows.
#[derive(Parser)]
#[command(
    name = "causette",
    version,
    after_help = "Keys are variables only: XAI_API_KEY, another provider's usual name, or CAUSETTE_API_KEY. A .env file is read."
)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the page and the API (the default)
    Serve,
    /// Ask one question
    Ask(ask::Arguments),
    /// Hold a conversation in the terminal
    Chat(chat::Arguments),
    /// Run one read-only query, with no model
    Sql(sql::Arguments),
    /// Show the tables as they were loaded, with no model
    Schema(schema::Arguments),
    /// Score the configured model on a file of questions
    Eval(eval::Arguments),
    /// Print everyone's saved questions about the data
    Saved(saved::Arguments),
    /// Create the Python environment that --python needs
    PythonSetup,
}

/// Runs the command line of the current process.
pub fn run() -> ExitCode {
    // Before .env is read, which holds secrets.
    if is_engine() {
        run_engine();
    }
    match config::read_dotenv()
        .map_err(Into::into)
        .and_then(|()| start(Arguments::parse()))
    {
        Ok(code) => code,
        Err(error) => {
            console::note(format!("error: {error}"));
            if error.is::<SettingsError>() {
                WRONG_SETTINGS.into()
            } else {
                ExitCode::FAILURE
            }
        }
    }
}

fn start(Arguments { command, settings }: Arguments) -> anyhow::Result<ExitCode> {
    telemetry::start_logs();
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(async {
        match command.unwrap_or(Command::Serve) {
            Command::Serve => serve::run(&settings).await,
            Command::Ask(arguments) => ask::run(arguments, &settings).await,
            Command::Chat(arguments) => chat::run(arguments, &settings).await,
            Command::Eval(arguments) => eval::run(arguments, &settings).await,
            Command::Saved(arguments) => saved::run(arguments, &settings).await,
            Command::PythonSetup => python_setup::run().await,
            Command::Sql(arguments) => sql::run(arguments, &settings).await,
            Command::Schema(arguments) => schema::run(arguments, &settings).await,
        }
    });
    // A thread may still be waiting on the keyboard.
    runtime.shutdown_background();
    outcome
}

/// Loads the data in silence, but for a progress bar.
async fn load_dataset(settings: &Settings, sandbox: Option<Sandbox>) -> anyhow::Result<Dataset> {
    let spinner = console::spinner();
    spinner.set_message("Reading the data…");
    let shown = spinner.clone();
    let on_progress = move |Progress { file, percent }| {
        shown.set_message(inert(&format!("Reading {file}… {percent}%")))
    };
    let dataset = Dataset::open(settings, sandbox, Arc::new(on_progress)).await;
    spinner.finish_and_clear();
    dataset.map_err(|error| match error {
        DatasetError::Settings(error) => error.into(),
        DatasetError::Connect(error) => error.into(),
        DatasetError::Load(problem) => {
            let message = Translator(Language::English).load_problem(&problem);
            let is_settings = matches!(
                problem.kind,
                LoadProblemKind::UnknownTable | LoadProblemKind::BadChoice
            );
            if is_settings {
                SettingsError(message).into()
            } else {
                anyhow::Error::msg(message)
            }
        }
    })
}

/// The same, then says how it was read.
async fn open_dataset(settings: &Settings) -> anyhow::Result<Dataset> {
    load_dataset(settings, None)
        .await
        .inspect(schema::report_briefly)
}

async fn open_store(settings: &Settings) -> anyhow::Result<Arc<dyn Store>> {
    let password = Environment::of_process().secret("CAUSETTE_STORE_PASSWORD");
    Ok(store::open(
        settings.server.store.as_deref(),
        password,
        &settings.server.state_dir()?,
    )
    .await?)
}

/// There is no running without the jail.
async fn open_sandbox(settings: &Settings) -> Result<Option<Sandbox>, SettingsError> {
    if !settings.model.python {
        return Ok(None);
    }
    let limits = sandbox::Limits {
        result_rows: settings.data.max_rows,
        ..sandbox::Limits::default()
    };
    let started = Sandbox::start(&config::cache_dir()?, limits).await;
    started
        .map(Some)
        .map_err(|error| SettingsError(format!("--python cannot be used: {error}")))
}

/// Gives `work` the whole application, and shuts that down afterwards, even on an error or a signal.
async fn with_service(
    settings: &Settings,
    work: impl AsyncFnOnce(&Arc<Service>) -> anyhow::Result<ExitCode>,
) -> anyhow::Result<ExitCode> {
    let environment = Environment::of_process();
    let (store, sandbox) = (open_store(settings).await?, open_sandbox(settings).await?);
    let dataset = load_dataset(settings, sandbox)
        .await
        .inspect(schema::report_briefly)?;
    let telemetry = Telemetry::start(&settings.traces, &environment);
    let model = ModelHandle::start(&settings.model, &environment)?;
    let service = Service::new(dataset, model, store, telemetry, settings)?;
    let outcome = work(&service).await;
    service.shut_down().await;
    outcome
}

/// Resolves on that signal. It listens from the moment it is called.
fn signalled(kind: SignalKind) -> std::io::Result<impl Future<Output = ()>> {
    let mut signals = signal(kind)?;
    Ok(async move {
        signals.recv().await;
    })
}

/// The same, for Ctrl-C or SIGTERM.
fn interruption() -> std::io::Result<impl Future<Output = ()>> {
    let (interrupt, terminate) = (
        signalled(SignalKind::interrupt())?,
        signalled(SignalKind::terminate())?,
    );
    Ok(async move {
        tokio::select! {
            () = interrupt => {}
            () = terminate => {}
        }
    })
}

fn conversation_id(text: &str) -> Result<String, &'static str> {
    let is_valid = (1..=200).contains(&text.len()) && !text.contains(char::is_control);
    is_valid
        .then(|| text.into())
        .ok_or("give a name of 1 to 200 bytes, on one line")
}
