//! Downloads the files of one commit of a repository. An interrupted download resumes where it stopped.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use causette_inference_protocol::{Event, Fault, Repository};
use futures::TryStreamExt;
use hf_hub::{HFClient, HFError, HFRepository, RepoTypeModel, split_id};
use tokio::time::timeout;

use crate::channel::{Failure, send};

const MAX_ATTEMPTS: usize = 3;
const STALL_TIMEOUT: Duration = Duration::from_mins(5);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

pub struct Snapshot {
    repository: HFRepository<RepoTypeModel>,
    pub revision: String,
    /// Those at the top of the repository.
    pub files: Vec<String>,
}

impl Snapshot {
    pub async fn open(source: &Repository) -> anyhow::Result<Self> {
        let (owner, name) = split_id(&source.name);
        let repository = HFClient::new()?.model(owner, name);
        let request = repository.info().maybe_revision(source.revision.clone());
        let info = request
            .send()
            .await
            .map_err(|error| hub_error(error, source))?;
        let revision = source.revision.clone().or(info.sha).unwrap_or_default();
        // It names a folder.
        if revision.is_empty() || !revision.chars().all(|digit| digit.is_ascii_hexdigit()) {
            bail!(
                "The hub gave no commit for {}. Check HF_ENDPOINT.",
                source.name
            );
        }
        let files = info
            .siblings
            .into_iter()
            .flatten()
            .map(|file| file.rfilename);
        Ok(Self {
            repository,
            revision,
            files: files.filter(|file| !file.contains('/')).collect(),
        })
    }

    pub async fn download(&self, files: &[&str], folder: &Path) -> anyhow::Result<()> {
        let mut sizes = Vec::new();
        for &file in files {
            let request = self.repository.get_file_metadata().filepath(file);
            sizes.push(request.revision(&self.revision).send().await?.file_size);
        }
        let mut progress = Progress {
            earlier_bytes: 0,
            total_bytes: sizes.iter().sum(),
            last_sent: None,
        };
        for (&file, size) in files.iter().zip(sizes) {
            let mut outcome = Ok(());
            for _ in 0..MAX_ATTEMPTS {
                outcome = self
                    .download_remainder(file, size, folder, &mut progress)
                    .await;
                if outcome.is_ok() {
                    break;
                }
            }
            outcome.with_context(|| format!("downloading {file}"))?;
            progress.earlier_bytes += size;
        }
        Ok(())
    }

    /// The library's own download starts a file again from its first byte, so its stream is used instead.
    async fn download_remainder(
        &self,
        name: &str,
        size: u64,
        folder: &Path,
        progress: &mut Progress,
    ) -> anyhow::Result<()> {
        let path = folder.join(name);
        let mut file = File::options().create(true).append(true).open(&path)?;
        let mut done_bytes = file.metadata()?.len();
        if done_bytes < size {
            let remainder = (done_bytes > 0).then_some(done_bytes..size);
            let request = self.repository.download_file_stream().filename(name);
            let request = request.revision(&self.revision).maybe_range(remainder);
            let (_, mut chunks) = request.send().await?;
            while let Some(chunk) = timeout(STALL_TIMEOUT, chunks.try_next()).await?? {
                file.write_all(&chunk)?;
                done_bytes += chunk.len() as u64;
                progress.report(done_bytes);
            }
        }
        // A server that ignores the range sends the whole file again.
        if done_bytes > size {
            fs::remove_file(&path)?;
        }
        if done_bytes != size {
            bail!("it has {done_bytes} bytes instead of {size}");
        }
        Ok(())
    }
}

struct Progress {
    /// Of the files that are complete.
    earlier_bytes: u64,
    total_bytes: u64,
    last_sent: Option<Instant>,
}

impl Progress {
    fn report(&mut self, file_bytes: u64) {
        if self
            .last_sent
            .is_some_and(|sent| sent.elapsed() < PROGRESS_INTERVAL)
        {
            return;
        }
        self.last_sent = Some(Instant::now());
        send(&Event::Downloading {
            done_bytes: self.earlier_bytes + file_bytes,
            total_bytes: self.total_bytes,
        });
    }
}

fn hub_error(error: HFError, source: &Repository) -> anyhow::Error {
    match error {
        HFError::AuthRequired { .. }
        | HFError::Forbidden { .. }
        | HFError::RepoNotFound { .. }
        | HFError::RevisionNotFound { .. } => {
            let message = format!(
                "Hugging Face does not serve {}. Check its name, and set HF_TOKEN if it is gated.",
                source.name
            );
            Failure(Fault::NotOnHub, message).into()
        }
        other => {
            anyhow::Error::new(other).context("Hugging Face cannot be reached; check the network")
        }
    }
}
