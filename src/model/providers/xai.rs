//! xAI, which serves the Grok models.

use super::{ChatQuirks, Provider, ResponsesQuirks};
use crate::config::Api;

pub const PROVIDER: Provider = Provider {
    name: "xai",
    label: "xAI",
    telemetry_id: "x_ai",
    base_url: Some("https://api.x.ai/v1"),
    key_variable: Some("XAI_API_KEY"),
    is_chosen_by_key: true,
    cache_key_header: Some("x-grok-conv-id"),
    default_model: Some("grok-4.3"),
    default_api: Api::Responses,
    chat: ChatQuirks {
        counts_reasoning_separately: true,
        ..ChatQuirks::STANDARD
    },
    responses: ResponsesQuirks {
        takes_cache_key: true,
        ..ResponsesQuirks::STANDARD
    },
    temperature: Some(0.7),
    ..Provider::HOSTED
};
