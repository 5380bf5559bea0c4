//! The configured model, which may still be downloading.

use std::net::IpAddr;
use std::sync::Arc;

use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::endpoint::{Endpoint, choose_preset};
use super::local::LocalModel;
use super::prices::PriceList;
use super::{Model, Profile, client};
use crate::config::{Environment, ModelSettings, Provider, SettingsError};
use crate::domain::{Failure, FailureKind, Readiness, SetupProblem, SetupStage};

#[derive(Clone)]
pub enum ModelStatus {
    Preparing(SetupStage),
    Ready(Arc<dyn Model>),
    Unavailable(SetupProblem),
}

impl ModelStatus {
    fn readiness(&self) -> Readiness {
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

pub struct ModelHandle {
    status: watch::Sender<ModelStatus>,
    try_again: Arc<Notify>,
    stop: CancellationToken,
    supervisor: TaskTracker,
}

impl ModelHandle {
    /// Returns at once. A local model is prepared in the background.
    pub fn start(
        settings: &ModelSettings,
        environment: &Environment,
    ) -> Result<Self, SettingsError> {
        let preset = choose_preset(settings, environment)?;
        let prices = PriceList::read(settings.prices.as_deref())?;
        let handle = Self {
            status: watch::Sender::new(ModelStatus::Preparing(SetupStage::Starting)),
            try_again: Arc::default(),
            stop: CancellationToken::new(),
            supervisor: TaskTracker::new(),
        };
        if preset.provider == Some(Provider::Local) {
            let local =
                LocalModel::new(preset, settings, environment, prices, handle.status.clone())?;
            handle
                .supervisor
                .spawn(local.supervise(handle.try_again.clone(), handle.stop.clone()));
        } else {
            let model =
                client::connect(Endpoint::resolve(preset, settings, environment, &prices)?)?;
            handle.status.send_replace(ModelStatus::Ready(model));
        }
        handle.supervisor.close();
        Ok(handle)
    }

    pub fn readiness(&self) -> Readiness {
        self.status.borrow().readiness()
    }

    /// The model, if it is ready and runs in an Ollama of our own, where a request costs nothing.
    pub fn local(&self) -> Option<Arc<dyn Model>> {
        match &*self.status.borrow() {
            ModelStatus::Ready(model) if !self.supervisor.is_empty() => Some(model.clone()),
            _ => None,
        }
    }

    /// Who gets what is sent to the model, unless it stays on this machine. Another server on loopback may be a relay.
    pub fn recipient(&self) -> Option<String> {
        let ModelStatus::Ready(model) = &*self.status.borrow() else {
            return None;
        };
        let Profile {
            name,
            provider,
            provider_id,
            host,
            ..
        } = model.profile();
        let is_here = host == "localhost"
            || host
                .trim_matches(['[', ']'])
                .parse()
                .is_ok_and(|ip: IpAddr| ip.is_loopback());
        let is_ollama = !self.supervisor.is_empty() || *provider_id == "ollama";
        // Ollama relays the models that have "cloud" in their tag.
        (!(is_here && is_ollama) || name.ends_with("cloud")).then(|| format!("{provider} ({host})"))
    }

    /// Starts a failed set-up again, since the person may have fixed its cause.
    pub fn try_again(&self) {
        self.status.send_if_modified(|status| {
            let has_failed = matches!(status, ModelStatus::Unavailable(_));
            if has_failed {
                *status = ModelStatus::Preparing(SetupStage::Starting);
                self.try_again.notify_one();
            }
            has_failed
        });
    }

    pub async fn ready(&self) -> Result<Arc<dyn Model>, Failure> {
        self.try_again();
        let mut statuses = self.status.subscribe();
        loop {
            match &*statuses.borrow_and_update() {
                ModelStatus::Ready(model) => return Ok(model.clone()),
                ModelStatus::Unavailable(problem) => {
                    return Err(Failure::new(FailureKind::NoModel, problem.to_string()));
                }
                ModelStatus::Preparing(_) => {}
            }
            // It cannot fail while `self` holds a sender.
            let _ = statuses.changed().await;
        }
    }

    /// Stops Ollama, if this process started one.
    pub async fn shut_down(&self) {
        self.stop.cancel();
        self.supervisor.wait().await;
    }
}
