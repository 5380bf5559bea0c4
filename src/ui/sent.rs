//! The page that shows what a turn sent to the model, read back from the very bytes that left.

use leptos::prelude::*;
use serde_json::Value;

use super::document::{BackLink, Document};
use crate::render::Translator;

/// The fields in which a message of either wire format can have text.
const TEXT_FIELDS: [&str; 3] = ["content", "output", "arguments"];

#[component]
pub fn SentPage(t: Translator, conversation_id: String, bodies: Vec<String>) -> impl IntoView {
    let mut requests = Vec::new();
    let mut previous_messages = Vec::new();
    for (index, body) in bodies.into_iter().enumerate() {
        let messages = messages_in(&body);
        // A request usually begins with all of the one before it, which is not shown twice.
        let repeated = if messages.starts_with(&previous_messages) {
            previous_messages.len()
        } else {
            0
        };
        requests.push(view! {
            <h2>{t.count("sent-request", index + 1)}</h2>
            {(repeated > 0).then(|| view! { <p>{t.count("sent-repeated", repeated)}</p> })}
            {messages[repeated..].iter().map(message_view).collect_view()}
            <details>
                <summary class="hint">{t.get("sent-raw")}</summary>
                <pre>{body}</pre>
            </details>
        });
        previous_messages = messages;
    }
    let back = BackLink::to_conversation(t, &conversation_id);
    view! { <Document t title=t.get("sent") back>{requests}</Document> }
}

/// The chat format calls the list `messages`, and the responses format calls it `input`.
fn messages_in(body: &str) -> Vec<Value> {
    let body: Value = serde_json::from_str(body).unwrap_or_default();
    let messages = body["messages"].as_array().or(body["input"].as_array());
    messages.cloned().unwrap_or_default()
}

fn message_view(message: &Value) -> AnyView {
    // In the responses format, a tool call and its output have a type and no role.
    let author = message["role"].as_str().or(message["type"].as_str());
    view! {
        <p class="hint" lang="en">{author.unwrap_or_default().to_owned()}</p>
        <pre>{message_text(message)}</pre>
    }
    .into_any()
}

fn message_text(message: &Value) -> String {
    let mut parts = Vec::from(TEXT_FIELDS.map(|field| &message[field]));
    if let Some(calls) = message["tool_calls"].as_array() {
        parts.extend(calls.iter().map(|call| &call["function"]["arguments"]));
    }
    let texts = parts.into_iter().filter_map(Value::as_str);
    let texts: Vec<_> = texts.filter(|text| !text.is_empty()).collect();
    texts.join("\n")
}
