//! Everything that can differ between providers, and the defaults that a provider starts from.

use std::time::Duration;

use url::Url;

use crate::config::{Api, Environment, ModelSettings, SettingsError};

pub struct Provider {
    /// The value of `--provider`.
    pub name: &'static str,
    /// The name shown to people.
    pub label: &'static str,
    /// The name in OpenTelemetry's conventions.
    pub telemetry_id: &'static str,

    /// The address to use when there is no `--base-url`.
    pub base_url: Option<&'static str>,
    /// The variable that holds the address, for a provider where each customer has their own.
    pub base_url_variable: Option<&'static str>,
    /// Changes the base address before `chat/completions` or `responses` is appended to it.
    pub adjust_base_url: fn(&mut Url, &UrlContext),

    /// The variable that usually holds the key. A provider that has one requires a key.
    pub key_variable: Option<&'static str>,
    /// Whether that key alone chooses the provider. It must not for a provider that is added after a release: people
    /// who keep such a key for another program would go from the local model to a hosted one without knowing.
    pub is_chosen_by_key: bool,
    /// The header that carries the key. Without one, the key is sent as a bearer token.
    pub key_header: Option<&'static str>,
    /// The header that routes the requests of one conversation to the same prompt cache.
    pub cache_key_header: Option<&'static str>,

    /// Without one, `--model` is required.
    pub default_model: Option<&'static str>,
    /// Whether, without `--model`, the server is asked which model it holds.
    pub asks_for_model: bool,
    pub default_api: Api,
    /// Whether to use the Responses API, without being asked, for a model that needs it.
    pub may_switch_to_responses: bool,
    pub chat: ChatQuirks,
    pub responses: ResponsesQuirks,

    pub temperature: Option<f64>,
    /// The reasoning effort to ask of the model of that name, unless its family has one.
    pub reasoning_effort: fn(&str) -> Option<&'static str>,
    pub max_output_tokens: usize,
    /// The window that requests are fitted to. Hosted models would accept far more.
    pub context_tokens: usize,
    /// The limit on a whole call, retries included.
    pub timeout: Duration,
    /// The limit on a silence during a call.
    pub stall_timeout: Duration,

    /// Whether the built-in price table applies. It does not for a model on the user's own machine.
    pub has_list_prices: bool,
    /// Whether Causette has to start the server itself.
    pub needs_own_server: bool,
    /// Whether the server is known to run the model of that name itself, rather than relay requests to another host.
    pub runs_model_itself: fn(&str) -> bool,
    /// Refuses settings that make no sense when `--provider` names this provider.
    pub check_settings: fn(&ModelSettings) -> Result<(), SettingsError>,
}

impl Provider {
    /// The defaults for a server that people run themselves, perhaps on modest hardware.
    pub const SELF_HOSTED: Self = Self {
        name: "",
        label: "",
        telemetry_id: "",
        base_url: None,
        base_url_variable: None,
        adjust_base_url: |_url, _context| {},
        key_variable: None,
        is_chosen_by_key: false,
        key_header: None,
        cache_key_header: None,
        default_model: None,
        asks_for_model: false,
        default_api: Api::Chat,
        may_switch_to_responses: true,
        chat: ChatQuirks::STANDARD,
        responses: ResponsesQuirks::STANDARD,
        temperature: Some(0.0),
        reasoning_effort: |_model| None,
        max_output_tokens: 4096,
        context_tokens: 32_768,
        // Without a graphics card, a model takes minutes to read a prompt, and sends nothing meanwhile.
        timeout: Duration::from_mins(15),
        stall_timeout: Duration::from_mins(10),
        has_list_prices: true,
        needs_own_server: false,
        runs_model_itself: |_model| false,
        check_settings: |_settings| Ok(()),
    };

    /// The defaults for a commercial service.
    pub const HOSTED: Self = Self {
        // Reasoning models refuse a temperature, or ignore it.
        temperature: None,
        max_output_tokens: 16_384,
        context_tokens: 128_000,
        stall_timeout: Duration::from_mins(3),
        ..Self::SELF_HOSTED
    };
}

/// What a provider's address may depend on.
pub struct UrlContext<'a> {
    pub model: &'a str,
    pub api: Api,
    pub environment: &'a Environment,
}

/// The ways in which providers differ within the chat completions format.
pub struct ChatQuirks {
    /// The request's field that limits the length of the reply.
    pub token_limit_field: &'static str,
    /// Whether the request may have `stream_options`, which asks for token counts.
    pub accepts_stream_options: bool,
    /// Whether reasoning tokens are left out of `completion_tokens`.
    pub counts_reasoning_separately: bool,
    /// Whether every assistant message must come back with its `reasoning_content`.
    pub requires_reasoning_content: bool,
    /// Whether reasoning goes back as a `thinking` part of the content.
    pub takes_thinking_parts: bool,
    /// Whether a stream just ends, with no error, when the server cannot parse the model's tool call.
    pub cuts_stream_at_malformed_call: bool,
    /// Whether the id of a tool call must be exactly nine letters or digits.
    pub requires_short_call_ids: bool,
}

impl ChatQuirks {
    pub const STANDARD: Self = Self {
        // Ollama silently ignores `max_completion_tokens`, and would never stop writing.
        token_limit_field: "max_tokens",
        accepts_stream_options: true,
        counts_reasoning_separately: false,
        requires_reasoning_content: false,
        takes_thinking_parts: false,
        cuts_stream_at_malformed_call: false,
        requires_short_call_ids: false,
    };
}

/// The ways in which providers differ within the Responses API.
pub struct ResponsesQuirks {
    /// Whether `prompt_cache_key` routes the requests of one conversation to the same prompt cache.
    pub takes_cache_key: bool,
    /// Whether earlier answers are marked as final. Some models take an unmarked one for a preamble.
    pub marks_final_answers: bool,
}

impl ResponsesQuirks {
    pub const STANDARD: Self = Self {
        takes_cache_key: false,
        marks_final_answers: false,
    };
}
