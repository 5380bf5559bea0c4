//! Settings. Each is both a flag and a variable, except secrets: a flag would show them in process lists.
//!
//! The doc comment of each field is its text in `--help`.

mod access;
mod access_file;
mod data;
mod dotenv;
mod environment;
mod folders;
mod limits;
mod model;
mod parsers;
mod server;
mod traces;
mod uploads;

use clap::Args;

pub use self::access::{Access, AccessSettings, Oidc};
pub use self::access_file::AccessFile;
pub use self::data::DataSettings;
pub use self::dotenv::read_dotenv;
pub use self::environment::Environment;
pub use self::folders::cache_dir;
pub use self::limits::LimitSettings;
pub use self::model::{Api, ModelSettings, ToolCalls};
pub use self::parsers::web_address;
pub use self::server::{ServerSettings, site};
pub use self::traces::TraceSettings;
pub use self::uploads::UploadSettings;

/// A setting that cannot be used. The message names it and says what to do.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SettingsError(pub String);

// This does not derive `Debug`, because an address may hold a password.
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
