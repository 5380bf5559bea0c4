//! The requests of the Statement Execution API, with their token and retries.
//!
//! Every address is built here. None that a reply gives is followed, so the token goes to one host only.

use std::net::IpAddr;
use std::time::Duration;

use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use reqwest::{Method, StatusCode, Url};
use secrecy::ExposeSecret;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::sleep;

use super::errors;
use crate::domain::QueryError;
use crate::source::remote::ConnectError;
use crate::source::remote::address::Address;
use crate::source::remote::http::{self, backoff, is_busy, retry_after};
use crate::source::remote::tls::Mode;

const STATEMENTS_PATH: &str = "/api/2.0/sql/statements";
const REQUEST_TIME: Duration = Duration::from_secs(60);
/// These take about six seconds in all.
const RETRIES: u32 = 7;
const MAX_PAUSE: Duration = Duration::from_secs(10);
/// The limit on a result's bytes does not count the escapes of JSON.
const MAX_REPLY_BYTES: usize = 128 << 20;

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    endpoint: Url,
    pub public_name: String,
}

/// Whether a request that may have reached the server can be sent again.
#[derive(Clone, Copy, PartialEq)]
enum Repeat {
    Harmless,
    RunsTwice,
}

impl Client {
    pub fn new(address: &Address) -> Result<Self, ConnectError> {
        let tls_mode = tls_mode(address)?;
        let mut builder = http::client_builder(address, tls_mode)?
            .default_headers(authorization(address)?)
            .user_agent(concat!("causette/", env!("CARGO_PKG_VERSION")))
            .timeout(REQUEST_TIME);
        // A company's proxy only gets a tunnel to a workspace. It could read a request without TLS.
        if is_on_loopback(address) {
            builder = builder.no_proxy();
        }
        Ok(Self {
            http: builder.build().map_err(http::no_client)?,
            endpoint: http::endpoint(address, tls_mode, STATEMENTS_PATH)?,
            public_name: address.public_name(),
        })
    }

    pub async fn start<T: DeserializeOwned>(&self, request: &Value) -> Result<T, QueryError> {
        self.send(Method::POST, &[], Some(request), Repeat::RunsTwice)
            .await
    }

    pub async fn poll<T: DeserializeOwned>(&self, id: &str) -> Result<T, QueryError> {
        self.send(Method::GET, &[id], None, Repeat::Harmless).await
    }

    pub async fn chunk<T: DeserializeOwned>(&self, id: &str, index: u64) -> Result<T, QueryError> {
        let path = [id, "result", "chunks", &index.to_string()];
        self.send(Method::GET, &path, None, Repeat::Harmless).await
    }

    pub async fn cancel(&self, id: &str) {
        let _: Result<Value, _> = self
            .send(Method::POST, &[id, "cancel"], None, Repeat::Harmless)
            .await;
    }

    async fn send<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &[&str],
        body: Option<&Value>,
        repeat: Repeat,
    ) -> Result<T, QueryError> {
        let server = &self.public_name;
        let mut url = self.endpoint.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.extend(path);
        }
        let mut retries = 0;
        loop {
            let mut request = self.http.request(method.clone(), url.clone());
            if let Some(body) = body {
                request = request.json(body);
            }
            let may_repeat = |was_not_taken: bool| {
                retries < RETRIES && (was_not_taken || repeat == Repeat::Harmless)
            };
            let mut pause = backoff(retries);
            match request.send().await {
                Ok(response)
                    if is_passing_fault(&response)
                        && may_repeat(response.status() == StatusCode::TOO_MANY_REQUESTS) =>
                {
                    pause = retry_after(&response).unwrap_or(pause).min(MAX_PAUSE);
                }
                Ok(response) => {
                    let status = response.status();
                    match http::read_body(response, MAX_REPLY_BYTES).await {
                        Ok(body) => return parse(status, &body?, server),
                        Err(_) if may_repeat(false) => {}
                        Err(error) => return Err(errors::reply_lost(&error, server)),
                    }
                }
                // A wrong host or certificate will not mend itself, and a running statement is worth waiting for.
                Err(error) if error.is_connect() && repeat == Repeat::RunsTwice => {
                    return Err(http::unreachable(&error, server, "Databricks"));
                }
                Err(_) if may_repeat(false) => {}
                Err(error) => return Err(errors::reply_lost(&error, server)),
            }
            sleep(pause).await;
            retries += 1;
        }
    }
}

fn is_passing_fault(response: &reqwest::Response) -> bool {
    is_busy(response) || response.status() == StatusCode::INTERNAL_SERVER_ERROR
}

fn parse<T: DeserializeOwned>(
    status: StatusCode,
    body: &[u8],
    server: &str,
) -> Result<T, QueryError> {
    if status != StatusCode::OK {
        return Err(errors::bad_status(status, body, server));
    }
    serde_json::from_slice(body).map_err(|_| errors::not_databricks(server))
}

fn is_on_loopback(address: &Address) -> bool {
    let host = address.bare_host();
    host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

/// The token goes without TLS only to this machine, where a tunnel or a stand-in may listen.
fn tls_mode(address: &Address) -> Result<Mode, ConnectError> {
    let is_local = is_on_loopback(address);
    match Mode::of(address)? {
        None if is_local && !http::suggests_tls(address) => Ok(Mode::Disable),
        None => Ok(Mode::VerifyFull),
        Some(Mode::Disable) if is_local => Ok(Mode::Disable),
        Some(mode @ (Mode::VerifyCa | Mode::VerifyFull)) => Ok(mode),
        Some(_) => Err(ConnectError::new(
            "The token goes only to a server whose certificate is checked. Remove sslmode, or set it to verify-full.",
        )),
    }
}

fn authorization(address: &Address) -> Result<HeaderMap, ConnectError> {
    let Some(token) = &address.password else {
        return Err(ConnectError::new(
            "Databricks needs a token. Put one in DATABRICKS_TOKEN.",
        ));
    };
    let mut value = HeaderValue::from_str(&format!("Bearer {}", token.expose_secret().trim()))
        .map_err(|_| {
            ConnectError::new("DATABRICKS_TOKEN holds a control character. Copy the token again.")
        })?;
    value.set_sensitive(true);
    Ok(HeaderMap::from_iter([(AUTHORIZATION, value)]))
}
