//! Mistral's own API.

use super::{ChatQuirks, Provider};

pub const PROVIDER: Provider = Provider {
    name: "mistral",
    label: "Mistral",
    telemetry_id: "mistral_ai",
    base_url: Some("https://api.mistral.ai/v1"),
    key_variable: Some("MISTRAL_API_KEY"),
    is_chosen_by_key: true,
    default_model: Some("mistral-medium-latest"),
    chat: ChatQuirks {
        accepts_stream_options: false,
        takes_thinking_parts: true,
        requires_short_call_ids: true,
        ..ChatQuirks::STANDARD
    },
    ..Provider::HOSTED
};
