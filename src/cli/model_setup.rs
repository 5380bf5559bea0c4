//! Shows the local model's set-up while it goes on.

use std::mem::{Discriminant, discriminant};
use std::time::Duration;

use indicatif::ProgressBar;

use super::console;
use crate::domain::{Readiness, SetupStage};
use crate::render::Translator;

const POLL_INTERVAL: Duration = Duration::from_millis(100);
const LOG_LINES_PER_DOWNLOAD: u64 = 10;

/// With no terminal to draw on, a line is logged each time this changes: for each stage and each tenth of a download.
#[derive(Clone, Copy, PartialEq)]
struct Milestone {
    stage: Discriminant<SetupStage>,
    tenths_downloaded: Option<u64>,
}

impl Milestone {
    fn of(stage: &SetupStage) -> Self {
        let bytes = stage.bytes();
        Self {
            stage: discriminant(stage),
            tenths_downloaded: bytes.map(|(done, total)| done / (total / LOG_LINES_PER_DOWNLOAD)),
        }
    }
}

/// Returns once the model is ready, or its set-up has failed.
pub async fn follow(
    current: impl Fn() -> Readiness,
    t: Translator,
    spinner: &ProgressBar,
) -> Readiness {
    let mut last_logged = None;
    loop {
        let readiness = current();
        let Readiness::Preparing(stage) = &readiness else {
            warn_if_weak(&readiness, t, spinner);
            return readiness;
        };
        let milestone = Some(Milestone::of(stage));
        if spinner.is_hidden() && milestone != last_logged {
            console::note(t.setup_stage(stage));
            last_logged = milestone;
        }
        spinner.set_message(t.setup_stage(stage));
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

fn warn_if_weak(readiness: &Readiness, t: Translator, spinner: &ProgressBar) {
    if let Readiness::Ready { model, is_weak, .. } = readiness
        && *is_weak
    {
        let warning = t.with("weak-model", [("model", model.into())]);
        spinner.suspend(|| console::aside(warning));
    }
}
