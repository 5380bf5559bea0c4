//! The requests of Trino's HTTP protocol, with their credentials and retries.
//!
//! trino-rust-client is not used, because it follows `nextUri` wherever it points, with the password.

use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Method, RequestBuilder, StatusCode, Url};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use tokio::time::sleep;

use super::errors::{self, ServerError};
use crate::domain::{QueryError, Value};
use crate::source::remote::address::Address;
use crate::source::remote::errors::ConnectError;
use crate::source::remote::http::{self, backoff, is_busy, retry_after};
use crate::source::remote::tls::Mode;

const STATEMENT_PATH: &str = "/v1/statement";

const CANCEL_TIME: Duration = Duration::from_secs(10);
/// These take about six seconds in all.
const BUSY_RETRIES: u32 = 7;
/// These take about a third of a second in all.
const TRANSPORT_RETRIES: u32 = 3;
/// Trino aims at pages of 16 MB at most, but never splits a row.
const MAX_PAGE_BYTES: usize = 128 << 20;

/// Who the queries run as, and where their names are looked up.
pub struct Session {
    pub user: String,
    pub catalog: String,
    pub schema: Option<String>,
}

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    endpoint: Url,
    user: String,
    password: Option<SecretString>,
    pub public_name: String,
}

/// One reply of the server about a statement.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    /// It is required, so that another server's JSON is not taken for an empty result.
    #[serde(rename = "id")]
    _id: String,
    pub next_uri: Option<String>,
    pub error: Option<ServerError>,
    pub columns: Option<Vec<PageColumn>>,
    pub data: Option<Vec<Vec<Value>>>,
}

#[derive(Deserialize)]
pub struct PageColumn {
    pub name: String,
    #[serde(rename = "type")]
    pub sql_type: String,
}

/// Why one request gave no page.
enum RequestError {
    Busy {
        status: StatusCode,
        retry_after: Option<Duration>,
    },
    Transport(reqwest::Error),
    /// Sending the request again would not help.
    Permanent(QueryError),
}

impl Client {
    pub fn new(address: &Address, session: &Session) -> Result<Self, ConnectError> {
        let tls_mode = tls_mode(address)?;
        let endpoint = http::endpoint(address, tls_mode, STATEMENT_PATH)?;
        let builder = http::client_builder(address, tls_mode)?;
        let http = builder
            .default_headers(session_headers(session)?)
            .no_proxy()
            .build()
            .map_err(http::no_client)?;
        Ok(Self {
            http,
            endpoint,
            user: session.user.clone(),
            password: address.password.clone(),
            public_name: address.public_name(),
        })
    }

    pub async fn post_statement(&self, sql: &str) -> Result<Page, QueryError> {
        let request = || {
            self.request(Method::POST, &self.endpoint)
                .body(sql.to_owned())
        };
        self.send_with_retries(request).await
    }

    pub async fn get_page(&self, url: &Url) -> Result<Page, QueryError> {
        self.send_with_retries(|| self.request(Method::GET, url))
            .await
    }

    /// Asks the server to stop the statement whose next page is at `url`.
    pub async fn cancel(&self, url: &Url) {
        for retries in 0..=TRANSPORT_RETRIES {
            let request = self.request(Method::DELETE, url).timeout(CANCEL_TIME);
            match request.send().await {
                Ok(response) if !is_busy(&response) => return,
                _ => sleep(backoff(retries)).await,
            }
        }
    }

    /// Reads the address of a next page. It must be on the same server, since the password goes with
    /// every request.
    pub fn same_origin_url(&self, uri: &str) -> Result<Url, QueryError> {
        match Url::parse(uri) {
            Ok(url) if url.origin() == self.endpoint.origin() => Ok(url),
            _ => Err(errors::other_origin(&self.public_name)),
        }
    }

    fn request(&self, method: Method, url: &Url) -> RequestBuilder {
        let request = self.http.request(method, url.clone());
        match &self.password {
            Some(password) => request.basic_auth(&self.user, Some(password.expose_secret())),
            None => request,
        }
    }

    /// Any request may be repeated: a page can be read twice, and a statement starts only when its
    /// first page is read.
    async fn send_with_retries(
        &self,
        request: impl Fn() -> RequestBuilder,
    ) -> Result<Page, QueryError> {
        let mut retries = 0;
        loop {
            let pause = match self.send(request()).await {
                Ok(page) => return Ok(page),
                Err(RequestError::Busy {
                    status,
                    retry_after,
                }) => {
                    if retries >= BUSY_RETRIES {
                        return Err(errors::bad_status(status, &self.public_name));
                    }
                    retry_after.unwrap_or(backoff(retries))
                }
                Err(RequestError::Transport(error)) => {
                    if retries >= TRANSPORT_RETRIES || error.is_timeout() {
                        return Err(http::unreachable(&error, &self.public_name, "Trino"));
                    }
                    backoff(retries)
                }
                Err(RequestError::Permanent(error)) => return Err(error),
            };
            sleep(pause).await;
            retries += 1;
        }
    }

    async fn send(&self, request: RequestBuilder) -> Result<Page, RequestError> {
        let response = request.send().await.map_err(RequestError::Transport)?;
        let status = response.status();
        if is_busy(&response) {
            return Err(RequestError::Busy {
                status,
                retry_after: retry_after(&response),
            });
        }
        if status != StatusCode::OK {
            let error = errors::bad_status(status, &self.public_name);
            return Err(RequestError::Permanent(error));
        }
        let body = http::read_body(response, MAX_PAGE_BYTES)
            .await
            .map_err(RequestError::Transport)?;
        let body = body.map_err(RequestError::Permanent)?;
        serde_json::from_slice(&body)
            .map_err(|_| RequestError::Permanent(errors::not_trino(&self.public_name)))
    }
}

fn tls_mode(address: &Address) -> Result<Mode, ConnectError> {
    let has_password = address.password.is_some();
    match Mode::of(address)? {
        None if has_password || http::suggests_tls(address) => Ok(Mode::VerifyFull),
        None => Ok(Mode::Disable),
        Some(Mode::Disable) if has_password => Err(ConnectError::new(
            "Trino takes a password over TLS only. Remove sslmode=disable, or the password.",
        )),
        Some(Mode::Allow | Mode::Prefer) => Err(ConnectError::new(
            "For Trino, sslmode must be disable, require, verify-ca or verify-full.",
        )),
        Some(mode) => Ok(mode),
    }
}

fn session_headers(session: &Session) -> Result<HeaderMap, ConnectError> {
    let mut headers = HeaderMap::new();
    headers.insert("x-trino-user", header_value(&session.user)?);
    headers.insert("x-trino-catalog", header_value(&session.catalog)?);
    headers.insert("x-trino-source", HeaderValue::from_static("causette"));
    // Without this capability, times are rounded to milliseconds.
    let capabilities = HeaderValue::from_static("PARAMETRIC_DATETIME");
    headers.insert("x-trino-client-capabilities", capabilities);
    if let Some(schema) = &session.schema {
        headers.insert("x-trino-schema", header_value(schema)?);
    }
    Ok(headers)
}

fn header_value(text: &str) -> Result<HeaderValue, ConnectError> {
    HeaderValue::from_bytes(text.as_bytes())
        .map_err(|_| ConnectError::new("Trino's address holds a control character. Remove it."))
}
