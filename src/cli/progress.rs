//! Shows a turn, or the local model's set-up, while it goes on.

use std::sync::Arc;
use std::time::Duration;

use indicatif::ProgressBar;

use super::{console, interruption};
use crate::domain::text::one_line;
use crate::domain::{Basis, ConversationKey, Readiness, SetupStage, Step, Turn};
use crate::render::{Translator, terminal};
use crate::service::Service;
use crate::telemetry::RemoteParent;

const SHOWN_ROWS: usize = 20;

pub fn translator_for(question: &str) -> Translator {
    Translator(
        crate::language::detection::language_of(question)
            .or_else(console::language)
            .unwrap_or_default(),
    )
}

/// Asks, and shows each query as it runs. Ctrl-C stops the turn.
pub async fn run_turn(
    service: &Arc<Service>,
    key: &ConversationKey,
    question: &str,
) -> anyhow::Result<Turn> {
    let t = translator_for(question);
    let interrupted = interruption()?;
    let parent = RemoteParent::from_traceparent(std::env::var("TRACEPARENT").ok().as_deref());
    let mut stream = service.ask(key, question, parent).await?;
    let id = stream.turn.id.clone();

    let spinner = console::spinner();
    let watch = async {
        if !service.model.readiness().is_ready() {
            follow_setup(service, t, &spinner).await;
        }
        let mut shown_steps = 0;
        loop {
            let turn = &stream.turn;
            spinner.suspend(|| {
                turn.steps[shown_steps..]
                    .iter()
                    .for_each(|step| show_step(step))
            });
            shown_steps = turn.steps.len();
            // A terminal cannot take text back, so the draft passes through the spinner's line.
            let draft = terminal::inert(&one_line(
                turn.answer.text.lines().last().unwrap_or_default(),
            ));
            let activity = turn
                .activity
                .as_ref()
                .map(|activity| t.activity(activity))
                .unwrap_or_default();
            spinner.set_message(if draft.is_empty() { activity } else { draft });
            if stream.next().await.is_none() {
                break stream.turn;
            }
        }
    };
    let turn = tokio::select! {
        turn = watch => Ok(turn),
        () = interrupted => service.stop(key, &id).await,
    };
    spinner.finish_and_clear();
    Ok(turn?)
}

fn show_step(step: &Step) {
    console::aside(if step.is_lookup() {
        Translator(console::language().unwrap_or_default()).lookup(step)
    } else {
        step.sql.clone()
    });
    step.code.iter().for_each(console::aside);
    if let Some(error) = &step.error {
        console::aside(format!(
            "✗ {}",
            error.message.lines().next().unwrap_or_default()
        ));
    }
}

/// The answer goes to standard output, and all that surrounds it to standard error.
pub fn show_turn(turn: &Turn) -> std::io::Result<()> {
    let t = translator_for(&turn.question);
    let answer = t.marked_answer(&turn.answer);
    if !answer.is_empty() {
        console::print(answer)?;
    }
    if let Some((_, step)) = turn.featured_step() {
        let table = terminal::table(&step.table, SHOWN_ROWS, |value, column| {
            t.cell(value, column)
        });
        if turn.answer.basis == Basis::Table {
            console::print(table)?
        } else {
            console::aside(table)
        }
    }
    if let Some((_, step)) = turn.main_step() {
        [
            t.cuts(step, SHOWN_ROWS, terminal::MAX_CELL_BYTES),
            t.scope(step),
        ]
        .iter()
        .flatten()
        .for_each(console::aside);
    }
    if turn.answer.basis == Basis::NotFromData {
        console::note(t.get("basis-not_from_data"));
    }
    t.problem(turn).iter().for_each(console::note);
    turn.failure
        .iter()
        .for_each(|failure| console::aside(&failure.detail));
    if !turn.steps.is_empty() {
        console::aside(t.summary(turn));
    }
    Ok(())
}

/// Returns once the local model is ready, or has failed.
pub async fn follow_setup(service: &Service, t: Translator, spinner: &ProgressBar) -> Readiness {
    let mut logged = None;
    loop {
        match service.model.readiness() {
            Readiness::Preparing(stage) => {
                // With no terminal, a line for each stage and for each tenth of a download.
                let tenth = stage.bytes().map(|(done, total)| done / (total / 10));
                let milestone = Some((std::mem::discriminant::<SetupStage>(&stage), tenth));
                if spinner.is_hidden() && std::mem::replace(&mut logged, milestone) != milestone {
                    console::note(t.setup_stage(&stage));
                }
                spinner.set_message(t.setup_stage(&stage));
            }
            settled => {
                if let Readiness::Ready {
                    model,
                    is_weak: true,
                    ..
                } = &settled
                {
                    spinner.suspend(|| {
                        console::aside(t.with("weak-model", [("model", model.into())]))
                    });
                }
                return settled;
            }
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}
