//! Tests of the built program, through HTTP and the command line, on a scripted model server.
//!
//! Those that need a real server or `../shared` are marked `#[ignore]`; `.ci/run` runs them.

mod access;
mod agent;
mod answers;
mod api;
mod cautions;
mod claims;
mod databases;
mod definitions;
mod doctor;
mod durability;
mod engine;
mod evaluation;
mod exports;
mod fairness;
mod figures;
mod files;
mod flat_view;
mod imports;
mod library;
mod local_engine;
mod local_model;
mod long_conversations;
mod many_tables;
mod mcp;
mod outside_data;
mod page;
mod privacy;
mod project;
mod prompts;
mod providers;
mod python;
mod real_servers;
mod releases;
mod replacing;
mod replicas;
mod report_periods;
mod reports;
mod support;
mod team;
mod terminal;
mod text_mode;
mod traces;
mod uploads;
mod why;
