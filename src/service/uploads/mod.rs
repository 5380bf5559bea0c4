//! Data sets that people send. A change is loaded before it is kept, so one that fails leaves the data set as it was.

mod engines;
mod intake;
mod shelf;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use self::engines::Engines;
pub use self::intake::Intake;
use self::intake::Received;
use self::shelf::Shelf;
use super::{Dataset, Result, Service, ServiceError, checked_question, title};
use crate::domain::{Notes, Owner, Privacy, Sharing, Upload, UploadedFile, random_id};
use crate::source::{DataFile, Limits, LoadRequest, Progress, table_for_file};

pub const MAX_FILES: usize = 50;
pub const MAX_NOTES_BYTES: usize = 200_000;
const MAX_COLUMNS: usize = 2000;
/// How much larger than `--max-upload-size` a file may be once it is unpacked.
const UNPACKED_RATIO: u64 = 4;
const DEFAULT_MEMORY: u64 = 2_000_000_000;
/// What a request weighs besides its files.
const ENVELOPE_BYTES: u64 = 64 << 10;

pub struct Uploads {
    shelf: Shelf,
    engines: Engines,
    /// What is being loaded for each person.
    progress: Mutex<HashMap<Owner, Progress>>,
}

impl Uploads {
    pub fn new(state_folder: &std::path::Path) -> Self {
        Self { shelf: Shelf::new(state_folder), engines: Engines::default(), progress: Mutex::default() }
    }
}

/// What an owner changes. Each part that is left out stays as it is.
#[derive(Default)]
pub struct Revision {
    pub name: Option<String>,
    pub privacy: Option<Privacy>,
    pub notes: Option<Box<dyn FnOnce(&mut Notes) + Send>>,
}

fn failed(error: impl ToString) -> ServiceError {
    ServiceError::Shelf(error.to_string())
}

impl Service {
    pub async fn uploads(&self, owner: &Owner) -> Vec<Upload> {
        let owner = owner.clone();
        let listed = self.on_shelf(move |shelf| Ok(shelf.list(&owner)));
        if self.settings.uploads.are_on { listed.await.unwrap_or_default() } else { Vec::new() }
    }

    pub async fn upload(&self, owner: &Owner, id: &str) -> Result<Upload> {
        self.settings.uploads.are_on.then_some(()).ok_or(ServiceError::UploadsOff)?;
        let (owner, id) = (owner.clone(), id.to_owned());
        self.on_shelf(move |shelf| shelf.read(&owner, &id)).await?.ok_or(ServiceError::NoDataset)
    }

    /// One of the owner's uploads, or else the server's own data.
    pub async fn data(self: &Arc<Self>, owner: &Owner, upload: Option<&str>) -> Result<Arc<Dataset>> {
        let Some(id) = upload else { return Ok(self.dataset.clone()) };
        self.load(owner, &self.upload(owner, id).await?).await
    }

    pub fn loading(&self, owner: &Owner) -> Option<Progress> {
        self.uploads.progress.lock().get(owner).cloned()
    }

    /// Refuses at once what it can tell from `announced`, the length of the request.
    pub async fn intake(&self, owner: &Owner, upload: Option<&str>, announced: u64) -> Result<Intake> {
        let settings = &self.settings.uploads;
        match upload {
            Some(id) => drop(self.upload(owner, id).await?),
            None => self.check_count(owner).await?,
        }
        let room = settings.max_upload_storage.saturating_sub(self.on_shelf(|shelf| Ok(shelf.bytes())).await?);
        let shelf = self.uploads.shelf.clone();
        let intake = Intake { shelf, max_bytes: settings.max_upload_size, room, files: Vec::new(), open: None };
        intake.check(announced.saturating_sub(ENVELOPE_BYTES)).map(|()| intake)
    }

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
            Ok(files.into_iter().map(|file| listed(upload, file, None)).collect())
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
        let before = self.data(owner, Some(id)).await.ok().map(|dataset| dataset.schema().clone());
        self.change(owner, Some(id), Revision::default(), move |upload| {
            let (mut replaced, mut added) = (replaced, Vec::new());
            for file in files {
                let place = match replaced.take() {
                    Some(id) => Some(upload.files.iter().position(|old| old.id == id).ok_or(ServiceError::NoDataset)?),
                    None => upload.files.iter().position(|old| old.name == file.name),
                };
                // Next month's sheet may be named after its month.
                if let Some(old) = place.map(|place| &mut upload.files[place]) {
                    let readings =
                        before.iter().flat_map(|schema| &schema.readings).filter(|reading| reading.file == old.name);
                    if let [table] = &readings.filter_map(|reading| reading.table.clone()).collect::<Vec<_>>()[..] {
                        (old.table, old.names_its_sheet) = (table.clone(), true);
                    }
                }
                added.push(listed(upload, file, place));
            }
            Ok(added)
        })
        .await
    }

    pub async fn remove_file(self: &Arc<Self>, owner: &Owner, id: &str, file: String) -> Result<Arc<Dataset>> {
        self.change(owner, Some(id), Revision::default(), move |upload| {
            let place = upload.files.iter().position(|listed| listed.id == file).ok_or(ServiceError::NoDataset)?;
            upload.files.remove(place);
            if upload.files.is_empty() { Err(ServiceError::LastFile) } else { Ok(Vec::new()) }
        })
        .await
    }

    pub async fn revise_upload(self: &Arc<Self>, owner: &Owner, id: &str, revision: Revision) -> Result<Arc<Dataset>> {
        self.change(owner, Some(id), revision, |_| Ok(Vec::new())).await
    }

    /// Its conversations can still be read.
    pub async fn delete_upload(&self, owner: &Owner, id: &str) -> Result<()> {
        let _lock = self.lock(owner).await?;
        let (owned, upload, dataset) = (owner.clone(), self.upload(owner, id).await?, Upload::dataset_id(id));
        self.on_shelf(move |shelf| shelf.remove(&owned, &upload.id)).await?;
        self.uploads.engines.unload(id);
        self.live.lock().values().filter(|live| live.dataset == dataset).for_each(|live| live.stop.cancel());
        Ok(self.store.delete_saved_questions(owner, &dataset).await?)
    }

    /// Runs until the service closes.
    pub(super) async fn look_after_uploads(&self) {
        let idle = self.settings.uploads.upload_idle;
        let _ = self
            .on_shelf(|shelf| {
                shelf.sweep();
                Ok(())
            })
            .await;
        loop {
            tokio::time::sleep(idle / 4).await;
            self.uploads.engines.unload_idle(idle);
        }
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
            let _ = service.on_shelf(move |shelf| shelf.tidy(&owner, &upload.id)).await;
            outcome
        });
        changed.await.map_err(failed)?
    }

    fn revise(&self, upload: &mut Upload, Revision { name, privacy, notes }: Revision) -> Result<()> {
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
        let (owned, id) = (owner.clone(), upload.id.clone());
        self.on_shelf(move |shelf| {
            added.into_iter().try_for_each(|(file, received)| shelf.add_file(&owned, &id, &file, received.content))
        })
        .await?;
        let dataset = self.load(owner, upload).await?;
        let (owner, upload) = (owner.clone(), upload.clone());
        self.on_shelf(move |shelf| shelf.write(&owner, &upload)).await.map(|()| dataset)
    }

    async fn load(self: &Arc<Self>, owner: &Owner, upload: &Upload) -> Result<Arc<Dataset>> {
        let settings = &self.settings;
        let file = |UploadedFile { id, name, table, names_its_sheet, .. }: UploadedFile| DataFile {
            path: self.uploads.shelf.file(owner, &upload.id, &id),
            name,
            table,
            names_its_sheet,
        };
        let max_unpacked_bytes = settings.uploads.max_upload_size.saturating_mul(UNPACKED_RATIO);
        let request = LoadRequest {
            files: upload.files.iter().cloned().map(file).collect(),
            tables: Vec::new(),
            choices: upload.notes.choices(),
            memory_limit: settings.data.memory_limit.or(Some(DEFAULT_MEMORY)),
            limits: Limits { max_unpacked_bytes, max_columns: MAX_COLUMNS, allows_duckdb: false },
        };
        let privacy = match settings.model.privacy {
            Privacy::Schema => Privacy::Schema,
            Privacy::Results => upload.sharing.privacy(self.model.recipient().as_deref()),
        };
        let watch = Watch(self.clone(), owner.clone());
        Ok(self
            .uploads
            .engines
            .open(upload, request, privacy, self, Arc::new(move |progress| watch.set(progress)))
            .await?)
    }

    async fn check_count(&self, owner: &Owner) -> Result<()> {
        let settings = &self.settings.uploads;
        match self.uploads(owner).await.len() {
            _ if !settings.are_on => Err(ServiceError::UploadsOff),
            count if count >= settings.max_uploads => Err(ServiceError::TooManyUploads(settings.max_uploads)),
            _ => Ok(()),
        }
    }

    async fn lock(&self, owner: &Owner) -> Result<std::fs::File> {
        let owner = owner.clone();
        self.on_shelf(move |shelf| shelf.lock(&owner)).await
    }

    async fn on_shelf<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Shelf) -> std::io::Result<T> + Send + 'static,
    ) -> Result<T> {
        let shelf = self.uploads.shelf.clone();
        tokio::task::spawn_blocking(move || work(&shelf)).await.map_err(failed)?.map_err(failed)
    }
}

/// Lists a file in the upload, at the end or in another's place.
fn listed(upload: &mut Upload, received: Received, place: Option<usize>) -> (String, Received) {
    let (id, name, bytes) = (random_id(), received.name.clone(), received.bytes);
    match place.map(|place| &mut upload.files[place]) {
        Some(old) => *old = UploadedFile { id: id.clone(), name, bytes, ..old.clone() },
        None => upload.files.push(UploadedFile {
            id: id.clone(),
            table: table_for_file(&name),
            names_its_sheet: false,
            name,
            bytes,
        }),
    }
    (id, received)
}

/// Shows a load's progress for as long as it lasts.
struct Watch(Arc<Service>, Owner);

impl Watch {
    fn set(&self, progress: Progress) {
        self.0.uploads.progress.lock().insert(self.1.clone(), progress);
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.0.uploads.progress.lock().remove(&self.1);
    }
}
