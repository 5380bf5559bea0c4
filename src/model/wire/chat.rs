//! Chat completions.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Decoder, non_empty, replayable_arguments, tokens};
use crate::model::endpoint::Endpoint;
use crate::model::presets::ChatQuirks;
use crate::model::{Finish, Message, Reply, Request, ToolCall};

pub fn fill(body: &mut Value, endpoint: &Endpoint, request: &Request) {
    let quirks = &endpoint.preset.chat;
    let system = json!({"role": "system", "content": request.system});
    body["messages"] = [system]
        .into_iter()
        .chain(request.messages.iter().map(|one| message(one, quirks)))
        .collect();
    body[quirks.token_limit_field] = request
        .max_output_tokens
        .unwrap_or(endpoint.profile.max_output_tokens)
        .into();
    if quirks.takes_stream_options {
        body["stream_options"] = json!({"include_usage": true});
    }
    if let Some(effort) = &endpoint.profile.reasoning_effort {
        body["reasoning_effort"] = effort.as_str().into();
    }
    if !request.tools.is_empty() {
        let functions = request.tools.iter().map(|tool| {
            let function = json!({"name": tool.name, "description": tool.description, "parameters": tool.parameters});
            json!({"type": "function", "function": function})
        });
        body["tools"] = functions.collect();
    }
}

fn message(message: &Message, quirks: &ChatQuirks) -> Value {
    match message {
        Message::User(text) => json!({"role": "user", "content": text}),
        Message::ToolResult { call_id, text } => {
            json!({"role": "tool", "tool_call_id": call_id_for(call_id, quirks), "content": text})
        }
        Message::Assistant(said) => {
            let mut message = json!({"role": "assistant", "content": said.text});
            if !said.calls.is_empty() {
                let calls = said.calls.iter().map(|call| {
                    let function = json!({"name": call.name, "arguments": replayable_arguments(call)});
                    json!({"id": call_id_for(&call.id, quirks), "type": "function", "function": function})
                });
                message["tool_calls"] = calls.collect();
            }
            if quirks.wants_reasoning_back {
                // DeepSeek wants the field on earlier turns too, whose reasoning is not kept.
                message["reasoning_content"] = said
                    .reasoning
                    .first()
                    .cloned()
                    .unwrap_or_else(|| " ".into());
            }
            message
        }
    }
}

fn call_id_for(id: &str, quirks: &ChatQuirks) -> String {
    if !quirks.wants_nine_character_ids
        || (id.len() == 9 && id.bytes().all(|byte| byte.is_ascii_alphanumeric()))
    {
        return id.into();
    }
    Sha256::digest(id)
        .iter()
        .take(9)
        .map(|byte| char::from(b'a' + byte % 26))
        .collect()
}

pub struct ChatDecoder {
    quirks: &'static ChatQuirks,
    reply: Reply,
    reasoning: String,
    /// The index that the stream gives to each call of the reply.
    indexes: Vec<Option<u64>>,
    is_finished: bool,
}

impl ChatDecoder {
    pub fn new(quirks: &'static ChatQuirks) -> Self {
        Self {
            quirks,
            reply: Reply::default(),
            reasoning: String::new(),
            indexes: Vec::new(),
            is_finished: false,
        }
    }

    fn read_delta(&mut self, delta: &Value) {
        let text = &mut self.reply.message.text;
        match &delta["content"] {
            // Mistral sends parts, some of which are thinking.
            Value::Array(parts) => {
                text.extend(
                    parts
                        .iter()
                        .filter(|part| part["type"] == "text")
                        .filter_map(|part| part["text"].as_str()),
                );
            }
            content => text.extend(content.as_str()),
        }
        text.extend(delta["refusal"].as_str());
        // DeepSeek and llama.cpp use the first name, Ollama and recent vLLM the second.
        self.reasoning
            .extend(non_empty(&delta["reasoning_content"]).or(non_empty(&delta["reasoning"])));
        for fragment in delta["tool_calls"].as_array().into_iter().flatten() {
            self.read_call(fragment);
        }
    }

    fn read_call(&mut self, fragment: &Value) {
        let calls = &mut self.reply.message.calls;
        let (index, id) = (fragment["index"].as_u64(), non_empty(&fragment["id"]));
        let name = non_empty(&fragment["function"]["name"]);
        // Some Ollama versions number every call 0, so a new id means a new call.
        let position = (self
            .indexes
            .iter()
            .rposition(|known| *known == index || index.is_none()))
        .filter(|&position| {
            id.is_none_or(|id| calls[position].id == id || calls[position].id.is_empty())
        });
        let position = position.unwrap_or_else(|| {
            calls.push(ToolCall::default());
            self.indexes.push(index);
            calls.len() - 1
        });
        let call = &mut calls[position];
        id.inspect(|id| call.id = (*id).into());
        name.inspect(|name| call.name = (*name).into());
        match &fragment["function"]["arguments"] {
            Value::Null => {}
            Value::String(text) => call.arguments.push_str(text),
            // Some servers send the object itself.
            object => call.arguments = object.to_string(),
        }
    }

    fn read_usage(&mut self, counts: &Value) {
        let Some(mut usage) = super::usage(counts, "prompt_tokens", "completion_tokens") else {
            return;
        };
        if self.quirks.counts_reasoning_apart {
            let reasoning = tokens(&counts["completion_tokens_details"]["reasoning_tokens"]);
            usage.output_tokens = usage.output_tokens.saturating_add(reasoning);
        }
        self.reply.usage = Some(usage);
    }
}

impl Decoder for ChatDecoder {
    fn read(&mut self, chunk: &Value) -> Result<(), Value> {
        if !chunk["error"].is_null() || chunk["object"] == "error" {
            return Err(chunk.clone());
        }
        self.reply.id = non_empty(&chunk["id"])
            .map(String::from)
            .or(self.reply.id.take());
        self.reply.model = non_empty(&chunk["model"])
            .map(String::from)
            .or(self.reply.model.take());
        self.read_usage(&chunk["usage"]);

        // Azure's first chunk has no choice, and nor has the one that carries the usage.
        let choice = &chunk["choices"][0];
        self.read_delta(choice.get("delta").unwrap_or(&choice["message"]));
        self.reply.finish = match non_empty(&choice["finish_reason"]) {
            None => return Ok(()),
            Some("length" | "model_length") => Finish::Length,
            Some("content_filter") => Finish::Filtered,
            Some(reason @ ("error" | "abort" | "insufficient_system_resource")) => {
                return Err(reason.into());
            }
            Some(_) => self.reply.finish,
        };
        self.is_finished = true;
        Ok(())
    }

    /// xAI can leave the finish reason empty.
    fn close(&mut self) {
        self.is_finished = true;
    }

    fn is_finished(&self) -> bool {
        self.is_finished
    }

    fn text(&self) -> &str {
        &self.reply.message.text
    }

    fn written_bytes(&self) -> usize {
        let calls = self
            .reply
            .message
            .calls
            .iter()
            .map(|call| 32 + call.arguments.len());
        self.text().len() + self.reasoning.len() + calls.sum::<usize>()
    }

    fn into_reply(self: Box<Self>) -> Reply {
        let Self {
            mut reply,
            reasoning,
            ..
        } = *self;
        reply
            .message
            .reasoning
            .extend((!reasoning.is_empty()).then(|| reasoning.into()));
        for call in reply
            .message
            .calls
            .iter_mut()
            .filter(|call| call.id.is_empty())
        {
            call.id = format!("call_{}", &crate::domain::random_id()[..12]);
        }
        reply
    }
}
