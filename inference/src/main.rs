//! Fetches and runs Causette's local model. `protocol/` describes how Causette talks to it.

mod channel;
mod fetch;
mod serve;

use std::process::ExitCode;

use anyhow::bail;
use causette_inference_protocol::Command;

use self::channel::{Commands, report_failure};

fn main() -> ExitCode {
    match run(&Commands::from_stdin()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            report_failure(&error);
            ExitCode::FAILURE
        }
    }
}

fn run(commands: &Commands) -> anyhow::Result<()> {
    match commands.next()?.0 {
        Command::Fetch(request) => fetch::fetch(&request),
        Command::Load(request) => serve::serve(&request, commands),
        _ => bail!(
            "The first command must fetch or load a model. Causette starts this program itself."
        ),
    }
}
