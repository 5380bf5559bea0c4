//! Sends a request to a provider, and sends it again after a transient failure.

use reqwest::header::{CONTENT_TYPE, HeaderValue};
use reqwest::redirect::Policy;
use reqwest::{RequestBuilder, Response};
use secrecy::ExposeSecret;
use serde_json::Value;
use url::Url;

use super::endpoint::Endpoint;
use super::http::{client_for, is_stall};
use super::retry::Retry;
use super::{OnSignal, Signal, failures};
use crate::domain::{Failure, FailureKind};

/// The rest of a longer error body is not read.
const MAX_ERROR_BYTES: usize = 64 * 1024;

pub struct Transport {
    pub endpoint: Endpoint,
    http: reqwest::Client,
}

pub struct FailedAttempt {
    pub failure: Failure,
    /// The body of the response, if there was one.
    pub error: Value,
    retry: Retry,
}

impl Transport {
    pub fn new(endpoint: Endpoint) -> reqwest::Result<Self> {
        let http = client_for(&endpoint.url)
            // A redirection would carry the key and the data to a host that nobody chose.
            .redirect(Policy::none())
            .read_timeout(endpoint.stall_timeout)
            .build()?;
        Ok(Self { endpoint, http })
    }

    /// Returns once the provider has accepted the request, before the body of its response is read.
    pub async fn send(
        &self,
        body: &str,
        cache_key: &str,
        on_signal: OnSignal<'_>,
    ) -> Result<Response, FailedAttempt> {
        let mut retries = 0;
        loop {
            let attempt = match self.request(body, cache_key).send().await {
                Ok(response) if response.status().is_success() => return Ok(response),
                Ok(response) => self.rejected(response).await,
                Err(error) => self.connection_failed(error),
            };
            let Some(wait) = attempt.retry.wait(retries) else {
                return Err(attempt);
            };
            tokio::time::sleep(wait).await;
            retries += 1;
            on_signal(Signal::Retrying);
        }
    }

    pub fn get(&self, url: Url) -> RequestBuilder {
        self.add_key(self.http.get(url))
    }

    fn request(&self, body: &str, cache_key: &str) -> RequestBuilder {
        let mut request = self
            .http
            .post(self.endpoint.url.clone())
            .header(CONTENT_TYPE, "application/json")
            .body(body.to_owned());
        if let Some(header) = self.endpoint.provider.cache_key_header {
            request = request.header(header, cache_key);
        }
        self.add_key(request)
    }

    fn add_key(&self, request: RequestBuilder) -> RequestBuilder {
        let Some(key) = &self.endpoint.key else {
            return request;
        };
        let key = key.secret.expose_secret();
        let Some(header) = self.endpoint.provider.key_header else {
            return request.bearer_auth(key);
        };
        // This does not fail, because a key with unusual characters is refused when it is read.
        let Ok(mut value) = HeaderValue::from_str(key) else {
            return request;
        };
        value.set_sensitive(true);
        request.header(header, value)
    }

    async fn rejected(&self, mut response: Response) -> FailedAttempt {
        let status = response.status();
        let body = read_error_body(&mut response).await;
        let failure = failures::rejected(&self.endpoint, Some(status), &body);
        // The same request would get the same call again.
        let retry = if failure.kind == FailureKind::WrongKey || failures::is_malformed_call(&body) {
            Retry::Never
        } else {
            Retry::for_response(status, response.headers())
        };
        FailedAttempt {
            failure,
            error: body,
            retry,
        }
    }

    fn connection_failed(&self, error: reqwest::Error) -> FailedAttempt {
        // After a stall, the person has already waited for the whole of `--stall-timeout`.
        let retry = if is_stall(&error) {
            Retry::Never
        } else {
            Retry::WithBackoff
        };
        let failure = failures::connection_failed(&self.endpoint, error);
        FailedAttempt {
            failure,
            error: Value::Null,
            retry,
        }
    }
}

/// A body that is not JSON is returned as a JSON string.
async fn read_error_body(response: &mut Response) -> Value {
    let mut bytes = Vec::new();
    while bytes.len() < MAX_ERROR_BYTES {
        let Ok(Some(chunk)) = response.chunk().await else {
            break;
        };
        bytes.extend_from_slice(&chunk);
    }
    serde_json::from_slice(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into())
}
