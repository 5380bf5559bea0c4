//! Whether the model can be called yet. A local model's supervisor writes this, and the handle reads it.

use std::sync::Arc;

use super::Model;
use crate::domain::{Readiness, SetupProblem, SetupStage};

#[derive(Clone)]
pub enum ModelStatus {
    Preparing(SetupStage),
    Ready(Arc<dyn Model>),
    Unavailable(SetupProblem),
}

impl ModelStatus {
    pub fn readiness(&self) -> Readiness {
        match self {
            Self::Preparing(stage) => Readiness::Preparing(stage.clone()),
            Self::Unavailable(problem) => Readiness::Unavailable(problem.clone()),
            Self::Ready(model) => {
                let profile = model.profile();
                Readiness::Ready {
                    model: profile.name.clone(),
                    provider: profile.provider,
                    is_weak: profile.is_weak,
                }
            }
        }
    }
}
