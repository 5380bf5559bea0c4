//! Decides whether a turn may begin: the number of turns at once, the rate limit and the daily token budget.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use jiff::Timestamp;

use super::MINUTE;
use crate::config::LimitSettings;
use crate::domain::{Principal, Status, Turn};
use crate::scheduling::{FairPool, Place};
use crate::service::error::{Result, ServiceError};
use crate::store::Store;

/// Each day has a counter of its own, which only has to outlast that day.
const TOKEN_COUNTER_LIFETIME: Duration = Duration::from_hours(48);
const BYTES_PER_TOKEN: u64 = 4;
/// Few turns are kept for people who have none, because all the callers of the API count as one person.
const TURNS_PER_RESERVED: usize = 64;
const MIN_TURNS_FOR_RESERVE: usize = 4;

pub struct Admission {
    store: Arc<dyn Store>,
    limits: LimitSettings,
    /// A place for each turn that is running or waiting to run.
    places: FairPool,
    /// A place for each turn that is running.
    running: FairPool,
    is_closed: AtomicBool,
}

impl Admission {
    pub fn new(store: Arc<dyn Store>, limits: &LimitSettings) -> Self {
        let reserved = match limits.max_turns {
            ..MIN_TURNS_FOR_RESERVE => 0,
            max_turns => max_turns.div_ceil(TURNS_PER_RESERVED),
        };
        Self {
            store,
            limits: limits.clone(),
            places: FairPool::new(limits.max_turns + limits.max_queued_turns, reserved),
            running: FairPool::new(limits.max_turns, reserved),
            is_closed: AtomicBool::new(false),
        }
    }

    /// Refuses every new turn from now on.
    pub fn close(&self) {
        self.is_closed.store(true, Ordering::SeqCst);
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Ordering::SeqCst)
    }

    pub fn take_place(&self, principal: &Principal) -> Result<Place> {
        if self.is_closed() {
            return Err(ServiceError::ShuttingDown);
        }
        self.places
            .try_take(principal.id())
            .ok_or(ServiceError::TooBusy)
    }

    /// Waits until fewer than `--max-turns` are running. The turn counts as one until it drops what this returns.
    pub async fn wait_to_run(&self, principal: &Principal) -> Place {
        self.running.take(principal.id()).await
    }

    /// Counts one question, and refuses a principal who is over the rate limit.
    pub async fn count_question(&self, principal: &Principal) -> Result<()> {
        let limit = match self.limits.rate_limit {
            None | Some(0) => return Ok(()),
            Some(limit) => limit,
        };
        let counter = format!("questions:{}", principal.id().as_str());
        let asked = self.store.add_to_counter(&counter, 1, MINUTE).await?;
        if asked > limit {
            return Err(ServiceError::RateLimited(limit));
        }
        Ok(())
    }

    pub async fn check_token_budget(&self) -> Result<()> {
        let Some(budget) = self.limits.daily_tokens else {
            return Ok(());
        };
        let spent_today = self.add_tokens(0).await?;
        if spent_today >= budget {
            return Err(ServiceError::BudgetSpent);
        }
        Ok(())
    }

    /// Charges a finished turn to today's budget.
    pub async fn count_tokens(&self, turn: &Turn) {
        if self.limits.daily_tokens.is_none() {
            return;
        }
        if let Err(error) = self.add_tokens(tokens_spent(turn)).await {
            tracing::warn!("{error}");
        }
    }

    /// Returns today's new total.
    async fn add_tokens(&self, tokens: u64) -> Result<u64> {
        let counter = format!("tokens:{}", Timestamp::now().strftime("%F"));
        Ok(self
            .store
            .add_to_counter(&counter, tokens, TOKEN_COUNTER_LIFETIME)
            .await?)
    }
}

/// The usage that the provider reported, with an estimate for what it bills without reporting.
fn tokens_spent(turn: &Turn) -> u64 {
    let usage = turn.usage;
    let reported = usage.input_tokens.saturating_add(usage.output_tokens);

    // Some providers report no usage at all.
    let first_request_failed = turn.failure.is_some() && turn.requests.len() <= 1;
    if reported == 0 && !first_request_failed {
        return turn.requests.iter().map(|body| estimate_tokens(body)).sum();
    }
    // A call that is stopped ends before its usage arrives.
    if turn.status == Status::Cancelled
        && let Some(stopped_request) = turn.requests.last()
    {
        return reported.saturating_add(estimate_tokens(stopped_request));
    }
    reported
}

fn estimate_tokens(request_body: &str) -> u64 {
    request_body.len() as u64 / BYTES_PER_TOKEN
}
