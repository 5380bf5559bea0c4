//! The configured model, which may still be downloading.

use std::sync::Arc;

use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::endpoint::Endpoint;
use super::http::is_loopback;
use super::local::LocalModel;
use super::prices::PriceList;
use super::providers::{self, Provider};
use super::status::ModelStatus;
use super::{Model, client};
use crate::config::{Environment, ModelSettings, SettingsError};
use crate::domain::{Failure, FailureKind, Readiness, SetupStage};

pub struct ModelHandle {
    provider: &'static Provider,
    status: watch::Sender<ModelStatus>,
    /// The task that runs a local model. It is empty for any other provider.
    supervisor: TaskTracker,
    /// Tells the supervisor to start a failed set-up again.
    try_again: Arc<Notify>,
    /// Tells the supervisor to stop.
    stop: CancellationToken,
}

impl ModelHandle {
    /// Returns at once. A local model is prepared in the background.
    pub fn start(
        settings: &ModelSettings,
        environment: &Environment,
    ) -> Result<Self, SettingsError> {
        let provider = providers::choose(settings, environment)?;
        let prices = PriceList::read(settings.prices.as_deref())?;
        let handle = Self {
            provider,
            status: watch::Sender::new(ModelStatus::Preparing(SetupStage::Starting)),
            supervisor: TaskTracker::new(),
            try_again: Arc::default(),
            stop: CancellationToken::new(),
        };
        if provider.needs_own_server {
            let status = handle.status.clone();
            let local = LocalModel::new(provider, settings, environment, prices, status)?;
            let supervision = local.supervise(handle.try_again.clone(), handle.stop.clone());
            handle.supervisor.spawn(supervision);
        } else {
            let endpoint = Endpoint::resolve(provider, settings, environment, &prices)?;
            let model = client::connect(endpoint)?;
            handle.status.send_replace(ModelStatus::Ready(model));
        }
        handle.supervisor.close();
        Ok(handle)
    }

    pub fn readiness(&self) -> Readiness {
        self.status.borrow().readiness()
    }

    /// The model, if it is ready and runs in a program that Causette started, where a request costs nothing.
    pub fn local(&self) -> Option<Arc<dyn Model>> {
        if self.supervisor.is_empty() {
            return None;
        }
        self.model_if_ready()
    }

    /// Names who receives what is sent to the model. It is `None` if that is known to stay on this machine.
    pub fn recipient(&self) -> Option<String> {
        let model = self.model_if_ready()?;
        let profile = model.profile();
        // A loopback address is not enough, because the server there may be a relay.
        if is_loopback(&profile.host) && (self.provider.runs_model_itself)(&profile.name) {
            return None;
        }
        Some(format!("{} ({})", profile.provider, profile.host))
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

    /// Waits until the model is ready, or until its set-up fails.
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
            // This cannot fail while `self` holds a sender.
            let _ = statuses.changed().await;
        }
    }

    /// Stops Ollama, if this process started one.
    pub async fn shut_down(&self) {
        self.stop.cancel();
        self.supervisor.wait().await;
    }

    fn model_if_ready(&self) -> Option<Arc<dyn Model>> {
        match &*self.status.borrow() {
            ModelStatus::Ready(model) => Some(model.clone()),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::testing;

    /// Nothing is sent: a handle connects only when its model is called.
    fn recipient(flags: &str) -> Option<String> {
        let settings = testing::settings(flags);
        let handle = ModelHandle::start(&settings, &Environment::default()).unwrap();
        handle.recipient()
    }

    #[test]
    fn only_an_ollama_that_runs_the_model_on_this_machine_has_no_recipient() {
        assert_eq!(recipient("--provider ollama"), None);
        assert_eq!(recipient("--provider ollama --base-url http://[::1]"), None);
        for (flags, expected) in [
            ("--provider ollama --model a:cloud", "Ollama (127.0.0.1)"),
            ("--provider ollama --base-url http://h", "Ollama (h)"),
            (
                "--base-url http://localhost",
                "OpenAI-compatible (localhost)",
            ),
        ] {
            assert_eq!(recipient(flags).as_deref(), Some(expected));
        }
    }
}
