//! A read-only transaction on a pooled connection. The connection goes back to the pool only after a
//! rollback. Otherwise its query is cancelled and it is closed.

use std::time::Duration;

use deadpool::managed::Object;
use tokio::time::timeout;
use tokio_postgres::Client;

use super::connector::{ConnectionPool, PooledConnection};
use super::dialect::DIALECT;
use super::errors::while_running;
use crate::domain::QueryError;
use crate::source::remote::cancellations;
use crate::source::remote::errors::{ErrorClass, failed};

/// The guard relies on the first of these settings, and the reading of values on the others.
const SETTINGS: &str = "
    SET LOCAL standard_conforming_strings = on;
    SET LOCAL DateStyle = ISO;
    SET LOCAL IntervalStyle = postgres;
    SET LOCAL extra_float_digits = 3;
    SET LOCAL bytea_output = hex";

/// This is longer than a round trip. Past it, the server is taken to be still at work.
const ROLLBACK_TIME: Duration = Duration::from_secs(1);
const CANCEL_ATTEMPTS: usize = 3;

pub struct Transaction {
    /// It is `None` only while the transaction is being dropped.
    connection: Option<PooledConnection>,
    /// Whether the connection must not be used again, even after a rollback.
    pub closes_connection: bool,
}

impl Transaction {
    pub async fn begin(
        pool: &ConnectionPool,
        statement_timeout: Duration,
        search_path: Option<&str>,
    ) -> Result<Self, QueryError> {
        let connection = pool
            .get()
            .await
            .map_err(|error| failed(ErrorClass::Connection, &error.to_string()))?;
        let transaction = Self {
            connection: Some(connection),
            closes_connection: false,
        };
        let sql = begin_sql(statement_timeout, search_path);
        transaction
            .client()
            .batch_execute(&sql)
            .await
            .map_err(while_running)?;
        Ok(transaction)
    }

    pub fn client(&self) -> &Client {
        let connection = self.connection.as_ref();
        &connection
            .expect("a transaction holds its connection until it is dropped")
            .client
    }

    pub async fn roll_back(mut self) {
        let rollback = self.client().batch_execute("ROLLBACK");
        if let Ok(Ok(())) = timeout(ROLLBACK_TIME, rollback).await {
            // Dropping the connection returns it to the pool, unless it has been taken out.
            let connection = self.connection.take();
            if self.closes_connection {
                drop(connection.map(Object::take));
            }
        }
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        if let Some(connection) = self.connection.take() {
            cancellations::spawn(cancel_and_close(connection));
        }
    }
}

fn begin_sql(statement_timeout: Duration, search_path: Option<&str>) -> String {
    // Zero would mean no limit.
    let milliseconds = statement_timeout.as_millis().clamp(1, i32::MAX as u128);
    let mut sql =
        format!("BEGIN READ ONLY; SET LOCAL statement_timeout = {milliseconds}; {SETTINGS};");
    if let Some(path) = search_path {
        let path = DIALECT.literal(path);
        sql += &format!("SELECT pg_catalog.set_config('search_path', {path}, true)");
    }
    sql
}

async fn cancel_and_close(connection: PooledConnection) {
    // A request that overtakes the query finds nothing to cancel, so it is sent again.
    for _ in 0..CANCEL_ATTEMPTS {
        connection.cancel().await;
        let rollback = connection.client.batch_execute("ROLLBACK");
        let has_answered = timeout(ROLLBACK_TIME, rollback).await.is_ok();
        if has_answered {
            break;
        }
    }
    // The connection leaves the pool, because a late request would cancel somebody else's query.
    drop(Object::take(connection));
}
