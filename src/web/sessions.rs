//! Browsers' sessions. Each is kept in the store, under a cookie that lasts a year from its last use.

use std::fmt;

use async_trait::async_trait;
use jiff::Timestamp;
use time::OffsetDateTime;
use tower_sessions::cookie::SameSite;
use tower_sessions::session::{Id, Record};
use tower_sessions::session_store::{Error, Result};
use tower_sessions::{Expiry, SessionManagerLayer, SessionStore};

use crate::service::AccessControl;
use crate::store::Session;

const LIFETIME: time::Duration = time::Duration::days(366);

pub fn layer(access: AccessControl) -> SessionManagerLayer<Sessions> {
    // Cookies ignore ports, so two servers on one host would overwrite each other's if they had the same name.
    let cookie_name = format!("causette_{}", access.installation_id());
    SessionManagerLayer::new(Sessions(access))
        .with_name(cookie_name)
        .with_expiry(Expiry::OnInactivity(LIFETIME))
        // With `Strict`, a link from another site would arrive without the cookie, and a new one would replace it.
        .with_same_site(SameSite::Lax)
        // The `protection` module adds `Secure` to each response that goes out over HTTPS.
        .with_secure(false)
}

/// Keeps sessions beside the conversations, under the same format version.
#[derive(Clone)]
pub struct Sessions(AccessControl);

impl fmt::Debug for Sessions {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Sessions")
    }
}

#[async_trait]
impl SessionStore for Sessions {
    /// Ids are 128 random bits, so there is no need to look for a collision.
    async fn create(&self, record: &mut Record) -> Result<()> {
        self.save(record).await
    }

    async fn save(&self, record: &Record) -> Result<()> {
        let expiry_seconds = record.expiry_date.unix_timestamp();
        let session = Session {
            json: serde_json::to_string(&record.data).map_err(backend_error)?,
            expires_at: Timestamp::from_second(expiry_seconds).map_err(backend_error)?,
        };
        let id = record.id.to_string();
        self.0
            .save_session(&id, session)
            .await
            .map_err(backend_error)
    }

    async fn load(&self, id: &Id) -> Result<Option<Record>> {
        let found = self.0.session(&id.to_string()).await;
        let Some(session) = found.map_err(backend_error)? else {
            return Ok(None);
        };
        let expiry_seconds = session.expires_at.as_second();
        Ok(Some(Record {
            id: *id,
            data: serde_json::from_str(&session.json).map_err(backend_error)?,
            expiry_date: OffsetDateTime::from_unix_timestamp(expiry_seconds)
                .map_err(backend_error)?,
        }))
    }

    async fn delete(&self, id: &Id) -> Result<()> {
        let id = id.to_string();
        self.0.delete_session(&id).await.map_err(backend_error)
    }
}

fn backend_error(cause: impl ToString) -> Error {
    Error::Backend(cause.to_string())
}
