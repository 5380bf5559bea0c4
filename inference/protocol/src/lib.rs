//! The messages between Causette and its local model's engine, each one line of JSON.
//!
//! Causette writes [`Command`]s to the engine's standard input, and the engine ends when that input closes. Each
//! command but [`Command::Cancel`] gets any number of [`Event`]s, of which the last is its outcome.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    Fetch(Fetch),
    Load(Load),
    Generate(Generate),
    /// Ends the latest generation, if it is still running.
    Cancel,
}

/// Makes a GGUF file from the first of the sources that the hub serves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fetch {
    /// One of llama.cpp's names, such as `Q4_K_M`.
    pub quantisation: String,
    pub sources: Vec<Repository>,
    pub destination: PathBuf,
}

/// A repository on Hugging Face, which holds either GGUF files or weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repository {
    /// As `owner/name`.
    pub name: String,
    /// A commit. Without one, the latest is taken.
    pub revision: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Load {
    pub model: PathBuf,
    pub context_tokens: usize,
    /// The folder that keeps the states of prompts.
    pub states: PathBuf,
    pub max_state_bytes: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Generate {
    pub messages: Vec<Message>,
    pub stable_start: Option<StableStart>,
    /// In llama.cpp's GBNF, starting from `root`.
    pub grammar: Option<String>,
    pub max_tokens: usize,
    pub temperature: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub role: Role,
    pub content: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    System,
    User,
    Assistant,
}

/// The first messages, which are the same for every question. The state that they give is kept on disk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StableStart {
    pub messages: usize,
    /// The folder that holds the state, within [`Load::states`].
    pub folder: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Downloading {
        done_bytes: u64,
        total_bytes: u64,
    },
    Converting,
    Fetched,
    Loaded {
        context_tokens: usize,
    },
    /// More of the reply.
    Text(String),
    Generated(Generated),
    Failed {
        kind: Fault,
        message: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    /// The hub has no such repository, or does not let it be read.
    NotOnHub,
    PromptTooLong,
    Cancelled,
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Generated {
    pub reached_limit: bool,
    pub prompt_tokens: usize,
    /// Those of the prompt's tokens that did not have to be read again.
    pub cached_tokens: usize,
    pub written_tokens: usize,
    pub reading_ms: u64,
    pub writing_ms: u64,
    /// Only a reply under a grammar has any.
    pub forks: Vec<Fork>,
}

/// A place in a reply where the model could well have written something else.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fork {
    /// In bytes.
    pub offset: usize,
    pub alternative: String,
    /// Its probability, as a share of the sum of its own and that of what was written.
    pub share: f32,
}

impl Fork {
    /// Whether the model preferred the alternative, which the grammar did not allow.
    pub fn was_refused(&self) -> bool {
        self.share > 0.5
    }
}
