//! Receives the files of one request, within the limits, without holding them in memory.

use tempfile::TempPath;
use tokio::io::AsyncWriteExt;

use super::upload_store::UploadStore;
use super::{MAX_FILES, failed};
use crate::domain::text::{clip, one_line};
use crate::service::{Result, ServiceError};

pub struct Received {
    pub name: String,
    pub bytes: u64,
    /// Removed when it is dropped.
    pub content: TempPath,
}

pub struct Intake {
    pub(super) shelf: UploadStore,
    pub(super) max_bytes: u64,
    /// What is left of the space for everyone's uploads.
    pub(super) room: u64,
    pub(super) files: Vec<Received>,
    pub(super) _place: tokio::sync::OwnedSemaphorePermit,
    pub(super) open: Option<tokio::fs::File>,
}

impl Intake {
    pub async fn begin_file(&mut self, name: &str) -> Result<()> {
        self.end_file().await?;
        if self.files.len() >= MAX_FILES {
            return Err(ServiceError::TooManyFiles);
        }
        let name = one_line(
            &name
                .rsplit(['/', '\\'])
                .next()
                .unwrap_or_default()
                .replace(char::is_control, " "),
        );
        let (file, content) = self.shelf.incoming().map_err(failed)?.into_parts();
        self.files.push(Received {
            name: clip(&name, 200).into(),
            bytes: 0,
            content,
        });
        self.open = Some(file.into());
        Ok(())
    }

    pub async fn write(&mut self, chunk: &[u8]) -> Result<()> {
        self.check(self.files.iter().map(|file| file.bytes).sum::<u64>() + chunk.len() as u64)?;
        if let Some((file, received)) = self.open.as_mut().zip(self.files.last_mut()) {
            received.bytes += chunk.len() as u64;
            file.write_all(chunk).await.map_err(failed)?;
        }
        Ok(())
    }

    pub(super) fn check(&self, bytes: u64) -> Result<()> {
        match bytes {
            _ if bytes > self.max_bytes => Err(ServiceError::UploadTooLarge(self.max_bytes)),
            _ if bytes > self.room => Err(ServiceError::UploadsFull),
            _ => Ok(()),
        }
    }

    async fn end_file(&mut self) -> Result<()> {
        let Some(mut file) = self.open.take() else {
            return Ok(());
        };
        file.flush().await.map_err(failed)?;
        file.sync_all().await.map_err(failed)
    }

    pub(super) async fn finish(mut self) -> Result<Vec<Received>> {
        self.end_file().await?;
        if self.files.is_empty() {
            Err(ServiceError::NoFile)
        } else {
            Ok(self.files)
        }
    }
}
