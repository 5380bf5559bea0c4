//! The two wire formats: chat completions and the Responses API.
//!
//! Replies are read as untyped JSON, because every provider adds some field, leaves one out or changes its type.

mod chat_reply;
mod chat_request;
mod responses_reply;
mod responses_request;

use serde_json::{Value, json};

use self::chat_reply::ChatDecoder;
use self::responses_reply::ResponsesDecoder;
use super::endpoint::Endpoint;
use super::{Reply, Request, ToolCall};
use crate::config::Api;
use crate::domain::Usage;

/// The `phase` of an answer in the Responses API, as opposed to a remark on the way to it.
const FINAL_ANSWER: &str = "final_answer";
/// xAI reports a cost in ticks.
const TICKS_PER_USD: f64 = 1e10;

pub fn request_body(endpoint: &Endpoint, request: &Request) -> Value {
    let mut body = json!({"model": endpoint.profile.name, "stream": true});
    if let Some(temperature) = endpoint.profile.temperature {
        body["temperature"] = temperature.into();
    }
    match endpoint.api {
        Api::Chat => chat_request::fill_body(&mut body, endpoint, request),
        Api::Responses => responses_request::fill_body(&mut body, endpoint, request),
    }
    body
}

pub fn decoder(endpoint: &Endpoint) -> Box<dyn Decoder> {
    match endpoint.api {
        Api::Chat => Box::new(ChatDecoder::new(&endpoint.provider.chat)),
        Api::Responses => Box::new(ResponsesDecoder::default()),
    }
}

/// Builds a reply from the events of a stream.
pub trait Decoder: Send {
    /// Fails with the provider's error, which can arrive even after a status of 200.
    fn read(&mut self, event: &Value) -> Result<(), Value>;
    /// Called when the server sends `[DONE]`.
    fn end_stream(&mut self) {}
    /// Whether the server has said that the reply is over.
    fn is_finished(&self) -> bool;
    /// The text so far.
    fn text(&self) -> &str;
    /// The size of all that the model has written: text, reasoning and arguments.
    fn written_bytes(&self) -> usize;
    fn into_reply(self: Box<Self>) -> Reply;
}

fn max_output_tokens(endpoint: &Endpoint, request: &Request) -> usize {
    request
        .max_output_tokens
        .unwrap_or(endpoint.profile.max_output_tokens)
}

/// The arguments to send back with an earlier call. Some servers refuse a history unless they are a JSON object.
fn replayable_arguments(call: &ToolCall) -> &str {
    match serde_json::from_str(&call.arguments) {
        Ok(Value::Object(_)) => &call.arguments,
        _ => "{}",
    }
}

fn non_empty_text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

/// The elements of an array. Any other value has none.
fn elements(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// The names that a wire format gives to its token counts.
struct UsageFields {
    input: &'static str,
    input_details: &'static str,
    output: &'static str,
}

fn read_usage(counts: &Value, fields: &UsageFields) -> Option<Usage> {
    let input_tokens = counts[fields.input].as_u64()?;
    let cached_tokens = counts[fields.input_details]["cached_tokens"]
        .as_u64()
        .or(counts["prompt_cache_hit_tokens"].as_u64());
    Some(Usage {
        input_tokens,
        cached_tokens: cached_tokens.unwrap_or(0),
        output_tokens: counts[fields.output].as_u64().unwrap_or(0),
        cost_usd: billed_usd(counts),
    })
}

/// What the provider says that the call cost.
fn billed_usd(counts: &Value) -> Option<f64> {
    let usd = match counts["cost_in_usd_ticks"].as_f64() {
        Some(ticks) => ticks / TICKS_PER_USD,
        None => counts["cost"].as_f64()?,
    };
    if usd < 0.0 {
        return None;
    }
    Some(usd)
}
