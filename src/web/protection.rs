//! What every request and reply goes through.

use axum::Extension;
use axum::extract::Request;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use url::Url;

use super::access::Rules;
use super::error::ApiError;
use super::header_text;

/// Even markup that got past the sanitiser could load nothing and send nothing.
const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

pub async fn protect(Extension(access): Rules, request: Request, next: Next) -> Response {
    let (public_urls, headers) = (&access.settings.public_urls, request.headers());
    let host = header_text(headers, "host").and_then(|host| host.parse::<Authority>().ok());
    let host = host
        .as_ref()
        .map(|host| host.host().trim_end_matches('.').to_lowercase())
        .unwrap_or_default();
    let public_url = public_urls.iter().find(|url| url.host_str() == Some(&host));
    // A proxy may have put its own Host in.
    let is_secure = public_url
        .or(public_urls.first())
        .is_some_and(|url| url.scheme() == "https")
        || header_text(headers, "x-forwarded-proto")
            .is_some_and(|scheme| scheme.starts_with("https"));

    let mut response =
        if public_url.is_none() && !is_plain_host(&host) && request.uri().path() != "/healthz" {
            let message = "This server does not go by that name. Give it with --public-url.";
            ApiError::new(StatusCode::FORBIDDEN, "unknown_host", message).into_response()
        } else if !request.method().is_safe() && is_from_another_site(headers, public_urls) {
            let message =
                "A page of another site may not send this request. Use Causette's own page.";
            ApiError::new(StatusCode::FORBIDDEN, "cross_site", message).into_response()
        } else {
            next.run(request).await
        };
    if response.status() == StatusCode::TOO_MANY_REQUESTS {
        response
            .headers_mut()
            .entry(header::RETRY_AFTER)
            .or_insert(HeaderValue::from_static("30"));
    }
    let headers = response.headers_mut();
    if let Some(cookie) = headers.get_mut(header::SET_COOKIE).filter(|_| is_secure)
        && let Ok(secure) = HeaderValue::from_bytes(&[cookie.as_bytes(), b"; Secure"].concat())
    {
        *cookie = secure;
    }
    headers.insert(
        header::CONTENT_SECURITY_POLICY,
        HeaderValue::from_static(CONTENT_POLICY),
    );
    headers.insert(
        header::X_CONTENT_TYPE_OPTIONS,
        HeaderValue::from_static("nosniff"),
    );
    headers.insert(
        header::REFERRER_POLICY,
        HeaderValue::from_static("same-origin"),
    );
    headers
        .entry(header::CACHE_CONTROL)
        .or_insert(HeaderValue::from_static("no-store"));
    response
}

/// Another site can point a name of its own at this server, and then read it. It cannot do that with these.
fn is_plain_host(host: &str) -> bool {
    host == "localhost"
        || host.ends_with(".localhost")
        || host
            .trim_matches(['[', ']'])
            .parse::<std::net::IpAddr>()
            .is_ok()
}

/// Browsers say where a request comes from, in one header or the other. Programs send neither.
fn is_from_another_site(headers: &HeaderMap, public_urls: &[Url]) -> bool {
    match (
        header_text(headers, "sec-fetch-site"),
        header_text(headers, "origin"),
    ) {
        (Some(site), _) => !matches!(site, "same-origin" | "none"),
        (None, Some(origin))
            if public_urls
                .iter()
                .any(|url| url.origin().ascii_serialization() == origin) =>
        {
            false
        }
        (None, Some(origin)) => {
            origin.split_once("://").map(|(_, host)| host) != header_text(headers, "host")
        }
        (None, None) => false,
    }
}
