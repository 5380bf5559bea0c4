use leptos::prelude::*;
use serde_json::Value;

use super::page::Document;
use crate::render::Translator;

/// Each request of a turn, read back from the bytes that left.
#[component]
pub fn SentPage(t: Translator, conversation_id: String, bodies: Vec<String>) -> impl IntoView {
    let mut previous = Vec::new();
    let request = |(index, body): (usize, String)| {
        let messages = messages(&body);
        let repeated = if messages.starts_with(&previous) {
            previous.len()
        } else {
            0
        };
        let new: Vec<_> = messages[repeated..].iter().map(message).collect();
        previous = messages;
        view! {
            <h2>{t.count("sent-request", index + 1)}</h2>
            {(repeated > 0).then(|| view! { <p>{t.count("sent-repeated", repeated)}</p> })}
            {new}
            <details>
                <summary class="hint">{t.get("sent-raw")}</summary>
                <pre>{body}</pre>
            </details>
        }
    };
    let requests: Vec<_> = bodies.into_iter().enumerate().map(request).collect();
    view! { <Document t title=t.get("sent") back=(super::paths::conversation(&conversation_id), t.get("back"))>{requests}</Document> }
}

/// The two wire formats name the list differently.
fn messages(body: &str) -> Vec<Value> {
    let body: Value = serde_json::from_str(body).unwrap_or_default();
    body["messages"]
        .as_array()
        .or(body["input"].as_array())
        .cloned()
        .unwrap_or_default()
}

fn message(message: &Value) -> AnyView {
    let author = message["role"]
        .as_str()
        .or(message["type"].as_str())
        .unwrap_or_default()
        .to_owned();
    let calls = message["tool_calls"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|call| &call["function"]["arguments"]);
    let parts = ["content", "output", "arguments"]
        .into_iter()
        .map(|field| &message[field])
        .chain(calls);
    let text = parts
        .filter_map(Value::as_str)
        .filter(|text| !text.is_empty())
        .collect::<Vec<_>>()
        .join("\n");
    view! {
        <p class="hint" lang="en">{author}</p>
        <pre>{text}</pre>
    }
    .into_any()
}
