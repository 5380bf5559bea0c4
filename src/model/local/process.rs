//! Finds, starts and stops the Ollama program.

use std::fs::File;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, anyhow};
use tokio::process::{Child, ChildStdin, Command};
use url::Url;

use super::Report;
use super::api::OllamaApi;
use crate::config::Environment;
use crate::domain::{SetupProblem, SetupStage};

/// Runs a program, and ends its process group when our end of its input closes. The system closes it even
/// after `kill -9`, on macOS as on Linux, so no Ollama is left holding gigabytes.
const TETHER: &str = r#"exec 3<&0; (read -r _ <&3; kill 0) & exec "$0" "$@" </dev/null 3<&-"#;

/// What Ollama may see of our environment, which holds keys.
const PASSED_ON: &[&str] = &[
    "PATH",
    "HOME",
    "TMPDIR",
    "XDG_",
    "LD_",
    "DYLD_",
    "SSL_",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "OLLAMA_",
    "CUDA_",
    "ROCR_",
    "HIP_",
    "HSA_",
    "GGML_",
];

pub async fn find_or_install(
    cache: &Path,
    environment: &Environment,
    report: Report<'_>,
) -> anyhow::Result<PathBuf> {
    let find = || {
        let folders = std::env::split_paths(environment.get("PATH").unwrap_or_default());
        folders
            .chain([cache.join("ollama/bin")])
            .map(|folder| folder.join("ollama"))
            .find(|path| path.is_file())
    };
    if let (None, Some(installer)) = (find(), environment.get("CAUSETTE_OLLAMA_INSTALLER")) {
        report(SetupStage::InstallingOllama);
        let log = cache.join("install-ollama.log");
        let (mut child, _tether) = spawn_tethered(&mut tethered(Path::new(installer)), &log)?;
        if !child.wait().await?.success() {
            tracing::warn!("Ollama could not be installed: see {}", log.display());
        }
    }
    find().ok_or_else(|| SetupProblem::NoOllama.into())
}

fn tethered(program: &Path) -> Command {
    let mut command = Command::new("/bin/sh");
    command
        .args(["-c", TETHER])
        .arg(program)
        .process_group(0)
        .stdin(Stdio::piped());
    command
}

fn spawn_tethered(
    command: &mut Command,
    log: &Path,
) -> anyhow::Result<(Child, Option<ChildStdin>)> {
    let log = File::create(log).with_context(|| format!("Cannot write {}", log.display()))?;
    let mut child = command
        .stdout(log.try_clone()?)
        .stderr(log)
        .spawn()
        .context("Cannot run /bin/sh")?;
    // Taken, because waiting for a child closes its input.
    let tether = child.stdin.take();
    Ok((child, tether))
}

pub struct Ollama {
    child: Child,
    tether: Option<ChildStdin>,
    url: Url,
    models: PathBuf,
    log: PathBuf,
}

impl Ollama {
    pub fn spawn(
        program: &Path,
        cache: &Path,
        environment: &Environment,
        context_tokens: usize,
    ) -> anyhow::Result<Self> {
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        let models = environment
            .get("OLLAMA_MODELS")
            .map_or_else(|| cache.join("models"), PathBuf::from);
        let log = cache.join("ollama.log");
        let inherited = std::env::vars_os().filter(|(name, _)| {
            let name = name.to_string_lossy().to_uppercase();
            PASSED_ON.iter().any(|prefix| name.starts_with(prefix))
        });
        let mut command = tethered(program);
        // On a processor, flash attention makes a long prompt several times slower to read.
        command
            .arg("serve")
            .env_clear()
            .env("OLLAMA_FLASH_ATTENTION", "0")
            .envs(inherited);
        command
            .env("OLLAMA_HOST", address.to_string())
            .env("OLLAMA_MODELS", &models);
        command.env("OLLAMA_CONTEXT_LENGTH", context_tokens.to_string());
        // No model runs elsewhere, and ours stays loaded with its prompt cached.
        command
            .env("OLLAMA_NO_CLOUD", "1")
            .env("OLLAMA_KEEP_ALIVE", "-1");
        let (child, tether) = spawn_tethered(&mut command, &log)?;
        Ok(Self {
            child,
            tether,
            url: format!("http://{address}/").parse()?,
            models,
            log,
        })
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    pub fn models(&self) -> &Path {
        &self.models
    }

    pub async fn wait_until_up(&mut self, api: &OllamaApi) -> anyhow::Result<()> {
        let silent = anyhow!(
            "Ollama did not start within two minutes. See {}.",
            self.log.display()
        );
        let answers = async {
            while !api.is_up().await {
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
        };
        tokio::select! {
            outcome = tokio::time::timeout(Duration::from_secs(120), answers) => outcome.map_err(|_| silent),
            error = self.exit() => Err(error),
        }
    }

    /// Resolves if Ollama ends by itself.
    pub async fn exit(&mut self) -> anyhow::Error {
        let status = self
            .child
            .wait()
            .await
            .map_or_else(|error| error.to_string(), |status| status.to_string());
        anyhow!(
            "Ollama stopped ({status}), perhaps for lack of memory. See {}.",
            self.log.display()
        )
    }

    pub async fn stop(mut self) {
        drop(self.tether.take());
        if tokio::time::timeout(Duration::from_secs(5), self.child.wait())
            .await
            .is_err()
        {
            let _ = self.child.kill().await;
        }
    }
}
