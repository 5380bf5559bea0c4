//! Checks the host and the origin of every request, and adds the security headers to every response.

use std::net::IpAddr;
use std::sync::Arc;

use axum::Extension;
use axum::extract::Request;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use url::Url;

use super::HEALTH_PATH;
use super::error::ApiError;
use super::headers::{header_text, translator, wants_page};
use crate::config::Access;

/// Under this policy, even markup that got past the sanitiser could load nothing and send nothing.
const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const SECURITY_HEADERS: [(HeaderName, &str); 3] = [
    (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
];
const RETRY_AFTER_SECONDS: &str = "30";

pub async fn protect(
    Extension(access): Extension<Arc<Access>>,
    request: Request,
    next: Next,
) -> Response {
    let public_urls = &access.settings.public_urls;
    let is_https = is_https(request.headers(), public_urls);
    let mut response = match check_request(&request, public_urls) {
        Ok(()) => next.run(request).await,
        Err(refusal) if wants_page(request.headers()) => {
            let text = translator(request.headers()).get(&format!("error-{}", refusal.code()));
            (StatusCode::FORBIDDEN, text).into_response()
        }
        Err(refusal) => refusal.into_response(),
    };
    add_standard_headers(&mut response);
    if is_https {
        mark_cookie_secure(response.headers_mut());
    }
    response
}

fn check_request(request: &Request, public_urls: &[Url]) -> Result<(), ApiError> {
    let host = host_name(request.headers());
    let is_known_host = public_url_for(&host, public_urls).is_some() || is_localhost_or_ip(&host);
    if !is_known_host && request.uri().path() != HEALTH_PATH {
        let message = "This server does not go by that name. Give it with --public-url.";
        return Err(ApiError::new(
            StatusCode::FORBIDDEN,
            "unknown_host",
            message,
        ));
    }
    if !request.method().is_safe() && is_from_another_site(request.headers(), public_urls) {
        let message = "A page of another site may not send this request. Use Causette's own page.";
        return Err(ApiError::new(StatusCode::FORBIDDEN, "cross_site", message));
    }
    Ok(())
}

/// The `Host` header in lower case, without its port. It is empty if the header is missing or malformed.
fn host_name(headers: &HeaderMap) -> String {
    let host = header_text(headers, "host").unwrap_or_default();
    match host.parse::<Authority>() {
        Ok(authority) => authority.host().trim_end_matches('.').to_lowercase(),
        Err(_) => String::new(),
    }
}

fn public_url_for<'a>(host: &str, public_urls: &'a [Url]) -> Option<&'a Url> {
    public_urls.iter().find(|url| url.host_str() == Some(host))
}

/// Another site can point a name of its own at this server and then read from it, which is DNS rebinding.
/// It cannot do that with these hosts.
fn is_localhost_or_ip(host: &str) -> bool {
    let is_ip = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    is_ip || host == "localhost" || host.ends_with(".localhost")
}

/// Browsers say where a request comes from, in `Sec-Fetch-Site` or in `Origin`. Programs send neither.
fn is_from_another_site(headers: &HeaderMap, public_urls: &[Url]) -> bool {
    if let Some(site) = header_text(headers, "sec-fetch-site") {
        return !matches!(site, "same-origin" | "none");
    }
    let Some(origin) = header_text(headers, "origin") else {
        return false;
    };
    let is_public_origin = public_urls
        .iter()
        .any(|url| url.origin().ascii_serialization() == origin);
    let origin_host = origin.split_once("://").map(|(_scheme, host)| host);
    !is_public_origin && origin_host != header_text(headers, "host")
}

/// The address at which the browser reached this server, once [`protect`] has accepted its host.
pub fn own_address(headers: &HeaderMap, public_urls: &[Url]) -> Option<Url> {
    if let Some(url) = public_url_for(&host_name(headers), public_urls).or(public_urls.first()) {
        return Some(url.clone());
    }
    let scheme = if is_https(headers, public_urls) {
        "https"
    } else {
        "http"
    };
    format!("{scheme}://{}", header_text(headers, "host")?)
        .parse()
        .ok()
}

/// Whether the browser reached the proxy in front of this server over HTTPS.
fn is_https(headers: &HeaderMap, public_urls: &[Url]) -> bool {
    // A proxy may have replaced the `Host` header, in which case the first public URL is assumed.
    let public_url = public_url_for(&host_name(headers), public_urls).or(public_urls.first());
    let forwarded_scheme = header_text(headers, "x-forwarded-proto").unwrap_or_default();
    public_url.is_some_and(|url| url.scheme() == "https") || forwarded_scheme.starts_with("https")
}

fn add_standard_headers(response: &mut Response) {
    let status = response.status();
    let headers = response.headers_mut();
    if status == StatusCode::TOO_MANY_REQUESTS {
        let delay = HeaderValue::from_static(RETRY_AFTER_SECONDS);
        headers.entry(header::RETRY_AFTER).or_insert(delay);
    }
    for (name, value) in SECURITY_HEADERS {
        headers.insert(name, HeaderValue::from_static(value));
    }
    let no_store = HeaderValue::from_static("no-store");
    headers.entry(header::CACHE_CONTROL).or_insert(no_store);
}

fn mark_cookie_secure(headers: &mut HeaderMap) {
    let Some(cookie) = headers.get_mut(header::SET_COOKIE) else {
        return;
    };
    if let Ok(secure) = HeaderValue::from_bytes(&[cookie.as_bytes(), b"; Secure"].concat()) {
        *cookie = secure;
    }
}
