//! The language that a browser is spoken to in.

use axum::http::HeaderMap;
use tower_sessions::Session;

use super::headers::translator;
use crate::domain::Language;
use crate::render::Translator;

const LANGUAGE_KEY: &str = "language";

/// In the language that the person chose, or else in the browser's own.
pub async fn translator_of(session: &Session, headers: &HeaderMap) -> Translator {
    match session.get(LANGUAGE_KEY).await {
        Ok(Some(language)) => Translator(language),
        _ => translator(headers),
    }
}

pub async fn choose(session: &Session, language: Language) {
    if let Err(error) = session.insert(LANGUAGE_KEY, language).await {
        tracing::error!("{error}");
    }
}
