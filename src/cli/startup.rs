//! Opens what a command needs: the data, the store, or the whole service.

use std::process::ExitCode;
use std::sync::Arc;

use super::console;
use crate::config::{self, AccessFile, Environment, Settings, SettingsError};
use crate::domain::{Language, LoadProblemKind};
use crate::model::ModelHandle;
use crate::render::Translator;
use crate::render::terminal::inert;
use crate::sandbox::{self, Sandbox};
use crate::service::{Dataset, DatasetError, Progress, ScopedDataset, Service};
use crate::store::{self, Store};
use crate::telemetry::Telemetry;

const MAX_REPORTED_TABLES: usize = 12;
const MAX_REPORTED_WARNINGS: usize = 12;

/// Gives `work` the whole service, and shuts it down afterwards, even if `work` ends on an error or a signal.
pub async fn with_service(
    settings: &Settings,
    work: impl AsyncFnOnce(&Arc<Service>) -> anyhow::Result<ExitCode>,
) -> anyhow::Result<ExitCode> {
    let environment = Environment::of_process();
    let store = open_store(settings).await?;
    let sandbox = open_sandbox(settings).await?;
    let access_file = settings.access.read_file()?;
    let dataset = load_dataset(settings, &access_file, sandbox).await?;
    report_readings(&dataset.whole());
    let telemetry = Telemetry::start(&settings.traces, &environment);
    let model = ModelHandle::start(&settings.model, &environment)?;

    let service = Service::new(dataset, access_file, model, store, telemetry, settings)?;
    let outcome = work(&service).await;
    service.shut_down().await;
    outcome
}

pub async fn open_store(settings: &Settings) -> anyhow::Result<Arc<dyn Store>> {
    let url = settings.server.store.as_deref();
    let password = Environment::of_process().secret("CAUSETTE_STORE_PASSWORD");
    let state_dir = settings.server.state_dir()?;
    Ok(store::open(url, password, &state_dir).await?)
}

/// Python never runs outside its jail, so a jail that cannot start is an error.
pub async fn open_sandbox(settings: &Settings) -> Result<Option<Sandbox>, SettingsError> {
    if !settings.model.python {
        return Ok(None);
    }
    let limits = sandbox::Limits {
        result_rows: settings.data.max_rows,
        ..sandbox::Limits::default()
    };
    match Sandbox::start(&config::cache_dir()?, limits).await {
        Ok(sandbox) => Ok(Some(sandbox)),
        Err(error) => Err(SettingsError(format!("--python cannot be used: {error}"))),
    }
}

/// Opens the data for a command that needs no model, and says briefly how it was read.
pub async fn open_dataset(settings: &Settings) -> anyhow::Result<Arc<ScopedDataset>> {
    let dataset = load_whole_dataset(settings).await?;
    report_readings(&dataset);
    Ok(dataset)
}

/// The same, with nothing shown but a spinner. Whoever runs a command can read every row.
pub async fn load_whole_dataset(settings: &Settings) -> anyhow::Result<Arc<ScopedDataset>> {
    Ok(load_dataset(settings, &settings.access.read_file()?, None)
        .await?
        .whole())
}

async fn load_dataset(
    settings: &Settings,
    access_file: &AccessFile,
    sandbox: Option<Sandbox>,
) -> anyhow::Result<Dataset> {
    let spinner = console::spinner();
    spinner.set_message("Reading the data…");
    let progress_line = spinner.clone();
    let on_progress = move |Progress { file, percent }| {
        progress_line.set_message(inert(&format!("Reading {file}… {percent}%")));
    };
    let outcome = Dataset::open(settings, &access_file.rows, sandbox, Arc::new(on_progress)).await;
    spinner.finish_and_clear();
    outcome.map_err(command_error)
}

/// A mistake in the settings must become a [`SettingsError`], which has an exit code of its own.
fn command_error(error: DatasetError) -> anyhow::Error {
    match error {
        DatasetError::Settings(error) => error.into(),
        DatasetError::Connect(error) => error.into(),
        DatasetError::Load(problem) => {
            let message = Translator(Language::English).load_problem(&problem);
            match problem.kind {
                LoadProblemKind::UnknownTable | LoadProblemKind::BadChoice => {
                    SettingsError(message).into()
                }
                _ => anyhow::Error::msg(message),
            }
        }
    }
}

/// Writes a line for each of the first tables, and the first warnings, to standard error.
fn report_readings(dataset: &ScopedDataset) {
    let t = Translator(Language::English);
    let schema = dataset.schema();
    let readings = &schema.readings;
    let tables: Vec<_> = readings
        .iter()
        .filter(|reading| reading.table.is_some())
        .collect();
    let warnings = t.reading_warnings(schema);

    for reading in tables.iter().take(MAX_REPORTED_TABLES) {
        console::aside(t.reading(reading, schema));
    }
    for warning in warnings.iter().take(MAX_REPORTED_WARNINGS) {
        console::warn(warning);
    }
    for warning in dataset.warning_messages() {
        console::warn(warning);
    }
    if tables.len() > MAX_REPORTED_TABLES || warnings.len() > MAX_REPORTED_WARNINGS {
        console::note(format!(
            "{} tables and {} warnings in all: `causette schema` shows them.",
            tables.len(),
            warnings.len()
        ));
    }
    let mut remarks = readings.iter().flat_map(|reading| &reading.remarks);
    if remarks.any(|remark| remark.is_doubt()) {
        console::aside(
            "A --notes file changes how a table is read: see read_as and header_row in docs/files.md.",
        );
    }
}
