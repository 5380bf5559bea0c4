//! The pool of an engine that keeps its connections open.

use std::time::Duration;

use deadpool::managed::{Manager, Object, Pool, PoolError};

use super::ConnectError;

pub const MAX_CONNECTIONS: usize = 12;
pub const CONNECT_TIME: Duration = Duration::from_secs(10);
pub const LIVENESS_CHECK_TIME: Duration = Duration::from_secs(1);
/// This is shorter than the time after which firewalls commonly forget a connection.
pub const KEEPALIVE: Duration = Duration::from_secs(60);

pub struct ConnectionPool<C: Manager>(Pool<C>);

impl<C: Manager<Error = ConnectError>> ConnectionPool<C> {
    pub fn new(connector: C) -> Result<Self, ConnectError> {
        let pool = Pool::builder(connector)
            .max_size(MAX_CONNECTIONS)
            .build()
            .map_err(|error| ConnectError::new(error.to_string()))?;
        Ok(Self(pool))
    }

    pub fn connector(&self) -> &C {
        self.0.manager()
    }

    pub async fn get(&self) -> Result<Object<C>, ConnectError> {
        self.0.get().await.map_err(|error| match error {
            PoolError::Backend(error) => error,
            other => ConnectError::new(other.to_string()),
        })
    }
}
