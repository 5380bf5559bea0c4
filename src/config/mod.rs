//! Settings. Each is a flag and a variable; secrets are variables only, so that they stay out of process lists.

mod access;
mod environment;

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use clap::builder::{BoolishValueParser, RangedU64ValueParser};
use clap::{Args, ValueEnum};
use etcetera::BaseStrategy;
use leptos::config::LeptosOptions;
use url::Url;

pub use self::access::{Access, AccessSettings, LimitSettings};
pub use self::environment::{Environment, read_dotenv};
use crate::domain::Privacy;

/// A setting that cannot be used. The message names it and says what to do.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SettingsError(pub String);

// No `Debug`, because an address may hold a password.
#[derive(Args, Clone)]
pub struct Settings {
    #[command(flatten, next_help_heading = "Data")]
    pub data: DataSettings,
    #[command(flatten, next_help_heading = "Uploads")]
    pub uploads: UploadSettings,
    #[command(flatten, next_help_heading = "Model")]
    pub model: ModelSettings,
    #[command(flatten, next_help_heading = "Server")]
    pub server: ServerSettings,
    #[command(flatten, next_help_heading = "Access")]
    pub access: AccessSettings,
    #[command(flatten, next_help_heading = "Limits")]
    pub limits: LimitSettings,
    #[command(flatten, next_help_heading = "Traces")]
    pub traces: TraceSettings,
}

#[derive(Args, Clone)]
pub struct DataSettings {
    /// A file, a folder (repeat for several), postgres://… or trino://… [default: the weather table]
    #[arg(
        long = "data",
        global = true,
        env = "CAUSETTE_DATA",
        value_name = "PATH|URL",
        hide_env_values = true
    )]
    pub paths: Vec<PathBuf>,
    /// The only tables that exist, for the model and for people [default: all]
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_TABLES",
        value_name = "A,B",
        value_delimiter = ','
    )]
    pub tables: Vec<String>,
    /// A TOML file of descriptions, units, starter questions and example queries
    #[arg(long, global = true, env = "CAUSETTE_NOTES", value_name = "FILE")]
    pub notes: Option<PathBuf>,
    /// Stop a query after this long
    #[arg(long, global = true, env = "CAUSETTE_QUERY_TIMEOUT", value_name = "SECONDS", default_value = "15", value_parser = seconds)]
    pub query_timeout: Duration,
    /// Keep this many rows of a result
    #[arg(long, global = true, env = "CAUSETTE_MAX_ROWS", value_name = "N", default_value_t = 1000, value_parser = count(1, 10_000_000))]
    pub max_rows: usize,
    /// Put this many rows in an export; a sheet holds little more than the default
    #[arg(long, global = true, env = "CAUSETTE_MAX_EXPORT_ROWS", value_name = "N", default_value_t = 1_000_000, value_parser = count(1, 1_048_575))]
    pub max_export_rows: usize,
    /// DuckDB's memory, such as 4GB [default: half of the machine's]
    #[arg(long, global = true, env = "CAUSETTE_MEMORY_LIMIT", value_name = "SIZE", value_parser = size)]
    pub memory_limit: Option<u64>,
}

#[derive(Args, Clone, Debug)]
pub struct UploadSettings {
    /// Let people send their own files
    #[arg(long = "uploads", global = true, env = "CAUSETTE_UPLOADS", value_name = "on|off", default_value = "on", action = clap::ArgAction::Set, value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub are_on: bool,
    /// The files of one data set together; four times more once unpacked
    #[arg(long, global = true, env = "CAUSETTE_MAX_UPLOAD_SIZE", value_name = "SIZE", default_value = "500MB", value_parser = size)]
    pub max_upload_size: u64,
    /// Data sets for one person
    #[arg(long, global = true, env = "CAUSETTE_MAX_UPLOADS", value_name = "N", default_value_t = 50, value_parser = count(1, 10_000))]
    pub max_uploads: usize,
    /// Everyone's uploads together
    #[arg(long, global = true, env = "CAUSETTE_MAX_UPLOAD_STORAGE", value_name = "SIZE", default_value = "20GB", value_parser = size)]
    pub max_upload_storage: u64,
    /// Free the memory of an upload that has not been used for this long
    #[arg(long, global = true, env = "CAUSETTE_UPLOAD_IDLE", value_name = "SECONDS", default_value = "900", value_parser = seconds)]
    pub upload_idle: Duration,
}

#[derive(Args, Clone, Debug)]
pub struct ModelSettings {
    /// Who runs the model [default: the first whose key is set, else local]
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_PROVIDER",
        value_name = "NAME",
        ignore_case = true
    )]
    pub provider: Option<Provider>,
    /// The provider's address; alone, that of any OpenAI-compatible server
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
    /// What the model may see: `schema` keeps every stored value from it
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_PRIVACY",
        value_name = "MODE",
        default_value = "results"
    )]
    pub privacy: Privacy,
    /// Let the model run Python in a jail; `causette python-setup` comes first
    #[arg(long, global = true, env = "CAUSETTE_PYTHON", value_parser = BoolishValueParser::new())]
    pub python: bool,
    /// From 0 to 2 [default: the provider's]
    #[arg(long, global = true, env = "CAUSETTE_TEMPERATURE", value_name = "X", value_parser = temperature)]
    pub temperature: Option<f64>,
    /// Passed on as it is, such as none, low or high [default: the model's]
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_REASONING_EFFORT",
        value_name = "LEVEL"
    )]
    pub reasoning_effort: Option<String>,
    /// The longest reply, reasoning included [default: the provider's]
    #[arg(long, global = true, env = "CAUSETTE_MAX_OUTPUT_TOKENS", value_name = "N", value_parser = count(1, 1_000_000))]
    pub max_output_tokens: Option<usize>,
    /// The context window that requests must fit in [default: the provider's]
    #[arg(long, global = true, env = "CAUSETTE_CONTEXT_TOKENS", value_name = "N", value_parser = count(2048, 10_000_000))]
    pub context_tokens: Option<usize>,
    /// The most of the prompt that the schema may take; past it, the model looks tables up
    #[arg(long, global = true, env = "CAUSETTE_SCHEMA_TOKENS", value_name = "N", default_value_t = 6000, value_parser = count(0, 10_000_000))]
    pub schema_tokens: usize,
    /// Model calls in a turn
    #[arg(long, global = true, env = "CAUSETTE_MAX_STEPS", value_name = "N", default_value_t = 8, value_parser = count(1, 100))]
    pub max_steps: usize,
    /// Give up on a model call after this long [default: the provider's]
    #[arg(long, global = true, env = "CAUSETTE_MODEL_TIMEOUT", value_name = "SECONDS", value_parser = seconds)]
    pub model_timeout: Option<Duration>,
    /// Give up on a model that sends nothing for this long [default: the provider's]
    #[arg(long, global = true, env = "CAUSETTE_STALL_TIMEOUT", value_name = "SECONDS", value_parser = seconds)]
    pub stall_timeout: Option<Duration>,
    /// A TOML file of prices, which adds to or replaces the built-in ones
    #[arg(long, global = true, env = "CAUSETTE_PRICES", value_name = "FILE")]
    pub prices: Option<PathBuf>,
}

#[derive(Args, Clone)]
pub struct ServerSettings {
    /// Where the page and the API are served
    #[arg(long, global = true, env = "CAUSETTE_LISTEN", value_name = "ADDRESS", default_value_t = site().site_addr, value_parser = address)]
    pub listen: SocketAddr,
    /// Where conversations and uploads are kept [default: the platform's data folder]
    #[arg(long, global = true, env = "CAUSETTE_STATE_DIR", value_name = "DIR")]
    pub state_dir: Option<PathBuf>,
    /// redis://…, for several replicas [default: SQLite in the state folder]
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_STORE",
        value_name = "URL",
        hide_env_values = true
    )]
    pub store: Option<String>,
    /// Delete conversations that have not been used for this long [default: keep them]
    #[arg(long, global = true, env = "CAUSETTE_RETENTION_DAYS", value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub retention_days: Option<u16>,
    /// How long running turns get to end after SIGTERM
    #[arg(long, global = true, env = "CAUSETTE_GRACE", value_name = "SECONDS", default_value_t = 25, value_parser = clap::value_parser!(u64).range(..=86_400))]
    pub grace: u64,
}

#[derive(Args, Clone, Debug)]
pub struct TraceSettings {
    /// Put questions, answers, rows and whole queries in traces [default: on for the weather table only]
    #[arg(long, global = true, env = "CAUSETTE_TRACE_CONTENT", value_name = "on|off", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub trace_content: Option<bool>,
    /// Jaeger's page, so that each turn links to its trace
    #[arg(long, global = true, env = "CAUSETTE_JAEGER_URL", value_name = "URL", value_parser = web_address)]
    pub jaeger_url: Option<Url>,
}

#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    Xai,
    Openai,
    Azure,
    Deepseek,
    Mistral,
    Ollama,
    Local,
}

#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Chat,
    Responses,
}

#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolCalls {
    Native,
    Text,
}

impl DataSettings {
    /// Sorted, each once.
    pub fn tables(&self) -> Vec<String> {
        let names = self
            .tables
            .iter()
            .map(|name| name.trim().to_owned())
            .filter(|name| !name.is_empty());
        Vec::from_iter(names.collect::<std::collections::BTreeSet<_>>())
    }
}

impl ServerSettings {
    pub fn state_dir(&self) -> Result<PathBuf, SettingsError> {
        let default = || {
            Some(
                etcetera::base_strategy::choose_native_strategy()
                    .ok()?
                    .data_dir()
                    .join("causette"),
            )
        };
        (self.state_dir.clone().or_else(default)).ok_or_else(|| {
            SettingsError(
                "there is no home folder to keep conversations in: set --state-dir".into(),
            )
        })
    }
}

/// Where downloads go: the same folder as the scripts', on every platform.
pub fn cache_dir() -> Result<PathBuf, SettingsError> {
    let folders = etcetera::choose_base_strategy().map_err(|_| {
        SettingsError("there is no home folder to keep a local model in: set HOME".into())
    })?;
    Ok(folders.cache_dir().join("causette"))
}

/// `Leptos.toml`, as compiled in.
pub fn site() -> &'static LeptosOptions {
    static SITE: LazyLock<LeptosOptions> = LazyLock::new(|| {
        // Leptos lays its LEPTOS_* variables over the file, and a stray one must not stop Causette.
        leptos::config::get_config_from_str(include_str!("../../Leptos.toml")).unwrap_or_else(
            |error| {
                eprintln!(
                    "warning: Leptos.toml is ignored ({error}): check the LEPTOS_* variables"
                );
                LeptosOptions::builder()
                    .output_name(env!("CARGO_PKG_NAME"))
                    .build()
            },
        )
    });
    &SITE
}

fn count(least: u64, most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least..=most)
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .parse()
        .ok()
        .filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("give a number of seconds, above 0 and at most 86400")
}

fn temperature(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|temperature| (0.0..=2.0).contains(temperature))
        .ok_or("give a number from 0 to 2")
}

fn size(text: &str) -> Result<u64, &'static str> {
    let bytes = text
        .parse::<bytesize::ByteSize>()
        .ok()
        .map(|size| size.as_u64());
    bytes
        .filter(|&bytes| bytes >= 1_000_000)
        .ok_or("give a size with its unit, such as 500MB or 4GB")
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let first = text
        .to_socket_addrs()
        .ok()
        .and_then(|addresses| addresses.min_by_key(SocketAddr::is_ipv6));
    first.ok_or("give a host and a port, such as 127.0.0.1:3000")
}

pub fn web_address(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text.trim())
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("give an address that starts with http:// or https://")
}
