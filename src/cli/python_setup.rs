//! `causette python-setup`: creates the Python environment that `--python` needs.

use std::process::ExitCode;

use super::console;
use crate::{config, sandbox};

pub async fn run() -> anyhow::Result<ExitCode> {
    let folder = sandbox::install(&config::cache_dir()?).await?;
    console::print(format!(
        "Python is ready in {}. Start Causette with --python.",
        folder.display()
    ))?;
    Ok(ExitCode::SUCCESS)
}
