//! What decides whether a request is served: rights, sessions, attempts at a secret, and the limits on turns.
//!
//! Sessions and counts are kept in the store, so that replicas share them.

mod admission;
mod authorizer;

use std::sync::Arc;
use std::time::Duration;

pub use self::admission::Admission;
pub use self::authorizer::{Authorizer, Permit, Resource, member_of, upload_policy};
use super::error::{Result, ServiceError};
use crate::store::{Session, Store};

const MINUTE: Duration = Duration::from_secs(60);
const MAX_ATTEMPTS_PER_MINUTE: u64 = 10;

#[derive(Clone)]
pub struct AccessControl {
    store: Arc<dyn Store>,
}

impl AccessControl {
    pub(super) fn new(store: Arc<dyn Store>) -> Self {
        Self { store }
    }

    /// Tells this installation from any other. Its replicas share it, and it never changes.
    pub fn installation_id(&self) -> &str {
        self.store.id()
    }

    /// Counts one attempt at a password or a token, and refuses a client that has made too many.
    pub async fn count_attempt(&self, client: &str) -> Result<()> {
        self.add_attempts(client, 1).await
    }

    /// Refuses a client that has made too many attempts, without counting another.
    pub async fn check_attempts(&self, client: &str) -> Result<()> {
        self.add_attempts(client, 0).await
    }

    async fn add_attempts(&self, client: &str, count: u64) -> Result<()> {
        let counter = format!("attempts:{client}");
        let total = self.store.add_to_counter(&counter, count, MINUTE).await?;
        if total > MAX_ATTEMPTS_PER_MINUTE {
            return Err(ServiceError::TooManyAttempts);
        }
        Ok(())
    }

    /// Returns `None` once the session has expired.
    pub async fn session(&self, id: &str) -> Result<Option<Session>> {
        Ok(self.store.session(id).await?)
    }

    pub async fn save_session(&self, id: &str, session: Session) -> Result<()> {
        Ok(self.store.save_session(id, session).await?)
    }

    pub async fn delete_session(&self, id: &str) -> Result<()> {
        Ok(self.store.delete_session(id).await?)
    }
}
