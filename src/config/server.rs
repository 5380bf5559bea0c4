//! Where the server listens, and where it keeps its state.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use clap::{Args, value_parser};
use leptos::config::{LeptosOptions, get_config_from_str};

use super::SettingsError;
use super::folders::default_state_dir;
use super::parsers::{SECONDS_IN_A_DAY, seconds, socket_address};

const LEPTOS_TOML: &str = include_str!("../../Leptos.toml");

#[derive(Args, Clone)]
pub struct ServerSettings {
    /// Where the page and the API are served
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_LISTEN",
        value_name = "ADDRESS",
        default_value_t = site().site_addr,
        value_parser = socket_address
    )]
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
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_RETENTION_DAYS",
        value_name = "N",
        value_parser = value_parser!(u16).range(1..)
    )]
    pub retention_days: Option<u16>,

    /// How long running turns get to end after SIGTERM
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_GRACE",
        value_name = "SECONDS",
        default_value_t = 25,
        value_parser = value_parser!(u64).range(..=SECONDS_IN_A_DAY)
    )]
    pub grace: u64,

    /// Give up on a client that sends nothing for this long
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_READ_TIMEOUT",
        value_name = "SECONDS",
        default_value = "30",
        value_parser = seconds
    )]
    pub read_timeout: Duration,
}

impl ServerSettings {
    pub fn state_dir(&self) -> Result<PathBuf, SettingsError> {
        match &self.state_dir {
            Some(folder) => Ok(folder.clone()),
            None => default_state_dir(),
        }
    }
}

/// The options in `Leptos.toml`, which is compiled into the program.
pub fn site() -> &'static LeptosOptions {
    static SITE: LazyLock<LeptosOptions> = LazyLock::new(read_site);
    &SITE
}

fn read_site() -> LeptosOptions {
    match get_config_from_str(LEPTOS_TOML) {
        Ok(options) => options,
        // `LEPTOS_*` variables override the file, and a wrong one must not stop Causette.
        Err(error) => {
            eprintln!("warning: Leptos.toml is ignored ({error}): check the LEPTOS_* variables");
            LeptosOptions::builder()
                .output_name(env!("CARGO_PKG_NAME"))
                .build()
        }
    }
}
