//! The part of Ollama's own API that manages models.

use std::collections::HashMap;
use std::io;
use std::time::Duration;

use anyhow::{anyhow, bail};
use futures::TryStreamExt;
use reqwest::{RequestBuilder, Response};
use serde::Deserialize;
use serde_json::json;
use tokio::io::AsyncBufReadExt;
use tokio_util::io::StreamReader;
use url::Url;

use crate::domain::SetupStage;
use crate::model::http::{client_for, root_cause};

const PING_TIMEOUT: Duration = Duration::from_secs(5);

pub struct OllamaApi {
    http: reqwest::Client,
    url: Url,
}

/// One line of the reply to a download.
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
        let response = send(self.post("show").json(&json!({"model": model}))).await?;
        Ok(response.status().is_success())
    }

    /// Downloads a model from Ollama's library. The reply is one line of JSON for each step.
    pub async fn pull(&self, model: &str, on_stage: impl Fn(SetupStage)) -> anyhow::Result<()> {
        let response = send(self.post("pull").json(&json!({"model": model}))).await?;
        let chunks = response.bytes_stream().map_err(io::Error::other);
        let mut lines = StreamReader::new(chunks).lines();
        let mut layers = HashMap::new();
        while let Some(line) = lines.next_line().await? {
            let progress: Progress = serde_json::from_str(&line).unwrap_or_default();
            if let Some(error) = progress.error {
                bail!(error);
            }
            if progress.status == "success" {
                return Ok(());
            }
            layers.insert(progress.digest.clone(), progress);
            on_stage(SetupStage::Downloading {
                model: model.into(),
                done_bytes: layers.values().map(|layer| layer.completed).sum(),
                total_bytes: layers.values().map(|layer| layer.total).sum(),
            });
        }
        bail!("Ollama's download ended before it was done")
    }

    fn post(&self, operation: &str) -> RequestBuilder {
        self.http.post(format!("{}api/{operation}", self.url))
    }
}

async fn send(request: RequestBuilder) -> anyhow::Result<Response> {
    let outcome = request.send().await;
    outcome.map_err(|error| anyhow!(root_cause(error)))
}
