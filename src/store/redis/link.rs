//! One shared connection, made again whenever it breaks. No call waits for longer than [`PATIENCE`].

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, FromRedisValue, InfoDict, RedisError, Script, ToRedisArgs};
use tokio::time::{Instant, timeout_at};

use super::scripts;
use super::server::Server;
use crate::store::{Result, StoreError};

const FORMAT: u32 = 1;
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Link {
    server: Server,
    store_id: OnceLock<String>,
    connection: parking_lot::Mutex<Option<Arc<MultiplexedConnection>>>,
    /// Lets one caller connect for all those that wait.
    connecting: tokio::sync::Mutex<()>,
}

impl Link {
    pub async fn open(server: Server) -> Result<Self> {
        let (store_id, connection, connecting) = Default::default();
        let link = Self {
            server,
            store_id,
            connection,
            connecting,
        };
        link.ping().await?;
        link.warn_of_eviction().await;
        Ok(link)
    }

    pub fn store_id(&self) -> &str {
        self.store_id.get_or_init(|| self.server.default_id())
    }

    pub async fn ping(&self) -> Result<()> {
        self.run(&scripts::PING, None::<&str>).await
    }

    /// A connection that Redis closed while it was idle is only found out by using it, so the script is tried twice.
    pub async fn run<T: FromRedisValue>(
        &self,
        script: &Script,
        arguments: impl ToRedisArgs,
    ) -> Result<T> {
        let deadline = Instant::now() + PATIENCE;
        let mut invocation = script.arg(FORMAT);
        invocation.arg(arguments);
        let mut is_last_try = false;
        loop {
            let shared = timeout_at(deadline, self.connection())
                .await
                .map_err(|_| self.silence())??;
            let mut connection = MultiplexedConnection::clone(&shared);
            let Ok(outcome) = timeout_at(deadline, invocation.invoke_async(&mut connection)).await
            else {
                // A host that has vanished closes nothing.
                self.forget(&shared);
                return Err(self.silence());
            };
            match outcome {
                Err(error) if needs_new_connection(&error) => {
                    self.forget(&shared);
                    if is_last_try {
                        return Err(self.server.explain(&error));
                    }
                    is_last_try = true;
                }
                outcome => return outcome.map_err(|error| self.server.explain(&error)),
            }
        }
    }

    pub fn unreadable(&self, error: &serde_json::Error) -> StoreError {
        self.server.failure(
            &format!("a turn is unreadable, {error}"),
            "delete its conversation",
        )
    }

    async fn connection(&self) -> Result<Arc<MultiplexedConnection>> {
        let _turn = self.connecting.lock().await;
        if let Some(connection) = self.connection.lock().clone() {
            return Ok(connection);
        }
        let connection = Arc::new(self.connect().await?);
        *self.connection.lock() = Some(connection.clone());
        Ok(connection)
    }

    async fn connect(&self) -> Result<MultiplexedConnection> {
        let explain = |error| self.server.explain(&error);
        // The caller's deadline stands for both.
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(None)
            .set_response_timeout(None);
        let mut connection = self
            .server
            .client
            .get_multiplexed_async_connection_with_config(&config)
            .await
            .map_err(explain)?;
        let id = self
            .store_id
            .get()
            .cloned()
            .unwrap_or_else(|| self.server.default_id());
        let (format, stored_id): (String, Option<String>) = scripts::OPEN
            .arg(FORMAT)
            .arg(&id)
            .invoke_async(&mut connection)
            .await
            .map_err(explain)?;
        if format != FORMAT.to_string() {
            let cause = format!("it has format {format} and this Causette reads up to {FORMAT}");
            return Err(self.server.failure(&cause, "upgrade Causette"));
        }
        self.store_id.get_or_init(|| stored_id.unwrap_or(id));
        Ok(connection)
    }

    /// Leaves alone a newer connection that another caller has made.
    fn forget(&self, broken: &Arc<MultiplexedConnection>) {
        self.connection
            .lock()
            .take_if(|current| Arc::ptr_eq(current, broken));
    }

    fn silence(&self) -> StoreError {
        let cause = format!("no answer in {} seconds", PATIENCE.as_secs());
        self.server.failure(
            &cause,
            "check that it is running, and that --store is right",
        )
    }

    /// Says nothing where the user may not run INFO.
    async fn warn_of_eviction(&self) {
        let memory = async {
            let mut connection = MultiplexedConnection::clone(&*self.connection().await.ok()?);
            redis::cmd("INFO")
                .arg("memory")
                .query_async::<InfoDict>(&mut connection)
                .await
                .ok()
        };
        if let Ok(Some(memory)) = tokio::time::timeout(PATIENCE, memory).await
            && memory
                .get::<u64>("maxmemory")
                .is_some_and(|bytes| bytes > 0)
            && memory
                .get::<String>("maxmemory_policy")
                .is_some_and(|policy| policy != "noeviction")
        {
            tracing::warn!(
                "Redis will lose conversations when it is full: set its maxmemory-policy to noeviction"
            );
        }
    }
}

/// `READONLY` follows a failover, after which the same name leads to another server.
fn needs_new_connection(error: &RedisError) -> bool {
    error.is_io_error()
        || error.is_unrecoverable_error()
        || matches!(error.code(), Some("REOPEN" | "READONLY"))
}
