//! The two wire formats. Replies are read as loose JSON, because every provider adds, drops or retypes some field.

mod chat;
mod responses;

use serde_json::{Value, json};

use super::endpoint::Endpoint;
use super::{Reply, Request, ToolCall};
use crate::config::Api;
use crate::domain::Usage;

pub fn body(endpoint: &Endpoint, request: &Request) -> Value {
    let mut body = json!({"model": endpoint.profile.name, "stream": true});
    if let Some(temperature) = endpoint.profile.temperature {
        body["temperature"] = temperature.into();
    }
    match endpoint.api {
        Api::Chat => chat::fill(&mut body, endpoint, request),
        Api::Responses => responses::fill(&mut body, endpoint, request),
    }
    body
}

pub fn decoder(endpoint: &Endpoint) -> Box<dyn Decoder> {
    match endpoint.api {
        Api::Chat => Box::new(chat::ChatDecoder::new(&endpoint.preset.chat)),
        Api::Responses => Box::<responses::ResponsesDecoder>::default(),
    }
}

/// Builds a reply from the events of a stream.
pub trait Decoder: Send {
    /// Fails with the provider's error, which can arrive after a 200.
    fn read(&mut self, event: &Value) -> Result<(), Value>;
    /// The server sent `[DONE]`.
    fn close(&mut self) {}
    fn is_finished(&self) -> bool;
    fn text(&self) -> &str;
    /// The size of all that the model has written: text, reasoning and arguments.
    fn written_bytes(&self) -> usize;
    fn into_reply(self: Box<Self>) -> Reply;
}

fn non_empty(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

fn tokens(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}

/// What the provider says it billed. xAI counts in ten-billionths of a dollar.
fn billed(usage: &Value) -> Option<f64> {
    usage["cost_in_usd_ticks"]
        .as_f64()
        .map(|ticks| ticks / 1e10)
        .or(usage["cost"].as_f64())
        .filter(|usd| *usd >= 0.0)
}

/// Both formats count alike, under different names.
fn usage(usage: &Value, input: &str, output: &str) -> Option<Usage> {
    let cached = [
        &usage[format!("{input}_details")]["cached_tokens"],
        &usage["prompt_cache_hit_tokens"],
    ];
    Some(Usage {
        input_tokens: usage[input].as_u64()?,
        cached_tokens: cached.into_iter().find_map(Value::as_u64).unwrap_or(0),
        output_tokens: tokens(&usage[output]),
        cost_usd: billed(usage),
    })
}

/// Servers that turn a history back into a prompt refuse one whose arguments are not a JSON object.
fn replayable_arguments(call: &ToolCall) -> &str {
    if serde_json::from_str(&call.arguments).is_ok_and(|arguments: Value| arguments.is_object()) {
        &call.arguments
    } else {
        "{}"
    }
}
