//! Explains why a call to a model failed, and what to do about it.

use reqwest::StatusCode;
use secrecy::ExposeSecret;
use serde_json::Value;

use super::endpoint::Endpoint;
use super::http::{is_stall, root_cause};
use super::retry::is_transient;
use crate::domain::text::{clip, one_line};
use crate::domain::{Failure, FailureKind};

/// The longest quotation of a provider's error message.
const MAX_QUOTE_BYTES: usize = 400;

// Providers share no error codes, so errors are recognised by their wording.
const KEY_PHRASES: &[&str] = &["api key"];
const RATE_LIMIT_PHRASES: &[&str] = &["rate limit"];
const CONTENT_FILTER_PHRASES: &[&str] = &["content filter", "content management policy"];
/// Ollama passes on the error of whichever parser the model's template calls for.
const MALFORMED_CALL_PHRASES: &[&str] = &[
    "parsing tool call",
    "parse tool call",
    "tool call parsing",
    "xml syntax error",
    "expected element type",
];
const OVERFLOW_PHRASES: &[&str] = &[
    "context length",
    "context size",
    "context window",
    "prompt length",
    "prompt is too long",
];

pub fn timed_out(endpoint: &Endpoint) -> Failure {
    let seconds = endpoint.timeout.as_secs_f64();
    let problem = format!("did not finish within {seconds} s (--model-timeout)");
    failure(endpoint, FailureKind::ProviderTimeout, &problem)
}

pub fn unreadable_reply(endpoint: &Endpoint) -> Failure {
    let problem = "sent no reply that could be read. Check --base-url";
    failure(endpoint, FailureKind::ProviderDown, problem)
}

pub fn unfinished_reply(endpoint: &Endpoint) -> Failure {
    let problem = "ended its reply in the middle";
    failure(endpoint, FailureKind::ProviderDown, problem)
}

/// The connection could not be made, went silent or was cut.
pub fn connection_failed(endpoint: &Endpoint, error: reqwest::Error) -> Failure {
    if is_stall(&error) {
        let seconds = endpoint.stall_timeout.as_secs_f64();
        let problem = format!("sent nothing for {seconds} s (--stall-timeout)");
        return failure(endpoint, FailureKind::ProviderTimeout, &problem);
    }
    let problem = if error.is_connect() {
        format!(
            "cannot be reached: {}. Check the address and the network, and that it is running",
            root_cause(error)
        )
    } else {
        format!("closed the connection: {}", root_cause(error))
    };
    failure(endpoint, FailureKind::ProviderDown, &problem)
}

/// The provider sent an error. There is no `status` when the error came inside a stream.
pub fn rejected(endpoint: &Endpoint, status: Option<StatusCode>, body: &Value) -> Failure {
    let kind = classify(status, body);
    let mut problem = match status {
        Some(status) => format!("answered {status}"),
        None => "reported an error".to_owned(),
    };
    // A complaint about a key is not quoted, because it often holds part of the key.
    if kind != FailureKind::WrongKey
        && let Some(message) = error_message(body)
    {
        problem = format!("{problem}: {}", quote(endpoint, &message));
    }

    let mut failure = failure(endpoint, kind, &problem);
    if let Some(remedy) = remedy(endpoint, kind, status) {
        failure.detail = format!("{} {remedy}", failure.detail);
    }
    failure
}

/// Whether the fault is in a tool call that the model wrote, and not in the request or the server.
pub fn is_malformed_call(body: &Value) -> bool {
    let message = error_message(body).unwrap_or_default().to_lowercase();
    MALFORMED_CALL_PHRASES
        .iter()
        .any(|phrase| message.contains(phrase))
}

/// Adds the names that `--model` could take.
pub fn naming_models(mut failure: Failure, models: &[String]) -> Failure {
    let names = one_line(&models.join(", "));
    failure.detail += &format!(
        " The server has several models: {}.",
        clip(&names, MAX_QUOTE_BYTES)
    );
    failure
}

/// `problem` completes a sentence whose subject is the server.
fn failure(endpoint: &Endpoint, kind: FailureKind, problem: &str) -> Failure {
    let profile = &endpoint.profile;
    let detail = format!("{}:{} {problem}.", profile.host, profile.port);
    Failure::new(kind, detail)
}

fn classify(status: Option<StatusCode>, body: &Value) -> FailureKind {
    let text = body.to_string().to_lowercase().replace('_', " ");
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    match status {
        Some(StatusCode::UNAUTHORIZED) => FailureKind::WrongKey,
        // xAI answers a wrong key with 400.
        Some(StatusCode::BAD_REQUEST | StatusCode::FORBIDDEN) if mentions(KEY_PHRASES) => {
            FailureKind::WrongKey
        }
        Some(StatusCode::TOO_MANY_REQUESTS) => FailureKind::ProviderBusy,
        _ if mentions(CONTENT_FILTER_PHRASES) => FailureKind::ContentFiltered,
        _ if mentions(OVERFLOW_PHRASES) => FailureKind::ContextOverflow,
        Some(status) if is_transient(status) => FailureKind::ProviderDown,
        Some(_) => FailureKind::RequestRejected,
        None if mentions(RATE_LIMIT_PHRASES) => FailureKind::ProviderBusy,
        None => FailureKind::ProviderDown,
    }
}

fn error_message(body: &Value) -> Option<String> {
    // Gemini puts its error in an array.
    let body = body.get(0).unwrap_or(body);
    // OpenAI nests the message, xAI and Ollama send a string, and Mistral and vLLM put it at the top.
    let places = [
        &body["error"]["message"],
        &body["error"],
        &body["message"],
        &body["detail"],
        body,
    ];
    let Some(message) = places.into_iter().find_map(Value::as_str) else {
        // Servers that are written with FastAPI list the fields at fault.
        let lists = [&body["message"]["detail"], &body["detail"]];
        return lists
            .into_iter()
            .find(|list| list.is_array())
            .map(Value::to_string);
    };
    // A proxy's HTML error page says no more than its status.
    if message.is_empty() || message.starts_with('<') {
        return None;
    }
    Some(message.into())
}

/// The provider's message on one short line, without the key.
fn quote(endpoint: &Endpoint, message: &str) -> String {
    let redacted = match &endpoint.key {
        Some(key) => message.replace(key.secret.expose_secret(), "[key]"),
        None => message.to_owned(),
    };
    let line = one_line(&redacted);
    clip(line.trim_end_matches('.'), MAX_QUOTE_BYTES).into_owned()
}

fn remedy(endpoint: &Endpoint, kind: FailureKind, status: Option<StatusCode>) -> Option<String> {
    match kind {
        FailureKind::WrongKey => Some(format!("Check {}.", endpoint.key_variable())),
        FailureKind::ContextOverflow => Some("Set --context-tokens to the model's window.".into()),
        FailureKind::RequestRejected if status.is_some_and(suggests_wrong_address) => {
            Some("Check --model and --base-url.".into())
        }
        _ => None,
    }
}

fn suggests_wrong_address(status: StatusCode) -> bool {
    status == StatusCode::NOT_FOUND || status.is_redirection()
}
