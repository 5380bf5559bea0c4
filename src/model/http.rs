//! HTTP helpers shared by model calls and by the set-up of a local model.

use std::error::Error;
use std::net::IpAddr;
use std::time::Duration;

use reqwest::{Client, ClientBuilder};
use url::Url;

const USER_AGENT: &str = concat!("causette/", env!("CARGO_PKG_VERSION"));
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Starts building a client for the server at `url`.
pub fn client_for(url: &Url) -> ClientBuilder {
    let mut client = Client::builder()
        .user_agent(USER_AGENT)
        .connect_timeout(CONNECT_TIMEOUT);
    if url.host_str().is_some_and(is_loopback) {
        // A request meant for this machine must never go through a proxy.
        client = client.no_proxy();
        if url.scheme() == "http" {
            // Loading the system's certificates would slow the start for nothing.
            client = client.tls_certs_only([]);
        }
    }
    client
}

/// Whether a host, written as it is in a URL, is this machine.
pub fn is_loopback(host: &str) -> bool {
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.is_loopback(),
        Err(_) => host == "localhost",
    }
}

pub fn append_path(url: &mut Url, segments: &[&str]) {
    // This fails only for URLs with no path, such as `mailto:`.
    if let Ok(mut path) = url.path_segments_mut() {
        path.pop_if_empty().extend(segments);
    }
}

/// The deepest cause of an error. It leaves out the URL, which may hold a secret.
pub fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let mut cause: &dyn Error = &error;
    while let Some(source) = cause.source() {
        cause = source;
    }
    cause.to_string()
}

/// Whether the server accepted the connection, and then sent nothing for too long.
pub fn is_stall(error: &reqwest::Error) -> bool {
    error.is_timeout() && !error.is_connect()
}
