//! DeepSeek's own API.

use super::{ChatQuirks, Provider};

pub const PROVIDER: Provider = Provider {
    name: "deepseek",
    label: "DeepSeek",
    telemetry_id: "deepseek",
    base_url: Some("https://api.deepseek.com"),
    key_variable: Some("DEEPSEEK_API_KEY"),
    is_chosen_by_key: true,
    default_model: Some("deepseek-flash"),
    chat: ChatQuirks {
        requires_reasoning_content: true,
        ..ChatQuirks::STANDARD
    },
    ..Provider::HOSTED
};
