//! The person behind a browser's request, with the language to show them.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use tower_sessions::Session;

use crate::config::Access;
use crate::domain::text::digest;
use crate::domain::{Principal, random_id};
use crate::render::Translator;
use crate::web::access::AdmittedAs;
use crate::web::error::TextError;
use crate::web::headers::{header_text, translator};
use crate::web::language::translator_of;

const KNOWN_TURN_HEADER: &str = "x-causette-known-turn";
/// As many as a random id has.
const ID_DIGITS: usize = 32;

pub struct Visitor {
    pub principal: Principal,
    pub t: Translator,
    pub may_sign_out: bool,
    /// Whether the server has a sign-in, and so anyone to share with.
    pub may_share: bool,
    /// Whether people sign in as themselves.
    pub knows_names: bool,
    /// The id of the last finished turn that the page's script already shows.
    pub known_turn_id: Option<String>,
}

impl Visitor {
    /// The id of what a form creates. It is the same when the same form, with the same `key`, is sent again.
    pub fn id_for(&self, key: Option<&str>, content: &str) -> String {
        key.map_or_else(random_id, |key| {
            digest(&format!("{} {key} {content}", self.principal.id().as_str()))[..ID_DIGITS].into()
        })
    }
}

impl<State: Send + Sync> FromRequestParts<State> for Visitor {
    type Rejection = TextError;

    async fn from_request_parts(parts: &mut Parts, state: &State) -> Result<Self, TextError> {
        let principal = Principal::from_request_parts(parts, state).await?;
        let t = match parts.extensions.get::<Session>() {
            Some(session) => translator_of(session, &parts.headers).await,
            None => translator(&parts.headers),
        };
        let access = parts.extensions.get::<Arc<Access>>();
        Ok(Self {
            may_share: access.is_some_and(|access| access.is_set()),
            knows_names: access.is_some_and(|access| access.knows_names()),
            principal,
            t,
            known_turn_id: header_text(&parts.headers, KNOWN_TURN_HEADER).map(String::from),
            may_sign_out: matches!(
                parts.extensions.get(),
                Some(AdmittedAs::SignedInBrowser | AdmittedAs::SignedInPerson(_))
            ),
        })
    }
}
