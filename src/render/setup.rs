//! Sentences about the local model while it is being set up.

use super::Translator;
use crate::domain::SetupStage;

const BYTES_PER_GIGABYTE: f64 = 1e9;

impl Translator {
    pub fn setup_stage(self, stage: &SetupStage) -> String {
        let action = match stage {
            SetupStage::BuildingEngine => self.get("setup-building"),
            SetupStage::InstallingOllama => self.get("setup-installing"),
            SetupStage::Starting => self.get("setup-starting"),
            SetupStage::Queued => self.get("setup-queued"),
            SetupStage::Downloading { model, .. } => {
                self.with("setup-downloading", [("model", model.into())])
            }
            SetupStage::Converting { model } => {
                self.with("setup-converting", [("model", model.into())])
            }
        };
        let Some((done, total)) = stage.bytes() else {
            return action;
        };
        let sizes = [
            ("done", self.gigabytes(done).into()),
            ("total", self.gigabytes(total).into()),
        ];
        format!("{action} {}", self.with("setup-size", sizes))
    }

    fn gigabytes(self, bytes: u64) -> String {
        self.decimal(bytes as f64 / BYTES_PER_GIGABYTE, 1)
    }
}
