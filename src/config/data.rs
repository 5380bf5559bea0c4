//! Which data is opened, and the limits on queries.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::parsers::{count, seconds, size};

/// The rows that fit in an Excel sheet, below a header.
const MAX_SHEET_ROWS: u64 = 1_048_575;

#[derive(Args, Clone)]
pub struct DataSettings {
    /// A file, a folder (repeat for several), postgres://…, mysql://…, trino://… or databricks://… [default: the weather table]
    #[arg(
        long = "data",
        global = true,
        env = "CAUSETTE_DATA",
        value_name = "PATH|URL",
        hide_env_values = true
    )]
    pub paths: Vec<PathBuf>,

    /// Show only these tables, to the model and to people [default: all]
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
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_QUERY_TIMEOUT",
        value_name = "SECONDS",
        default_value = "15",
        value_parser = seconds
    )]
    pub query_timeout: Duration,

    /// Spend at most this long testing a query against the data [default: twice the query's time, and 0.2 at least,
    /// or 5 in a report or on Databricks]
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_AUDIT_TIME",
        value_name = "SECONDS",
        value_parser = seconds
    )]
    pub audit_time: Option<Duration>,

    /// Keep this many rows of a result
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_MAX_ROWS",
        value_name = "N",
        default_value_t = 1000,
        value_parser = count(1, 10_000_000)
    )]
    pub max_rows: usize,

    /// Put at most this many rows in an export; the default is close to a spreadsheet's limit
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_MAX_EXPORT_ROWS",
        value_name = "N",
        default_value_t = 1_000_000,
        value_parser = count(1, MAX_SHEET_ROWS)
    )]
    pub max_export_rows: usize,

    /// DuckDB's memory, such as 4GB [default: half of the machine's, and 2GB for an upload]
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_MEMORY_LIMIT",
        value_name = "SIZE",
        value_parser = size
    )]
    pub memory_limit: Option<u64>,
}

impl DataSettings {
    /// The names given to `--tables`, sorted and without duplicates.
    pub fn tables(&self) -> Vec<String> {
        let names: BTreeSet<&str> = self
            .tables
            .iter()
            .map(|name| name.trim())
            .filter(|name| !name.is_empty())
            .collect();
        names.into_iter().map(String::from).collect()
    }
}
