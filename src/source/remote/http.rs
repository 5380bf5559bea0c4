//! What the engines that are reached over HTTP share.

use std::time::Duration;

use reqwest::header::RETRY_AFTER;
use reqwest::{ClientBuilder, Response, StatusCode, Url, redirect};

use super::address::Address;
use super::errors::{ConnectError, ErrorClass, connection_error, failed, root_cause};
use super::tls::{self, Mode};
use crate::domain::QueryError;

const DEFAULT_HTTP_PORT: u16 = 8080;
const DEFAULT_HTTPS_PORT: u16 = 443;
/// A server on one of these ports is taken to use TLS.
const USUAL_TLS_PORTS: [u16; 2] = [443, 8443];
const CONNECT_TIME: Duration = Duration::from_secs(10);
/// The pause doubles with each retry.
const FIRST_PAUSE: Duration = Duration::from_millis(50);

/// Whether the address has a certificate, or a port that is usual for TLS.
pub fn suggests_tls(address: &Address) -> bool {
    let has_certificate =
        address.parameter("sslrootcert").is_some() || address.parameter("sslcert").is_some();
    has_certificate
        || address
            .port
            .is_some_and(|port| USUAL_TLS_PORTS.contains(&port))
}

pub fn endpoint(address: &Address, tls_mode: Mode, path: &str) -> Result<Url, ConnectError> {
    let (scheme, default_port) = match tls_mode {
        Mode::Disable => ("http", DEFAULT_HTTP_PORT),
        _ => ("https", DEFAULT_HTTPS_PORT),
    };
    let host = &address.host;
    let port = address.port.unwrap_or(default_port);
    match Url::parse(&format!("{scheme}://{host}:{port}{path}")) {
        // A host that holds a `/`, a `?`, a `#` or an `@` would have sent the request elsewhere.
        Ok(url) if url.path() == path && !host.contains('@') => Ok(url),
        _ => Err(ConnectError::new(
            "The host in the database's address is not valid.",
        )),
    }
}

/// It follows no redirection, since the credentials go with every request.
pub fn client_builder(address: &Address, tls_mode: Mode) -> Result<ClientBuilder, ConnectError> {
    Ok(reqwest::Client::builder()
        .tls_backend_preconfigured(tls::config(address, tls_mode, None)?)
        .redirect(redirect::Policy::none())
        .connect_timeout(CONNECT_TIME))
}

pub fn no_client(error: reqwest::Error) -> ConnectError {
    let cause = root_cause(&error);
    ConnectError::new(format!("No HTTP client could be made: {cause}."))
}

/// The outer error is that of the transport. The inner one is for a body that is too large.
pub async fn read_body(
    mut response: Response,
    max_bytes: usize,
) -> reqwest::Result<Result<Vec<u8>, QueryError>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend_from_slice(&chunk);
        if body.len() > max_bytes {
            let message = "The rows are too large. Select less of each.";
            return Ok(Err(failed(ErrorClass::Size, message)));
        }
    }
    Ok(Ok(body))
}

pub fn is_busy(response: &Response) -> bool {
    matches!(
        response.status(),
        StatusCode::TOO_MANY_REQUESTS
            | StatusCode::BAD_GATEWAY
            | StatusCode::SERVICE_UNAVAILABLE
            | StatusCode::GATEWAY_TIMEOUT
    )
}

pub fn retry_after(response: &Response) -> Option<Duration> {
    let seconds = response.headers().get(RETRY_AFTER)?.to_str().ok()?;
    seconds.parse().ok().map(Duration::from_secs)
}

pub fn backoff(retries: u32) -> Duration {
    FIRST_PAUSE * 2_u32.pow(retries)
}

pub fn unreachable(error: &reqwest::Error, server: &str, engine: &str) -> QueryError {
    let cause = root_cause(error);
    let advice = match tls::is_failure(&cause) {
        true => tls::advice(&cause).to_owned(),
        false => format!("Check the host, the port and sslmode, and that {engine} is up."),
    };
    connection_error(format!("{server} cannot be reached: {cause}. {advice}"))
}
