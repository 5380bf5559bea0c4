//! Receives the files of one request, within the limits, without holding them in memory.

use tempfile::NamedTempFile;
use tokio::fs::File;
use tokio::io::AsyncWriteExt;

use super::disk::Disk;
use crate::domain::random_id;
use crate::domain::text::{clip, one_line};
use crate::scheduling::Place;
use crate::service::error::{Result, ServiceError};
use crate::service::limits::MAX_FILES;

const MAX_FILE_NAME_BYTES: usize = 200;
/// An allowance for what a request holds besides its files.
const REQUEST_OVERHEAD_BYTES: u64 = 64 * 1024;

pub struct ReceivedFile {
    pub id: String,
    pub name: String,
    pub bytes: u64,
    /// A temporary file, which is deleted when this is dropped.
    pub content: NamedTempFile,
}

pub struct Intake {
    disk: Disk,
    /// The limit for one upload.
    max_bytes: u64,
    /// What is left of the space for everyone's uploads.
    free_bytes: u64,
    files: Vec<ReceivedFile>,
    /// The last of `files`, while it is being written.
    open_file: Option<File>,
    _place: Place,
}

impl Intake {
    pub(super) fn new(disk: Disk, max_bytes: u64, free_bytes: u64, place: Place) -> Self {
        Self {
            disk,
            max_bytes,
            free_bytes,
            files: Vec::new(),
            open_file: None,
            _place: place,
        }
    }

    /// Ends the current file, if there is one, and starts the next.
    pub async fn begin_file(&mut self, name: &str) -> Result<()> {
        self.end_file().await?;
        if self.files.len() >= MAX_FILES {
            return Err(ServiceError::TooManyFiles);
        }
        let content = self.disk.incoming_file().await?;
        let file = content.reopen().map_err(ServiceError::upload_store)?;
        self.files.push(ReceivedFile {
            id: random_id(),
            name: clean_file_name(name),
            bytes: 0,
            content,
        });
        self.open_file = Some(File::from_std(file));
        Ok(())
    }

    /// Appends to the current file.
    pub async fn write(&mut self, chunk: &[u8]) -> Result<()> {
        let chunk_bytes = chunk.len() as u64;
        let received_bytes: u64 = self.files.iter().map(|file| file.bytes).sum();
        self.check_size(received_bytes + chunk_bytes)?;

        if let Some(file) = &mut self.open_file
            && let Some(received) = self.files.last_mut()
        {
            received.bytes += chunk_bytes;
            file.write_all(chunk)
                .await
                .map_err(ServiceError::upload_store)?;
        }
        Ok(())
    }

    /// Returns the files, of which there is at least one.
    pub(super) async fn finish(mut self) -> Result<Vec<ReceivedFile>> {
        self.end_file().await?;
        if self.files.is_empty() {
            return Err(ServiceError::NoFile);
        }
        Ok(self.files)
    }

    pub(super) fn check_request_size(&self, request_bytes: u64) -> Result<()> {
        self.check_size(request_bytes.saturating_sub(REQUEST_OVERHEAD_BYTES))
    }

    fn check_size(&self, bytes: u64) -> Result<()> {
        if bytes > self.max_bytes {
            return Err(ServiceError::UploadTooLarge(self.max_bytes));
        }
        if bytes > self.free_bytes {
            return Err(ServiceError::UploadsFull);
        }
        Ok(())
    }

    async fn end_file(&mut self) -> Result<()> {
        let Some(mut file) = self.open_file.take() else {
            return Ok(());
        };
        file.flush().await.map_err(ServiceError::upload_store)?;
        file.sync_all().await.map_err(ServiceError::upload_store)
    }
}

/// Drops any folders from the name that the client gave, and makes it one short line.
fn clean_file_name(name: &str) -> String {
    let base_name = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let printable = base_name.replace(char::is_control, " ");
    clip(&one_line(&printable), MAX_FILE_NAME_BYTES).into_owned()
}
