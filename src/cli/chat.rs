//! `causette chat`: holds a conversation in the terminal.

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;

use parking_lot::Mutex;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::startup::with_service;
use super::{console, signals, turn};
use crate::config::Settings;
use crate::domain::Principal;
use crate::render::terminal;
use crate::service::Service;

const EXIT_COMMANDS: [&str; 3] = ["exit", "quit", "q"];

#[derive(clap::Args)]
pub struct Arguments {
    /// Go on with this conversation; a new name starts one
    #[arg(long, value_name = "ID", value_parser = turn::parse_conversation_id)]
    conversation: Option<String>,
}

pub async fn run(
    arguments: Arguments,
    settings: &Settings,
    principal: &Principal,
) -> anyhow::Result<ExitCode> {
    with_service(settings, async |service| {
        // SIGTERM ends the chat at any moment. During an answer, Ctrl-C stops only that answer.
        tokio::select! {
            outcome = converse(service, principal, arguments.conversation) => outcome?,
            () = signals::sigterm()? => {}
        }
        Ok(ExitCode::SUCCESS)
    })
    .await
}

async fn converse(
    service: &Service,
    principal: &Principal,
    chosen_id: Option<String>,
) -> anyhow::Result<()> {
    let t = console::translator();
    let id = turn::open_conversation(service, principal, chosen_id).await?;
    let editor = LineEditor::new()?;
    for earlier in service.conversations.questions(principal, &id).await? {
        editor.add_to_history(&terminal::inert(&earlier))?;
    }
    console::aside(t.get("chat-welcome"));

    // A question that got no answer is put back on the line, ready to be sent again.
    let mut unanswered = String::new();
    while let Some(question) = editor.read_line(std::mem::take(&mut unanswered)).await? {
        let trimmed = question.trim();
        if EXIT_COMMANDS.contains(&trimmed.to_lowercase().as_str()) {
            break;
        }
        if trimmed.is_empty() {
            continue;
        }
        editor.add_to_history(&question)?;

        let has_failed = match turn::run(service, principal, &id, &question).await {
            Ok(ended) => {
                turn::show(&ended)?;
                ended.failure.is_some() || ended.last_query_timed_out()
            }
            Err(error) => {
                console::note(error.to_string());
                true
            }
        };
        if has_failed && io::stdin().is_terminal() {
            console::aside(t.get("chat-retry"));
            unanswered = question;
        }
        console::note("");
    }
    console::aside(t.with("chat-resume", [("id", id.into())]));
    Ok(())
}

/// Reading a line blocks, so the editor is shared with a thread that does it.
struct LineEditor(Arc<Mutex<DefaultEditor>>);

impl LineEditor {
    fn new() -> rustyline::Result<Self> {
        Ok(Self(Arc::new(Mutex::new(DefaultEditor::new()?))))
    }

    fn add_to_history(&self, line: &str) -> rustyline::Result<()> {
        self.0.lock().add_history_entry(line)?;
        Ok(())
    }

    /// Returns `None` at the end of the input, or on Ctrl-C.
    async fn read_line(&self, initial_text: String) -> anyhow::Result<Option<String>> {
        let interrupted = signals::ctrl_c_or_sigterm()?;
        let editor = self.0.clone();
        let reading = tokio::task::spawn_blocking(move || {
            editor
                .lock()
                .readline_with_initial("› ", (&initial_text, ""))
        });
        let outcome = tokio::select! {
            outcome = reading => outcome?,
            () = interrupted => return Ok(None),
        };
        match outcome {
            Ok(line) => Ok(Some(line)),
            Err(ReadlineError::Eof | ReadlineError::Interrupted) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }
}
