//! Parts of a request that we add unasked, and that some servers refuse. When one says so, it is left out.

use serde_json::Value;
use strum::VariantArray;

use super::endpoint::Endpoint;

/// `store` is not among them, since the provider would keep the conversation without it.
#[derive(Clone, Copy, Debug, PartialEq, VariantArray)]
pub enum Adjustment {
    NoStreamOptions,
    NoTemperature,
    NoReasoningEffort,
    NoEncryptedReasoning,
    NoCacheKey,
    NoPhase,
    /// Beside tool calls. Some servers refuse an empty text, and others a missing one.
    NoEmptyContent,
    /// `max_completion_tokens` in place of `max_tokens`.
    NewerTokenLimit,
}

impl Adjustment {
    /// Makes the first change to a request that the error's message calls for, if there is one.
    pub fn make_for(message: &str, endpoint: &Endpoint, body: &mut Value) -> Option<Self> {
        let message = message.to_lowercase();
        let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let words: Vec<_> = message.split(|letter| !is_in_word(letter)).collect();
        let mut allowed = Self::VARIANTS.iter().copied().filter(|adjustment| {
            adjustment.is_called_for_by(&words) && !adjustment.overrides_a_setting(endpoint)
        });
        allowed.find(|adjustment| adjustment.make(body))
    }

    fn is_called_for_by(self, words: &[&str]) -> bool {
        let has = |word| words.contains(&word);
        match self {
            Self::NoStreamOptions => has("stream_options") || has("include_usage"),
            Self::NoTemperature => has("temperature"),
            // Ollama reports the field under its own name for it.
            Self::NoReasoningEffort => has("reasoning_effort") || has("think") || has("thinking"),
            Self::NoEncryptedReasoning => has("include") || has("encrypted"),
            Self::NoCacheKey => has("prompt_cache_key"),
            Self::NoPhase => has("phase"),
            Self::NoEmptyContent => has("content") && has("empty"),
            Self::NewerTokenLimit => has("max_completion_tokens"),
        }
    }

    fn overrides_a_setting(self, endpoint: &Endpoint) -> bool {
        match self {
            Self::NoTemperature => endpoint.has_chosen_temperature,
            Self::NoReasoningEffort => endpoint.has_chosen_effort,
            _ => false,
        }
    }

    /// Returns whether the request has changed.
    pub fn make(self, body: &mut Value) -> bool {
        match self {
            Self::NoStreamOptions => remove(body, "stream_options").is_some(),
            Self::NoTemperature => remove(body, "temperature").is_some(),
            Self::NoReasoningEffort => remove(body, "reasoning_effort").is_some(),
            Self::NoEncryptedReasoning => remove(body, "include").is_some(),
            Self::NoCacheKey => remove(body, "prompt_cache_key").is_some(),
            Self::NoPhase => remove_from_each(body.get_mut("input"), "phase", |_| true),
            Self::NoEmptyContent => {
                remove_from_each(body.get_mut("messages"), "content", |message| {
                    message["content"] == "" && message["tool_calls"].is_array()
                })
            }
            Self::NewerTokenLimit => {
                let Some(limit) = remove(body, "max_tokens") else {
                    return false;
                };
                body["max_completion_tokens"] = limit;
                true
            }
        }
    }
}

fn remove(object: &mut Value, field: &str) -> Option<Value> {
    object.as_object_mut()?.shift_remove(field)
}

/// Returns whether any of the concerned messages had the field.
fn remove_from_each(
    messages: Option<&mut Value>,
    field: &str,
    is_concerned: fn(&Value) -> bool,
) -> bool {
    let mut has_changed = false;
    for message in messages.and_then(Value::as_array_mut).into_iter().flatten() {
        has_changed |= is_concerned(message) && remove(message, field).is_some();
    }
    has_changed
}
