//! Writes a request for the Responses API.
//!
//! The provider is asked to store nothing. It therefore returns its reasoning encrypted, and the next request sends
//! that back.

use serde_json::{Value, json};

use super::{FINAL_ANSWER, max_output_tokens, replayable_arguments};
use crate::model::endpoint::Endpoint;
use crate::model::{AssistantMessage, Message, Request, ToolDefinition};

pub fn fill_body(body: &mut Value, endpoint: &Endpoint, request: &Request) {
    let quirks = &endpoint.provider.responses;
    let marks_final_answers = quirks.marks_final_answers && endpoint.may_reason;
    body["input"] = input_items(request, marks_final_answers).into();
    body["store"] = false.into();
    if endpoint.may_reason {
        body["include"] = json!(["reasoning.encrypted_content"]);
    }
    if quirks.takes_cache_key {
        body["prompt_cache_key"] = request.cache_key.into();
    }
    body["max_output_tokens"] = max_output_tokens(endpoint, request).into();
    if let Some(effort) = &endpoint.profile.reasoning_effort {
        body["reasoning"] = json!({"effort": effort});
    }
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(encode_tool).collect();
    }
}

fn encode_tool(tool: &ToolDefinition) -> Value {
    json!({
        "type": "function",
        "name": tool.name,
        "description": tool.description,
        "parameters": tool.parameters,
        // Strict mode is OpenAI's default here, and would make every optional argument required.
        "strict": false,
    })
}

fn input_items(request: &Request, marks_final_answers: bool) -> Vec<Value> {
    let mut items = vec![json!({"role": "system", "content": request.system})];
    for message in request.messages {
        match message {
            Message::User(text) => items.push(json!({"role": "user", "content": text})),
            Message::Assistant(message) => {
                items.extend(assistant_items(message, marks_final_answers))
            }
            Message::ToolResult { call_id, text } => items.push(json!({
                "type": "function_call_output",
                "call_id": call_id,
                "output": text,
            })),
        }
    }
    items
}

/// In this format, the reasoning, the text and each call are separate items.
fn assistant_items(message: &AssistantMessage, marks_final_answers: bool) -> Vec<Value> {
    let mut items = message.reasoning.clone();
    if !message.text.is_empty() {
        let mut item = json!({"role": "assistant", "content": message.text});
        // The phase of an earlier turn's answer is not stored, but it can only be this one.
        let assumed_phase =
            (marks_final_answers && message.calls.is_empty()).then_some(FINAL_ANSWER);
        if let Some(phase) = message.phase.as_deref().or(assumed_phase) {
            item["phase"] = phase.into();
        }
        items.push(item);
    }
    for call in &message.calls {
        items.push(json!({
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": replayable_arguments(call),
        }));
    }
    items
}
