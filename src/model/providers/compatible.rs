//! Any OpenAI-compatible server, such as vLLM or llama.cpp. It is chosen by `--base-url` alone, so it has no name.

use super::Provider;

pub const PROVIDER: Provider = Provider {
    label: "OpenAI-compatible",
    telemetry_id: "openai_compatible",
    // This is sent to a server that does not list its models, and so is unlikely to check the name.
    default_model: Some("default"),
    asks_for_model: true,
    // An unknown server may not have the Responses API.
    may_switch_to_responses: false,
    ..Provider::SELF_HOSTED
};
