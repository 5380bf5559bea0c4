//! `causette report`: lists the reports, and runs one.
//!
//! Whoever runs the command can read the whole store, so it sees everyone's reports, and runs one as its owner.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;

use super::startup::{open_store, with_service};
use super::{console, turn};
use crate::config::{Settings, SettingsError};
use crate::domain::text::one_line;
use crate::domain::{Principal, Report, RunContent, RunPeriod, RunResults};
use crate::render::{Translator, json};
use crate::service::{RunRequest, Service, ServiceError};
use crate::store::{Collection, Filed, ONE_SCOPE};
use crate::web::{ReportFormat, report_bytes};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the id, the title and the data set of every report
    List,
    /// Run a report, and keep the run with the others
    Run(Arguments),
}

#[derive(clap::Args)]
pub struct Arguments {
    /// As `causette report list` prints it
    id: String,
    /// Such as 2026-12, 2026-Q3 or 2026 [default: the latest that the data reaches]
    #[arg(long, value_name = "P")]
    period: Option<String>,
    /// Write the run to this .xlsx or .html file
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Do not ask the model to comment
    #[arg(long)]
    no_commentary: bool,
    /// Print the whole run as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(command: Command, settings: &Settings) -> anyhow::Result<ExitCode> {
    let reports = Collection::<Report>::new(open_store(settings).await?);
    let Command::Run(arguments) = command else {
        for Filed { record: report, .. } in reports.list(ONE_SCOPE, None).await? {
            console::print(format!(
                "{}  {}  ({})",
                report.id,
                one_line(&report.title),
                report.dataset
            ))?;
        }
        return Ok(ExitCode::SUCCESS);
    };
    // A mistake is refused before the data is loaded, which can take a while.
    let format = arguments.output.as_deref().map(format_of).transpose()?;
    if arguments
        .period
        .as_ref()
        .is_some_and(|period| RunPeriod::parse(period, 1).is_none())
    {
        return Err(SettingsError(ServiceError::BadPeriod.to_string()).into());
    }
    let no_report = || {
        SettingsError(format!(
            "there is no report {}: see `causette report list`, and check --state-dir.",
            arguments.id
        ))
    };
    let owner = reports
        .read(&arguments.id)
        .await?
        .ok_or_else(no_report)?
        .owner;
    drop(reports);
    with_service(settings, async |service| {
        let owner = service.people.as_last_seen(owner).await?;
        run_report(service, &owner, arguments, format).await
    })
    .await
}

fn format_of(path: &Path) -> Result<ReportFormat, SettingsError> {
    let extension = path.extension().and_then(|extension| extension.to_str());
    let format = extension.and_then(|extension| extension.parse().ok());
    format.ok_or_else(|| SettingsError("--output must end in .xlsx or .html.".into()))
}

async fn run_report(
    service: &Arc<Service>,
    owner: &Principal,
    arguments: Arguments,
    format: Option<ReportFormat>,
) -> anyhow::Result<ExitCode> {
    let t = console::translator();
    let request = RunRequest {
        period: arguments.period,
        wants_commentary: !arguments.no_commentary,
        ..RunRequest::default()
    };
    if request.wants_commentary {
        service.wait_for_model_to_start().await;
    }
    let run_id = service
        .reports
        .start_run(owner, &arguments.id, request)
        .await?
        .ended()
        .await;
    let results = service
        .reports
        .results(owner, &arguments.id, &run_id)
        .await?;
    let code = if results.has_failure() {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    };

    if arguments.json {
        console::print_json(&json::Run::new(&results, Vec::new(), t))?;
    } else if format.is_none() {
        show(&results, t)?;
    }
    if let Some((path, format)) = arguments.output.zip(format) {
        warn(&results, t);
        write_whole(&path, &report_bytes(results, format, t).await?)
            .with_context(|| format!("cannot write {}: check its folder", path.display()))?;
    }
    Ok(code)
}

fn show(results: &RunResults, t: Translator) -> anyhow::Result<()> {
    console::print(format!(
        "{}\n{}",
        t.run_title(&results.run),
        t.run_origin(&results.run)
    ))?;
    t.run_warning(&results.run)
        .into_iter()
        .for_each(console::warn);
    for (block, turn) in results.blocks() {
        console::print(format!("\n## {}", block.title))?;
        match (t.block_problem(block, turn), &block.content, turn) {
            (Some(notice), ..) => console::print(notice.in_full())?,
            (_, RunContent::Text(text), _) => console::print(text)?,
            (_, _, turn) => turn.map_or(Ok(()), turn::show)?,
        }
    }
    Ok(())
}

/// Cron mails what a command prints, so this is what its owner needs to hear of without opening the file.
fn warn(results: &RunResults, t: Translator) {
    t.run_warning(&results.run)
        .into_iter()
        .for_each(console::warn);
    for (block, turn) in results.blocks() {
        let cautions = turn.into_iter().flat_map(|turn| {
            turn.answer
                .cautions
                .iter()
                .map(move |caution| t.caution(turn, caution))
        });
        for text in t
            .block_problem(block, turn)
            .map(|notice| notice.in_full())
            .into_iter()
            .chain(cautions)
        {
            console::warn(t.named_value(&block.title, &text));
        }
    }
}

/// Whoever picks the file up never finds half of it.
fn write_whole(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let draft = path.with_added_extension("part");
    std::fs::write(&draft, bytes)?;
    std::fs::rename(draft, path)
}
