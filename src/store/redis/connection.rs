//! Runs scripts on one shared connection, and connects again whenever it breaks.
//!
//! The `ConnectionManager` of the redis crate cannot replace this. It keeps a connection that has gone silent or that
//! leads to a demoted primary, and it never tries again after a refused password.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, FromRedisValue, InfoDict, RedisError, Script, ToRedisArgs};
use tokio::time::{Instant, timeout, timeout_at};

use super::scripts::{self, FORMAT};
use super::server::Server;
use crate::store::{Result, StoreError};

/// The longest that a call may take, including connecting and retrying.
const TIMEOUT: Duration = Duration::from_secs(5);

pub struct Connection {
    pub server: Server,
    store_id: OnceLock<String>,
    /// `None` after a failure, until the next call connects.
    current: parking_lot::Mutex<Option<Arc<MultiplexedConnection>>>,
    /// Lets one caller connect while the others wait for it.
    connecting: tokio::sync::Mutex<()>,
}

impl Connection {
    pub async fn open(server: Server) -> Result<Self> {
        let connection = Self {
            server,
            store_id: OnceLock::new(),
            current: parking_lot::Mutex::new(None),
            connecting: tokio::sync::Mutex::new(()),
        };
        connection.ping().await?;
        // This is only advice, so it is skipped if the Redis user may not run INFO.
        if let Ok(Some(memory)) = timeout(TIMEOUT, connection.memory_info()).await {
            warn_of_eviction(&memory);
        }
        Ok(connection)
    }

    pub fn store_id(&self) -> &str {
        self.store_id.get_or_init(|| self.server.default_id())
    }

    pub async fn ping(&self) -> Result<()> {
        let no_arguments: &[&str] = &[];
        self.run(&scripts::PING, no_arguments).await
    }

    /// Tries once more if the connection turns out to be broken, because the only way to learn that Redis has closed
    /// an idle connection is to use it. A script therefore runs twice if its first reply is lost.
    pub async fn run<T: FromRedisValue>(
        &self,
        script: &Script,
        arguments: impl ToRedisArgs,
    ) -> Result<T> {
        let deadline = Instant::now() + TIMEOUT;
        let mut invocation = script.arg(FORMAT);
        invocation.arg(arguments);
        let mut has_retried = false;
        loop {
            let Ok(connected) = timeout_at(deadline, self.current_or_new()).await else {
                return Err(self.timeout_error());
            };
            let shared = connected?;
            let mut handle = MultiplexedConnection::clone(&shared);
            let error = match timeout_at(deadline, invocation.invoke_async(&mut handle)).await {
                Ok(Ok(reply)) => return Ok(reply),
                Ok(Err(error)) => error,
                Err(_elapsed) => {
                    // A host that has vanished does not close its connections, so silence counts as a break.
                    self.discard(&shared);
                    return Err(self.timeout_error());
                }
            };
            if !needs_new_connection(&error) {
                return Err(self.server.explain(&error));
            }
            self.discard(&shared);
            if has_retried {
                return Err(self.server.explain(&error));
            }
            has_retried = true;
        }
    }

    async fn current_or_new(&self) -> Result<Arc<MultiplexedConnection>> {
        let _connecting = self.connecting.lock().await;
        if let Some(current) = self.current.lock().clone() {
            return Ok(current);
        }
        // The caller's deadline replaces both of the library's timeouts.
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(None)
            .set_response_timeout(None);
        let mut new = self
            .server
            .client
            .get_multiplexed_async_connection_with_config(&config)
            .await
            .map_err(|error| self.server.explain(&error))?;
        self.open_store(&mut new).await?;

        let new = Arc::new(new);
        *self.current.lock() = Some(new.clone());
        Ok(new)
    }

    /// Creates or migrates the store if need be, and refuses a newer format. This is done on every new connection,
    /// because Redis may have come back empty or from a backup.
    async fn open_store(&self, connection: &mut MultiplexedConnection) -> Result<()> {
        let id_if_empty = match self.store_id.get() {
            Some(id) => id.clone(),
            None => self.server.default_id(),
        };
        let (format, stored_id): (String, Option<String>) = scripts::OPEN
            .arg(FORMAT)
            .arg(&id_if_empty)
            .invoke_async(connection)
            .await
            .map_err(|error| self.server.explain(&error))?;
        if format != FORMAT.to_string() {
            let cause = format!("it has format {format} and this Causette reads up to {FORMAT}");
            return Err(self.server.failure(&cause, "upgrade Causette"));
        }
        self.store_id
            .get_or_init(|| stored_id.unwrap_or(id_if_empty));
        Ok(())
    }

    /// Does nothing if another caller has already replaced the broken connection.
    fn discard(&self, broken: &Arc<MultiplexedConnection>) {
        self.current
            .lock()
            .take_if(|current| Arc::ptr_eq(current, broken));
    }

    fn timeout_error(&self) -> StoreError {
        let cause = format!("no answer in {} seconds", TIMEOUT.as_secs());
        self.server.failure(&cause, Server::DEFAULT_REMEDY)
    }

    async fn memory_info(&self) -> Option<InfoDict> {
        let shared = self.current_or_new().await.ok()?;
        let mut handle = MultiplexedConnection::clone(&shared);
        let mut command = redis::cmd("INFO");
        command.arg("memory").query_async(&mut handle).await.ok()
    }
}

/// `REOPEN` comes from `prelude.lua`. `READONLY` follows a failover, after which the same address leads to another
/// server.
fn needs_new_connection(error: &RedisError) -> bool {
    error.is_io_error()
        || error.is_unrecoverable_error()
        || matches!(error.code(), Some("REOPEN" | "READONLY"))
}

fn warn_of_eviction(memory: &InfoDict) {
    let max_bytes: u64 = memory.get("maxmemory").unwrap_or(0);
    let policy: Option<String> = memory.get("maxmemory_policy");
    if max_bytes > 0 && policy.is_some_and(|policy| policy != "noeviction") {
        tracing::warn!(
            "Redis will lose conversations when it is full: set its maxmemory-policy to noeviction"
        );
    }
}
