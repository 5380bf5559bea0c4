//! The part of Ollama's own API that manages models.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::time::Duration;

use anyhow::{anyhow, bail};
use futures::TryStreamExt;
use reqwest::{Body, RequestBuilder, Response};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::fs::File;
use tokio::io::AsyncBufReadExt;
use tokio_util::io::{ReaderStream, StreamReader};
use url::Url;

use super::OnStage;
use crate::domain::SetupStage;
use crate::model::http::{client_for, root_cause};

const PING_TIMEOUT: Duration = Duration::from_secs(5);
const UPLOAD_CHUNK_BYTES: usize = 1024 * 1024;

pub struct OllamaApi {
    http: reqwest::Client,
    url: Url,
}

/// One line of the reply to a long operation.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Progress {
    status: String,
    error: Option<String>,
    /// Identifies the layer of the model that `completed` and `total` count the bytes of.
    digest: String,
    completed: u64,
    total: u64,
}

impl OllamaApi {
    pub fn new(url: &Url) -> reqwest::Result<Self> {
        Ok(Self {
            http: client_for(url).build()?,
            url: url.clone(),
        })
    }

    pub async fn is_up(&self) -> bool {
        let ping = self.http.get(self.url.clone()).timeout(PING_TIMEOUT);
        ping.send().await.is_ok()
    }

    pub async fn has_model(&self, model: &str) -> anyhow::Result<bool> {
        Ok(self.modelfile(model).await?.is_some())
    }

    /// The model's Modelfile, which names the file of its weights. It is `None` if the model is not installed.
    pub async fn modelfile(&self, model: &str) -> anyhow::Result<Option<String>> {
        let response = send(self.post("show").json(&json!({"model": model}))).await?;
        if !response.status().is_success() {
            return Ok(None);
        }
        let details: Value = response.json().await.unwrap_or_default();
        let modelfile = details["modelfile"].as_str().unwrap_or_default();
        Ok(Some(modelfile.into()))
    }

    /// Downloads a model from Ollama's library.
    pub async fn pull(&self, model: &str, on_stage: OnStage<'_>) -> anyhow::Result<()> {
        let mut layers = HashMap::new();
        let on_progress = |progress: Progress| {
            layers.insert(progress.digest.clone(), progress);
            on_stage(SetupStage::Downloading {
                model: model.into(),
                done_bytes: layers.values().map(|layer| layer.completed).sum(),
                total_bytes: layers.values().map(|layer| layer.total).sum(),
            });
        };
        self.run_operation("pull", &json!({"model": model}), on_progress)
            .await
    }

    /// Gives Ollama a file, which [`Self::create`] can then refer to by its digest.
    pub async fn upload(&self, path: &Path, digest: &str) -> anyhow::Result<()> {
        let file = File::open(path).await?;
        let body = Body::wrap_stream(ReaderStream::with_capacity(file, UPLOAD_CHUNK_BYTES));
        let response = send(self.post(&format!("blobs/{digest}")).body(body)).await?;
        if !response.status().is_success() {
            let reason = response.text().await.unwrap_or_default();
            bail!("Ollama refused a file: {reason}");
        }
        Ok(())
    }

    /// Builds a model from uploaded files.
    pub async fn create(&self, definition: &Value) -> anyhow::Result<()> {
        self.run_operation("create", definition, |_progress| {})
            .await
    }

    /// Runs a long operation, whose reply is one line of JSON for each step.
    async fn run_operation(
        &self,
        operation: &str,
        body: &Value,
        mut on_progress: impl FnMut(Progress),
    ) -> anyhow::Result<()> {
        let response = send(self.post(operation).json(body)).await?;
        let chunks = response.bytes_stream().map_err(io::Error::other);
        let mut lines = StreamReader::new(chunks).lines();
        while let Some(line) = lines.next_line().await? {
            let progress: Progress = serde_json::from_str(&line).unwrap_or_default();
            if let Some(error) = progress.error {
                bail!(error);
            }
            if progress.status == "success" {
                return Ok(());
            }
            on_progress(progress);
        }
        bail!("Ollama's {operation} ended before it was done")
    }

    fn post(&self, operation: &str) -> RequestBuilder {
        self.http.post(format!("{}api/{operation}", self.url))
    }
}

async fn send(request: RequestBuilder) -> anyhow::Result<Response> {
    let outcome = request.send().await;
    outcome.map_err(|error| anyhow!(root_cause(error)))
}
