//! `causette eval`: scores the configured model on a file of questions.

mod report;

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::bail;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use self::report::Report;
use super::startup::with_service;
use super::{console, model_setup, signals};
use crate::config::{Settings, SettingsError};
use crate::domain::{Language, Principal, Readiness};
use crate::render::{Translator, json};
use crate::service::{Case, Score, Service};

#[derive(clap::Args)]
pub struct Arguments {
    /// One conversation a line: {"id", "turns": [{"question", "sql"}]}
    #[arg(value_name = "QUESTIONS.jsonl")]
    questions: PathBuf,
    /// Print the report, and every turn, as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(
    arguments: Arguments,
    settings: &Settings,
    principal: &Principal,
) -> anyhow::Result<ExitCode> {
    let path = &arguments.questions;
    let text = std::fs::read_to_string(path).map_err(|cause| unusable_file(path, cause))?;

    // These conversations go to a temporary store, so that they stay out of everyone's history.
    let state_dir = tempfile::tempdir()?;
    let mut settings = settings.clone();
    settings.server.state_dir = Some(state_dir.path().to_owned());
    settings.server.store = None;
    settings.limits.rate_limit = None;

    with_service(&settings, async |service| {
        let cases = service.evaluation.read_cases(principal, &text).await;
        let cases = cases.map_err(|cause| unusable_file(path, cause))?;
        let scores = tokio::select! {
            scores = score_all(service, principal, &cases) => scores?,
            () = signals::ctrl_c_or_sigterm()? => bail!("stopped before the end"),
        };
        if arguments.json {
            print_json(&scores)?;
        } else {
            console::print(Report::new(&scores).to_text())?;
        }
        Ok(ExitCode::SUCCESS)
    })
    .await
}

fn unusable_file(path: &Path, cause: impl Display) -> SettingsError {
    SettingsError(format!("cannot use {}: {cause}", path.display()))
}

async fn score_all(
    service: &Service,
    principal: &Principal,
    cases: &[Case],
) -> anyhow::Result<Vec<Score>> {
    prepare_model(service, principal).await?;

    let total: usize = cases.iter().map(|case| case.turns.len()).sum();
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} · {eta} left")?;
    let bar = ProgressBar::new(total as u64).with_style(style);
    let mut scores = Vec::new();
    for case in cases {
        let id = service.conversations.create(principal, None).await?;
        for position in 0..case.turns.len() {
            let score = service
                .evaluation
                .score(principal, &id, case, position)
                .await?;
            let number = scores.len() + 1;
            bar.suspend(|| console::note(format!("{number}/{total} {}", verdict(&score))));
            bar.inc(1);
            scores.push(score);
        }
    }
    bar.finish_and_clear();
    Ok(scores)
}

/// Waits for the model and warms it up, so that the first question's time is like the others'.
async fn prepare_model(service: &Service, principal: &Principal) -> anyhow::Result<()> {
    let spinner = console::spinner();
    let readiness = model_setup::follow(
        || service.model_readiness(),
        Translator(Language::English),
        &spinner,
    )
    .await;
    if let Readiness::Unavailable(problem) = readiness {
        return Err(problem.into());
    }
    spinner.set_message("Reading the prompt…");
    service.warm_up(principal).await;
    spinner.finish_and_clear();
    Ok(())
}

/// Says whether a question was answered rightly, with the cause of a failure and the last query of a wrong answer.
fn verdict(score: &Score) -> String {
    let turn = &score.turn;
    let word = if score.right { "right" } else { "WRONG" };
    let mut text = format!("{word} {}: {}", score.id, turn.question);
    if let Some(failure) = &turn.failure {
        text.push_str(&format!(" ({})", failure.detail));
    }
    if !score.right
        && let Some(step) = turn.steps.last()
    {
        text.push_str(&format!("\n    {}", step.sql));
    }
    text
}

fn print_json(scores: &[Score]) -> io::Result<()> {
    let turns: Vec<_> = scores
        .iter()
        .map(|score| json!({"score": score, "turn": json::Turn::from(&score.turn)}))
        .collect();
    console::print_json(&json!({"report": Report::new(scores), "turns": turns}))
}
