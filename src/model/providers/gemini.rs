//! Google's Gemini models, on its OpenAI-compatible endpoint.

use super::{ChatQuirks, Provider};

pub const PROVIDER: Provider = Provider {
    name: "gemini",
    label: "Gemini",
    telemetry_id: "gcp.gemini",
    base_url: Some("https://generativelanguage.googleapis.com/v1beta/openai"),
    key_variable: Some("GEMINI_API_KEY"),
    default_model: Some("gemini-3.8-flash"),
    may_switch_to_responses: false,
    chat: ChatQuirks {
        counts_reasoning_separately: true,
        ..ChatQuirks::STANDARD
    },
    ..Provider::HOSTED
};
