//! Uploads on disk: `uploads/<owner>/<upload>/` holds the files as they were sent, and `upload.json`.

mod format_1;
mod leftovers;

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;
use walkdir::{DirEntry, WalkDir};

use crate::domain::{Loss, Owner, Upload, UploadedFile};
use crate::import::DataFile;

const FORMAT_VERSION: u32 = 2;
const MANIFEST: &str = "upload.json";
const INCOMING: &str = "incoming";
/// The extension of the UTF-8 copy that the migration from format 1 makes of a file that mixes two encodings.
const REPAIRED_EXTENSION: &str = "utf8";
/// In hexadecimal digits, for an upload's id and for the name of an owner's folder.
const ID_LENGTH: usize = 32;

#[derive(PartialEq, Serialize, Deserialize)]
struct Manifest<T> {
    version: u32,
    upload: T,
}

/// A state of an upload that is kept beside the current one, with its files.
#[derive(Clone, Copy)]
pub enum Aside {
    /// As it was before its last change.
    Previous,
    /// As it will be if its owner accepts the losses.
    Pending,
}

impl Aside {
    const ALL: [Self; 2] = [Self::Previous, Self::Pending];

    fn file_name(self) -> &'static str {
        match self {
            Self::Previous => "previous.json",
            Self::Pending => "pending.json",
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    #[serde(flatten)]
    pub upload: Upload,
    pub losses: Vec<Loss>,
}

#[derive(Clone)]
pub struct UploadStore {
    root: PathBuf,
}

impl UploadStore {
    pub fn new(state_folder: &Path) -> Self {
        Self {
            root: state_folder.join("uploads"),
        }
    }

    /// A person's name could hold anything, so their folder is named by its digest.
    fn owner_folder(&self, owner: &Owner) -> PathBuf {
        let digest = format!("{:x}", Sha256::digest(owner.as_str()));
        self.root.join(&digest[..ID_LENGTH])
    }

    fn upload_folder(&self, owner: &Owner, id: &str) -> PathBuf {
        self.owner_folder(owner).join(id)
    }

    pub fn file(&self, owner: &Owner, id: &str, file: &str) -> PathBuf {
        self.upload_folder(owner, id).join(file)
    }

    /// The upload's files, as the engine loads them.
    pub fn data_files(&self, owner: &Owner, upload: &Upload) -> Vec<DataFile> {
        let mut data_files = Vec::new();
        for file in &upload.files {
            let original = self.file(owner, &upload.id, &file.id);
            let repaired = original.with_extension(REPAIRED_EXTENSION);
            let is_repaired = is_migrated_utf_8(upload, file) && repaired.exists();
            data_files.push(DataFile {
                path: if is_repaired { repaired } else { original },
                name: file.name.clone(),
                table: file.table.clone(),
                names_its_sheet: file.names_its_sheet,
                earlier_tables: file.earlier_tables.clone(),
                encoding: file.encoding.clone(),
                keeps_first_columns: file.keeps_first_columns,
            });
        }
        data_files
    }

    /// A temporary file, on the same disk as the uploads so that it can be moved among them. It is locked while it is
    /// open, which tells it from one that a crash left behind.
    pub fn incoming(&self) -> io::Result<NamedTempFile> {
        let folder = self.root.join(INCOMING);
        create_private_folder(&folder)?;
        loop {
            let file = NamedTempFile::new_in(&folder)?;
            file.as_file().lock()?;
            // A sweep may have come between those two.
            if file.as_file().metadata()?.nlink() > 0 {
                return Ok(file);
            }
        }
    }

    /// An owner makes one change at a time, across processes. The lock lasts as long as the file is open.
    pub fn try_lock(&self, owner: &Owner) -> io::Result<Option<File>> {
        let folder = self.owner_folder(owner);
        create_private_folder(&folder)?;
        try_lock_folder(&folder)
    }

    /// An upload of an older format is migrated on the way.
    pub fn read(&self, owner: &Owner, id: &str) -> io::Result<Option<Upload>> {
        let Some(manifest) = self.read_manifest(owner, id, MANIFEST)? else {
            return Ok(None);
        };
        let mut upload = Upload::deserialize(&manifest.upload)?;
        // The upload is still usable if this fails, as it does in a read-only folder. The next read tries again.
        if manifest.version < FORMAT_VERSION
            && let Err(error) = self.migrate(owner, &manifest, &mut upload)
        {
            tracing::warn!(
                "The upload {id} could not be saved in format {FORMAT_VERSION}: {error}"
            );
        }
        Ok(Some(upload))
    }

    pub fn read_aside(
        &self,
        owner: &Owner,
        id: &str,
        aside: Aside,
    ) -> io::Result<Option<Snapshot>> {
        let manifest = self.read_manifest(owner, id, aside.file_name())?;
        let snapshot = manifest.map(|manifest| Snapshot::deserialize(manifest.upload));
        Ok(snapshot.transpose()?)
    }

    /// With no snapshot, it removes any that is there.
    pub fn set_aside(
        &self,
        owner: &Owner,
        id: &str,
        aside: Aside,
        snapshot: Option<&Snapshot>,
    ) -> io::Result<()> {
        if let Some(snapshot) = snapshot {
            return self.write_manifest(owner, id, aside.file_name(), snapshot);
        }
        match fs::remove_file(self.file(owner, id, aside.file_name())) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        }
    }

    fn read_manifest(
        &self,
        owner: &Owner,
        id: &str,
        name: &str,
    ) -> io::Result<Option<Manifest<Value>>> {
        if !is_id(id) {
            return Ok(None);
        }
        read_manifest_at(&self.file(owner, id, name))
    }

    /// Records the encoding of each text file in `upload`, which was read from `stored`, and saves it.
    fn migrate(
        &self,
        owner: &Owner,
        stored: &Manifest<Value>,
        upload: &mut Upload,
    ) -> io::Result<()> {
        // One file that cannot be read must not leave the others without their encoding.
        let mut outcome = Ok(());
        for file in &mut upload.files {
            file.keeps_first_columns = true;
            match format_1::detect_encoding(&self.file(owner, &upload.id, &file.id)) {
                Ok(encoding) => file.encoding = encoding.map(|encoding| encoding.name().into()),
                Err(error) => outcome = Err(error),
            }
        }
        for file in upload
            .files
            .iter()
            .filter(|file| is_migrated_utf_8(upload, file))
        {
            self.repair_if_mixed(&self.file(owner, &upload.id, &file.id))?;
        }
        outcome?;

        // If a change is under way, either it saves the migrated upload or a later read does.
        let Some(_lock) = self.try_lock(owner)? else {
            return Ok(());
        };
        let is_unchanged =
            self.read_manifest(owner, &upload.id, MANIFEST)?.as_ref() == Some(stored);
        if is_unchanged {
            self.write(owner, upload)?;
        }
        Ok(())
    }

    /// This needs no lock, because the copy appears all at once and is the same whoever makes it.
    fn repair_if_mixed(&self, original: &Path) -> io::Result<()> {
        let repaired = original.with_extension(REPAIRED_EXTENSION);
        if repaired.exists() {
            return Ok(());
        }
        // This comes first so that a read-only folder fails before the whole file is scanned.
        let mut copy = self.incoming()?;
        if !format_1::is_valid_utf_8(original)? {
            format_1::write_repaired(original, &mut copy)?;
            copy.as_file().sync_all()?;
            copy.persist(repaired)?;
        }
        Ok(())
    }

    /// Sorted by name. An upload that cannot be read is logged, and does not hide the others.
    pub fn list(&self, owner: &Owner) -> Vec<Upload> {
        let mut uploads = Vec::new();
        for entry in entries_at_depth(&self.owner_folder(owner), 1) {
            match self.read(owner, &entry.file_name().to_string_lossy()) {
                Ok(upload) => uploads.extend(upload),
                Err(error) => tracing::warn!("{}: {error}", entry.path().display()),
            }
        }
        uploads.sort_by_cached_key(|upload| (upload.name.to_lowercase(), upload.id.clone()));
        uploads
    }

    pub fn add_file(
        &self,
        owner: &Owner,
        id: &str,
        file: &str,
        content: NamedTempFile,
    ) -> io::Result<()> {
        create_private_folder(&self.upload_folder(owner, id))?;
        content.persist(self.file(owner, id, file))?;
        Ok(())
    }

    pub fn write(&self, owner: &Owner, upload: &Upload) -> io::Result<()> {
        self.write_manifest(owner, &upload.id, MANIFEST, upload)
    }

    /// Writes all of it or none, even across a power cut.
    fn write_manifest(
        &self,
        owner: &Owner,
        id: &str,
        name: &str,
        upload: impl Serialize,
    ) -> io::Result<()> {
        let manifest = Manifest {
            version: FORMAT_VERSION,
            upload,
        };
        let mut file = self.incoming()?;
        file.write_all(&serde_json::to_vec_pretty(&manifest)?)?;
        file.as_file().sync_all()?;
        self.add_file(owner, id, name, file)?;
        File::open(self.upload_folder(owner, id))?.sync_all()
    }

    /// Removes the files that no state of the upload lists, or its whole folder if it has no manifest.
    pub fn tidy(&self, owner: &Owner, id: &str) -> io::Result<()> {
        leftovers::tidy(&self.upload_folder(owner, id))
    }

    pub fn remove(&self, owner: &Owner, id: &str) -> io::Result<()> {
        fs::remove_file(self.file(owner, id, MANIFEST))?;
        self.tidy(owner, id)
    }

    /// Gives one owner's uploads to another. Each moves whole or not at all.
    pub fn transfer(&self, from: &Owner, to: &Owner) -> io::Result<()> {
        for entry in entries_at_depth(&self.owner_folder(from), 1) {
            let id = entry.file_name().to_string_lossy();
            if is_id(&id) {
                create_private_folder(&self.owner_folder(to))?;
                match fs::rename(entry.path(), self.upload_folder(to, &id)) {
                    // Another replica was first.
                    Err(error) if error.kind() == ErrorKind::NotFound => {}
                    outcome => outcome?,
                }
            }
        }
        Ok(())
    }

    /// The size of everyone's files, including those that are still arriving.
    pub fn bytes(&self) -> u64 {
        let entries = WalkDir::new(&self.root).min_depth(1).into_iter().flatten();
        entries
            .filter_map(|entry| entry.metadata().ok())
            .filter(|metadata| !metadata.is_dir())
            .map(|metadata| metadata.len())
            .sum()
    }

    /// Removes what a crash left behind, and nothing that a process is working on.
    pub fn sweep(&self) {
        leftovers::sweep(&self.root);
    }
}

fn try_lock_folder(owner_folder: &Path) -> io::Result<Option<File>> {
    let lock = File::create(owner_folder.join("lock"))?;
    match lock.try_lock() {
        Ok(()) => Ok(Some(lock)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

fn read_manifest_at(path: &Path) -> io::Result<Option<Manifest<Value>>> {
    let json = match fs::read(path) {
        Ok(json) => json,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(error),
    };
    let manifest: Manifest<Value> = serde_json::from_slice(&json)?;
    let version = manifest.version;
    if version > FORMAT_VERSION {
        return Err(io::Error::other(format!(
            "the upload has format {version}, so upgrade Causette"
        )));
    }
    Ok(Some(manifest))
}

fn is_id(name: &str) -> bool {
    name.len() == ID_LENGTH && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether a file has an encoding on record, and is read as UTF-8 by that record or by the notes, which outrank it.
fn is_migrated_utf_8(upload: &Upload, file: &UploadedFile) -> bool {
    let Some(recorded) = &file.encoding else {
        return false;
    };
    let choices = upload
        .notes
        .choices()
        .remove(&file.table.to_lowercase())
        .unwrap_or_default();
    let label = choices.encoding.as_ref().unwrap_or(recorded);
    Encoding::for_label(label.as_bytes()) == Some(UTF_8)
}

/// Any that cannot be read are left out.
fn entries_at_depth(folder: &Path, depth: usize) -> impl Iterator<Item = DirEntry> + use<> {
    WalkDir::new(folder)
        .min_depth(depth)
        .max_depth(depth)
        .into_iter()
        .flatten()
}

fn create_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}
