//! Trino's HTTP protocol: post a statement, then follow `nextUri` until there is none, or delete it to cancel.
//!
//! trino-rust-client follows `nextUri` wherever it points, with the password, so it is not used.

use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderValue, RETRY_AFTER};
use reqwest::{Method, RequestBuilder, Response, StatusCode, Url, redirect};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;

use super::errors::{self, Reported};
use crate::domain::{QueryError, Value};
use crate::source::remote::address::Address;
use crate::source::remote::tls::{self, Mode};
use crate::source::remote::{ConnectError, failed, root_cause};

const CONNECT_TIME: Duration = Duration::from_secs(10);
const CANCEL_TIME: Duration = Duration::from_secs(10);
const FIRST_PAUSE: Duration = Duration::from_millis(50);
/// With pauses that double, about six seconds for a busy server and a third of one for a broken connection.
const BUSY_RETRIES: u32 = 7;
const BROKEN_RETRIES: u32 = 3;
/// Trino aims at pages of 16 MB at most, but never splits a row.
const MAX_PAGE_BYTES: usize = 128 << 20;

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    endpoint: Url,
    credentials: Option<(String, SecretString)>,
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    /// Required, so that another server's JSON is not taken for an empty result.
    #[serde(rename = "id")]
    _id: String,
    next_uri: Option<String>,
    error: Option<Reported>,
    pub columns: Option<Vec<PageColumn>>,
    pub data: Option<Vec<Vec<Value>>>,
}

#[derive(Deserialize)]
pub struct PageColumn {
    pub name: String,
    #[serde(rename = "type")]
    pub sql_type: String,
}

impl Client {
    pub fn new(
        address: &Address,
        user: &str,
        catalog: &str,
        schema: Option<&str>,
    ) -> Result<Self, ConnectError> {
        let mode = tls_mode(address)?;
        let (scheme, usual_port) = if mode == Mode::Disable {
            ("http", 8080)
        } else {
            ("https", 443)
        };
        let endpoint = format!(
            "{scheme}://{}:{}/v1/statement",
            address.host,
            address.port.unwrap_or(usual_port)
        );
        let endpoint = Url::parse(&endpoint)
            .ok()
            .filter(|endpoint| endpoint.path() == "/v1/statement");
        let endpoint = endpoint
            .ok_or_else(|| ConnectError("The host in Trino's address is not valid.".into()))?;

        let mut headers = HeaderMap::new();
        let session = [
            ("x-trino-user", user),
            ("x-trino-catalog", catalog),
            ("x-trino-source", "causette"),
            // Without it, times are rounded to milliseconds.
            ("x-trino-client-capabilities", "PARAMETRIC_DATETIME"),
        ];
        for (name, value) in session
            .into_iter()
            .chain(schema.map(|schema| ("x-trino-schema", schema)))
        {
            let value = HeaderValue::from_bytes(value.as_bytes()).map_err(|_| {
                ConnectError("Trino's address holds a control character. Remove it.".into())
            })?;
            headers.insert(name, value);
        }
        let http = reqwest::Client::builder()
            .tls_backend_preconfigured(tls::config(address, mode, None)?)
            .default_headers(headers)
            .redirect(redirect::Policy::none())
            .no_proxy()
            .connect_timeout(CONNECT_TIME)
            .build()
            .map_err(|error| {
                ConnectError(format!(
                    "No HTTP client could be made: {}.",
                    root_cause(&error)
                ))
            })?;
        let credentials = address
            .password
            .clone()
            .map(|password| (user.to_owned(), password));
        Ok(Self {
            http,
            endpoint,
            credentials,
            name: address.to_string(),
        })
    }

    pub fn statement(&self, sql: &str) -> Statement<'_> {
        Statement {
            client: self,
            unsent: Some(sql.into()),
            next: None,
        }
    }

    fn request(&self, method: Method, url: &Url) -> RequestBuilder {
        let request = self.http.request(method, url.clone());
        match &self.credentials {
            Some((user, password)) => request.basic_auth(user, Some(password.expose_secret())),
            None => request,
        }
    }

    /// Any request may be repeated: a page can be read twice, and a statement starts only when its first one is read.
    async fn page(&self, request: impl Fn() -> RequestBuilder) -> Result<Page, QueryError> {
        let mut retries = 0;
        loop {
            let pause = match self.attempt(request()).await {
                Ok(page) => return Ok(page),
                Err(Setback::Busy(_, asked)) if retries < BUSY_RETRIES => asked,
                Err(Setback::Broken(error)) if retries < BROKEN_RETRIES && !error.is_timeout() => {
                    None
                }
                Err(Setback::Busy(status, _)) => return Err(errors::of_status(status, &self.name)),
                Err(Setback::Broken(error)) => {
                    return Err(errors::of_transport(&error, &self.name));
                }
                Err(Setback::Final(error)) => return Err(error),
            };
            tokio::time::sleep(pause.unwrap_or(FIRST_PAUSE * (1 << retries))).await;
            retries += 1;
        }
    }

    async fn attempt(&self, request: RequestBuilder) -> Result<Page, Setback> {
        let mut response = request.send().await.map_err(Setback::Broken)?;
        if is_busy(&response) {
            return Err(Setback::Busy(response.status(), asked_pause(&response)));
        }
        if response.status() != StatusCode::OK {
            return Err(Setback::Final(errors::of_status(
                response.status(),
                &self.name,
            )));
        }
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(Setback::Broken)? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_PAGE_BYTES {
                return Err(Setback::Final(failed(
                    "Size",
                    "The rows are too large. Select less of each.",
                )));
            }
        }
        serde_json::from_slice(&body).map_err(|_| Setback::Final(errors::not_trino(&self.name)))
    }
}

enum Setback {
    /// With the pause that the server asked for.
    Busy(StatusCode, Option<Duration>),
    Broken(reqwest::Error),
    Final(QueryError),
}

fn tls_mode(address: &Address) -> Result<Mode, ConnectError> {
    let has_password = address.password.is_some();
    let has_certificate = address
        .parameter("sslrootcert")
        .or(address.parameter("sslcert"))
        .is_some();
    match Mode::of(address)? {
        None if has_password || has_certificate || matches!(address.port, Some(443 | 8443)) => {
            Ok(Mode::VerifyFull)
        }
        None => Ok(Mode::Disable),
        Some(Mode::Disable) if has_password => Err(ConnectError(
            "Trino takes a password over TLS only. Remove sslmode=disable, or the password.".into(),
        )),
        Some(Mode::Allow | Mode::Prefer) => Err(ConnectError(
            "For Trino, sslmode must be disable, require, verify-ca or verify-full.".into(),
        )),
        Some(mode) => Ok(mode),
    }
}

fn is_busy(response: &Response) -> bool {
    matches!(response.status().as_u16(), 429 | 502..=504)
}

fn asked_pause(response: &Response) -> Option<Duration> {
    response
        .headers()
        .get(RETRY_AFTER)?
        .to_str()
        .ok()?
        .parse()
        .ok()
        .map(Duration::from_secs)
}

/// Dropping it before its last page cancels it on the server.
pub struct Statement<'a> {
    client: &'a Client,
    unsent: Option<String>,
    next: Option<Url>,
}

impl Statement<'_> {
    pub async fn next_page(&mut self) -> Result<Option<Page>, QueryError> {
        let client = self.client;
        let mut page = match (self.unsent.take(), &self.next) {
            (Some(sql), _) => {
                client
                    .page(|| {
                        client
                            .request(Method::POST, &client.endpoint)
                            .body(sql.clone())
                    })
                    .await?
            }
            (None, Some(next)) => client.page(|| client.request(Method::GET, next)).await?,
            (None, None) => return Ok(None),
        };
        let same_origin = |next: String| {
            let next = Url::parse(&next)
                .ok()
                .filter(|next| next.origin() == client.endpoint.origin());
            next.ok_or_else(|| errors::other_origin(&client.name))
        };
        self.next = page.next_uri.take().map(same_origin).transpose()?;
        page.error
            .take()
            .map_or(Ok(Some(page)), |reported| Err(reported.into()))
    }
}

impl Drop for Statement<'_> {
    fn drop(&mut self) {
        let (Some(next), Ok(runtime)) = (self.next.take(), tokio::runtime::Handle::try_current())
        else {
            return;
        };
        let client = self.client.clone();
        runtime.spawn(async move {
            for retries in 0..=BROKEN_RETRIES {
                match client
                    .request(Method::DELETE, &next)
                    .timeout(CANCEL_TIME)
                    .send()
                    .await
                {
                    Ok(response) if !is_busy(&response) => return,
                    _ => tokio::time::sleep(FIRST_PAUSE * (1 << retries)).await,
                }
            }
        });
    }
}
