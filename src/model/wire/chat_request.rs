//! Writes a request in the chat completions format.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{max_output_tokens, replayable_arguments};
use crate::model::endpoint::Endpoint;
use crate::model::providers::ChatQuirks;
use crate::model::{AssistantMessage, Message, Request, ToolCall, ToolDefinition};

const SHORT_ID_LENGTH: usize = 9;
const LETTERS_IN_ALPHABET: u8 = 26;

pub fn fill_body(body: &mut Value, endpoint: &Endpoint, request: &Request) {
    let quirks = &endpoint.provider.chat;

    let mut messages = vec![json!({"role": "system", "content": request.system})];
    for message in request.messages {
        messages.push(encode_message(message, quirks));
    }
    body["messages"] = messages.into();

    body[quirks.token_limit_field] = max_output_tokens(endpoint, request).into();
    if quirks.accepts_stream_options {
        body["stream_options"] = json!({"include_usage": true});
    }
    if let Some(effort) = &endpoint.profile.reasoning_effort {
        body["reasoning_effort"] = effort.as_str().into();
    }
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(encode_tool).collect();
    }
}

fn encode_tool(tool: &ToolDefinition) -> Value {
    json!({
        "type": "function",
        "function": {
            "name": tool.name,
            "description": tool.description,
            "parameters": tool.parameters,
        },
    })
}

fn encode_message(message: &Message, quirks: &ChatQuirks) -> Value {
    match message {
        Message::User(text) => json!({"role": "user", "content": text}),
        Message::Assistant(message) => encode_assistant_message(message, quirks),
        Message::ToolResult { call_id, text } => json!({
            "role": "tool",
            "tool_call_id": encode_call_id(call_id, quirks),
            "content": text,
        }),
    }
}

fn encode_assistant_message(message: &AssistantMessage, quirks: &ChatQuirks) -> Value {
    let mut encoded = json!({"role": "assistant", "content": message.text});
    if !message.calls.is_empty() {
        let calls = message.calls.iter().map(|call| encode_call(call, quirks));
        encoded["tool_calls"] = calls.collect();
    }
    if quirks.takes_thinking_parts
        && let Some(reasoning) = message.reasoning.first()
    {
        let thoughts = [json!({"type": "text", "text": reasoning})];
        let mut parts = vec![json!({"type": "thinking", "thinking": thoughts})];
        if !message.text.is_empty() {
            parts.push(json!({"type": "text", "text": message.text}));
        }
        encoded["content"] = parts.into();
    }
    if quirks.requires_reasoning_content {
        encoded["reasoning_content"] = match message.reasoning.first() {
            Some(reasoning) => reasoning.clone(),
            // The field is also required on earlier turns, whose reasoning is not kept.
            None => " ".into(),
        };
    }
    encoded
}

fn encode_call(call: &ToolCall, quirks: &ChatQuirks) -> Value {
    let mut encoded = json!({
        "id": encode_call_id(&call.id, quirks),
        "type": "function",
        "function": {
            "name": call.name,
            "arguments": replayable_arguments(call),
        },
    });
    if let Some(extra) = &call.extra_content {
        encoded["extra_content"] = extra.clone();
    }
    encoded
}

fn encode_call_id(id: &str, quirks: &ChatQuirks) -> String {
    if quirks.requires_short_call_ids && !is_short_id(id) {
        return short_id(id);
    }
    id.into()
}

fn is_short_id(id: &str) -> bool {
    id.len() == SHORT_ID_LENGTH && id.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// The letters come from a hash, so that a call and its result get the same id.
fn short_id(id: &str) -> String {
    Sha256::digest(id)
        .iter()
        .take(SHORT_ID_LENGTH)
        .map(|byte| char::from(b'a' + byte % LETTERS_IN_ALPHABET))
        .collect()
}
