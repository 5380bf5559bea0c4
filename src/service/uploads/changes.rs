//! Applies a change to an upload, asks first if it would cost something, and undoes it.
//!
//! A change is loaded into an engine before it is saved, so a change that fails leaves the upload as it was.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::Uploads;
use super::file_changes::FileChange;
use super::intake::ReceivedFile;
use super::revision::{Revision, distinct_name};
use super::upload_store::{Aside, Snapshot};
use crate::domain::{
    BadDefinition, Changes, DefinitionFault, DefinitionKind, GivenQuery, Listed, Loss, Notes,
    Owner, Principal, Right, SavedQuestion, Sharing, Upload, random_id,
};
use crate::model::forget_prompts;
use crate::service::dataset::ScopedDataset;
use crate::service::error::{Result, ServiceError};
use crate::service::limits::{MAX_FILES, MAX_NOTES_BYTES};

/// What becomes of a change that would overwrite a file, or break a note or a saved question.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum OnLoss {
    #[default]
    Proceed,
    /// It is set aside until [`Uploads::confirm`].
    Ask,
}

/// Everything that one request changes in an upload.
#[derive(Default)]
pub struct Change {
    /// `None` creates an upload.
    pub upload_id: Option<String>,
    /// The state to start from, if it is not the current one.
    pub start: Option<Aside>,
    pub files: Option<FileChange>,
    pub revision: Revision,
    pub on_loss: OnLoss,
}

impl Uploads {
    pub async fn changes(&self, principal: &Principal, id: &str) -> Changes {
        let Ok((permit, current)) = self.find(principal, id, Right::Edit).await else {
            return Changes::default();
        };
        let read = async |aside| {
            self.disk
                .read_aside(&permit.owner, id, aside)
                .await
                .ok()
                .flatten()
        };
        let previous = read(Aside::Previous).await.map(|previous| previous.upload);
        Changes {
            pending_losses: read(Aside::Pending)
                .await
                .map(|pending| pending.losses)
                .unwrap_or_default(),
            can_undo: previous.is_some(),
            removed_file: previous.and_then(|previous| removed_file(&previous, &current)),
        }
    }

    /// Makes the change that was set aside.
    pub async fn confirm(
        self: &Arc<Self>,
        principal: &Principal,
        id: &str,
    ) -> Result<Arc<ScopedDataset>> {
        self.restore(principal, id, Aside::Pending, Revision::default())
            .await
    }

    /// Drops the change that was set aside, with its files.
    pub async fn cancel(&self, principal: &Principal, id: &str) -> Result<()> {
        let (permit, Upload { id, .. }) = self.find(principal, id, Right::Edit).await?;
        let owner = &permit.owner;
        let _lock = self.disk.lock(owner).await?;
        self.disk
            .set_aside(owner, &id, Aside::Pending, None)
            .await?;
        self.disk.remove_unlisted_files(owner, &id).await;
        Ok(())
    }

    /// Undoing is a change too, so it can be undone in turn. `seen_version` is the [`Upload::version`] whose last change
    /// the person means.
    pub async fn undo(
        self: &Arc<Self>,
        principal: &Principal,
        id: &str,
        seen_version: Option<String>,
    ) -> Result<Arc<ScopedDataset>> {
        let is_still_current = move |upload: &Upload| match seen_version {
            Some(seen) if seen != upload.version() => {
                Err(ServiceError::ChangedMeanwhile(String::new()))
            }
            _ => Ok(()),
        };
        let revision = Revision {
            precondition: Some(Box::new(is_still_current)),
            ..Revision::default()
        };
        self.restore(principal, id, Aside::Previous, revision).await
    }

    async fn restore(
        self: &Arc<Self>,
        principal: &Principal,
        id: &str,
        aside: Aside,
        revision: Revision,
    ) -> Result<Arc<ScopedDataset>> {
        let change = Change {
            upload_id: Some(id.to_owned()),
            start: Some(aside),
            revision,
            ..Change::default()
        };
        self.apply_in_task(principal, change).await
    }

    /// If the request is dropped, the change stops waiting and loading. In a task, it still tidies up, and it never
    /// stops half way through being saved.
    pub(super) async fn apply_in_task(
        self: &Arc<Self>,
        principal: &Principal,
        change: Change,
    ) -> Result<Arc<ScopedDataset>> {
        let uploads = self.clone();
        let principal = principal.clone();
        let abandoned = CancellationToken::new();
        let _abandon_when_dropped = abandoned.clone().drop_guard();
        let task = tokio::spawn(async move { uploads.apply(&principal, change, &abandoned).await });
        task.await.map_err(ServiceError::upload_store)?
    }

    async fn apply(
        self: &Arc<Self>,
        principal: &Principal,
        mut change: Change,
        abandoned: &CancellationToken,
    ) -> Result<Arc<ScopedDataset>> {
        // Which provider may see the values is for the owner alone to say.
        let needed = if change.revision.privacy.is_some() {
            Right::Own
        } else {
            Right::Edit
        };
        let owner = &match &change.upload_id {
            Some(id) => self.find(principal, id, needed).await?.0.owner,
            None => principal.id().clone(),
        };
        let _lock = unless(abandoned, self.disk.lock(owner)).await?;
        let before = match &change.upload_id {
            Some(id) => Some(self.stored(owner, id).await?),
            None => {
                self.check_may_create(principal).await?;
                None
            }
        };
        let mut upload = before.clone().unwrap_or_else(empty_upload);
        if let Some(check) = change.revision.precondition.take() {
            check(&upload)?;
        }
        if let Some(aside) = change.start {
            let snapshot = self.disk.read_aside(owner, &upload.id, aside).await?;
            // Only the owner's latest word says who may see values.
            upload = Upload {
                sharing: upload.sharing,
                ..snapshot.ok_or(ServiceError::NotFound)?.upload
            };
        }
        let mut plan = Plan {
            is_restoring: change.start.is_some(),
            // A program that removes a file expects it to be gone.
            can_be_undone: change.on_loss == OnLoss::Ask
                || !matches!(change.files, Some(FileChange::Remove { .. })),
            on_loss: change.on_loss,
            losses: Vec::new(),
            new_files: Vec::new(),
            before,
        };
        if let Some(files) = change.files {
            plan.losses = files.overwritten(&upload);
            plan.new_files = files.apply(&mut upload)?;
        }
        let recipient = self.model.recipient();
        let wants_distinct_name = change.revision.wants_distinct_name;
        change.revision.apply(&mut upload, recipient.as_deref())?;
        if wants_distinct_name {
            upload.name = distinct_name(&upload.name, &self.of_owner(owner).await);
        }
        self.check_limits(&upload)?;

        let outcome = self
            .load_and_save(principal, owner, &upload, plan, abandoned)
            .await;
        if outcome.is_err() && change.upload_id.is_none() {
            self.engines.unload(&upload.id);
        }
        self.disk.remove_unlisted_files(owner, &upload.id).await;
        outcome
    }

    async fn load_and_save(
        self: &Arc<Self>,
        principal: &Principal,
        owner: &Owner,
        upload: &Upload,
        mut plan: Plan,
        abandoned: &CancellationToken,
    ) -> Result<Arc<ScopedDataset>> {
        // Other people's files may have arrived since the intake began.
        let max_storage = self.settings.max_upload_storage;
        if !plan.new_files.is_empty() && self.disk.used_bytes().await? > max_storage {
            return Err(ServiceError::UploadsFull);
        }
        let id = &upload.id;
        for file in plan.new_files.drain(..) {
            self.disk.add_file(owner, id, file.id, file.content).await?;
        }
        let privacy = self.privacy_of(upload);
        let mut trial = None;
        if plan.needs_trial(upload)
            && let Ok(current) = self.open(principal, id).await
        {
            let load = self.loader.load(&mut trial, owner, upload, privacy);
            let changed = unless(abandoned, load).await?.whole();
            plan.losses
                .extend(self.losses(principal, &current, &changed).await?);
            if !plan.losses.is_empty() {
                let pending = Snapshot {
                    upload: upload.clone(),
                    losses: plan.losses,
                };
                self.disk
                    .set_aside(owner, id, Aside::Pending, Some(pending))
                    .await?;
                return Ok(current);
            }
        }

        // The slot stays locked until the upload is saved, so that nobody gets data that is not on disk.
        let mut slot = self.engines.lock_slot(owner, id).await;
        *slot = trial.or(slot.take());
        let load = self.loader.load(&mut slot, owner, upload, privacy);
        let dataset = unless(abandoned, load).await?.whole();
        // The next reader brings the engine back to the notes that are on disk.
        if let Some(bad) = dataset
            .bad_definitions()
            .iter()
            .find(|bad| plan.refuses(bad, upload))
        {
            return Err(bad.clone().into());
        }
        if let Some(before) = plan.before.filter(|before| before != upload) {
            let previous = plan.can_be_undone.then_some(Snapshot {
                upload: before,
                losses: Vec::new(),
            });
            self.disk
                .set_aside(owner, id, Aside::Previous, previous)
                .await?;
        }
        self.disk.set_aside(owner, id, Aside::Pending, None).await?;
        self.disk.write(owner, upload).await?;
        // They may hold values of a file that is gone.
        forget_prompts(dataset.id()).await;
        Ok(dataset)
    }

    /// The notes and the saved questions that apply to the data now, and would not once it has changed.
    async fn losses(
        &self,
        principal: &Principal,
        current: &ScopedDataset,
        changed: &ScopedDataset,
    ) -> Result<Vec<Loss>> {
        let orphans = |dataset: &ScopedDataset| {
            let orphans = dataset
                .upload()
                .map(|upload| upload.notes.orphans(dataset.schema()));
            orphans.unwrap_or_default()
        };
        let known = orphans(current);
        let new_orphans = orphans(changed)
            .into_iter()
            .filter(|orphan| !known.contains(orphan));
        let mut losses: Vec<_> = new_orphans
            .map(|orphan| Loss::Notes(orphan.to_string()))
            .collect();
        let was_bad = |bad: &BadDefinition| {
            current
                .bad_definitions()
                .iter()
                .any(|old| old.name == bad.name)
        };
        let broken = changed.bad_definitions().iter().filter(|bad| !was_bad(bad));
        losses.extend(broken.map(|bad| Loss::Definition(bad.name.clone())));
        let mut questions = self
            .saved_questions
            .list(Some(principal.id()), current.id())
            .await?;
        let approvals = self.approvals.list(current.id(), None).await?;
        questions.extend(
            approvals
                .into_iter()
                .map(|approval| SavedQuestion::from(Listed::from(approval))),
        );
        for saved in questions {
            for GivenQuery { sql, .. } in &saved.queries {
                // This finds a missing table or column without reading any row.
                let describe = format!("DESCRIBE {sql}");
                if changed.query(principal, &describe).await.is_err()
                    && current.query(principal, &describe).await.is_ok()
                {
                    losses.push(Loss::SavedQuestion(saved.question.clone()));
                    break;
                }
            }
        }
        Ok(losses)
    }

    fn check_limits(&self, upload: &Upload) -> Result<()> {
        let notes = serde_json::to_vec(&upload.notes).map_err(ServiceError::upload_store)?;
        if notes.len() > MAX_NOTES_BYTES {
            return Err(ServiceError::LongNotes);
        }
        if upload.files.len() > MAX_FILES {
            return Err(ServiceError::TooManyFiles);
        }
        let max_bytes = self.settings.max_upload_size;
        if upload.bytes() > max_bytes {
            return Err(ServiceError::UploadTooLarge(max_bytes));
        }
        Ok(())
    }
}

/// The place and the name of the file that a change removed.
fn removed_file(before: &Upload, after: &Upload) -> Option<(usize, String)> {
    let position = before
        .files
        .iter()
        .position(|file| !after.files.contains(file))?;
    (after.files.len() < before.files.len())
        .then(|| (position, before.files[position].name.clone()))
}

async fn unless<T>(
    abandoned: &CancellationToken,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let outcome = abandoned.run_until_cancelled(work).await;
    outcome.unwrap_or_else(|| Err(ServiceError::upload_store("its request was dropped")))
}

/// What is left to do once the changed upload has been worked out.
struct Plan {
    /// `None` for a new upload.
    before: Option<Upload>,
    new_files: Vec<ReceivedFile>,
    losses: Vec<Loss>,
    on_loss: OnLoss,
    can_be_undone: bool,
    /// It goes back to a state that was accepted once.
    is_restoring: bool,
}

impl Plan {
    /// Whether it is this change that writes the definition. One that new files break is only left unused.
    fn refuses(&self, bad: &BadDefinition, upload: &Upload) -> bool {
        let Some(before) = self.before.as_ref().filter(|_| !self.is_restoring) else {
            return false;
        };
        let (old, new, name) = (&before.notes, &upload.notes, &bad.name);
        match bad.kind {
            DefinitionKind::Metric => {
                let is_new_clash = matches!(bad.fault, DefinitionFault::NameTaken(_))
                    && old.metrics != new.metrics;
                is_new_clash || old.metrics.get(name) != new.metrics.get(name)
            }
            DefinitionKind::Join => !old.joins.contains(name),
            // A program may count on any glossary being accepted.
            DefinitionKind::Term => {
                self.on_loss == OnLoss::Ask && old.glossary.get(name) != new.glossary.get(name)
            }
        }
    }

    /// Whether the changed upload must be loaded beside the current one, to compare them.
    fn needs_trial(&self, upload: &Upload) -> bool {
        let is_read_otherwise = |before: &Upload| {
            before.files != upload.files || before.notes.choices() != upload.notes.choices()
        };
        self.on_loss == OnLoss::Ask && self.before.as_ref().is_some_and(is_read_otherwise)
    }
}

fn empty_upload() -> Upload {
    Upload {
        id: random_id(),
        name: String::new(),
        files: Vec::new(),
        notes: Notes::default(),
        sharing: Sharing::LocalModel,
    }
}
