//! Causette: talk with a database.
//!
//! The stable interfaces are the command line and the HTTP API. `docs/architecture.md` maps the modules; imports run
//! one way, `cli → web → service → agent → {model, source, sandbox}`, with `service → store` and `web → ui → render`.

#![recursion_limit = "256"]

mod agent;
mod cli;
mod config;
mod domain;
mod import;
mod language;
mod model;
mod render;
mod sandbox;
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
