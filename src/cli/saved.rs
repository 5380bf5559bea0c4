use std::process::ExitCode;

use super::{console, open_dataset, open_store};
use crate::config::Settings;
use crate::render::saved;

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

/// Whoever runs this can read the state folder, so it covers every owner.
pub async fn run(Arguments { format }: Arguments, settings: &Settings) -> anyhow::Result<ExitCode> {
    let dataset = open_dataset(settings).await?;
    let mut questions = crate::store::SavedQuestions::new(open_store(settings).await?)
        .list(None, &dataset.id)
        .await?;
    questions.sort_by(|one, other| (&one.question, &one.sql).cmp(&(&other.question, &other.sql)));
    questions.dedup_by(|one, other| (&one.question, &one.sql) == (&other.question, &other.sql));
    if questions.is_empty() {
        console::warn(format!(
            "no question has been saved about {}. Check --data and --state-dir.",
            dataset.id
        ));
        return Ok(ExitCode::SUCCESS);
    }
    console::write_exact(&match format {
        Format::Notes => saved::as_notes(&questions)?,
        Format::Eval => saved::as_evaluation(&questions),
    })?;
    Ok(ExitCode::SUCCESS)
}
