//! Every difference between providers, and between models, as data.

use std::time::Duration;

use crate::config::{Api, Provider, ToolCalls};

pub struct Preset {
    /// `None` is any OpenAI-compatible server.
    pub provider: Option<Provider>,
    pub label: &'static str,
    pub telemetry_id: &'static str,
    pub base_url: Option<&'static str>,
    /// The provider's usual variable. A provider that has one needs a key.
    pub key_variable: Option<&'static str>,
    /// The key's header, when it is not a bearer token.
    pub key_header: Option<&'static str>,
    pub model: Option<&'static str>,
    pub api: Api,
    pub temperature: Option<f64>,
    pub max_output_tokens: usize,
    /// What we allow ourselves, which for hosted models is far less than they take.
    pub context_tokens: usize,
    pub timeout: Duration,
    pub stall_timeout: Duration,
    pub has_list_prices: bool,
    pub cache_key_header: Option<&'static str>,
    pub chat: ChatQuirks,
}

/// Differences within chat completions.
pub struct ChatQuirks {
    pub token_limit_field: &'static str,
    pub takes_stream_options: bool,
    pub counts_reasoning_apart: bool,
    pub wants_reasoning_back: bool,
    pub wants_nine_character_ids: bool,
}

const fn minutes(count: u64) -> Duration {
    Duration::from_secs(60 * count)
}

const CHAT: ChatQuirks = ChatQuirks {
    // Ollama ignores max_completion_tokens in silence, and would write without end.
    token_limit_field: "max_tokens",
    takes_stream_options: true,
    counts_reasoning_apart: false,
    wants_reasoning_back: false,
    wants_nine_character_ids: false,
};

pub const COMPATIBLE: Preset = Preset {
    provider: None,
    label: "OpenAI-compatible",
    telemetry_id: "openai_compatible",
    base_url: None,
    key_variable: None,
    key_header: None,
    // A server that holds one model ignores the name.
    model: Some("default"),
    api: Api::Chat,
    temperature: Some(0.0),
    max_output_tokens: 4096,
    context_tokens: 32_768,
    // A model on a processor takes minutes to read a prompt, and sends nothing meanwhile.
    timeout: minutes(15),
    stall_timeout: minutes(10),
    has_list_prices: true,
    cache_key_header: None,
    chat: CHAT,
};

const HOSTED: Preset = Preset {
    // Reasoning models refuse a temperature, or ignore it.
    temperature: None,
    max_output_tokens: 16_384,
    context_tokens: 128_000,
    stall_timeout: minutes(3),
    ..COMPATIBLE
};

const OLLAMA: Preset = Preset {
    provider: Some(Provider::Ollama),
    label: "Ollama",
    telemetry_id: "ollama",
    base_url: Some("http://127.0.0.1:11434/v1"),
    model: Some("qwen3.5:4b"),
    max_output_tokens: 1024,
    // Ollama's default on most machines. Past it, Ollama drops messages in silence.
    context_tokens: 4096,
    has_list_prices: false,
    ..COMPATIBLE
};

/// In the order in which their keys are looked for.
pub static PRESETS: [Preset; 7] = [
    Preset {
        provider: Some(Provider::Xai),
        label: "xAI",
        telemetry_id: "x_ai",
        base_url: Some("https://api.x.ai/v1"),
        key_variable: Some("XAI_API_KEY"),
        model: Some("grok-4.3"),
        api: Api::Responses,
        temperature: Some(0.7),
        cache_key_header: Some("x-grok-conv-id"),
        chat: ChatQuirks {
            counts_reasoning_apart: true,
            ..CHAT
        },
        ..HOSTED
    },
    Preset {
        provider: Some(Provider::Openai),
        label: "OpenAI",
        telemetry_id: "openai",
        base_url: Some("https://api.openai.com/v1"),
        key_variable: Some("OPENAI_API_KEY"),
        model: Some("gpt-6-sol"),
        api: Api::Responses,
        chat: ChatQuirks {
            token_limit_field: "max_completion_tokens",
            ..CHAT
        },
        ..HOSTED
    },
    Preset {
        provider: Some(Provider::Azure),
        label: "Azure OpenAI",
        telemetry_id: "azure.ai.openai",
        key_variable: Some("AZURE_OPENAI_API_KEY"),
        key_header: Some("api-key"),
        model: None,
        chat: ChatQuirks {
            token_limit_field: "max_completion_tokens",
            ..CHAT
        },
        ..HOSTED
    },
    Preset {
        provider: Some(Provider::Deepseek),
        label: "DeepSeek",
        telemetry_id: "deepseek",
        base_url: Some("https://api.deepseek.com"),
        key_variable: Some("DEEPSEEK_API_KEY"),
        model: Some("deepseek-flash"),
        chat: ChatQuirks {
            wants_reasoning_back: true,
            ..CHAT
        },
        ..HOSTED
    },
    Preset {
        provider: Some(Provider::Mistral),
        label: "Mistral",
        telemetry_id: "mistral_ai",
        base_url: Some("https://api.mistral.ai/v1"),
        key_variable: Some("MISTRAL_API_KEY"),
        model: Some("mistral-medium-latest"),
        chat: ChatQuirks {
            takes_stream_options: false,
            wants_nine_character_ids: true,
            ..CHAT
        },
        ..HOSTED
    },
    OLLAMA,
    Preset {
        provider: Some(Provider::Local),
        label: "local",
        base_url: None,
        context_tokens: 16_384,
        ..OLLAMA
    },
];

/// What a family of models needs, whoever serves it.
#[derive(Clone, Copy)]
pub struct ModelQuirks {
    /// Part of the model's name.
    family: &'static str,
    pub tool_calls: ToolCalls,
    pub max_output_tokens: Option<usize>,
    pub context_tokens: Option<usize>,
    /// The effort to ask for over chat completions.
    pub chat_reasoning_effort: Option<&'static str>,
    pub needs_responses: bool,
    pub is_weak: bool,
}

const ORDINARY: ModelQuirks = ModelQuirks {
    family: "",
    tool_calls: ToolCalls::Native,
    max_output_tokens: None,
    context_tokens: None,
    chat_reasoning_effort: None,
    needs_responses: false,
    is_weak: false,
};

const MODELS: [ModelQuirks; 7] = [
    ModelQuirks {
        family: "smollm2",
        tool_calls: ToolCalls::Text,
        max_output_tokens: Some(300),
        context_tokens: Some(8192),
        is_weak: true,
        ..ORDINARY
    },
    // Ollama's tags. Thinking takes minutes on a processor.
    ModelQuirks {
        family: "qwen3.5:",
        chat_reasoning_effort: Some("none"),
        ..ORDINARY
    },
    // Over chat completions these take tools only with reasoning off…
    ModelQuirks {
        family: "gpt-5.6",
        chat_reasoning_effort: Some("none"),
        ..ORDINARY
    },
    ModelQuirks {
        family: "gpt-6-sol",
        chat_reasoning_effort: Some("none"),
        ..ORDINARY
    },
    ModelQuirks {
        family: "gpt-6-luna",
        chat_reasoning_effort: Some("none"),
        ..ORDINARY
    },
    // …and these cannot turn it off.
    ModelQuirks {
        family: "gpt-6-astra",
        needs_responses: true,
        ..ORDINARY
    },
    ModelQuirks {
        family: "gpt-6.1-sol",
        needs_responses: true,
        ..ORDINARY
    },
];

pub fn model_quirks(name: &str) -> ModelQuirks {
    let name = name.to_lowercase();
    MODELS
        .into_iter()
        .find(|quirks| name.contains(quirks.family))
        .unwrap_or(ORDINARY)
}
