//! The data sets that people send.

mod changes;
mod disk;
mod engines;
mod file_changes;
mod intake;
mod loader;
mod revision;
mod upload_store;

use std::sync::Arc;

use self::changes::Change;
pub use self::changes::OnLoss;
use self::disk::Disk;
use self::engines::Engines;
use self::file_changes::FileChange;
pub use self::intake::Intake;
use self::loader::Loader;
pub use self::revision::Revision;
use self::upload_store::UploadStore;
use super::access::{Authorizer, Permit, Resource};
use super::dataset::{Dataset, DatasetOptions, ScopedDataset};
use super::error::{Result, ServiceError};
use super::live::LiveTurns;
use crate::config::{Settings, SettingsError, UploadSettings};
use crate::domain::{
    Approval, Flag, Held, LoadProblem, Owner, Policy, Principal, Privacy, ResourceKind, Right,
    Upload,
};
use crate::import::Progress;
use crate::model::{ModelHandle, forget_prompts};
use crate::scheduling::FairPool;
use crate::store::{Collection, SavedQuestions, Store};

const MAX_CONCURRENT_INTAKES: usize = 24;
const RESERVED_INTAKES: usize = 12;
/// How many times engines are checked for idleness in each `--upload-idle`.
const CHECKS_PER_IDLE_PERIOD: u32 = 4;

/// What a person should know before sending files.
pub struct UploadTerms {
    /// The provider that would see the values, unless the model is local.
    pub recipient: Option<String>,
    /// The server's own privacy mode, which no upload can loosen.
    pub privacy: Privacy,
    pub max_bytes: u64,
}

pub struct Uploads {
    settings: UploadSettings,
    server_privacy: Privacy,
    disk: Disk,
    engines: Engines,
    loader: Loader,
    intakes: FairPool,
    model: Arc<ModelHandle>,
    live: Arc<LiveTurns>,
    authorizer: Arc<Authorizer>,
    saved_questions: SavedQuestions,
    approvals: Collection<Approval>,
    flags: Collection<Flag>,
}

impl Uploads {
    pub(super) fn new(
        settings: &Settings,
        dataset_options: Arc<DatasetOptions>,
        model: Arc<ModelHandle>,
        live: Arc<LiveTurns>,
        authorizer: Arc<Authorizer>,
        documents: Arc<dyn Store>,
    ) -> Result<Self, SettingsError> {
        let store = UploadStore::new(&settings.server.state_dir()?);
        Ok(Self {
            settings: settings.uploads.clone(),
            server_privacy: settings.model.privacy,
            disk: Disk::new(store.clone()),
            engines: Engines::default(),
            loader: Loader::new(store, settings, dataset_options),
            intakes: FairPool::new(MAX_CONCURRENT_INTAKES, RESERVED_INTAKES),
            model,
            live,
            authorizer,
            saved_questions: SavedQuestions::new(documents.clone()),
            approvals: Collection::new(documents.clone()),
            flags: Collection::new(documents),
        })
    }

    /// Returns `None` if uploads are turned off.
    pub fn terms(&self) -> Option<UploadTerms> {
        if !self.settings.are_on {
            return None;
        }
        Some(UploadTerms {
            recipient: self.model.recipient(),
            privacy: self.server_privacy,
            max_bytes: self.settings.max_upload_size,
        })
    }

    /// The principal's own, and then those that are shared with them.
    pub async fn list(&self, principal: &Principal) -> Result<Vec<Held<Upload>>> {
        let own = self.of_owner(principal.id()).await.into_iter();
        let hold = |item| Held {
            item,
            owner: principal.id().clone(),
            right: Right::Own,
        };
        let mut shared = Vec::new();
        for Held {
            item: id,
            owner,
            right,
        } in self
            .authorizer
            .shared_with(principal, ResourceKind::Dataset)
            .await?
        {
            // One that cannot be read does not hide the others.
            shared.extend(self.stored(&owner, &id).await.ok().map(|item| Held {
                item,
                owner,
                right,
            }));
        }
        shared.sort_by_cached_key(|upload| upload.item.name.to_lowercase());
        Ok(own.map(hold).chain(shared).collect())
    }

    pub(super) async fn of_owner(&self, owner: &Owner) -> Vec<Upload> {
        if !self.settings.are_on {
            return Vec::new();
        }
        self.disk.list(owner).await.unwrap_or_default()
    }

    /// Reads an upload's description, without loading its files.
    pub async fn read(&self, principal: &Principal, id: &str) -> Result<Held<Upload>> {
        let (permit, upload) = self.find(principal, id, Right::Read).await?;
        Ok(permit.hold(upload))
    }

    pub(super) async fn find(
        &self,
        principal: &Principal,
        id: &str,
        needed: Right,
    ) -> Result<(Permit, Upload)> {
        let permit = self
            .authorizer
            .authorize(principal, Resource::Upload(id), needed)
            .await?;
        let upload = self.stored(&permit.owner, id).await?;
        Ok((permit, upload))
    }

    async fn stored(&self, owner: &Owner, id: &str) -> Result<Upload> {
        if !self.settings.are_on {
            return Err(ServiceError::UploadsOff);
        }
        self.disk
            .read(owner, id)
            .await?
            .ok_or(ServiceError::NoDataset)
    }

    /// Gives an upload's data, and loads its files first if they are not loaded.
    pub(super) async fn open(
        self: &Arc<Self>,
        principal: &Principal,
        id: &str,
    ) -> Result<Arc<ScopedDataset>> {
        // This comes first, so that an id that is not the principal's never takes a slot from another upload.
        let (permit, _) = self.find(principal, id, Right::Read).await?;
        self.open_under(&permit.owner, id, &permit.policy).await
    }

    pub(super) async fn open_under(
        self: &Arc<Self>,
        owner: &Owner,
        id: &str,
        policy: &Policy,
    ) -> Result<Arc<ScopedDataset>> {
        match self.load(owner, id).await {
            // Its detail may quote any row.
            Err(ServiceError::Load(problem)) if !policy.is_unrestricted() => Err(LoadProblem {
                detail: String::new(),
                ..problem
            }
            .into()),
            outcome => Ok(outcome?.scoped_for(policy).await),
        }
    }

    async fn load(self: &Arc<Self>, owner: &Owner, id: &str) -> Result<Arc<Dataset>> {
        let (uploads, owner, id) = (self.clone(), owner.clone(), id.to_owned());
        // In a task, a long load goes on even if the request that began it is dropped.
        let task = tokio::spawn(async move {
            let mut slot = uploads.engines.lock_slot(&owner, &id).await;
            // The upload may have changed while this waited for the slot.
            let upload = uploads.stored(&owner, &id).await?;
            let privacy = uploads.privacy_of(&upload);
            uploads
                .loader
                .load(&mut slot, &owner, &upload, privacy)
                .await
        });
        task.await.map_err(ServiceError::upload_store)?
    }

    /// How far the principal's files that are being loaded have got, if there are any.
    pub fn progress(&self, principal: &Principal) -> Option<Progress> {
        self.loader.progress(principal.id())
    }

    pub(super) async fn transfer(&self, from: &Owner, to: &Owner) -> Result<()> {
        self.disk.transfer(from, to).await
    }

    /// Prepares to receive files for an upload, or for a new one if no id is given.
    /// It refuses at once a request whose announced length is already too much.
    pub async fn begin_intake(
        &self,
        principal: &Principal,
        id: Option<&str>,
        announced_bytes: u64,
    ) -> Result<Intake> {
        if let Some(id) = id {
            self.find(principal, id, Right::Edit).await?;
        } else {
            self.check_may_create(principal).await?;
        }
        let place = self
            .intakes
            .try_take(principal.id())
            .ok_or(ServiceError::TooBusy)?;
        let max_bytes = self.settings.max_upload_size;
        let mut free_bytes = self.free_bytes().await?;
        if free_bytes < max_bytes {
            // Another process may have crashed since the last sweep.
            self.disk.remove_abandoned_files().await;
            free_bytes = self.free_bytes().await?;
        }
        let intake = Intake::new(self.disk.clone(), max_bytes, free_bytes, place);
        intake.check_request_size(announced_bytes)?;
        Ok(intake)
    }

    pub async fn create(
        self: &Arc<Self>,
        principal: &Principal,
        intake: Intake,
        revision: Revision,
    ) -> Result<Arc<ScopedDataset>> {
        let change = Change {
            files: Some(FileChange::Create(intake.finish().await?)),
            revision,
            ..Change::default()
        };
        self.apply_in_task(principal, change).await
    }

    /// The first file replaces the one whose id is `replaced_id`. Any other replaces the one that has its name.
    pub async fn add_files(
        self: &Arc<Self>,
        principal: &Principal,
        id: &str,
        intake: Intake,
        replaced_id: Option<String>,
        on_loss: OnLoss,
    ) -> Result<Arc<ScopedDataset>> {
        let files = intake.finish().await?;
        // An upload that no longer loads can still be repaired with a new file.
        let schema = match self.open(principal, id).await {
            Ok(dataset) => dataset.schema().clone(),
            Err(_) => Arc::default(),
        };
        let change = Change {
            upload_id: Some(id.to_owned()),
            files: Some(FileChange::Add {
                files,
                replaced_id,
                schema,
            }),
            on_loss,
            ..Change::default()
        };
        self.apply_in_task(principal, change).await
    }

    pub async fn remove_file(
        self: &Arc<Self>,
        principal: &Principal,
        id: &str,
        file_id: String,
        on_loss: OnLoss,
    ) -> Result<Arc<ScopedDataset>> {
        let change = Change {
            upload_id: Some(id.to_owned()),
            files: Some(FileChange::Remove { file_id }),
            on_loss,
            ..Change::default()
        };
        self.apply_in_task(principal, change).await
    }

    pub async fn revise(
        self: &Arc<Self>,
        principal: &Principal,
        id: &str,
        revision: Revision,
        on_loss: OnLoss,
    ) -> Result<Arc<ScopedDataset>> {
        let change = Change {
            upload_id: Some(id.to_owned()),
            revision,
            on_loss,
            ..Change::default()
        };
        self.apply_in_task(principal, change).await
    }

    /// Deletes an upload with all that was saved or approved about it. Its owner can still read their conversations.
    pub async fn delete(&self, principal: &Principal, id: &str) -> Result<()> {
        let owner = principal.id();
        let _lock = self.disk.lock(owner).await?;
        let (_, upload) = self.find(principal, id, Right::Own).await?;
        self.authorizer
            .unshare(owner, ResourceKind::Dataset, id)
            .await?;
        self.disk.remove(owner, &upload.id).await?;
        self.engines.unload(id);

        let dataset_id = Upload::dataset_id(id);
        self.live.stop_on_dataset(&dataset_id);
        forget_prompts(&dataset_id).await;
        self.approvals.delete_scope(&dataset_id).await?;
        self.flags.delete_scope(&dataset_id).await?;
        Ok(self.saved_questions.delete_all(None, &dataset_id).await?)
    }

    /// Removes the files that a crash left behind, and then unloads idle engines at intervals. It never returns.
    pub(super) async fn run_maintenance(&self) {
        self.disk.remove_abandoned_files().await;
        let max_idle = self.settings.upload_idle;
        loop {
            tokio::time::sleep(max_idle / CHECKS_PER_IDLE_PERIOD).await;
            self.engines.unload_idle(max_idle);
        }
    }

    async fn free_bytes(&self) -> Result<u64> {
        let used_bytes = self.disk.used_bytes().await?;
        Ok(self.settings.max_upload_storage.saturating_sub(used_bytes))
    }

    /// The stricter of the server's mode and what the owner agreed to.
    fn privacy_of(&self, upload: &Upload) -> Privacy {
        match self.server_privacy {
            Privacy::Schema => Privacy::Schema,
            Privacy::Results => upload.sharing.privacy(self.model.recipient().as_deref()),
        }
    }

    async fn check_may_create(&self, principal: &Principal) -> Result<()> {
        if !self.settings.are_on {
            return Err(ServiceError::UploadsOff);
        }
        let max_uploads = self.settings.max_uploads;
        if self.of_owner(principal.id()).await.len() >= max_uploads {
            return Err(ServiceError::TooManyUploads(max_uploads));
        }
        Ok(())
    }
}
