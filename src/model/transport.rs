//! Gets a request to a provider, with retries, and says plainly why when it cannot.

use std::error::Error;
use std::time::{Duration, SystemTime};

use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{RequestBuilder, Response, StatusCode};
use secrecy::ExposeSecret;
use serde_json::Value;
use url::{Host, Url};

use super::endpoint::Endpoint;
use super::{OnSignal, Signal};
use crate::domain::text::{clip, one_line};
use crate::domain::{Failure, FailureKind};

const RETRIES: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// Someone is waiting for the answer; past this it is kinder to tell them.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const MAX_ERROR_BYTES: usize = 64 << 10;

/// A client for one server.
pub fn client_for(url: &Url) -> reqwest::ClientBuilder {
    let is_loopback = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    let client = reqwest::Client::builder()
        .user_agent(concat!("causette/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(10));
    match (is_loopback, url.scheme()) {
        // What is meant for this machine never goes through a proxy, and reading certificates would slow the start.
        (true, "http") => client.no_proxy().tls_certs_only([]),
        (true, _) => client.no_proxy(),
        (false, _) => client,
    }
}

/// An error with its causes, and without the address, which may hold a secret.
pub fn describe(error: reqwest::Error) -> String {
    let error = error.without_url();
    let root = std::iter::successors(Some(&error as &dyn Error), |&error| error.source()).last();
    root.map_or_else(|| error.to_string(), ToString::to_string)
}

pub struct Transport {
    pub endpoint: Endpoint,
    http: reqwest::Client,
}

impl Transport {
    pub fn new(endpoint: Endpoint) -> reqwest::Result<Self> {
        // A redirection would carry the key and the data to a host that nobody chose.
        let http = client_for(&endpoint.url).redirect(reqwest::redirect::Policy::none());
        Ok(Self {
            http: http.read_timeout(endpoint.stall_timeout).build()?,
            endpoint,
        })
    }

    pub fn request(&self, body: &str, cache_key: &str) -> RequestBuilder {
        let Endpoint {
            url, key, preset, ..
        } = &self.endpoint;
        let mut request = self
            .http
            .post(url.clone())
            .header(CONTENT_TYPE, "application/json")
            .body(body.to_owned());
        if let Some(name) = preset.cache_key_header {
            request = request.header(name, cache_key);
        }
        match (
            key.as_ref().map(ExposeSecret::expose_secret),
            preset.key_header,
        ) {
            (Some(key), None) => request.bearer_auth(key),
            (Some(key), Some(name)) => {
                HeaderValue::from_str(key)
                    .into_iter()
                    .fold(request, |request, mut value| {
                        value.set_sensitive(true);
                        request.header(name, value)
                    })
            }
            (None, _) => request,
        }
    }

    /// Returns once the provider has accepted the request.
    pub async fn send(
        &self,
        body: &str,
        cache_key: &str,
        on_signal: OnSignal<'_>,
    ) -> Result<Response, Failure> {
        let mut retries = 0;
        loop {
            let backoff = (FIRST_BACKOFF * 2_u32.pow(retries)).mul_f64(1.0 - fastrand::f64() / 4.0);
            let (failure, wait) = match self.request(body, cache_key).send().await {
                Ok(response) if response.status().is_success() => return Ok(response),
                Ok(response) => {
                    let (status, headers) = (response.status(), response.headers().clone());
                    let failure = self.rejection(Some(status), &error_body(response).await);
                    let is_passing =
                        failure.kind != FailureKind::WrongKey && should_retry(status, &headers);
                    (
                        failure,
                        is_passing.then(|| requested_wait(&headers).unwrap_or(backoff)),
                    )
                }
                Err(error) => {
                    let is_stall = error.is_timeout() && !error.is_connect();
                    (self.broken(error), (!is_stall).then_some(backoff))
                }
            };
            match wait {
                Some(wait) if retries < RETRIES && wait <= LONGEST_WAIT => {
                    tokio::time::sleep(wait).await
                }
                _ => return Err(failure),
            }
            retries += 1;
            on_signal(Signal::Retrying);
        }
    }

    /// The connection could not be made, went silent or was cut.
    pub fn broken(&self, error: reqwest::Error) -> Failure {
        if error.is_timeout() && !error.is_connect() {
            let seconds = self.endpoint.stall_timeout.as_secs_f64();
            return self.failure(
                FailureKind::ProviderTimeout,
                &format!("sent nothing for {seconds} s (--stall-timeout)"),
            );
        }
        let what = if error.is_connect() {
            "cannot be reached"
        } else {
            "closed the connection"
        };
        self.failure(
            FailureKind::ProviderDown,
            &format!("{what}: {}", describe(error)),
        )
    }

    /// The provider said no, with a status or inside a stream.
    pub fn rejection(&self, status: Option<StatusCode>, body: &Value) -> Failure {
        let kind = classify(status, body);
        let remedy = match kind {
            FailureKind::WrongKey => format!(" Check {}.", self.endpoint.key_variable),
            FailureKind::ContextOverflow => " Set --context-tokens to the model's window.".into(),
            FailureKind::RequestRejected
                if status.is_some_and(|status| status == 404 || status.is_redirection()) =>
            {
                " Check --model and --base-url.".into()
            }
            _ => String::new(),
        };
        let heading = status.map_or("reported an error".into(), |status| {
            format!("answered {status}")
        });
        // A complaint about a key often quotes part of it.
        let message = error_message(body)
            .filter(|_| kind != FailureKind::WrongKey)
            .map(|message| {
                let key = self.endpoint.key.as_ref().map(ExposeSecret::expose_secret);
                let message =
                    key.map_or_else(|| message.to_owned(), |key| message.replace(key, "[key]"));
                format!(": {}", clip(one_line(&message).trim_end_matches('.'), 400))
            });
        let failure = self.failure(kind, &(heading + &message.unwrap_or_default()));
        Failure {
            detail: failure.detail + &remedy,
            ..failure
        }
    }

    pub fn failure(&self, kind: FailureKind, what_it_did: &str) -> Failure {
        let profile = &self.endpoint.profile;
        Failure::new(
            kind,
            format!("{}:{} {what_it_did}.", profile.host, profile.port),
        )
    }
}

async fn error_body(mut response: Response) -> Value {
    let mut bytes = Vec::new();
    while let (true, Ok(Some(chunk))) = (bytes.len() < MAX_ERROR_BYTES, response.chunk().await) {
        bytes.extend_from_slice(&chunk);
    }
    serde_json::from_slice(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into())
}

/// OpenAI nests the message, xAI and Ollama send a string, Mistral and vLLM put it at the top.
fn error_message(body: &Value) -> Option<&str> {
    let places = [
        &body["error"]["message"],
        &body["error"],
        &body["message"],
        &body["detail"],
        body,
    ];
    // A proxy's error page says no more than its status.
    places
        .into_iter()
        .find_map(Value::as_str)
        .filter(|message| !message.is_empty() && !message.starts_with('<'))
}

fn classify(status: Option<StatusCode>, body: &Value) -> FailureKind {
    let text = body.to_string().to_lowercase().replace('_', " ");
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    match status.map(|status| status.as_u16()) {
        Some(401) => FailureKind::WrongKey,
        // xAI answers a wrong key with 400.
        Some(400 | 403) if mentions(&["api key"]) => FailureKind::WrongKey,
        Some(429) => FailureKind::ProviderBusy,
        _ if mentions(&["content filter", "content management policy"]) => {
            FailureKind::ContentFiltered
        }
        _ if mentions(&[
            "context length",
            "context size",
            "context window",
            "prompt length",
            "prompt is too long",
        ]) =>
        {
            FailureKind::ContextOverflow
        }
        None if mentions(&["rate limit"]) => FailureKind::ProviderBusy,
        None | Some(408 | 409 | 500..) => FailureKind::ProviderDown,
        Some(_) => FailureKind::RequestRejected,
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn should_retry(status: StatusCode, headers: &HeaderMap) -> bool {
    let advice = header(headers, "x-should-retry").and_then(|advice| advice.parse().ok());
    advice.unwrap_or(matches!(status.as_u16(), 408 | 409 | 429 | 500..))
}

fn requested_wait(headers: &HeaderMap) -> Option<Duration> {
    let number = |name, per_second: f64| {
        Duration::try_from_secs_f64(header(headers, name)?.parse::<f64>().ok()? / per_second).ok()
    };
    let date = || {
        httpdate::parse_http_date(header(headers, "retry-after")?)
            .ok()?
            .duration_since(SystemTime::now())
            .ok()
    };
    number("retry-after-ms", 1000.0)
        .or_else(|| number("retry-after", 1.0))
        .or_else(date)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(pairs: &[(&'static str, &str)]) -> Option<Duration> {
        requested_wait(
            &pairs
                .iter()
                .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
                .collect(),
        )
    }

    #[test]
    fn the_wait_is_read_in_each_of_its_forms() {
        assert_eq!(wait(&[("retry-after", "3")]), Some(Duration::from_secs(3)));
        assert_eq!(
            wait(&[("retry-after", "3"), ("retry-after-ms", "250")]),
            Some(Duration::from_millis(250))
        );
        assert!(
            wait(&[("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")])
                .is_some_and(|wait| wait > LONGEST_WAIT)
        );
        for nonsense in ["-1", "NaN", "1e999", "soon"] {
            assert_eq!(wait(&[("retry-after", nonsense)]), None);
        }
    }
}
