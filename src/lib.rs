//! Causette: talk with a database.
//!
//! The stable interfaces are the command line and the HTTP API. `docs/architecture.md` describes
//! the modules, and which of them may import which.

#![recursion_limit = "256"]
// A test build also sees the libraries that only the integration tests use.
#![cfg_attr(not(test), warn(unused_crate_dependencies))]

mod agent;
mod cli;
mod config;
mod domain;
mod import;
mod language;
mod mcp;
mod model;
mod render;
mod sandbox;
mod scheduling;
mod service;
mod source;
mod sql;
mod store;
mod telemetry;
#[cfg(test)]
mod testing;
mod ui;
mod verify;
mod web;

pub use cli::run;
// It is listed only so that `build.rs` learns where DuckDB's library is.
use libduckdb_sys as _;
