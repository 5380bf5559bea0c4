//! Opens the data and the notes that `--data`, `--tables` and `--notes` name.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::config::{DataSettings, Environment, SettingsError};
use crate::domain::{DefinitionFault, Language, LoadProblem, Notes, QueryErrorKind};
use crate::import::{DataFile, LoadRequest, OnProgress};
use crate::render::Translator;
use crate::source::{self, ConnectError, QueryLimits, QueryRequest, Source};
use crate::sql::definitions::Join;

const DEMONSTRATION_NAME: &str = "meteo";
const DEMONSTRATION_NOTES: &str = include_str!("../../../data/meteo.toml");

#[derive(Debug, thiserror::Error)]
pub enum DatasetError {
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Load(#[from] LoadProblem),
    #[error(transparent)]
    Connect(#[from] ConnectError),
}

pub fn read_notes(settings: &DataSettings) -> Result<Notes, SettingsError> {
    if let Some(path) = &settings.notes {
        let text = fs::read_to_string(path).map_err(|cause| unreadable_notes(path, cause))?;
        return Notes::parse(&text).map_err(|cause| unreadable_notes(path, cause));
    }
    if settings.paths.is_empty() {
        return Notes::parse(DEMONSTRATION_NOTES).map_err(SettingsError);
    }
    Ok(Notes::default())
}

fn unreadable_notes(path: &Path, cause: impl Display) -> SettingsError {
    SettingsError(format!("cannot read --notes {}: {cause}", path.display()))
}

/// Connects to the database, or loads the files as the notes say to read them.
pub async fn open_source(
    settings: &DataSettings,
    notes: &Notes,
    on_progress: OnProgress,
) -> Result<Arc<dyn Source>, DatasetError> {
    let tables = settings.tables();
    if let Some(address) = database_address(settings) {
        if settings.paths.len() > 1 {
            let message = "a database cannot be joined with other data: give --data once.";
            return Err(SettingsError(message.into()).into());
        }
        let password = Environment::of_process().secret(source::password_variable(address));
        return Ok(source::connect(address, source::Options { tables, password }).await?);
    }

    if let Some(missing) = settings.paths.iter().find(|path| !path.exists()) {
        return Err(missing_file(missing).into());
    }
    let request = LoadRequest {
        files: settings.paths.iter().cloned().map(DataFile::at).collect(),
        tables,
        choices: notes.choices(),
        memory_limit: settings.memory_limit,
        ..LoadRequest::default()
    };
    Ok(source::load(request, on_progress).await?)
}

pub fn outdated_warning(error: &DatasetError) -> String {
    let cause = match error {
        DatasetError::Load(problem) => Translator(Language::English).load_problem(problem),
        other => other.to_string(),
    };
    format!(
        "The files have changed and cannot be read, so answers come from the earlier ones. {cause}"
    )
}

fn database_address(settings: &DataSettings) -> Option<&str> {
    settings
        .paths
        .iter()
        .filter_map(|path| path.to_str())
        .find(|text| source::is_address(text))
}

fn missing_file(path: &Path) -> SettingsError {
    let path = path.to_string_lossy();
    // Only the scheme of an address is quoted, because the rest may hold a password.
    if let Some((scheme, _)) = path.split_once("://") {
        let known = source::schemes().join(", ");
        return SettingsError(format!(
            "--data takes {known} addresses, and not {scheme}://…"
        ));
    }
    SettingsError(format!("there is no file {path}: check --data."))
}

/// The id is made of the files' names, so that conversations go on when a file is moved or updated.
///
/// It includes `--tables`, because earlier answers and saved questions may use tables that are now left out.
pub fn dataset_id(settings: &DataSettings) -> String {
    let name = if let Some(address) = database_address(settings) {
        source::public_name(address)
    } else if settings.paths.is_empty() {
        DEMONSTRATION_NAME.to_owned()
    } else {
        joined_file_names(&settings.paths)
    };
    let tables = settings.tables();
    if tables.is_empty() {
        return name;
    }
    format!("{name} [{}]", tables.join(", "))
}

fn joined_file_names(paths: &[PathBuf]) -> String {
    let mut names = Vec::new();
    for path in paths {
        let named_path = match path.file_name() {
            Some(_) => path.clone(),
            // A path such as `.` has no name until it is resolved.
            None => path.canonicalize().unwrap_or_default(),
        };
        names.push(DataFile::at(named_path).name);
    }
    names.sort();
    names.join(", ")
}

/// Drops what the notes say about the tables that `--tables` leaves out, and the examples that use those tables.
pub async fn drop_notes_on_other_tables(
    notes: &mut Notes,
    source: &dyn Source,
    limits: QueryLimits,
) {
    let schema = source.schema();
    notes.tables.retain(|name, _| schema.table(name).is_some());

    notes
        .metrics
        .retain(|_, metric| schema.table(&metric.table).is_some());
    let is_left_out = |join: &str| {
        matches!(
            Join::read(join, schema, source.dialect()),
            Err(DefinitionFault::NoTable(_))
        )
    };
    notes.joins.retain(|join| !is_left_out(join));

    let limits = QueryLimits {
        max_rows: 1,
        ..limits
    };
    for example in std::mem::take(&mut notes.examples) {
        let sql = example.sql.clone();
        let result = source.query(QueryRequest::new(sql, limits)).await;
        let is_refused = result.is_err_and(|error| error.kind == QueryErrorKind::Refused);
        if !is_refused {
            notes.examples.push(example);
        }
    }
}
