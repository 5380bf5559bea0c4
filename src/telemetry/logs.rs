//! Logs, which go to standard error.

use std::io::{IsTerminal, stderr};

use tracing_subscriber::EnvFilter;

/// Errors from any crate, and Causette's own warnings. `RUST_LOG` replaces this.
const DEFAULT_FILTER: &str = "error,causette=warn";

pub fn start_logs() {
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| DEFAULT_FILTER.into());
    // This fails only if logs were already started.
    let _ = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_target(false)
        .with_writer(stderr)
        .with_ansi(stderr().is_terminal())
        .try_init();
}
