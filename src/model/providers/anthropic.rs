//! Anthropic's Claude models, on its OpenAI-compatible endpoint.

use super::Provider;

pub const PROVIDER: Provider = Provider {
    name: "anthropic",
    label: "Anthropic",
    telemetry_id: "anthropic",
    base_url: Some("https://api.anthropic.com/v1"),
    key_variable: Some("ANTHROPIC_API_KEY"),
    default_model: Some("claude-sonnet-5-5"),
    may_switch_to_responses: false,
    ..Provider::HOSTED
};
