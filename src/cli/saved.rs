//! `causette saved`: prints the approved questions about the data, and everyone's saved ones.

use std::process::ExitCode;

use super::console;
use super::startup::{open_dataset, open_store};
use crate::config::Settings;
use crate::domain::{Approval, Listed};
use crate::render::saved;
use crate::store::{Collection, SavedQuestions};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, value_enum, default_value_t = Format::Notes)]
    format: Format,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Format {
    /// Examples, to add to a --notes file
    Notes,
    /// A question file for `causette eval`
    Eval,
}

pub async fn run(arguments: Arguments, settings: &Settings) -> anyhow::Result<ExitCode> {
    let dataset = open_dataset(settings).await?;
    let store = open_store(settings).await?;
    // This lists the questions of every owner, since whoever runs the command can read the whole store anyway.
    let mut questions = SavedQuestions::new(store.clone())
        .list(None, dataset.id())
        .await?;
    for approval in Collection::<Approval>::new(store)
        .list(dataset.id(), None)
        .await?
    {
        // A reviewer's word outranks a colleague's.
        questions.retain(|saved| saved.question != approval.record.question);
        questions.push(Listed::from(approval).into());
    }
    questions.sort_by(|one, other| {
        (&one.question, one.plain_sql()).cmp(&(&other.question, other.plain_sql()))
    });
    questions.dedup_by(|one, other| one.question == other.question && one.queries == other.queries);
    if questions.is_empty() {
        console::warn(format!(
            "no question has been saved about {}. Check --data and --state-dir.",
            dataset.id()
        ));
        return Ok(ExitCode::SUCCESS);
    }
    let content = match arguments.format {
        Format::Notes => saved::as_notes(&questions)?,
        Format::Eval => saved::as_evaluation(&questions),
    };
    console::print_file_content(&content)?;
    Ok(ExitCode::SUCCESS)
}
