use std::process::ExitCode;

use super::{console, conversation_id, progress, with_service};
use crate::config::{Settings, SettingsError};
use crate::domain::{Owner, Status};
use crate::render::json;
use crate::service::checked_question;

#[derive(clap::Args)]
pub struct Arguments {
    /// In any language
    question: String,
    /// Go on with this conversation; a new name starts one
    #[arg(long, value_name = "ID", value_parser = conversation_id)]
    conversation: Option<String>,
    /// Print the whole turn as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(
    Arguments {
        question,
        conversation,
        json,
    }: Arguments,
    settings: &Settings,
) -> anyhow::Result<ExitCode> {
    checked_question(&question).map_err(|error| SettingsError(error.to_string()))?;
    with_service(settings, async |service| {
        let key = service
            .open_conversation(Owner::local(), conversation, None)
            .await?;
        let turn = progress::run_turn(service, &key, &question).await?;
        if json {
            console::print_json(&json::Turn::from(&turn))?;
            turn.failure
                .iter()
                .for_each(|failure| console::note(&failure.detail));
        } else {
            progress::show_turn(&turn)?;
        }
        if turn.is_worth_retrying() {
            console::aside(progress::translator_for(&question).get("ask-retry"));
        }
        Ok(if turn.status == Status::Answered {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    })
    .await
}
