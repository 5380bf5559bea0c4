//! The data that questions are about.
//!
//! A [`Dataset`] keeps its source to itself. The only way to read the data, or anything derived from it, is the
//! [`ScopedDataset`] that [`Dataset::scoped_for`] gives to a principal.

mod configured;
mod definitions;
mod policy;
mod scoped;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

pub use self::configured::DatasetError;
use self::policy::Policy;
pub use self::scoped::ScopedDataset;
use crate::config::{DataSettings, ModelSettings, Settings, SettingsError};
use crate::domain::{
    BadDefinition, DefinitionKind, LoadProblem, Notes, Principal, Privacy, Upload,
};
use crate::import::{Fingerprint, LoadRequest, OnProgress};
use crate::sandbox::Sandbox;
use crate::source::{self, QueryLimits, SharedSource};

pub struct Dataset {
    id: String,
    origin: Origin,
    source: SharedSource,
    /// As their author wrote them.
    notes: Notes,
    /// Those of the notes that do not fit the data.
    bad_definitions: Vec<BadDefinition>,
    privacy: Privacy,
    options: Arc<DatasetOptions>,
    /// That of its folders, just before they were read.
    fingerprint: Fingerprint,
    /// Why the files in its folders have changed and its tables have not.
    outdated: Option<String>,
    scopes: Mutex<HashMap<Policy, Arc<ScopedDataset>>>,
}

#[derive(Clone)]
enum Origin {
    /// The built-in weather table.
    Demonstration,
    /// The files or the database that `--data` names.
    Configured,
    Upload(Arc<Upload>),
}

/// What all the data sets of a server have in common.
pub struct DatasetOptions {
    limits: QueryLimits,
    audit_time: Option<Duration>,
    sandbox: Option<Sandbox>,
    model: ModelSettings,
}

impl Dataset {
    /// Opens the data that the settings name.
    pub async fn open(
        settings: &Settings,
        sandbox: Option<Sandbox>,
        on_progress: OnProgress,
    ) -> Result<Self, DatasetError> {
        let data = &settings.data;
        let limits = QueryLimits {
            max_rows: data.max_rows,
            timeout: data.query_timeout,
        };
        let origin = if data.paths.is_empty() {
            Origin::Demonstration
        } else {
            Origin::Configured
        };

        let fingerprint = Fingerprint::of(&data.paths);
        let mut notes = configured::read_notes(data)?;
        let source = configured::open_source(data, &notes, on_progress).await?;
        if !data.tables.is_empty() {
            configured::drop_notes_on_other_tables(&mut notes, &*source, limits).await;
        }
        let bad_definitions = definitions::check(&notes, &*source, limits).await;
        // The glossary is free text, so a formula in it only gets a warning.
        if let Some(bad) = bad_definitions
            .iter()
            .find(|bad| bad.kind != DefinitionKind::Term)
        {
            return Err(SettingsError(format!("cannot use --notes. {bad}")).into());
        }
        Ok(Self {
            bad_definitions,
            id: configured::dataset_id(data),
            origin,
            source: SharedSource::new(source),
            notes,
            privacy: settings.model.privacy,
            options: Arc::new(DatasetOptions {
                limits,
                audit_time: data.audit_time,
                sandbox,
                model: settings.model.clone(),
            }),
            fingerprint,
            outdated: None,
            scopes: Mutex::default(),
        })
    }

    /// Reads its folders again. If that fails, it keeps its tables and has a warning.
    pub(super) async fn reread(&self, data: &DataSettings, fingerprint: Fingerprint) -> Self {
        let (source, outdated) =
            match configured::open_source(data, &self.notes, Arc::new(drop)).await {
                Ok(source) => (SharedSource::new(source), None),
                Err(error) => {
                    let warning = configured::outdated_warning(&error);
                    tracing::warn!("{warning}");
                    (self.source.clone(), Some(warning))
                }
            };
        Self {
            bad_definitions: definitions::check(&self.notes, source.whole(), self.options.limits)
                .await,
            id: self.id.clone(),
            origin: self.origin.clone(),
            source,
            notes: self.notes.clone(),
            privacy: self.privacy,
            options: self.options.clone(),
            fingerprint,
            outdated,
            scopes: Mutex::default(),
        }
    }

    pub(super) fn fingerprint(&self) -> &Fingerprint {
        &self.fingerprint
    }

    /// Loads an upload's files into an engine of their own.
    pub(super) async fn load_upload(
        upload: &Upload,
        request: LoadRequest,
        privacy: Privacy,
        options: Arc<DatasetOptions>,
        on_progress: OnProgress,
    ) -> Result<Self, LoadProblem> {
        let source = SharedSource::new(source::load(request, on_progress).await?);
        Ok(Self::for_upload(upload, source, privacy, options).await)
    }

    /// The same loaded tables, under the upload's new name, notes or privacy mode.
    pub(super) async fn revised(&self, upload: &Upload, privacy: Privacy) -> Self {
        Self::for_upload(upload, self.source.clone(), privacy, self.options.clone()).await
    }

    async fn for_upload(
        upload: &Upload,
        source: SharedSource,
        privacy: Privacy,
        options: Arc<DatasetOptions>,
    ) -> Self {
        Self {
            bad_definitions: definitions::check(&upload.notes, source.whole(), options.limits)
                .await,
            id: Upload::dataset_id(&upload.id),
            origin: Origin::Upload(Arc::new(upload.clone())),
            source,
            notes: upload.notes.clone(),
            privacy,
            options,
            fingerprint: Fingerprint::default(),
            outdated: None,
            scopes: Mutex::default(),
        }
    }

    /// The data set as this principal may see it. It is built once for each policy.
    pub fn scoped_for(&self, principal: &Principal) -> Arc<ScopedDataset> {
        let mut scopes = self.scopes.lock();
        scopes
            .entry(Policy::of(principal))
            .or_insert_with_key(|policy| Arc::new(ScopedDataset::new(self, policy)))
            .clone()
    }

    /// The id that conversations and saved questions refer to.
    pub(super) fn id(&self) -> &str {
        &self.id
    }

    pub(super) fn is_public(&self) -> bool {
        self.origin.is_public()
    }

    pub(super) fn upload(&self) -> Option<&Upload> {
        self.origin.upload()
    }

    pub(super) fn options(&self) -> &Arc<DatasetOptions> {
        &self.options
    }
}

impl Origin {
    /// Only the demonstration is known to hold nothing confidential.
    fn is_public(&self) -> bool {
        matches!(self, Self::Demonstration)
    }

    fn upload(&self) -> Option<&Upload> {
        match self {
            Self::Upload(upload) => Some(upload),
            Self::Demonstration | Self::Configured => None,
        }
    }
}
