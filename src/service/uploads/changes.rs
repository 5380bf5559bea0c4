//! Changes to a data set. Each is loaded before it is kept, so one that fails leaves the data set as it was.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::intake::Received;
use super::{Intake, MAX_FILES, MAX_NOTES_BYTES, failed};
use crate::domain::{Notes, Owner, Privacy, Sharing, Upload, UploadedFile, random_id};
use crate::import::table_for_file;
use crate::service::{Dataset, Result, Service, ServiceError, checked_question, title};

/// For another change of the same owner's to end.
const LOCK_PATIENCE: Duration = Duration::from_secs(60);

type NotesEdit = Box<dyn FnOnce(&mut Notes) + Send>;

/// What an owner changes. Each part that is left out stays as it is.
#[derive(Default)]
pub struct Revision {
    pub name: Option<String>,
    pub privacy: Option<Privacy>,
    pub notes: Option<NotesEdit>,
}

impl Service {
    pub async fn create_upload(
        self: &Arc<Self>,
        owner: &Owner,
        intake: Intake,
        revision: Revision,
    ) -> Result<Arc<Dataset>> {
        let files = intake.finish().await?;
        let name = files[0].name.clone();
        self.change(owner, None, revision, move |upload| {
            upload.name = title(&name);
            Ok(files
                .into_iter()
                .map(|file| listed(upload, file, None))
                .collect())
        })
        .await
    }

    /// A file takes the place of `replaced`, or of one that has its name.
    pub async fn add_files(
        self: &Arc<Self>,
        owner: &Owner,
        id: &str,
        intake: Intake,
        replaced: Option<String>,
    ) -> Result<Arc<Dataset>> {
        let files = intake.finish().await?;
        let before = self
            .data(owner, Some(id))
            .await
            .ok()
            .map(|dataset| dataset.schema().clone());
        self.change(owner, Some(id), Revision::default(), move |upload| {
            let (mut replaced, mut added) = (replaced, Vec::new());
            for file in files {
                let place = match replaced.take() {
                    Some(id) => Some(
                        upload
                            .files
                            .iter()
                            .position(|old| old.id == id)
                            .ok_or(ServiceError::NoDataset)?,
                    ),
                    None => upload.files.iter().position(|old| old.name == file.name),
                };
                // Next month's sheet may be named after its month.
                if let Some(old) = place.map(|place| &mut upload.files[place]) {
                    let readings = before
                        .iter()
                        .flat_map(|schema| &schema.readings)
                        .filter(|reading| reading.file == old.name);
                    if let [table] = &readings
                        .filter_map(|reading| reading.table.clone())
                        .collect::<Vec<_>>()[..]
                    {
                        (old.table, old.names_its_sheet) = (table.clone(), true);
                    }
                }
                added.push(listed(upload, file, place));
            }
            Ok(added)
        })
        .await
    }

    pub async fn remove_file(
        self: &Arc<Self>,
        owner: &Owner,
        id: &str,
        file: String,
    ) -> Result<Arc<Dataset>> {
        self.change(owner, Some(id), Revision::default(), move |upload| {
            let place = upload
                .files
                .iter()
                .position(|listed| listed.id == file)
                .ok_or(ServiceError::NoDataset)?;
            upload.files.remove(place);
            if upload.files.is_empty() {
                Err(ServiceError::LastFile)
            } else {
                Ok(Vec::new())
            }
        })
        .await
    }

    pub async fn revise_upload(
        self: &Arc<Self>,
        owner: &Owner,
        id: &str,
        revision: Revision,
    ) -> Result<Arc<Dataset>> {
        self.change(owner, Some(id), revision, |_| Ok(Vec::new()))
            .await
    }

    /// Its conversations can still be read.
    pub async fn delete_upload(&self, owner: &Owner, id: &str) -> Result<()> {
        let _lock = self.lock(owner).await?;
        let (owned, upload, dataset) = (
            owner.clone(),
            self.upload(owner, id).await?,
            Upload::dataset_id(id),
        );
        self.on_shelf(move |shelf| shelf.remove(&owned, &upload.id))
            .await?;
        self.uploads.engines.unload(id);
        self.live
            .lock()
            .values()
            .filter(|live| live.dataset == dataset)
            .for_each(|live| live.stop.cancel());
        Ok(crate::store::SavedQuestions::new(self.store.clone())
            .delete_all(owner, &dataset)
            .await?)
    }

    /// `edit` returns the contents that are new, each with its id.
    async fn change(
        self: &Arc<Self>,
        owner: &Owner,
        id: Option<&str>,
        revision: Revision,
        edit: impl FnOnce(&mut Upload) -> Result<Vec<(String, Received)>> + Send + 'static,
    ) -> Result<Arc<Dataset>> {
        let (service, owner, id) = (self.clone(), owner.clone(), id.map(String::from));
        // In a task, so that a request that is dropped does not stop it half way.
        let changed = tokio::spawn(async move {
            let _lock = service.lock(&owner).await?;
            let mut upload = match &id {
                Some(id) => service.upload(&owner, id).await?,
                None => service.check_count(&owner).await.map(|()| Upload {
                    id: random_id(),
                    name: String::new(),
                    files: Vec::new(),
                    notes: Notes::default(),
                    sharing: Sharing::LocalModel,
                })?,
            };
            let added = edit(&mut upload)?;
            service.revise(&mut upload, revision)?;
            let outcome = service.keep(&owner, &upload, added).await;
            if outcome.is_err() && id.is_none() {
                service.uploads.engines.unload(&upload.id);
            }
            let _ = service
                .on_shelf(move |shelf| shelf.tidy(&owner, &upload.id))
                .await;
            outcome
        });
        changed.await.map_err(failed)?
    }

    fn revise(
        &self,
        upload: &mut Upload,
        Revision {
            name,
            privacy,
            notes,
        }: Revision,
    ) -> Result<()> {
        if let Some(name) = name {
            upload.name = title(&checked_question(&name)?);
        }
        if privacy.is_some() {
            upload.sharing = Sharing::chosen(privacy, self.model.recipient().as_deref());
        }
        notes.into_iter().for_each(|edit| edit(&mut upload.notes));
        let max_bytes = self.settings.uploads.max_upload_size;
        match serde_json::to_vec(&upload.notes).map_err(failed)?.len() {
            notes if notes > MAX_NOTES_BYTES => Err(ServiceError::LongNotes),
            _ if upload.files.len() > MAX_FILES => Err(ServiceError::TooManyFiles),
            _ if upload.bytes() > max_bytes => Err(ServiceError::UploadTooLarge(max_bytes)),
            _ => Ok(()),
        }
    }

    async fn keep(
        self: &Arc<Self>,
        owner: &Owner,
        upload: &Upload,
        added: Vec<(String, Received)>,
    ) -> Result<Arc<Dataset>> {
        // Others may have arrived meanwhile.
        if !added.is_empty()
            && self.on_shelf(|shelf| Ok(shelf.bytes())).await?
                > self.settings.uploads.max_upload_storage
        {
            return Err(ServiceError::UploadsFull);
        }
        let (owned, id) = (owner.clone(), upload.id.clone());
        self.on_shelf(move |shelf| {
            added.into_iter().try_for_each(|(file, received)| {
                shelf.add_file(&owned, &id, &file, received.content)
            })
        })
        .await?;
        let mut loaded = self.uploads.engines.slot(&upload.id).lock_owned().await;
        let dataset = self.load(&mut loaded, owner, upload).await?;
        let (owner, upload) = (owner.clone(), upload.clone());
        self.on_shelf(move |shelf| shelf.write(&owner, &upload))
            .await
            .map(|()| dataset)
    }

    async fn lock(&self, owner: &Owner) -> Result<std::fs::File> {
        // Waiting on the file would take a thread that its holder may need.
        let since = Instant::now();
        while since.elapsed() < LOCK_PATIENCE {
            let owner = owner.clone();
            if let Some(lock) = self.on_shelf(move |shelf| shelf.try_lock(&owner)).await? {
                return Ok(lock);
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        Err(ServiceError::TooBusy)
    }
}

/// Lists a file in the upload, at the end or in another's place.
fn listed(upload: &mut Upload, received: Received, place: Option<usize>) -> (String, Received) {
    let (id, name, bytes) = (random_id(), received.name.clone(), received.bytes);
    match place.map(|place| &mut upload.files[place]) {
        Some(old) => {
            *old = UploadedFile {
                encoding: None,
                id: id.clone(),
                name,
                bytes,
                ..old.clone()
            }
        }
        None => upload.files.push(UploadedFile {
            encoding: None,
            id: id.clone(),
            table: table_for_file(&name),
            names_its_sheet: false,
            name,
            bytes,
        }),
    }
    (id, received)
}
