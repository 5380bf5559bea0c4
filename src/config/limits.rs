//! How much work a server accepts.

use clap::Args;

use super::parsers::count;

#[derive(Args, Clone, Debug)]
pub struct LimitSettings {
    /// How many questions one person may ask a minute; 0 is no limit [default: 30 once access is set]
    #[arg(long, global = true, env = "CAUSETTE_RATE_LIMIT", value_name = "N")]
    pub rate_limit: Option<u64>,

    /// How many turns may run at once
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_MAX_TURNS",
        value_name = "N",
        default_value_t = 512,
        value_parser = count(1, 100_000)
    )]
    pub max_turns: usize,

    /// How many turns may wait to run; any more are refused
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_MAX_QUEUED_TURNS",
        value_name = "N",
        default_value_t = 128,
        value_parser = count(0, 100_000)
    )]
    pub max_queued_turns: usize,

    /// Refuse questions once this many tokens are spent in a day (UTC)
    #[arg(long, global = true, env = "CAUSETTE_DAILY_TOKENS", value_name = "N")]
    pub daily_tokens: Option<u64>,
}
