//! What some families of models need, whichever provider serves them.

use crate::config::ToolCalls;

pub struct ModelFamily {
    /// A model belongs to the family if its name, in lower case, contains one of these.
    name_parts: &'static [&'static str],
    pub tool_calls: ToolCalls,
    pub max_output_tokens: Option<usize>,
    pub context_tokens: Option<usize>,
    /// The reasoning effort to ask for over chat completions.
    pub chat_reasoning_effort: Option<&'static str>,
    /// If not, asking for its encrypted reasoning is an error.
    pub may_reason: bool,
    /// Whether the model accepts tools only over the Responses API.
    pub tools_need_responses_api: bool,
    /// Whether the model is known to get many questions wrong.
    pub is_weak: bool,
}

/// A model with no special needs.
const ORDINARY: ModelFamily = ModelFamily {
    name_parts: &[],
    tool_calls: ToolCalls::Native,
    max_output_tokens: None,
    context_tokens: None,
    chat_reasoning_effort: None,
    may_reason: true,
    tools_need_responses_api: false,
    is_weak: false,
};

const FAMILIES: &[ModelFamily] = &[
    ModelFamily {
        name_parts: &["smollm2"],
        tool_calls: ToolCalls::Text,
        max_output_tokens: Some(300),
        context_tokens: Some(8192),
        is_weak: true,
        ..ORDINARY
    },
    // The colon matches Ollama's tags only. Without a graphics card, reasoning takes minutes.
    ModelFamily {
        name_parts: &["qwen3.5:"],
        chat_reasoning_effort: Some("none"),
        ..ORDINARY
    },
    ModelFamily {
        name_parts: &["gpt-3", "gpt-4", "gpt-5-chat", "non-reasoning"],
        may_reason: false,
        ..ORDINARY
    },
    // Over chat completions, these accept tools only with reasoning turned off.
    ModelFamily {
        name_parts: &["gpt-5.6", "gpt-6-sol", "gpt-6-luna"],
        chat_reasoning_effort: Some("none"),
        ..ORDINARY
    },
    // These have the same restriction, and cannot turn reasoning off.
    ModelFamily {
        name_parts: &["gpt-6-astra", "gpt-6.1-sol"],
        tools_need_responses_api: true,
        ..ORDINARY
    },
];

impl ModelFamily {
    pub fn of(model: &str) -> &'static Self {
        let model = model.to_lowercase();
        FAMILIES
            .iter()
            .find(|family| family.name_parts.iter().any(|part| model.contains(part)))
            .unwrap_or(&ORDINARY)
    }
}
