//! Uploads on disk: `uploads/<owner>/<upload>/` holds the files as they were sent, and `upload.json`.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tempfile::{NamedTempFile, TempPath};

use crate::domain::{Owner, Upload};

const FORMAT_VERSION: u32 = 1;
const MANIFEST: &str = "upload.json";
const INCOMING: &str = "incoming";
/// What a crash left behind is removed once it cannot be another process's work.
const ABANDONED_AFTER: Duration = Duration::from_secs(86_400);

#[derive(Serialize, Deserialize)]
struct Manifest<T> {
    version: u32,
    upload: T,
}

#[derive(Clone)]
pub struct UploadStore(PathBuf);

impl UploadStore {
    pub fn new(state_folder: &Path) -> Self {
        Self(state_folder.join("uploads"))
    }

    /// A person's name could hold anything, so their folder is named by its digest.
    fn of(&self, owner: &Owner) -> PathBuf {
        self.0
            .join(&format!("{:x}", Sha256::digest(owner.as_str()))[..32])
    }

    pub fn file(&self, owner: &Owner, id: &str, file: &str) -> PathBuf {
        self.of(owner).join(id).join(file)
    }

    /// The upload's files, as the engine loads them.
    pub fn data_files(&self, owner: &Owner, upload: &Upload) -> Vec<crate::import::DataFile> {
        let data_file = |file: &crate::domain::UploadedFile| crate::import::DataFile {
            path: self.file(owner, &upload.id, &file.id),
            name: file.name.clone(),
            table: file.table.clone(),
            names_its_sheet: file.names_its_sheet,
        };
        upload.files.iter().map(data_file).collect()
    }

    pub fn incoming(&self) -> io::Result<NamedTempFile> {
        NamedTempFile::new_in(created(self.0.join(INCOMING))?)
    }

    /// One change at a time for an owner, across processes. It lasts as long as the file is open.
    pub fn try_lock(&self, owner: &Owner) -> io::Result<Option<File>> {
        let lock = File::create(created(self.of(owner))?.join("lock"))?;
        match lock.try_lock() {
            Err(fs::TryLockError::WouldBlock) => Ok(None),
            locked => Ok(locked.map(|()| Some(lock))?),
        }
    }

    pub fn read(&self, owner: &Owner, id: &str) -> io::Result<Option<Upload>> {
        if id.len() != 32 || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Ok(None);
        }
        let json = match fs::read(self.file(owner, id, MANIFEST)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            other => other?,
        };
        let Manifest { version, upload } =
            serde_json::from_slice::<Manifest<serde_json::Value>>(&json)?;
        if version > FORMAT_VERSION {
            return Err(io::Error::other(format!(
                "the upload has format {version}, so upgrade Causette"
            )));
        }
        Ok(Some(serde_json::from_value(upload)?))
    }

    /// By name. One that cannot be read is logged, and does not hide the others.
    pub fn list(&self, owner: &Owner) -> Vec<Upload> {
        let read = |folder: PathBuf| {
            let upload = self.read(owner, &folder.file_name()?.to_string_lossy());
            upload
                .inspect_err(|error| tracing::warn!("{}: {error}", folder.display()))
                .ok()?
        };
        let mut uploads: Vec<_> = entries(&self.of(owner)).filter_map(read).collect();
        uploads.sort_by_cached_key(|upload| (upload.name.to_lowercase(), upload.id.clone()));
        uploads
    }

    pub fn add_file(
        &self,
        owner: &Owner,
        id: &str,
        file: &str,
        content: TempPath,
    ) -> io::Result<()> {
        Ok(content.persist(created(self.of(owner).join(id))?.join(file))?)
    }

    /// All of it or nothing, even across a power cut.
    pub fn write(&self, owner: &Owner, upload: &Upload) -> io::Result<()> {
        let mut file = self.incoming()?;
        file.write_all(&serde_json::to_vec_pretty(&Manifest {
            version: FORMAT_VERSION,
            upload,
        })?)?;
        file.as_file().sync_all()?;
        self.add_file(owner, &upload.id, MANIFEST, file.into_temp_path())?;
        File::open(self.of(owner).join(&upload.id))?.sync_all()
    }

    /// Removes the files that the upload does not list, and its folder if it does not exist.
    pub fn tidy(&self, owner: &Owner, id: &str) -> io::Result<()> {
        let folder = self.of(owner).join(id);
        let Some(upload) = self.read(owner, id)? else {
            return fs::remove_dir_all(folder);
        };
        let is_listed = |path: &PathBuf| {
            path.ends_with(MANIFEST) || upload.files.iter().any(|file| path.ends_with(&file.id))
        };
        entries(&folder)
            .filter(|path| !is_listed(path))
            .try_for_each(fs::remove_file)
    }

    pub fn remove(&self, owner: &Owner, id: &str) -> io::Result<()> {
        fs::remove_file(self.file(owner, id, MANIFEST)).and_then(|()| self.tidy(owner, id))
    }

    /// Of everyone's files, those that are arriving included.
    pub fn bytes(&self) -> u64 {
        fn size(path: PathBuf) -> u64 {
            match fs::symlink_metadata(&path) {
                Ok(found) if found.is_dir() => entries(&path).map(size).sum(),
                found => found.map_or(0, |found| found.len()),
            }
        }
        size(self.0.clone())
    }

    pub fn sweep(&self) {
        let is_old = |path: &PathBuf| {
            fs::metadata(path)
                .and_then(|found| found.modified())
                .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > ABANDONED_AFTER))
        };
        for path in entries(&self.0)
            .flat_map(|folder| entries(&folder))
            .filter(is_old)
        {
            if path
                .parent()
                .is_some_and(|parent| parent.ends_with(INCOMING))
            {
                let _ = fs::remove_file(path);
            } else if path.is_dir() && matches!(path.join(MANIFEST).try_exists(), Ok(false)) {
                let _ = fs::remove_dir_all(path);
            }
        }
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

fn created(folder: PathBuf) -> io::Result<PathBuf> {
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(&folder)
        .map(|()| folder)
}
