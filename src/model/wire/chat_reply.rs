//! Reads a reply in the chat completions format.

use serde_json::Value;

use super::{Decoder, UsageFields, elements, non_empty_text, read_usage};
use crate::domain::random_id;
use crate::model::providers::ChatQuirks;
use crate::model::{Finish, Reply, ToolCall};

const USAGE_FIELDS: UsageFields = UsageFields {
    input: "prompt_tokens",
    input_details: "prompt_tokens_details",
    output: "completion_tokens",
};

/// Each call counts for this much besides its arguments, so that endless empty calls also reach the size limit.
const CALL_OVERHEAD_BYTES: usize = 32;
const GENERATED_ID_LENGTH: usize = 12;

pub struct ChatDecoder {
    quirks: &'static ChatQuirks,
    /// The reply so far, without its reasoning and its calls.
    reply: Reply,
    reasoning: String,
    calls: Vec<PartialCall>,
    is_finished: bool,
}

/// A tool call that is arriving in fragments.
struct PartialCall {
    /// The number that the stream gives to the call.
    index: Option<u64>,
    call: ToolCall,
}

impl ChatDecoder {
    pub fn new(quirks: &'static ChatQuirks) -> Self {
        Self {
            quirks,
            reply: Reply::default(),
            reasoning: String::new(),
            calls: Vec::new(),
            is_finished: false,
        }
    }

    fn read_delta(&mut self, delta: &Value) {
        match &delta["content"] {
            // Mistral sends a list of parts, some of which are reasoning.
            Value::Array(parts) => {
                for part in parts {
                    if part["type"] == "text" {
                        self.append_text(&part["text"]);
                    }
                    for thought in elements(&part["thinking"]) {
                        self.reasoning += thought["text"].as_str().unwrap_or_default();
                    }
                }
            }
            content => self.append_text(content),
        }
        self.append_text(&delta["refusal"]);

        // DeepSeek and llama.cpp use the first name. Ollama and recent versions of vLLM use the second.
        let reasoning =
            non_empty_text(&delta["reasoning_content"]).or(non_empty_text(&delta["reasoning"]));
        if let Some(reasoning) = reasoning {
            self.reasoning.push_str(reasoning);
        }
        for fragment in elements(&delta["tool_calls"]) {
            self.read_call_fragment(fragment);
        }
    }

    fn append_text(&mut self, text: &Value) {
        if let Some(text) = text.as_str() {
            self.reply.message.text.push_str(text);
        }
    }

    fn read_call_fragment(&mut self, fragment: &Value) {
        let index = fragment["index"].as_u64();
        let id = non_empty_text(&fragment["id"]);
        let position = match self.find_call(index, id) {
            Some(position) => position,
            None => self.start_call(index),
        };

        let call = &mut self.calls[position].call;
        if let Some(id) = id {
            call.id = id.into();
        }
        if let Some(name) = non_empty_text(&fragment["function"]["name"]) {
            call.name = name.into();
        }
        if fragment["extra_content"].is_object() {
            call.extra_content = Some(fragment["extra_content"].clone());
        }
        match &fragment["function"]["arguments"] {
            Value::Null => {}
            Value::String(text) => call.arguments.push_str(text),
            // Some servers send the object itself rather than its text.
            object => call.arguments = object.to_string(),
        }
    }

    /// The position of the call that a fragment continues. A fragment with no index continues the last call.
    fn find_call(&self, index: Option<u64>, id: Option<&str>) -> Option<usize> {
        let position = self
            .calls
            .iter()
            .rposition(|call| index.is_none() || call.index == index)?;
        // Some versions of Ollama give every call the index 0, so a different id means a new call.
        let known_id = &self.calls[position].call.id;
        if !known_id.is_empty() && id.is_some_and(|id| id != known_id) {
            return None;
        }
        Some(position)
    }

    /// Returns the position of the new call.
    fn start_call(&mut self, index: Option<u64>) -> usize {
        self.calls.push(PartialCall {
            index,
            call: ToolCall::default(),
        });
        self.calls.len() - 1
    }

    fn read_token_counts(&mut self, counts: &Value) {
        let Some(mut usage) = read_usage(counts, &USAGE_FIELDS) else {
            return;
        };
        if self.quirks.counts_reasoning_separately {
            let reasoning = counts["completion_tokens_details"]["reasoning_tokens"].as_u64();
            let with_reasoning = usage.output_tokens.saturating_add(reasoning.unwrap_or(0));
            // Gemini counts it only in the total.
            let total = counts["total_tokens"].as_u64().unwrap_or(0);
            usage.output_tokens = with_reasoning.max(total.saturating_sub(usage.input_tokens));
        }
        self.reply.usage = Some(usage);
    }

    fn read_finish_reason(&mut self, reason: &str) -> Result<(), Value> {
        match reason {
            "length" | "model_length" => self.reply.finish = Finish::Length,
            "content_filter" => self.reply.finish = Finish::Filtered,
            _ if reason.to_lowercase().contains("malformed_function_call") => {
                self.reply.finish = Finish::MalformedCall;
            }
            "error" | "abort" | "insufficient_system_resource" => return Err(reason.into()),
            _ => {}
        }
        self.is_finished = true;
        Ok(())
    }
}

impl Decoder for ChatDecoder {
    fn read(&mut self, chunk: &Value) -> Result<(), Value> {
        if !chunk["error"].is_null() || !chunk[0]["error"].is_null() || chunk["object"] == "error" {
            return Err(chunk.clone());
        }
        if let Some(id) = non_empty_text(&chunk["id"]) {
            self.reply.id = Some(id.into());
        }
        if let Some(model) = non_empty_text(&chunk["model"]) {
            self.reply.model = Some(model.into());
        }
        self.read_token_counts(&chunk["usage"]);

        // The choice is null in Azure's first chunk, and in the chunk that carries the token counts.
        let choice = &chunk["choices"][0];
        // A server that does not stream sends a whole `message` instead of a `delta`.
        let delta = choice.get("delta").unwrap_or(&choice["message"]);
        self.read_delta(delta);
        if let Some(reason) = non_empty_text(&choice["finish_reason"]) {
            self.read_finish_reason(reason)?;
        }
        Ok(())
    }

    /// This also finishes the reply, because xAI can leave the finish reason empty.
    fn end_stream(&mut self) {
        self.is_finished = true;
    }

    fn is_finished(&self) -> bool {
        self.is_finished
    }

    fn text(&self) -> &str {
        &self.reply.message.text
    }

    fn written_bytes(&self) -> usize {
        let mut bytes = self.text().len() + self.reasoning.len();
        for PartialCall { call, .. } in &self.calls {
            bytes += CALL_OVERHEAD_BYTES + call.arguments.len();
        }
        bytes
    }

    fn into_reply(self: Box<Self>) -> Reply {
        let mut reply = self.reply;
        if !self.reasoning.is_empty() {
            reply.message.reasoning.push(self.reasoning.into());
        }
        for PartialCall { mut call, .. } in self.calls {
            if call.id.is_empty() {
                call.id = format!("call_{}", &random_id()[..GENERATED_ID_LENGTH]);
            }
            reply.message.calls.push(call);
        }
        reply
    }
}
