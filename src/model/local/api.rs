//! The part of Ollama's own API that manages models.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{anyhow, bail};
use futures::TryStreamExt;
use reqwest::{RequestBuilder, Response};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::AsyncBufReadExt;
use tokio_util::io::StreamReader;
use url::Url;

use super::Report;
use crate::domain::SetupStage;
use crate::model::transport::{client_for, describe};

pub struct OllamaApi {
    http: reqwest::Client,
    url: Url,
}

/// One line of a long operation's reply.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Progress {
    status: String,
    error: Option<String>,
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
        self.http
            .get(self.url.clone())
            .timeout(Duration::from_secs(5))
            .send()
            .await
            .is_ok()
    }

    /// The model's recipe, which names its file; `None` if the model is not installed.
    pub async fn describe(&self, model: &str) -> anyhow::Result<Option<String>> {
        let response = send(self.post("show").json(&json!({"model": model}))).await?;
        let is_installed = response.status().is_success();
        let shown: Value = response.json().await.unwrap_or_default();
        Ok(is_installed.then(|| shown["modelfile"].as_str().unwrap_or_default().into()))
    }

    pub async fn pull(&self, model: &str, report: Report<'_>) -> anyhow::Result<()> {
        let mut layers = HashMap::new();
        let on_progress = |progress: Progress| {
            layers.insert(progress.digest, (progress.completed, progress.total));
            let (done_bytes, total_bytes) = layers
                .values()
                .fold((0, 0), |sum, layer| (sum.0 + layer.0, sum.1 + layer.1));
            report(SetupStage::Downloading {
                model: model.into(),
                done_bytes,
                total_bytes,
            });
        };
        self.run("pull", &json!({"model": model}), on_progress)
            .await
    }

    pub async fn upload(&self, file: &Path, digest: &str) -> anyhow::Result<()> {
        let chunks = tokio_util::io::ReaderStream::with_capacity(
            tokio::fs::File::open(file).await?,
            1 << 20,
        );
        let response = send(
            self.post(&format!("blobs/{digest}"))
                .body(reqwest::Body::wrap_stream(chunks)),
        )
        .await?;
        if !response.status().is_success() {
            bail!(
                "Ollama refused a file: {}",
                response.text().await.unwrap_or_default()
            );
        }
        Ok(())
    }

    pub async fn create(&self, recipe: &Value) -> anyhow::Result<()> {
        self.run("create", recipe, drop).await
    }

    async fn run(
        &self,
        operation: &str,
        body: &Value,
        mut on_progress: impl FnMut(Progress),
    ) -> anyhow::Result<()> {
        let response = send(self.post(operation).json(body)).await?;
        let mut lines =
            StreamReader::new(response.bytes_stream().map_err(std::io::Error::other)).lines();
        while let Some(line) = lines.next_line().await? {
            match serde_json::from_str(&line).unwrap_or_default() {
                Progress {
                    error: Some(error), ..
                } => bail!(error),
                Progress { status, .. } if status == "success" => return Ok(()),
                progress => on_progress(progress),
            }
        }
        bail!("Ollama's {operation} ended before it was done")
    }

    fn post(&self, operation: &str) -> RequestBuilder {
        self.http.post(format!("{}api/{operation}", self.url))
    }
}

pub async fn send(request: RequestBuilder) -> anyhow::Result<Response> {
    request
        .send()
        .await
        .map_err(|error| anyhow!(describe(error)))
}
