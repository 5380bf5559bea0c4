//! OpenAI's own API.

use super::{ChatQuirks, Provider, ResponsesQuirks};
use crate::config::Api;

pub const PROVIDER: Provider = Provider {
    name: "openai",
    label: "OpenAI",
    telemetry_id: "openai",
    base_url: Some("https://api.openai.com/v1"),
    key_variable: Some("OPENAI_API_KEY"),
    is_chosen_by_key: true,
    default_model: Some("gpt-6-sol"),
    default_api: Api::Responses,
    chat: ChatQuirks {
        token_limit_field: "max_completion_tokens",
        ..ChatQuirks::STANDARD
    },
    responses: ResponsesQuirks {
        takes_cache_key: true,
        marks_final_answers: true,
    },
    ..Provider::HOSTED
};
