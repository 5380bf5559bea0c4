//! Whether people may upload their own files, and how much.

use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::{ArgAction, Args};

use super::parsers::{count, seconds, size};

#[derive(Args, Clone, Debug)]
pub struct UploadSettings {
    /// Let people send their own files
    #[arg(
        long = "uploads",
        global = true,
        env = "CAUSETTE_UPLOADS",
        value_name = "on|off",
        default_value = "on",
        action = ArgAction::Set,
        value_parser = BoolishValueParser::new(),
        hide_possible_values = true
    )]
    pub are_on: bool,

    /// The total size of one data set's files; unpacked, they may be four times as large
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_MAX_UPLOAD_SIZE",
        value_name = "SIZE",
        default_value = "500MB",
        value_parser = size
    )]
    pub max_upload_size: u64,

    /// How many data sets one person may keep
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_MAX_UPLOADS",
        value_name = "N",
        default_value_t = 50,
        value_parser = count(1, 10_000)
    )]
    pub max_uploads: usize,

    /// The total size of everyone's uploads
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_MAX_UPLOAD_STORAGE",
        value_name = "SIZE",
        default_value = "20GB",
        value_parser = size
    )]
    pub max_upload_storage: u64,

    /// Free the memory of an upload that has not been used for this long
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_UPLOAD_IDLE",
        value_name = "SECONDS",
        default_value = "900",
        value_parser = seconds
    )]
    pub upload_idle: Duration,
}
