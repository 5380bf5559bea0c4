//! Reads the request headers that several routes need.

use axum::http::HeaderMap;

use crate::domain::Language;
use crate::render::Translator;
use crate::telemetry::RemoteParent;

pub fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// The caller's span, if the request carries a trace context.
pub fn remote_parent(headers: &HeaderMap) -> RemoteParent {
    RemoteParent::read(|name| header_text(headers, name))
}

/// Takes the first language of ours in `Accept-Language`, since browsers list theirs in order of preference.
pub fn translator(headers: &HeaderMap) -> Translator {
    let accepted = header_text(headers, "accept-language").unwrap_or_default();
    let language = accepted.split(',').find_map(Language::from_tag);
    Translator(language.unwrap_or_default())
}

/// Whether a person will read the reply, as when a browser follows a link.
pub fn wants_page(headers: &HeaderMap) -> bool {
    header_text(headers, "accept").is_some_and(|types| types.contains("text/html"))
}
