//! Starts, watches and stops an Ollama server.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{anyhow, bail};
use tokio::time::{sleep, timeout};
use url::Url;

use super::api::OllamaApi;
use crate::config::Environment;
use crate::model::local::preparation::inherited_variables;
use crate::model::local::tether::TetheredProcess;

const START_TIMEOUT: Duration = Duration::from_mins(2);
const START_POLL_INTERVAL: Duration = Duration::from_millis(50);

pub struct Ollama {
    process: TetheredProcess,
    url: Url,
    log: PathBuf,
}

impl Ollama {
    pub fn spawn(
        program: &Path,
        cache_dir: &Path,
        environment: &Environment,
        context_tokens: usize,
    ) -> anyhow::Result<Self> {
        let address = free_loopback_address()?;
        let models_dir = match environment.get("OLLAMA_MODELS") {
            Some(folder) => PathBuf::from(folder),
            None => cache_dir.join("models"),
        };
        let log = cache_dir.join("ollama.log");

        let mut command = TetheredProcess::command(program);
        command.arg("serve").env_clear();
        // Without a graphics card, flash attention makes a long prompt several times slower to read.
        // This comes before the inherited variables, so that the user can turn it back on.
        command.env("OLLAMA_FLASH_ATTENTION", "0");
        command.envs(inherited_variables(&["OLLAMA_"]));
        command.env("OLLAMA_HOST", address.to_string());
        command.env("OLLAMA_MODELS", &models_dir);
        command.env("OLLAMA_CONTEXT_LENGTH", context_tokens.to_string());
        // No request may be relayed to a model on another machine.
        command.env("OLLAMA_NO_CLOUD", "1");
        // The model stays loaded, and so its prompt stays cached.
        command.env("OLLAMA_KEEP_ALIVE", "-1");

        Ok(Self {
            process: TetheredProcess::spawn(command, &log)?,
            url: format!("http://{address}/").parse()?,
            log,
        })
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    pub async fn wait_until_up(&mut self, api: &OllamaApi) -> anyhow::Result<()> {
        let outcome = tokio::select! {
            outcome = timeout(START_TIMEOUT, poll_until_up(api)) => outcome,
            crash = self.wait_for_crash() => return Err(crash),
        };
        if outcome.is_err() {
            let log = self.log.display();
            bail!("Ollama did not start within two minutes. See {log}.");
        }
        Ok(())
    }

    /// Returns only if Ollama ends by itself, with the error to report.
    pub async fn wait_for_crash(&mut self) -> anyhow::Error {
        let status = match self.process.wait().await {
            Ok(status) => status.to_string(),
            Err(error) => error.to_string(),
        };
        let log = self.log.display();
        anyhow!("Ollama stopped ({status}), perhaps for lack of memory. See {log}.")
    }

    pub async fn stop(self) {
        self.process.stop().await;
    }
}

/// Binding to port 0 makes the system choose a free port, which is released again for Ollama.
fn free_loopback_address() -> io::Result<SocketAddr> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()
}

async fn poll_until_up(api: &OllamaApi) {
    while !api.is_up().await {
        sleep(START_POLL_INTERVAL).await;
    }
}
