//! Downloads a model's files. An interrupted download resumes where it stopped.

use std::path::Path;
use std::time::Duration;

use anyhow::{anyhow, bail};
use reqwest::header::RANGE;
use reqwest::{Response, StatusCode};
use tokio::fs::File;
use tokio::io::AsyncWriteExt;
use url::Url;

use super::OnStage;
use crate::domain::SetupStage;
use crate::model::http::{client_for, root_cause};

const MAX_ATTEMPTS: usize = 3;
const READ_TIMEOUT: Duration = Duration::from_mins(5);

pub struct Downloader<'a> {
    http: reqwest::Client,
    /// The name under which progress is reported.
    model: &'a str,
    on_stage: OnStage<'a>,
}

impl<'a> Downloader<'a> {
    pub fn new(server: &Url, model: &'a str, on_stage: OnStage<'a>) -> reqwest::Result<Self> {
        Ok(Self {
            http: client_for(server).read_timeout(READ_TIMEOUT).build()?,
            model,
            on_stage,
        })
    }

    pub async fn download(&self, url: &str, path: &Path) -> anyhow::Result<()> {
        let mut attempts = 0;
        loop {
            let outcome = self.download_remainder(url, path).await;
            attempts += 1;
            if outcome.is_ok() || attempts == MAX_ATTEMPTS {
                return outcome;
            }
        }
    }

    async fn download_remainder(&self, url: &str, path: &Path) -> anyhow::Result<()> {
        let mut file = File::options().create(true).append(true).open(path).await?;
        let mut done_bytes = file.metadata().await?.len();

        let mut request = self.http.get(url);
        if done_bytes > 0 {
            request = request.header(RANGE, format!("bytes={done_bytes}-"));
        }
        let response = request.send().await.map_err(network_error)?;
        match response.status() {
            // The file is already complete.
            StatusCode::RANGE_NOT_SATISFIABLE => return Ok(()),
            StatusCode::PARTIAL_CONTENT => {}
            // The server is sending the whole file.
            StatusCode::OK => {
                file.set_len(0).await?;
                done_bytes = 0;
            }
            status => bail!("the server answered {status}"),
        }

        let outcome = self.append_body(response, &mut file, done_bytes).await;
        // The file is flushed even after an error, because the next attempt starts from its length.
        file.flush().await?;
        outcome
    }

    async fn append_body(
        &self,
        mut response: Response,
        file: &mut File,
        mut done_bytes: u64,
    ) -> anyhow::Result<()> {
        let total_bytes = match response.content_length() {
            Some(remaining_bytes) => done_bytes + remaining_bytes,
            // Zero stands for an unknown size.
            None => 0,
        };
        while let Some(chunk) = response.chunk().await.map_err(network_error)? {
            file.write_all(&chunk).await?;
            done_bytes += chunk.len() as u64;
            (self.on_stage)(SetupStage::Downloading {
                model: self.model.into(),
                done_bytes,
                total_bytes,
            });
        }
        Ok(())
    }
}

fn network_error(error: reqwest::Error) -> anyhow::Error {
    anyhow!(root_cause(error))
}
