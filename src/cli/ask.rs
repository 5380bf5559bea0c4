//! `causette ask`: answers one question.

use std::process::ExitCode;

use super::startup::with_service;
use super::{console, turn};
use crate::config::{Settings, SettingsError};
use crate::domain::{Principal, Status};
use crate::render::json;
use crate::service::{Service, checked_question};

#[derive(clap::Args)]
pub struct Arguments {
    /// In any language
    question: String,
    /// Go on with this conversation; a new name starts one
    #[arg(long, value_name = "ID", value_parser = turn::parse_conversation_id)]
    conversation: Option<String>,
    /// Print the whole turn as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(
    arguments: Arguments,
    settings: &Settings,
    principal: &Principal,
) -> anyhow::Result<ExitCode> {
    // A bad question is refused before the data is loaded, which can take a while.
    checked_question(&arguments.question).map_err(|error| SettingsError(error.to_string()))?;
    with_service(settings, async |service| {
        ask(service, principal, arguments).await
    })
    .await
}

async fn ask(
    service: &Service,
    principal: &Principal,
    arguments: Arguments,
) -> anyhow::Result<ExitCode> {
    let question = &arguments.question;
    let id = turn::open_conversation(service, principal, arguments.conversation).await?;
    let ended = turn::run(service, principal, &id, question).await?;

    if arguments.json {
        console::print_json(&json::Turn::from(&ended))?;
        if let Some(failure) = &ended.failure {
            console::note(&failure.detail);
        }
    } else {
        turn::show(&ended)?;
    }
    if ended.is_worth_retrying() {
        console::aside(turn::translator_for(question).get("ask-retry"));
    }
    match ended.status {
        Status::Answered => Ok(ExitCode::SUCCESS),
        _ => Ok(ExitCode::FAILURE),
    }
}
