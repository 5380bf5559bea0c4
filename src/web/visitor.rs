//! Who is behind a browser's request, by a cookie that lasts a year from its last use.

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use jiff::Timestamp;
use tower_sessions::cookie::SameSite;
use tower_sessions::session::{Id, Record};
use tower_sessions::session_store::{Error, Result as SessionResult};
use tower_sessions::{Expiry, Session, SessionManagerLayer, SessionStore};

use super::translator;
use crate::domain::{ConversationKey, Language, Owner};
use crate::render::Translator;
use crate::store::{self, Store};

const LANGUAGE: &str = "language";
const LIFETIME: time::Duration = time::Duration::days(366);

pub fn sessions(store: Arc<dyn Store>) -> SessionManagerLayer<Sessions> {
    // Cookies ignore ports, so two servers on one host would otherwise overwrite each other's.
    let name = format!("causette_{}", store.id());
    SessionManagerLayer::new(Sessions(store))
        .with_name(name)
        .with_expiry(Expiry::OnInactivity(LIFETIME))
        // Strict would leave the cookie out when a link is followed, and a new one would replace it.
        .with_same_site(SameSite::Lax)
        // `protection` adds it behind HTTPS.
        .with_secure(false)
}

/// On what grounds a browser was let in.
#[derive(Clone, PartialEq)]
pub enum Identity {
    /// No access is set.
    Anonymous,
    SignedIn,
    Named(Owner),
}

#[derive(Clone)]
pub struct Visitor {
    pub may_sign_out: bool,
    pub owner: Owner,
    pub t: Translator,
}

impl Visitor {
    pub fn key(&self, id: String) -> ConversationKey {
        ConversationKey {
            owner: self.owner.clone(),
            id,
        }
    }
}

impl<State: Send + Sync> FromRequestParts<State> for Visitor {
    type Rejection = (StatusCode, String);

    async fn from_request_parts(parts: &mut Parts, state: &State) -> Result<Self, Self::Rejection> {
        let t = translator(&parts.headers);
        let session = Session::from_request_parts(parts, state)
            .await
            .map_err(|(status, cause)| (status, cause.into()))?;
        let identity = parts
            .extensions
            .get::<Identity>()
            .ok_or((StatusCode::UNAUTHORIZED, String::new()))?;
        let owner = if let Identity::Named(owner) = identity {
            Ok(owner.clone())
        } else {
            owner(&session).await
        };
        let owner = owner.map_err(|error| {
            tracing::error!("{error}");
            (StatusCode::SERVICE_UNAVAILABLE, t.get("error-store_failed"))
        })?;
        Ok(Self {
            may_sign_out: *identity == Identity::SignedIn,
            owner,
            t: session
                .get(LANGUAGE)
                .await
                .ok()
                .flatten()
                .map_or(t, Translator),
        })
    }
}

async fn owner(session: &Session) -> Result<Owner, tower_sessions::session::Error> {
    let owner = session
        .get("owner")
        .await?
        .unwrap_or_else(Owner::new_browser);
    // A session is saved, and its cookie renewed, only when a value changes: here, once a day.
    session.insert("owner", &owner).await?;
    session
        .insert("day", Timestamp::now().as_second() / 86_400)
        .await?;
    Ok(owner)
}

/// Outranks the browser's own language from now on.
pub async fn choose_language(session: &Session, language: Language) {
    if let Err(error) = session.insert(LANGUAGE, language).await {
        tracing::error!("{error}");
    }
}

/// Keeps sessions beside the conversations, under the same format version.
#[derive(Clone)]
pub struct Sessions(Arc<dyn Store>);

impl fmt::Debug for Sessions {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Sessions")
    }
}

fn backend(error: impl ToString) -> Error {
    Error::Backend(error.to_string())
}

#[async_trait]
impl SessionStore for Sessions {
    /// Ids are 128 random bits, so there is no collision to look for.
    async fn create(&self, record: &mut Record) -> SessionResult<()> {
        self.save(record).await
    }

    async fn save(&self, record: &Record) -> SessionResult<()> {
        let json = serde_json::to_string(&record.data).map_err(backend)?;
        let expires_at =
            Timestamp::from_second(record.expiry_date.unix_timestamp()).map_err(backend)?;
        self.0
            .save_session(&record.id.to_string(), store::Session { json, expires_at })
            .await
            .map_err(backend)
    }

    async fn load(&self, id: &Id) -> SessionResult<Option<Record>> {
        let Some(session) = self.0.session(&id.to_string()).await.map_err(backend)? else {
            return Ok(None);
        };
        let expiry_date = time::OffsetDateTime::from_unix_timestamp(session.expires_at.as_second())
            .map_err(backend)?;
        Ok(Some(Record {
            id: *id,
            data: serde_json::from_str(&session.json).map_err(backend)?,
            expiry_date,
        }))
    }

    async fn delete(&self, id: &Id) -> SessionResult<()> {
        self.0
            .delete_session(&id.to_string())
            .await
            .map_err(backend)
    }
}
