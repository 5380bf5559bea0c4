//! Whether the model can answer yet, and how far its setup has got.

/// A smaller download is not worth a progress bar.
const MIN_BYTES_FOR_PROGRESS: u64 = 50_000_000;

/// Whether there is a model to ask. A remote model is always ready.
#[derive(Clone, Debug, PartialEq)]
pub enum Readiness {
    Preparing(SetupStage),
    Ready {
        model: String,
        provider: &'static str,
        is_weak: bool,
    },
    Unavailable(SetupProblem),
}

impl Readiness {
    pub fn is_ready(&self) -> bool {
        matches!(self, Self::Ready { .. })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum SetupStage {
    BuildingEngine,
    InstallingOllama,
    Starting,
    /// Another Causette is fetching a model into the same folder.
    Queued,
    Downloading {
        model: String,
        done_bytes: u64,
        total_bytes: u64,
    },
    Converting {
        model: String,
    },
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SetupProblem {
    #[error(
        "There is no API key and no Ollama. Set XAI_API_KEY (keys come from https://console.x.ai). \
         To run a model on this machine, start Causette with scripts/run, which builds its engine, \
         or install Ollama (https://ollama.com/download)."
    )]
    NoOllama,
    #[error("{0}")]
    Failed(String),
}

impl SetupStage {
    /// The bytes downloaded so far and the bytes to download in all, if the stage deserves a progress bar.
    pub fn bytes(&self) -> Option<(u64, u64)> {
        match *self {
            Self::Downloading {
                done_bytes,
                total_bytes,
                ..
            } if total_bytes >= MIN_BYTES_FOR_PROGRESS => Some((done_bytes, total_bytes)),
            _ => None,
        }
    }
}
