//! A connection out of the pool. It goes back only once its transaction is over; otherwise its query is cancelled.

use std::ops::Deref;
use std::time::Duration;

use deadpool::managed::{Object, Pool, PoolError};
use tokio::time::timeout;

use super::connector::{Connection, Connector};
use crate::source::remote::ConnectError;

/// Longer than a round trip. Past it, the server is taken to be still at work.
const ROLLBACK_TIME: Duration = Duration::from_secs(1);
const CANCEL_ATTEMPTS: usize = 3;

pub struct Lease {
    /// Taken only as the lease ends.
    connection: Option<Object<Connector>>,
}

pub async fn connection(pool: &Pool<Connector>) -> Result<Object<Connector>, ConnectError> {
    pool.get().await.map_err(|error| match error {
        PoolError::Backend(error) => error,
        other => ConnectError(other.to_string()),
    })
}

impl Lease {
    pub async fn take(pool: &Pool<Connector>) -> Result<Self, ConnectError> {
        Ok(Self {
            connection: Some(connection(pool).await?),
        })
    }

    pub async fn release(mut self) {
        if let Ok(Ok(())) = timeout(ROLLBACK_TIME, self.client.batch_execute("ROLLBACK")).await {
            self.connection = None;
        }
    }
}

impl Deref for Lease {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection
            .as_ref()
            .expect("a lease holds its connection until it ends")
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let (Some(connection), Ok(runtime)) = (
            self.connection.take(),
            tokio::runtime::Handle::try_current(),
        ) {
            runtime.spawn(abandon(connection));
        }
    }
}

async fn abandon(connection: Object<Connector>) {
    // A request that overtakes the query finds nothing to cancel, so it is sent again.
    for _ in 0..CANCEL_ATTEMPTS {
        connection.cancel().await;
        if timeout(ROLLBACK_TIME, connection.client.batch_execute("ROLLBACK"))
            .await
            .is_ok()
        {
            break;
        }
    }
    // It is closed, because a late request would cancel somebody else's query.
    drop(Object::take(connection));
}
