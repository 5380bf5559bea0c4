use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use serde_json::json;

use super::{console, interruption, progress, with_service};
use crate::config::{Settings, SettingsError};
use crate::domain::{Language, Owner, Readiness, Usage};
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
    Arguments { questions, json }: Arguments,
    settings: &Settings,
) -> anyhow::Result<ExitCode> {
    let unusable =
        |cause: String| SettingsError(format!("cannot use {}: {cause}", questions.display()));
    let text = std::fs::read_to_string(&questions).map_err(|error| unusable(error.to_string()))?;
    // These conversations are nobody's history.
    let scratch = tempfile::tempdir()?;
    let mut settings = settings.clone();
    (
        settings.server.state_dir,
        settings.server.store,
        settings.limits.rate_limit,
    ) = (Some(scratch.path().into()), None, None);

    with_service(&settings, async |service| {
        let cases = service.read_cases(&text).await.map_err(unusable)?;
        let scores = tokio::select! {
            scores = score_all(service, &cases) => scores?,
            () = interruption()? => anyhow::bail!("stopped before the end"),
        };
        let report = Report::new(&scores);
        if json {
            let turns = scores
                .iter()
                .map(|score| json!({"score": score, "turn": json::Turn::from(&score.turn)}));
            console::print_json(&json!({"report": report, "turns": turns.collect::<Vec<_>>()}))?;
        } else {
            console::print(report.to_text())?;
        }
        Ok(ExitCode::SUCCESS)
    })
    .await
}

async fn score_all(service: &Arc<Service>, cases: &[Case]) -> anyhow::Result<Vec<Score>> {
    let spinner = console::spinner();
    if let Readiness::Unavailable(problem) =
        progress::follow_setup(service, Translator(Language::English), &spinner).await
    {
        return Err(problem.into());
    }
    spinner.set_message("Reading the prompt…");
    service.warm_up().await;
    spinner.finish_and_clear();

    let total: usize = cases.iter().map(|case| case.turns.len()).sum();
    let bar = ProgressBar::new(total as u64).with_style(ProgressStyle::with_template(
        "{wide_bar} {pos}/{len} · {eta} left",
    )?);
    let mut scores = Vec::new();
    for case in cases {
        let key = service
            .open_conversation(Owner::local(), None, None)
            .await?;
        for position in 0..case.turns.len() {
            let score = service.score(&key, case, position).await?;
            let verdict = if score.right { "right" } else { "WRONG" };
            let cause = score
                .turn
                .failure
                .as_ref()
                .map(|failure| format!(" ({})", failure.detail))
                .unwrap_or_default();
            let sql = score
                .turn
                .steps
                .last()
                .filter(|_| !score.right)
                .map(|step| format!("\n    {}", step.sql))
                .unwrap_or_default();
            bar.suspend(|| {
                console::note(format!(
                    "{}/{total} {verdict} {}: {}{cause}{sql}",
                    scores.len() + 1,
                    case.id,
                    score.turn.question
                ))
            });
            bar.inc(1);
            scores.push(score);
        }
    }
    bar.finish_and_clear();
    Ok(scores)
}

#[derive(Clone, Copy, Serialize)]
struct Share {
    right: usize,
    total: usize,
}

#[derive(Serialize)]
struct Report {
    turns: Share,
    data_questions: Share,
    /// Among the data questions.
    follow_ups: Share,
    kinds: std::collections::BTreeMap<String, Share>,
    answers_with_unverified_figures: usize,
    withheld_answers: usize,
    usage: json::Usage,
    median_seconds: f64,
    total_seconds: f64,
}

impl Report {
    fn new(scores: &[Score]) -> Self {
        let count = |is_counted: &dyn Fn(&Score) -> bool| {
            scores.iter().filter(|score| is_counted(score)).count()
        };
        let share = |is_chosen: &dyn Fn(&Score) -> bool| Share {
            right: count(&|score| is_chosen(score) && score.right),
            total: count(is_chosen),
        };
        let mut seconds: Vec<_> = scores
            .iter()
            .map(|score| score.turn.duration_ms as f64 / 1000.0)
            .collect();
        seconds.sort_by(f64::total_cmp);
        Self {
            turns: share(&|_| true),
            data_questions: share(&|score| score.data_question),
            follow_ups: share(&|score| score.data_question && score.follow_up),
            kinds: scores
                .iter()
                .map(|one| (one.kind.clone(), share(&|score| score.kind == one.kind)))
                .collect(),
            answers_with_unverified_figures: count(&|score| score.unverified_figures > 0),
            withheld_answers: count(&|score| score.withheld),
            usage: Usage::total(
                &scores
                    .iter()
                    .map(|score| score.turn.usage)
                    .collect::<Vec<_>>(),
            )
            .into(),
            median_seconds: seconds.get(seconds.len() / 2).copied().unwrap_or_default(),
            total_seconds: seconds.iter().sum(),
        }
    }

    fn to_text(&self) -> String {
        let line = |name: &str, value: String| format!("{name:<34}{value}");
        let share =
            |name: &str, share: Share| line(name, format!("{}/{}", share.right, share.total));
        let json::Usage {
            input_tokens,
            output_tokens,
            cost_usd,
            ..
        } = self.usage;
        let mut lines = vec![
            share("Data questions", self.data_questions),
            share("  of which follow-ups", self.follow_ups),
            share("All turns", self.turns),
        ];
        lines.extend(
            self.kinds
                .iter()
                .map(|(kind, of_kind)| share(&format!("  {kind}"), *of_kind)),
        );
        lines.extend([
            line(
                "Answers with an unsourced figure",
                format!(
                    "{} marked, {} withheld",
                    self.answers_with_unverified_figures, self.withheld_answers
                ),
            ),
            line("Tokens", format!("{input_tokens} in, {output_tokens} out")),
            line(
                "Cost",
                cost_usd.map_or("unknown".into(), |usd| format!("{usd:.4} USD")),
            ),
            line(
                "Time",
                format!(
                    "{:.1} s a turn (median), {:.0} s in all",
                    self.median_seconds, self.total_seconds
                ),
            ),
        ]);
        lines.join("\n")
    }
}
