//! The span of one call to the model, with all its retries.

use std::time::Instant;

use opentelemetry::{Array, StringValue, Value as Attribute};
use serde_json::{Value, json};

use super::{CONVERSATION, OPERATION, fail};
use crate::domain::Failure;
use crate::model::{AssistantMessage, Finish, Message, Profile, Reply, Request};
use crate::telemetry::{Kind, Span};

pub struct Chat {
    span: Span,
    started: Instant,
    retries: u32,
}

impl Chat {
    pub fn start(
        parent: &Span,
        profile: &Profile,
        conversation_id: &str,
        request: &Request,
    ) -> Self {
        let span = parent.child(format!("chat {}", profile.name), Kind::Client);
        let max_tokens = request
            .max_output_tokens
            .unwrap_or(profile.max_output_tokens);
        span.set(OPERATION, "chat");
        span.set(CONVERSATION, conversation_id.to_owned());
        span.set("gen_ai.provider.name", profile.provider_id);
        span.set("gen_ai.request.model", profile.name.clone());
        span.set("gen_ai.request.stream", true);
        span.count("gen_ai.request.max_tokens", max_tokens);
        if let Some(temperature) = profile.temperature {
            span.set("gen_ai.request.temperature", temperature);
        }
        if let Some(level) = &profile.reasoning_effort {
            span.set("gen_ai.request.reasoning.level", level.clone());
        }
        span.set("server.address", profile.host.clone());
        span.count("server.port", profile.port);
        span.content("gen_ai.system_instructions", || {
            json!([text_part(request.system)]).to_string()
        });
        span.content("gen_ai.input.messages", || {
            let messages: Value = request.messages.iter().map(input_message).collect();
            messages.to_string()
        });
        Self {
            span,
            started: Instant::now(),
            retries: 0,
        }
    }

    pub fn retry(&mut self) {
        self.retries += 1;
    }

    pub fn first_chunk(&self) {
        let seconds = self.started.elapsed().as_secs_f64();
        self.span
            .set("gen_ai.response.time_to_first_chunk", seconds);
    }

    pub fn end(self, outcome: &Result<Reply, Failure>) {
        let span = &self.span;
        span.count("causette.retries", self.retries);
        let reason = outcome.as_ref().map_or("error", finish_reason);
        let reasons = Array::String(vec![StringValue::from(reason)]);
        span.set("gen_ai.response.finish_reasons", Attribute::Array(reasons));
        match outcome {
            Ok(reply) => record_reply(span, reply),
            Err(failure) => fail(span, failure),
        }
    }
}

fn finish_reason(reply: &Reply) -> &'static str {
    match reply.finish {
        Finish::Length => "length",
        Finish::Filtered => "content_filter",
        Finish::MalformedCall => "error",
        Finish::Complete if reply.message.calls.is_empty() => "stop",
        Finish::Complete => "tool_calls",
    }
}

fn record_reply(span: &Span, reply: &Reply) {
    if let Some(id) = &reply.id {
        span.set("gen_ai.response.id", id.clone());
    }
    if let Some(model) = &reply.model {
        span.set("gen_ai.response.model", model.clone());
    }
    if let Some(usage) = reply.usage {
        span.usage(usage);
        span.count("gen_ai.usage.cache_read.input_tokens", usage.cached_tokens);
    }
    span.content("gen_ai.output.messages", || {
        let message = json!({
            "role": "assistant",
            "parts": assistant_parts(&reply.message),
            "finish_reason": finish_reason(reply),
        });
        json!([message]).to_string()
    });
}

fn input_message(message: &Message) -> Value {
    match message {
        Message::User(text) => json!({"role": "user", "parts": [text_part(text)]}),
        Message::Assistant(message) => {
            json!({"role": "assistant", "parts": assistant_parts(message)})
        }
        Message::ToolResult { call_id, text } => {
            let part = json!({"type": "tool_call_response", "id": call_id, "response": text});
            json!({"role": "tool", "parts": [part]})
        }
    }
}

fn assistant_parts(message: &AssistantMessage) -> Vec<Value> {
    let mut parts = Vec::new();
    if !message.text.is_empty() {
        parts.push(text_part(&message.text));
    }
    for call in &message.calls {
        parts.push(json!({
            "type": "tool_call",
            "id": call.id,
            "name": call.name,
            "arguments": call.arguments,
        }));
    }
    parts
}

fn text_part(text: &str) -> Value {
    json!({"type": "text", "content": text})
}
