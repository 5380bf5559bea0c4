//! The data that questions are about, with its notes and the agent that knows it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::agent::Agent;
use crate::config::{DataSettings, Environment, Settings, SettingsError};
use crate::domain::{
    LoadProblem, Notes, Privacy, QueryError, QueryErrorKind, Schema, Table, Upload,
};
use crate::import::{DataFile, LoadRequest, OnProgress};
use crate::sandbox::Sandbox;
use crate::source;
use crate::source::remote::{self, ConnectError};
use crate::source::{QueryLimits, QueryRequest, Source};

const DEMONSTRATION: &str = "meteo";
const DEMONSTRATION_NOTES: &str = include_str!("../../data/meteo.toml");

#[derive(Debug, thiserror::Error)]
pub enum DatasetError {
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Load(#[from] LoadProblem),
    #[error(transparent)]
    Connect(#[from] ConnectError),
}

pub struct Dataset {
    /// Made of the files' names, so that conversations go on when a file is moved or brought up to date.
    pub id: String,
    /// Completed with what the data says of itself.
    pub notes: Arc<Notes>,
    /// The built-in demonstration, which holds nothing confidential.
    pub is_public: bool,
    pub upload: Option<Upload>,
    pub(super) source: Arc<dyn Source>,
    pub(super) limits: QueryLimits,
    pub(super) agent: Agent,
}

impl Dataset {
    /// The data that the settings name.
    pub async fn open(
        settings: &Settings,
        sandbox: Option<Sandbox>,
        on_progress: OnProgress,
    ) -> Result<Self, DatasetError> {
        let DataSettings { paths, notes, .. } = &settings.data;
        let is_public = paths.is_empty();
        let mut notes = match notes {
            Some(path) => read_notes(path)?,
            None if is_public => Notes::parse(DEMONSTRATION_NOTES).map_err(SettingsError)?,
            None => Notes::default(),
        };
        let (tables, address) = (
            settings.data.tables(),
            paths
                .iter()
                .filter_map(|path| path.to_str())
                .find(|text| remote::is_address(text)),
        );
        // Earlier answers and saved questions may speak of tables that no longer exist.
        let restriction = if tables.is_empty() {
            String::new()
        } else {
            format!(" [{}]", tables.join(", "))
        };
        let (name, source) = match address {
            Some(_) if paths.len() > 1 => {
                return Err(SettingsError(
                    "a database cannot be joined with other data: give --data once.".into(),
                )
                .into());
            }
            Some(address) => {
                let password = Environment::of_process().secret("CAUSETTE_DATA_PASSWORD");
                (
                    remote::public_name(address),
                    remote::connect(address, remote::Options { tables, password }).await?,
                )
            }
            None => {
                let (files, memory_limit) = (files(paths)?, settings.data.memory_limit);
                let request = LoadRequest {
                    files,
                    tables,
                    choices: notes.choices(),
                    memory_limit,
                    ..Default::default()
                };
                (
                    if is_public {
                        DEMONSTRATION.into()
                    } else {
                        file_names(paths)
                    },
                    source::load(request, on_progress).await?,
                )
            }
        };
        if !settings.data.tables.is_empty() {
            forget_other_tables(&mut notes, &*source, limits(settings)).await;
        }
        Ok(Self {
            is_public,
            ..Self::new(
                name + &restriction,
                source,
                notes,
                settings.model.privacy,
                sandbox,
                settings,
            )
        })
    }

    pub(super) fn new(
        id: String,
        source: Arc<dyn Source>,
        notes: Notes,
        privacy: Privacy,
        sandbox: Option<Sandbox>,
        settings: &Settings,
    ) -> Self {
        let (notes, limits) = (Arc::new(notes.completed(source.schema())), limits(settings));
        let agent = Agent::new(
            source.clone(),
            notes.clone(),
            limits,
            privacy,
            sandbox,
            &settings.model,
        );
        Self {
            id,
            notes,
            is_public: false,
            upload: None,
            source,
            limits,
            agent,
        }
    }

    pub fn schema(&self) -> &Arc<Schema> {
        self.source.schema()
    }

    pub fn privacy(&self) -> Privacy {
        self.agent.privacy()
    }

    /// Those that are not about how a file was read.
    pub fn warnings(&self) -> Vec<String> {
        [
            self.schema().warnings.clone(),
            self.notes.mismatches(self.schema()),
        ]
        .concat()
    }

    pub async fn query(&self, sql: &str) -> Result<Table, QueryError> {
        self.source
            .query(QueryRequest {
                sql: sql.into(),
                limits: self.limits,
            })
            .await
    }

    /// A warning for each example query of the notes that does not run.
    pub async fn check_examples(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for example in &self.notes.examples {
            if let Err(error) = self.query(&example.sql).await {
                let cause = error.message.lines().next().unwrap_or_default();
                warnings.push(format!(
                    "The notes' example \"{}\" fails: {cause}",
                    example.question
                ));
            }
        }
        warnings
    }
}

fn limits(settings: &Settings) -> QueryLimits {
    QueryLimits {
        max_rows: settings.data.max_rows,
        timeout: settings.data.query_timeout,
    }
}

/// Drops what the notes say of the tables that `--tables` leaves out, and the examples that use them.
async fn forget_other_tables(notes: &mut Notes, source: &dyn Source, limits: QueryLimits) {
    notes
        .tables
        .retain(|name, _| source.schema().table(name).is_some());
    for example in std::mem::take(&mut notes.examples) {
        let request = QueryRequest {
            sql: example.sql.clone(),
            limits: QueryLimits {
                max_rows: 1,
                ..limits
            },
        };
        if !source
            .query(request)
            .await
            .is_err_and(|error| error.kind == QueryErrorKind::Refused)
        {
            notes.examples.push(example);
        }
    }
}

fn files(paths: &[PathBuf]) -> Result<Vec<DataFile>, SettingsError> {
    let Some(missing) = paths.iter().find(|path| !path.exists()) else {
        return Ok(paths.iter().cloned().map(DataFile::at).collect());
    };
    // An address may hold a password.
    let missing = missing.to_string_lossy();
    Err(SettingsError(match missing.split_once("://") {
        Some((scheme, _)) => {
            format!("--data takes postgres:// and trino:// addresses, and not {scheme}://…")
        }
        None => format!("there is no file {missing}: check --data."),
    }))
}

fn read_notes(path: &Path) -> Result<Notes, SettingsError> {
    let notes = std::fs::read_to_string(path)
        .map_err(|error| error.to_string())
        .and_then(|text| Notes::parse(&text));
    notes.map_err(|cause| SettingsError(format!("cannot read --notes {}: {cause}", path.display())))
}

fn file_names(paths: &[PathBuf]) -> String {
    // `.` has no name until it is resolved.
    let named = |path: &PathBuf| {
        if path.file_name().is_some() {
            path.clone()
        } else {
            path.canonicalize().unwrap_or_default()
        }
    };
    let mut names: Vec<_> = paths
        .iter()
        .map(|path| DataFile::at(named(path)).name)
        .collect();
    names.sort();
    names.join(", ")
}
