use std::io::IsTerminal;
use std::process::ExitCode;
use std::sync::Arc;

use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;
use tokio::signal::unix::SignalKind;

use super::{console, conversation_id, interruption, progress, signalled, with_service};
use crate::config::Settings;
use crate::domain::Owner;
use crate::render::{Translator, terminal};
use crate::service::Service;

const FAREWELLS: [&str; 3] = ["exit", "quit", "q"];

#[derive(clap::Args)]
pub struct Arguments {
    /// Go on with this conversation; a new name starts one
    #[arg(long, value_name = "ID", value_parser = conversation_id)]
    conversation: Option<String>,
}

pub async fn run(
    Arguments { conversation }: Arguments,
    settings: &Settings,
) -> anyhow::Result<ExitCode> {
    with_service(settings, async |service| {
        // Ctrl-C only stops the answer that is under way.
        tokio::select! {
            outcome = converse(service, conversation) => outcome,
            () = signalled(SignalKind::terminate())? => Ok(ExitCode::SUCCESS),
        }
    })
    .await
}

async fn converse(
    service: &Arc<Service>,
    conversation: Option<String>,
) -> anyhow::Result<ExitCode> {
    let t = Translator(console::language().unwrap_or_default());
    let key = service
        .open_conversation(Owner::local(), conversation, None)
        .await?;
    let mut editor = DefaultEditor::new()?;
    for turn in service.conversation(&key).await?.1 {
        editor.add_history_entry(terminal::inert(&turn.question))?;
    }
    console::aside(t.get("chat-welcome"));

    // A question that went unanswered is offered again.
    let mut offered = String::new();
    loop {
        let line;
        (editor, line) = tokio::select! {
            read = read_line(editor, std::mem::take(&mut offered)) => read?,
            () = interruption()? => break,
        };
        let question = match line {
            Ok(line) if FAREWELLS.contains(&line.trim().to_lowercase().as_str()) => break,
            Ok(line) if line.trim().is_empty() => continue,
            Ok(line) => line,
            Err(ReadlineError::Eof | ReadlineError::Interrupted) => break,
            Err(error) => return Err(error.into()),
        };
        editor.add_history_entry(&question)?;
        let is_unanswered = match progress::run_turn(service, &key, &question).await {
            Ok(turn) => progress::show_turn(&turn)
                .map(|()| turn.failure.is_some() || turn.last_query_timed_out())?,
            Err(error) => {
                console::note(error.to_string());
                true
            }
        };
        if is_unanswered && std::io::stdin().is_terminal() {
            console::aside(t.get("chat-retry"));
            offered = question;
        }
        console::note("");
    }
    console::aside(t.with("chat-resume", [("id", key.id.into())]));
    Ok(ExitCode::SUCCESS)
}

async fn read_line(
    mut editor: DefaultEditor,
    offered: String,
) -> anyhow::Result<(DefaultEditor, rustyline::Result<String>)> {
    let read = move || {
        let line = editor.readline_with_initial("› ", (&offered, ""));
        (editor, line)
    };
    Ok(tokio::task::spawn_blocking(read).await?)
}
