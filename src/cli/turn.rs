//! What `ask` and `chat` share: opening a conversation, running a turn, and showing it in the terminal.

use std::io;

use indicatif::ProgressBar;

use super::{console, model_setup, signals};
use crate::domain::text::one_line;
use crate::domain::{Basis, Principal, Status, Step, Turn, random_id};
use crate::language::detection::language_of;
use crate::render::{Translator, terminal};
use crate::service::{Service, TurnStream};
use crate::telemetry::RemoteParent;

const MAX_SHOWN_ROWS: usize = 20;
const MAX_CONVERSATION_ID_BYTES: usize = 200;

/// Checks the value of `--conversation`.
pub fn parse_conversation_id(text: &str) -> Result<String, String> {
    if text.is_empty() || text.len() > MAX_CONVERSATION_ID_BYTES || text.contains(char::is_control)
    {
        return Err(format!(
            "give a name of 1 to {MAX_CONVERSATION_ID_BYTES} bytes, on one line"
        ));
    }
    Ok(text.to_owned())
}

/// Opens the conversation that `--conversation` names, or a new one, and returns its id.
pub async fn open_conversation(
    service: &Service,
    principal: &Principal,
    chosen_id: Option<String>,
) -> anyhow::Result<String> {
    let id = chosen_id.unwrap_or_else(random_id);
    service
        .conversations
        .create_if_missing(principal, &id, None)
        .await?;
    Ok(id)
}

/// Translates into the language of the question, or else that of the shell.
pub fn translator_for(question: &str) -> Translator {
    match language_of(question) {
        Some(language) => Translator(language),
        None => console::translator(),
    }
}

/// Asks a question, and shows each query as it runs. Ctrl-C stops the turn.
pub async fn run(
    service: &Service,
    principal: &Principal,
    conversation_id: &str,
    question: &str,
) -> anyhow::Result<Turn> {
    let interrupted = signals::ctrl_c_or_sigterm()?;
    let traceparent = std::env::var("TRACEPARENT").ok();
    let parent = RemoteParent::from_traceparent(traceparent.as_deref());
    let stream = service
        .turns
        .ask(principal, conversation_id, question, parent)
        .await?;
    let turn_id = stream.turn.id.clone();

    let t = translator_for(question);
    let spinner = console::spinner();
    let outcome = tokio::select! {
        turn = show_progress(service, stream, t, &spinner) => Ok(turn),
        () = interrupted => service.turns.stop(principal, conversation_id, &turn_id).await,
    };
    spinner.finish_and_clear();
    Ok(outcome?)
}

/// Returns the turn once it has ended.
async fn show_progress(
    service: &Service,
    mut stream: TurnStream,
    t: Translator,
    spinner: &ProgressBar,
) -> Turn {
    if !service.model_readiness().is_ready() {
        model_setup::follow(|| service.model_readiness(), t, spinner).await;
    }
    let mut shown_steps = 0;
    loop {
        for step in stream.turn.steps.iter().skip(shown_steps) {
            spinner.suspend(|| show_step(step));
        }
        shown_steps = stream.turn.steps.len();
        spinner.set_message(status_line(&stream.turn, t));
        if stream.next().await.is_none() {
            return stream.turn;
        }
    }
}

/// The last line of the draft answer, or else what the turn is doing.
/// A draft goes only in the spinner's line, because a terminal cannot take other text back.
fn status_line(turn: &Turn, t: Translator) -> String {
    let last_line = turn.answer.text.lines().last().unwrap_or_default();
    let draft = terminal::inert(&one_line(last_line));
    match &turn.activity {
        Some(activity) if draft.is_empty() => t.activity(activity),
        _ => draft,
    }
}

fn show_step(step: &Step) {
    if step.is_lookup() {
        console::aside(console::translator().lookup(step));
    } else {
        console::aside(&step.sql);
    }
    if let Some(code) = &step.code {
        console::aside(code);
    }
    if let Some(error) = &step.error {
        let first_line = error.message.lines().next().unwrap_or_default();
        console::aside(format!("✗ {first_line}"));
    }
}

/// Shows a turn that has ended. The answer goes to standard output, and everything around it to standard error.
pub fn show(turn: &Turn) -> io::Result<()> {
    let t = translator_for(&turn.question);
    let answer = t.marked_answer(&turn.answer);
    if !answer.is_empty() {
        console::print(answer)?;
    }
    // The answer already states a single row, unless it is in doubt.
    let is_in_doubt = turn.status != Status::Answered || turn.answer.needs_table();
    for (_, step) in turn.shown_steps() {
        if step.table.rows.len() > 1 || step.code.is_some() || is_in_doubt {
            let table = terminal::readable_table(&step.table, &t.fields(step), MAX_SHOWN_ROWS);
            if turn.answer.basis == Basis::Table {
                console::print(table)?;
            } else {
                console::aside(table);
            }
        }
        for cut in t.cuts(step, MAX_SHOWN_ROWS, terminal::MAX_CELL_BYTES) {
            console::aside(cut);
        }
    }
    for line in t.scopes(turn) {
        console::aside(line);
    }
    for (_, step) in turn.cited_steps() {
        t.skipped_checks(step).into_iter().for_each(console::aside);
        for suggestion in &step.suggestions {
            console::note(t.suggestion(suggestion));
        }
    }
    for caution in &turn.answer.cautions {
        console::note(format!("{} {}", t.get("caution"), t.caution(turn, caution)));
    }
    if turn.answer.basis == Basis::NotFromData {
        console::note(t.get("basis-not_from_data"));
    }
    t.notice(turn).into_iter().for_each(console::note);
    if let Some(problem) = t.problem(turn) {
        console::note(problem);
    }
    if let Some(failure) = &turn.failure {
        console::aside(&failure.detail);
    }
    if !turn.steps.is_empty() {
        console::aside(t.summary(turn));
    }
    Ok(())
}
