//! Helpers for the unit tests of this folder.

use clap::Parser;

use crate::config::ModelSettings;

#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    settings: ModelSettings,
}

/// The settings that these flags give.
pub fn settings(flags: &str) -> ModelSettings {
    let command_line = format!("causette {flags}");
    Arguments::parse_from(command_line.split_whitespace()).settings
}
