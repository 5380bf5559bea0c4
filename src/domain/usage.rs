//! How many tokens were exchanged with a model, and what they cost.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// Includes the cached tokens.
    pub input_tokens: u64,
    pub cached_tokens: u64,
    /// Includes the reasoning tokens.
    pub output_tokens: u64,
    pub cost_usd: Option<f64>,
}

impl Usage {
    /// The total of several model calls. Its cost is unknown if there is no call, or if the cost of any is unknown.
    pub fn total(calls: &[Self]) -> Self {
        let mut total = Self::default();
        for call in calls {
            total.input_tokens = total.input_tokens.saturating_add(call.input_tokens);
            total.cached_tokens = total.cached_tokens.saturating_add(call.cached_tokens);
            total.output_tokens = total.output_tokens.saturating_add(call.output_tokens);
        }
        if !calls.is_empty() {
            total.cost_usd = calls.iter().map(|call| call.cost_usd).sum();
        }
        total
    }
}
