//! Whether a turn may begin. The counts are kept in the store, so that replicas share them.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{Result, Service, ServiceError};
use crate::config::LimitSettings;
use crate::domain::{Owner, Status, Turn};

const MINUTE: Duration = Duration::from_secs(60);
const TWO_DAYS: Duration = Duration::from_secs(2 * 86_400);
const ATTEMPTS_A_MINUTE: u64 = 10;
const BYTES_PER_TOKEN: u64 = 4;

pub struct Admission {
    /// For the turns that run and those that wait.
    places: Arc<Semaphore>,
    pub running: Semaphore,
}

impl Admission {
    pub fn new(limits: &LimitSettings) -> Self {
        Self {
            places: Arc::new(Semaphore::new(limits.max_turns + limits.max_queued_turns)),
            running: Semaphore::new(limits.max_turns),
        }
    }

    /// Turns that have not begun stay refused.
    pub fn close(&self) {
        self.places.close();
    }

    pub fn is_closed(&self) -> bool {
        self.places.is_closed()
    }
}

fn tokens_today() -> String {
    format!("tokens:{}", Timestamp::now().strftime("%F"))
}

impl Service {
    /// The turn keeps its place for as long as it holds the permit.
    pub(super) async fn admit(
        &self,
        owner: &Owner,
        calls_model: bool,
    ) -> Result<OwnedSemaphorePermit> {
        let (limits, admission) = (&self.settings.limits, &self.admission);
        let refusal = |_| {
            if admission.is_closed() {
                ServiceError::ShuttingDown
            } else {
                ServiceError::TooBusy
            }
        };
        let place = admission
            .places
            .clone()
            .try_acquire_owned()
            .map_err(refusal)?;
        if let Some(budget) = limits.daily_tokens.filter(|_| calls_model)
            && self
                .store
                .add_to_counter(&tokens_today(), 0, TWO_DAYS)
                .await?
                >= budget
        {
            return Err(ServiceError::BudgetSpent);
        }
        if let Some(limit) = limits.rate_limit.filter(|limit| *limit > 0)
            && self
                .store
                .add_to_counter(&format!("questions:{}", owner.as_str()), 1, MINUTE)
                .await?
                > limit
        {
            return Err(ServiceError::RateLimited(limit));
        }
        Ok(place)
    }

    pub(super) async fn count_tokens(&self, turn: &Turn) {
        if self.settings.limits.daily_tokens.is_none() {
            return;
        }
        // A provider that reports no usage, or a call that was stopped, is billed all the same.
        let estimate = |body: &Arc<str>| body.len() as u64 / BYTES_PER_TOKEN;
        let spent = match turn
            .usage
            .input_tokens
            .saturating_add(turn.usage.output_tokens)
        {
            0 if turn.failure.is_none() || turn.requests.len() > 1 => {
                turn.requests.iter().map(estimate).sum()
            }
            reported if turn.status == Status::Cancelled => {
                reported.saturating_add(turn.requests.last().map_or(0, estimate))
            }
            reported => reported,
        };
        if let Err(error) = self
            .store
            .add_to_counter(&tokens_today(), spent, TWO_DAYS)
            .await
        {
            tracing::warn!("{error}");
        }
    }

    /// Counts `attempts` more at a secret, and refuses a client that has made too many.
    pub async fn check_attempts(&self, client: &str, attempts: u64) -> Result<()> {
        let made = self
            .store
            .add_to_counter(&format!("attempts:{client}"), attempts, MINUTE)
            .await?;
        if made > ATTEMPTS_A_MINUTE {
            Err(ServiceError::TooManyAttempts)
        } else {
            Ok(())
        }
    }
}
