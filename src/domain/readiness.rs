/// Whether there is a model to ask. Only a local one is ever anything but ready.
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
        "There is no API key and no Ollama. Set XAI_API_KEY (keys come from https://console.x.ai), \
         or install Ollama (https://ollama.com/download) to run a model on this machine."
    )]
    NoOllama,
    #[error("{0}")]
    Failed(String),
}

impl SetupStage {
    /// How far a download is, out of how much, unless it is too small to be worth a progress bar.
    pub fn bytes(&self) -> Option<(u64, u64)> {
        match *self {
            Self::Downloading {
                done_bytes,
                total_bytes: total @ 50_000_000..,
                ..
            } => Some((done_bytes, total)),
            _ => None,
        }
    }
}
