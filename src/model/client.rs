//! A model behind an OpenAI-style HTTP API, in either wire format.

use std::sync::Arc;

use async_trait::async_trait;
use eventsource_stream::{EventStreamError, Eventsource};
use futures::{StreamExt, TryStreamExt, future};
use reqwest::Response;
use serde_json::Value;

use super::endpoint::Endpoint;
use super::text_tools::TextTools;
use super::transport::{Transport, describe};
use super::wire::{self, Decoder};
use super::{Finish, Model, OnSignal, Profile, Reply, Request, Signal, thoughts};
use crate::config::{SettingsError, ToolCalls};
use crate::domain::{Failure, FailureKind};

// For a server that ignores the token limit. Both are well above what a token really takes.
const TEXT_BYTES_PER_TOKEN: usize = 12;
const WIRE_BYTES_PER_TOKEN: usize = 2048;

pub fn connect(endpoint: Endpoint) -> Result<Arc<dyn Model>, SettingsError> {
    let transport = Transport::new(endpoint).map_err(|error| {
        SettingsError(format!(
            "cannot set up HTTPS ({}): install ca-certificates",
            describe(error)
        ))
    })?;
    let client = Client { transport };
    Ok(match client.profile().tool_calls {
        ToolCalls::Native => Arc::new(client),
        ToolCalls::Text => Arc::new(TextTools(client)),
    })
}

struct Client {
    transport: Transport,
}

#[async_trait]
impl Model for Client {
    fn profile(&self) -> &Profile {
        &self.transport.endpoint.profile
    }

    async fn reply(
        &self,
        request: &Request<'_>,
        on_signal: OnSignal<'_>,
    ) -> Result<Reply, Failure> {
        let endpoint = &self.transport.endpoint;
        let call = async {
            let body = wire::body(endpoint, request).to_string();
            on_signal(Signal::Sending(&body));
            let response = self
                .transport
                .send(&body, request.cache_key, on_signal)
                .await?;
            self.read(response, on_signal).await
        };
        let mut reply = tokio::time::timeout(endpoint.timeout, call)
            .await
            .unwrap_or_else(|_| {
                let what = format!(
                    "did not finish within {} s (--model-timeout)",
                    endpoint.timeout.as_secs_f64()
                );
                Err(self.transport.failure(FailureKind::ProviderTimeout, &what))
            })?;

        reply.message.text = thoughts::without_thoughts(&reply.message.text)
            .trim()
            .into();
        if reply.finish != Finish::Complete {
            // Arguments that were cut short can still be valid, and mean something else.
            reply.message.calls.clear();
        }
        if let Some(usage) = &mut reply.usage {
            usage.cost_usd = usage
                .cost_usd
                .or(endpoint.price.map(|price| price.of(*usage)));
        }
        Ok(reply)
    }
}

impl Client {
    async fn read(&self, response: Response, on_signal: OnSignal<'_>) -> Result<Reply, Failure> {
        let transport = &self.transport;
        let max_tokens = self.profile().max_output_tokens;
        let mut decoder = wire::decoder(&transport.endpoint);
        let mut payloads = payloads(response, (1 << 20) + max_tokens * WIRE_BYTES_PER_TOKEN);
        let mut is_first = true;
        while let Some(payload) = payloads.next().await {
            let payload = payload.map_err(|error| match error {
                EventStreamError::Transport(error) => transport.broken(error),
                _ => self.not_understood(),
            })?;
            if std::mem::take(&mut is_first) {
                on_signal(Signal::FirstChunk);
            }
            match payload.trim() {
                "" => continue,
                "[DONE]" => {
                    decoder.close();
                    break;
                }
                json => self.decode(&mut *decoder, json)?,
            }
            if decoder.written_bytes() > max_tokens * TEXT_BYTES_PER_TOKEN + 4096 {
                return Ok(Reply {
                    finish: Finish::Length,
                    ..decoder.into_reply()
                });
            }
            on_signal(Signal::Draft(&thoughts::showable_draft(decoder.text())));
        }
        match (decoder.is_finished(), is_first) {
            (true, _) => Ok(decoder.into_reply()),
            (false, true) => Err(self.not_understood()),
            (false, false) => {
                Err(transport.failure(FailureKind::ProviderDown, "ended its reply in the middle"))
            }
        }
    }

    fn decode(&self, decoder: &mut dyn Decoder, json: &str) -> Result<(), Failure> {
        let event: Value = serde_json::from_str(json).map_err(|_| self.not_understood())?;
        decoder
            .read(&event)
            .map_err(|error| self.transport.rejection(None, &error))
    }

    fn not_understood(&self) -> Failure {
        self.transport.failure(
            FailureKind::ProviderDown,
            "sent no reply that could be read. Check --base-url",
        )
    }
}

type Payload = Result<String, EventStreamError<reqwest::Error>>;

/// The data of each server-sent event, or the whole body from a server that does not stream.
fn payloads(response: Response, max_bytes: usize) -> futures::stream::BoxStream<'static, Payload> {
    let content_type = response.headers().get(reqwest::header::CONTENT_TYPE);
    let is_whole =
        content_type.is_some_and(|kind| kind.as_bytes().starts_with(b"application/json"));
    let mut received = 0;
    let bytes = response.bytes_stream().try_take_while(move |chunk| {
        received += chunk.len();
        future::ok(received <= max_bytes)
    });
    if is_whole {
        let body = bytes.map_ok(Vec::from).try_concat();
        let text =
            futures::stream::once(body).map_ok(|body| String::from_utf8_lossy(&body).into_owned());
        text.map_err(EventStreamError::Transport).boxed()
    } else {
        bytes.eventsource().map_ok(|event| event.data).boxed()
    }
}
