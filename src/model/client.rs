//! A model behind an OpenAI-style HTTP API, in either wire format.

use std::sync::Arc;

use async_trait::async_trait;
use eventsource_stream::{EventStreamError, Eventsource};
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt, future};
use parking_lot::Mutex;
use reqwest::Response;
use reqwest::header::CONTENT_TYPE;
use serde_json::Value;
use tokio::time::timeout;

use super::adjustments::Adjustment;
use super::endpoint::Endpoint;
use super::http::root_cause;
use super::model_list::ModelList;
use super::thoughts::{showable_draft, without_thoughts};
use super::transport::{FailedAttempt, Transport};
use super::wire;
use super::{Finish, Model, OnSignal, Profile, Reply, Request, Signal, failures};
use crate::config::SettingsError;
use crate::domain::{Failure, FailureKind};

/// The last event of a chat completions stream.
const END_OF_STREAM: &str = "[DONE]";

pub fn connect(endpoint: Endpoint) -> Result<Arc<dyn Model>, SettingsError> {
    let transport = Transport::new(endpoint).map_err(|error| {
        let cause = root_cause(error);
        SettingsError(format!(
            "cannot set up HTTPS ({cause}): install ca-certificates"
        ))
    })?;
    Ok(Arc::new(Client {
        transport,
        models: ModelList::default(),
        adjustments: Mutex::default(),
    }))
}

struct Client {
    transport: Transport,
    models: ModelList,
    /// Those that this server has been found to need.
    adjustments: Mutex<Vec<Adjustment>>,
}

#[async_trait]
impl Model for Client {
    fn profile(&self) -> &Profile {
        &self.endpoint().profile
    }

    async fn reply(
        &self,
        request: &Request<'_>,
        on_signal: OnSignal<'_>,
    ) -> Result<Reply, Failure> {
        let endpoint = self.endpoint();
        let mut reply = match timeout(endpoint.timeout, self.call(request, on_signal)).await {
            Ok(outcome) => outcome?,
            Err(_elapsed) => return Err(failures::timed_out(endpoint)),
        };

        reply.message.text = without_thoughts(&reply.message.text).trim().into();
        if reply.finish != Finish::Complete {
            // Arguments that were cut short can still be valid, and mean something else.
            reply.message.calls.clear();
        }
        if let Some(usage) = &mut reply.usage
            && usage.cost_usd.is_none()
        {
            usage.cost_usd = endpoint.price.map(|price| price.cost_of(*usage));
        }
        Ok(reply)
    }
}

impl Client {
    fn endpoint(&self) -> &Endpoint {
        &self.transport.endpoint
    }

    async fn call(&self, request: &Request<'_>, on_signal: OnSignal<'_>) -> Result<Reply, Failure> {
        let mut body = wire::request_body(self.endpoint(), request);
        let models = self.models.names(&self.transport).await;
        if let [only] = &models[..] {
            body["model"] = only.as_str().into();
        }
        let attempt = match self.send(body, request.cache_key, on_signal).await {
            Ok(response) => return self.read_reply(response, on_signal).await,
            Err(attempt) => attempt,
        };
        if failures::is_malformed_call(&attempt.error) {
            return Ok(malformed_call());
        }
        self.models.forget();
        if attempt.failure.kind == FailureKind::RequestRejected && models.len() > 1 {
            return Err(failures::naming_models(attempt.failure, &models));
        }
        Err(attempt.failure)
    }

    /// Sends the request again without each optional part that the server refuses.
    async fn send(
        &self,
        mut body: Value,
        cache_key: &str,
        on_signal: OnSignal<'_>,
    ) -> Result<Response, FailedAttempt> {
        for adjustment in self.adjustments.lock().iter() {
            adjustment.make(&mut body);
        }
        let mut tried = Vec::new();
        loop {
            let text = body.to_string();
            on_signal(Signal::Sending(&text));
            let attempt = match self.transport.send(&text, cache_key, on_signal).await {
                Ok(response) => {
                    self.remember(tried);
                    return Ok(response);
                }
                Err(attempt) => attempt,
            };
            if attempt.failure.kind != FailureKind::RequestRejected {
                return Err(attempt);
            }
            let error = attempt.error.to_string();
            let Some(adjustment) = Adjustment::make_for(&error, self.endpoint(), &mut body) else {
                return Err(attempt);
            };
            tried.push(adjustment);
            on_signal(Signal::Retrying);
        }
    }

    /// Only what has worked is remembered, since an error may name a field by chance.
    fn remember(&self, adjustments: Vec<Adjustment>) {
        let mut known = self.adjustments.lock();
        for adjustment in adjustments {
            if !known.contains(&adjustment) {
                tracing::info!("The model's server needs its requests adjusted: {adjustment:?}.");
                known.push(adjustment);
            }
        }
    }

    async fn read_reply(
        &self,
        response: Response,
        on_signal: OnSignal<'_>,
    ) -> Result<Reply, Failure> {
        let endpoint = self.endpoint();
        let limits = ReplyLimits::for_tokens(endpoint.profile.max_output_tokens);
        let mut decoder = wire::decoder(endpoint);
        let mut events = events(response, limits.received_bytes);
        let mut has_started = false;

        while let Some(event) = events.next().await {
            let event = event.map_err(|error| self.stream_failure(error))?;
            if !has_started {
                has_started = true;
                on_signal(Signal::FirstChunk);
            }
            match event.trim() {
                "" => continue,
                END_OF_STREAM => {
                    decoder.end_stream();
                    break;
                }
                json => {
                    let event = serde_json::from_str(json)
                        .map_err(|_| failures::unreadable_reply(endpoint))?;
                    match decoder.read(&event) {
                        Ok(()) => {}
                        Err(error) if failures::is_malformed_call(&error) => {
                            return Ok(malformed_call());
                        }
                        Err(error) => return Err(failures::rejected(endpoint, None, &error)),
                    }
                }
            }
            if decoder.written_bytes() > limits.written_bytes {
                let mut reply = decoder.into_reply();
                reply.finish = Finish::Length;
                return Ok(reply);
            }
            on_signal(Signal::Draft(&showable_draft(decoder.text())));
        }

        if decoder.is_finished() {
            Ok(decoder.into_reply())
        } else if has_started && endpoint.provider.chat.cuts_stream_at_malformed_call {
            Ok(malformed_call())
        } else if has_started {
            Err(failures::unfinished_reply(endpoint))
        } else {
            Err(failures::unreadable_reply(endpoint))
        }
    }

    fn stream_failure(&self, error: StreamError) -> Failure {
        match error {
            StreamError::Transport(error) => failures::connection_failed(self.endpoint(), error),
            _ => failures::unreadable_reply(self.endpoint()),
        }
    }
}

fn malformed_call() -> Reply {
    Reply {
        finish: Finish::MalformedCall,
        ..Reply::default()
    }
}

/// Where to stop reading from a server that ignores the token limit.
struct ReplyLimits {
    /// What the model writes: text, reasoning and arguments.
    written_bytes: usize,
    /// The body of the response, which wraps each token in JSON.
    received_bytes: usize,
}

impl ReplyLimits {
    // Both rates are well above what a token really takes.
    const WRITTEN_BYTES_PER_TOKEN: usize = 12;
    const RECEIVED_BYTES_PER_TOKEN: usize = 2048;
    const WRITTEN_MARGIN: usize = 4096;
    const RECEIVED_MARGIN: usize = 1024 * 1024;

    fn for_tokens(tokens: usize) -> Self {
        Self {
            written_bytes: tokens * Self::WRITTEN_BYTES_PER_TOKEN + Self::WRITTEN_MARGIN,
            received_bytes: tokens * Self::RECEIVED_BYTES_PER_TOKEN + Self::RECEIVED_MARGIN,
        }
    }
}

type StreamError = EventStreamError<reqwest::Error>;

/// The data of each server-sent event. From a server that does not stream, the whole body is the only event.
fn events(response: Response, max_bytes: usize) -> BoxStream<'static, Result<String, StreamError>> {
    let is_streamed = !is_json(&response);
    let mut received_bytes = 0;
    let chunks = response.bytes_stream().try_take_while(move |chunk| {
        received_bytes += chunk.len();
        future::ok(received_bytes <= max_bytes)
    });
    if is_streamed {
        return chunks.eventsource().map_ok(|event| event.data).boxed();
    }
    let whole_body = chunks.map_ok(Vec::from).try_concat();
    stream::once(whole_body)
        .map_ok(|body| String::from_utf8_lossy(&body).into_owned())
        .map_err(StreamError::Transport)
        .boxed()
}

fn is_json(response: &Response) -> bool {
    let content_type = response.headers().get(CONTENT_TYPE);
    content_type.is_some_and(|value| value.as_bytes().starts_with(b"application/json"))
}
