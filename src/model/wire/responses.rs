//! The Responses API. The provider stores nothing, so reasoning comes to us encrypted and we hand it back.

use serde_json::{Value, json};

use super::{Decoder, non_empty, replayable_arguments};
use crate::model::endpoint::Endpoint;
use crate::model::{AssistantMessage, Finish, Message, Reply, Request, ToolCall};

pub fn fill(body: &mut Value, endpoint: &Endpoint, request: &Request) {
    let system = json!({"role": "system", "content": request.system});
    body["input"] = [system]
        .into_iter()
        .chain(request.messages.iter().flat_map(items))
        .collect();
    body["store"] = false.into();
    body["include"] = json!(["reasoning.encrypted_content"]);
    body["max_output_tokens"] = request
        .max_output_tokens
        .unwrap_or(endpoint.profile.max_output_tokens)
        .into();
    if let Some(effort) = &endpoint.profile.reasoning_effort {
        body["reasoning"] = json!({"effort": effort});
    }
    if !request.tools.is_empty() {
        let functions = request.tools.iter().map(|tool| {
            // Strict mode, OpenAI's default here, would make every optional argument required.
            json!({
                "type": "function", "name": tool.name, "description": tool.description,
                "parameters": tool.parameters, "strict": false,
            })
        });
        body["tools"] = functions.collect();
    }
}

fn items(message: &Message) -> Vec<Value> {
    match message {
        Message::User(text) => vec![json!({"role": "user", "content": text})],
        Message::ToolResult { call_id, text } => {
            vec![json!({"type": "function_call_output", "call_id": call_id, "output": text})]
        }
        Message::Assistant(AssistantMessage {
            text,
            calls,
            reasoning,
        }) => {
            let text = (!text.is_empty()).then(|| json!({"role": "assistant", "content": text}));
            let calls = calls.iter().map(|call| {
                let arguments = replayable_arguments(call);
                json!({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments})
            });
            reasoning.iter().cloned().chain(text).chain(calls).collect()
        }
    }
}

#[derive(Default)]
pub struct ResponsesDecoder {
    reply: Reply,
    /// The items that the stream has completed.
    items: Vec<Value>,
    written_bytes: usize,
    is_finished: bool,
}

impl ResponsesDecoder {
    fn finish(&mut self, response: &Value) -> Result<(), Value> {
        if !response["error"].is_null() || response["status"] == "failed" {
            return Err(json!({"error": response["error"]}));
        }
        self.reply.finish = match non_empty(&response["incomplete_details"]["reason"]) {
            Some("content_filter") => Finish::Filtered,
            None if response["status"] != "incomplete" => Finish::Complete,
            _ => Finish::Length,
        };
        self.reply.usage = super::usage(&response["usage"], "input_tokens", "output_tokens");
        self.reply.id = non_empty(&response["id"]).map(String::from);
        self.reply.model = non_empty(&response["model"]).map(String::from);
        if let Some(output) = response["output"]
            .as_array()
            .filter(|output| !output.is_empty())
        {
            self.items.clone_from(output);
        }
        self.is_finished = true;
        Ok(())
    }
}

impl Decoder for ResponsesDecoder {
    fn read(&mut self, event: &Value) -> Result<(), Value> {
        let delta = event["delta"].as_str().unwrap_or_default();
        self.written_bytes += delta.len();
        match event["type"].as_str().unwrap_or_default() {
            "response.output_text.delta" | "response.refusal.delta" => {
                self.reply.message.text.push_str(delta)
            }
            "response.output_item.done" => self.items.push(event["item"].clone()),
            "response.completed" | "response.incomplete" | "response.failed" => {
                self.finish(&event["response"])?
            }
            "" if event["object"] == "response" => self.finish(event)?,
            kind if kind == "error" || !event["error"].is_null() => return Err(event.clone()),
            _ => {}
        }
        Ok(())
    }

    fn is_finished(&self) -> bool {
        self.is_finished
    }

    fn text(&self) -> &str {
        &self.reply.message.text
    }

    fn written_bytes(&self) -> usize {
        self.written_bytes
    }

    fn into_reply(self: Box<Self>) -> Reply {
        let Self {
            mut reply, items, ..
        } = *self;
        let was_streamed = !reply.message.text.is_empty();
        for item in items {
            let field = |name: &str| item[name].as_str().unwrap_or_default().to_owned();
            match item["type"].as_str() {
                Some("function_call") => {
                    let call = ToolCall {
                        id: field("call_id"),
                        name: field("name"),
                        arguments: field("arguments"),
                    };
                    reply.message.calls.push(call);
                }
                // Without its content, an item is a reference to something that was not stored.
                Some("reasoning") if non_empty(&item["encrypted_content"]).is_some() => {
                    reply.message.reasoning.push(item)
                }
                Some("message") if !was_streamed => {
                    let parts = item["content"].as_array().into_iter().flatten();
                    reply.message.text.extend(
                        parts.filter_map(|part| part["text"].as_str().or(part["refusal"].as_str())),
                    );
                }
                _ => {}
            }
        }
        reply
    }
}
