//! Which model is called, how it is called, and what it may see.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::{Args, ValueEnum};

use super::parsers::{count, seconds, temperature};
use crate::domain::Privacy;

#[derive(Args, Clone, Debug)]
pub struct ModelSettings {
    /// Who runs the model [default: the first whose key is set, but for anthropic and gemini; else local]
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_PROVIDER",
        value_name = "NAME",
        ignore_case = true
    )]
    pub provider: Option<String>,

    /// The provider's address; without --provider, that of any OpenAI-compatible server
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_BASE_URL",
        value_name = "URL",
        hide_env_values = true
    )]
    pub base_url: Option<String>,

    /// The model, or Azure's deployment [default: the provider's]
    #[arg(
        long = "model",
        global = true,
        env = "CAUSETTE_MODEL",
        value_name = "NAME"
    )]
    pub name: Option<String>,

    /// The wire format [default: the provider's]
    #[arg(long, global = true, env = "CAUSETTE_API", value_name = "FORMAT")]
    pub api: Option<Api>,

    /// `text` is for models without dependable tool calls [default: the model's]
    #[arg(long, global = true, env = "CAUSETTE_TOOL_CALLS", value_name = "MODE")]
    pub tool_calls: Option<ToolCalls>,

    /// What the model may see: `schema` hides every stored value from it
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_PRIVACY",
        value_name = "MODE",
        default_value = "results"
    )]
    pub privacy: Privacy,

    /// Let the model run Python in a jail; run `causette python-setup` first
    #[arg(long, global = true, env = "CAUSETTE_PYTHON", value_parser = BoolishValueParser::new())]
    pub python: bool,

    /// From 0 to 2 [default: the provider's]
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_TEMPERATURE",
        value_name = "X",
        value_parser = temperature
    )]
    pub temperature: Option<f64>,

    /// Sent to the provider unchanged, such as none, low or high [default: the model's]
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_REASONING_EFFORT",
        value_name = "LEVEL"
    )]
    pub reasoning_effort: Option<String>,

    /// The longest reply, reasoning included [default: the provider's]
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_MAX_OUTPUT_TOKENS",
        value_name = "N",
        value_parser = count(1, 1_000_000)
    )]
    pub max_output_tokens: Option<usize>,

    /// The context window that requests must fit in [default: the provider's]
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_CONTEXT_TOKENS",
        value_name = "N",
        value_parser = count(2048, 10_000_000)
    )]
    pub context_tokens: Option<usize>,

    /// How much of the prompt the schema may take; with a larger one, the model looks tables up
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_SCHEMA_TOKENS",
        value_name = "N",
        default_value_t = 6000,
        value_parser = count(0, 10_000_000)
    )]
    pub schema_tokens: usize,

    /// How many times a turn may call the model
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_MAX_STEPS",
        value_name = "N",
        default_value_t = 8,
        value_parser = count(1, 100)
    )]
    pub max_steps: usize,

    /// Give up on a model call after this long [default: the provider's]
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_MODEL_TIMEOUT",
        value_name = "SECONDS",
        value_parser = seconds
    )]
    pub model_timeout: Option<Duration>,

    /// Give up on a model that sends nothing for this long [default: the provider's]
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_STALL_TIMEOUT",
        value_name = "SECONDS",
        value_parser = seconds
    )]
    pub stall_timeout: Option<Duration>,

    /// A TOML file of prices, which adds to or replaces the built-in ones
    #[arg(long, global = true, env = "CAUSETTE_PRICES", value_name = "FILE")]
    pub prices: Option<PathBuf>,
}

/// The wire format: chat completions, or the Responses API.
#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Chat,
    Responses,
}

/// How a model calls tools: through the provider's API, or by a convention in its text.
#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolCalls {
    Native,
    Text,
}
