//! Reads a reply from the Responses API.

use serde_json::{Value, json};

use super::{Decoder, FINAL_ANSWER, UsageFields, elements, non_empty_text, read_usage};
use crate::model::{Finish, Reply, ToolCall};

const USAGE_FIELDS: UsageFields = UsageFields {
    input: "input_tokens",
    input_details: "input_tokens_details",
    output: "output_tokens",
};

#[derive(Default)]
pub struct ResponsesDecoder {
    /// The reply so far, without its reasoning and its calls.
    reply: Reply,
    /// The output items that the stream has completed.
    items: Vec<Value>,
    written_bytes: usize,
    is_finished: bool,
}

impl ResponsesDecoder {
    fn read_final_response(&mut self, response: &Value) -> Result<(), Value> {
        if !response["error"].is_null() || response["status"] == "failed" {
            return Err(json!({"error": response["error"]}));
        }
        self.reply.finish = finish_reason(response);
        self.reply.usage = read_usage(&response["usage"], &USAGE_FIELDS);
        self.reply.id = non_empty_text(&response["id"]).map(String::from);
        self.reply.model = non_empty_text(&response["model"]).map(String::from);

        let output = elements(&response["output"]);
        if !output.is_empty() {
            self.items = output.to_vec();
        }
        self.is_finished = true;
        Ok(())
    }
}

impl Decoder for ResponsesDecoder {
    fn read(&mut self, event: &Value) -> Result<(), Value> {
        let delta = text_field(event, "delta");
        self.written_bytes += delta.len();
        match text_field(event, "type") {
            "response.output_text.delta" | "response.refusal.delta" => {
                self.reply.message.text.push_str(delta);
            }
            "response.output_item.done" => self.items.push(event["item"].clone()),
            "response.completed" | "response.incomplete" | "response.failed" => {
                self.read_final_response(&event["response"])?;
            }
            // A server that does not stream sends the response alone, with no event around it.
            "" if event["object"] == "response" => self.read_final_response(event)?,
            "error" => return Err(event.clone()),
            _ if !event["error"].is_null() => return Err(event.clone()),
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
        let mut reply = self.reply;
        let message = &mut reply.message;
        let is_final = |item: &Value| item["phase"] == FINAL_ANSWER;
        // A commentary may come before the answer, and even repeat it.
        let has_final_answer = self.items.iter().any(is_final);
        if has_final_answer {
            message.text.clear();
        }
        let text_was_streamed = !message.text.is_empty();
        for mut item in self.items {
            match text_field(&item, "type") {
                "function_call" => message.calls.push(tool_call(&item)),
                // Without its content, the item would refer to something that the provider did not store.
                "reasoning" if non_empty_text(&item["encrypted_content"]).is_some() => {
                    // It belongs to replies only, and a request that has it is refused.
                    if let Some(fields) = item.as_object_mut() {
                        fields.shift_remove("status");
                    }
                    message.reasoning.push(item);
                }
                "message" if is_final(&item) || !has_final_answer => {
                    message.phase = non_empty_text(&item["phase"]).map(String::from);
                    if !text_was_streamed {
                        message.text.push_str(&message_text(&item));
                    }
                }
                _ => {}
            }
        }
        reply
    }
}

fn finish_reason(response: &Value) -> Finish {
    match non_empty_text(&response["incomplete_details"]["reason"]) {
        Some("content_filter") => Finish::Filtered,
        Some(_) => Finish::Length,
        None if response["status"] == "incomplete" => Finish::Length,
        None => Finish::Complete,
    }
}

fn tool_call(item: &Value) -> ToolCall {
    ToolCall {
        id: text_field(item, "call_id").into(),
        name: text_field(item, "name").into(),
        arguments: text_field(item, "arguments").into(),
        extra_content: None,
    }
}

fn message_text(item: &Value) -> String {
    elements(&item["content"])
        .iter()
        .filter_map(|part| part["text"].as_str().or(part["refusal"].as_str()))
        .collect()
}

/// The text is empty if the field is missing or is not a string.
fn text_field<'a>(object: &'a Value, name: &str) -> &'a str {
    object[name].as_str().unwrap_or_default()
}
