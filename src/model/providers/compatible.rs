//! Any OpenAI-compatible server, such as vLLM or llama.cpp. It is chosen by `--base-url` alone, so it has no name.

use super::Provider;

pub const PROVIDER: Provider = Provider {
    label: "OpenAI-compatible",
    telemetry_id: "openai_compatible",
    // A server that holds a single model ignores the name.
    default_model: Some("default"),
    // An unknown server may not have the Responses API.
    may_switch_to_responses: false,
    ..Provider::SELF_HOSTED
};
