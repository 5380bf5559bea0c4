//! The data that questions are about.
//!
//! A [`Dataset`] keeps its source to itself. The only way to read the data, or anything derived from it, is the
//! [`ScopedDataset`] that [`Dataset::scoped_for`] gives for a policy.

mod configured;
mod definitions;
mod row_rules;
mod scoped;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::OnceCell;

pub use self::configured::DatasetError;
pub use self::scoped::ScopedDataset;
use crate::config::{DataSettings, ModelSettings, Settings, SettingsError};
use crate::domain::{
    BadDefinition, DefinitionKind, LoadProblem, Notes, Policy, Privacy, RowRule, Upload,
};
use crate::import::{Fingerprint, LoadRequest, OnProgress};
use crate::sandbox::Sandbox;
use crate::source::{self, QueryLimits, SharedSource};

/// Each holds an index of values and its prompts.
const MAX_RESTRICTED_SCOPES: usize = 64;

type LazyScope = Arc<OnceCell<Arc<ScopedDataset>>>;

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
    /// Those of `--access`. An upload's are kept with its grants.
    row_rules: Vec<RowRule>,
    whole: OnceLock<Arc<ScopedDataset>>,
    /// The one that was used last comes last.
    scopes: Mutex<Vec<(Policy, LazyScope)>>,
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
        row_rules: &[RowRule],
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
        let source = SharedSource::new(source);
        row_rules::check(row_rules, &source).await?;
        Ok(Self {
            bad_definitions,
            row_rules: row_rules.to_vec(),
            id: configured::dataset_id(data),
            origin,
            source,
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
            whole: OnceLock::new(),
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
        self.on_source(source, fingerprint, outdated).await
    }

    /// Opens its database again, if that has other tables or columns by now.
    pub(super) async fn relisted(&self) -> Option<Self> {
        let source = SharedSource::new(self.source.whole().relisted().await?);
        Some(self.on_source(source, self.fingerprint.clone(), None).await)
    }

    pub(super) fn is_live(&self) -> bool {
        !self.source.whole().is_embedded()
    }

    async fn on_source(
        &self,
        source: SharedSource,
        fingerprint: Fingerprint,
        outdated: Option<String>,
    ) -> Self {
        Self {
            bad_definitions: definitions::check(&self.notes, source.whole(), self.options.limits)
                .await,
            row_rules: self.row_rules.clone(),
            id: self.id.clone(),
            origin: self.origin.clone(),
            source,
            notes: self.notes.clone(),
            privacy: self.privacy,
            options: self.options.clone(),
            fingerprint,
            outdated,
            whole: OnceLock::new(),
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
            row_rules: Vec::new(),
            id: Upload::dataset_id(&upload.id),
            origin: Origin::Upload(Arc::new(upload.clone())),
            source,
            notes: upload.notes.clone(),
            privacy,
            options,
            fingerprint: Fingerprint::default(),
            outdated: None,
            whole: OnceLock::new(),
            scopes: Mutex::default(),
        }
    }

    /// The data set with all its rows, for the operator and for whoever changes it.
    pub fn whole(&self) -> Arc<ScopedDataset> {
        let whole = || {
            Arc::new(ScopedDataset::new(
                self,
                self.source.clone(),
                &Policy::default(),
            ))
        };
        self.whole.get_or_init(whole).clone()
    }

    /// It is built once for each policy.
    pub(super) async fn scoped_for(&self, policy: &Policy) -> Arc<ScopedDataset> {
        if policy.is_unrestricted() {
            return self.whole();
        }
        let restrict = async || {
            Arc::new(ScopedDataset::new(
                self,
                self.source.restricted(policy).await,
                policy,
            ))
        };
        self.scope(policy).get_or_init(restrict).await.clone()
    }

    fn scope(&self, policy: &Policy) -> LazyScope {
        let mut scopes = self.scopes.lock();
        let known = scopes.iter().position(|(known, _)| known == policy);
        let scope = known
            .map(|position| scopes.remove(position).1)
            .unwrap_or_default();
        if scopes.len() == MAX_RESTRICTED_SCOPES {
            scopes.remove(0);
        }
        scopes.push((policy.clone(), scope.clone()));
        scope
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
