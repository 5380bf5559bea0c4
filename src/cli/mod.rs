//! The command line. Results go to standard output. Progress and warnings go to standard error.

mod ask;
mod chat;
mod console;
mod doctor;
mod eval;
mod mcp;
mod model_setup;
mod python_setup;
mod report;
mod saved;
mod schema;
mod serve;
mod signals;
mod sql;
mod startup;
mod turn;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tokio::runtime::Runtime;

use crate::config::{self, Settings, SettingsError};
use crate::domain::Principal;
use crate::model::provider_names;
use crate::service::{finish_cancellations, is_engine, run_engine};
use crate::telemetry;

const EXIT_WRONG_SETTINGS: u8 = 2;

/// Talk with a database: ask in plain words, get the answer with its query and rows.
#[derive(Parser)]
#[command(
    name = "causette",
    version,
    after_help = "Keys are variables only: XAI_API_KEY, another provider's usual name, or CAUSETTE_API_KEY. A .env file is read."
)]
#[command(mut_arg("provider", |flag| flag.value_parser(provider_names())))]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the page and the API (the default)
    Serve,
    /// Ask one question
    Ask(ask::Arguments),
    /// Hold a conversation in the terminal
    Chat(chat::Arguments),
    /// Run one read-only query, with no model
    Sql(sql::Arguments),
    /// Show the tables as they were loaded, with no model
    Schema(schema::Arguments),
    /// Score the configured model on a file of questions
    Eval(eval::Arguments),
    /// Print the approved questions about the data, and everyone's saved ones
    Saved(saved::Arguments),
    /// List the reports, or run one
    #[command(subcommand)]
    Report(report::Command),
    /// Serve the Model Context Protocol on standard input and output
    Mcp,
    /// Try the data, the store, the collector and the model, and say what to change
    Doctor,
    /// Create the Python environment that --python needs
    PythonSetup,
}

/// Runs the command line of the current process.
pub fn run() -> ExitCode {
    // An engine process must not read .env, which holds secrets.
    if is_engine() {
        run_engine();
    }
    match start() {
        Ok(code) => code,
        Err(error) => {
            console::note(format!("error: {error}"));
            if error.is::<SettingsError>() {
                ExitCode::from(EXIT_WRONG_SETTINGS)
            } else {
                ExitCode::FAILURE
            }
        }
    }
}

fn start() -> anyhow::Result<ExitCode> {
    config::read_dotenv()?;
    let arguments = Arguments::parse();
    telemetry::start_logs();

    let command = arguments.command.unwrap_or(Command::Serve);
    let runtime = Runtime::new()?;
    let outcome = runtime.block_on(run_command(command, &arguments.settings));
    runtime.block_on(finish_cancellations());
    // An ordinary shutdown would wait for a thread that may still be reading the keyboard.
    runtime.shutdown_background();
    outcome
}

async fn run_command(command: Command, settings: &Settings) -> anyhow::Result<ExitCode> {
    let principal = &Principal::local();
    match command {
        Command::Serve => serve::run(settings, principal).await,
        Command::Ask(arguments) => ask::run(arguments, settings, principal).await,
        Command::Chat(arguments) => chat::run(arguments, settings, principal).await,
        Command::Sql(arguments) => sql::run(arguments, settings, principal).await,
        Command::Schema(arguments) => schema::run(arguments, settings, principal).await,
        Command::Eval(arguments) => eval::run(arguments, settings, principal).await,
        Command::Saved(arguments) => saved::run(arguments, settings).await,
        Command::Report(command) => report::run(command, settings).await,
        Command::Mcp => mcp::run(settings, principal).await,
        Command::Doctor => doctor::run(settings, principal).await,
        Command::PythonSetup => python_setup::run().await,
    }
}
