//! An Ollama server that the user runs.

use super::{ChatQuirks, Provider};

pub const PROVIDER: Provider = Provider {
    name: "ollama",
    label: "Ollama",
    telemetry_id: "ollama",
    base_url: Some("http://127.0.0.1:11434/v1"),
    default_model: Some("qwen3.5:4b"),
    chat: ChatQuirks {
        cuts_stream_at_malformed_call: true,
        ..ChatQuirks::STANDARD
    },
    reasoning_effort,
    // This is Ollama's default on most machines. Ollama silently drops the messages that do not fit.
    context_tokens: 4096,
    has_list_prices: false,
    runs_model_itself,
    ..Provider::SELF_HOSTED
};

/// Ollama lets any model think that can, which takes minutes on a processor, and all the tokens of a reply.
fn reasoning_effort(model: &str) -> Option<&'static str> {
    // It ignores "none".
    if model.contains("gpt-oss") {
        return Some("low");
    }
    Some("none")
}

/// Ollama relays requests for a model whose tag ends in "cloud".
fn runs_model_itself(model: &str) -> bool {
    !model.ends_with("cloud")
}
