//! A read-only transaction on a pooled connection. The connection goes back to the pool only after a
//! rollback. Otherwise its query is killed and it is closed.

use std::time::Duration;

use deadpool::managed::Object;
use mysql_async::Conn;
use mysql_async::prelude::Queryable;
use tokio::time::timeout;

use super::connector::{ConnectionPool, PooledConnection};
use super::errors::while_running;
use crate::domain::QueryError;
use crate::source::remote::cancellations;
use crate::source::remote::errors::connection_error;

/// - The guard relies on the character set and on the mode, which leaves out `ANSI_QUOTES` and `NO_BACKSLASH_ESCAPES`.
/// - Without `ONLY_FULL_GROUP_BY`, a column that is not grouped takes its value from any row.
/// - By default, a division keeps four decimals and `group_concat` a thousand bytes.
/// - Warnings are recognised by their English text.
const SETTINGS: &str = "SET NAMES utf8mb4; SET SESSION \
    sql_mode = 'ONLY_FULL_GROUP_BY,PIPES_AS_CONCAT,NO_UNSIGNED_SUBTRACTION', div_precision_increment = 10, \
    group_concat_max_len = 1048576, lc_messages = 'en_US'";

/// This is longer than a round trip. Past it, the server is taken to be still at work.
const ROLLBACK_TIME: Duration = Duration::from_secs(1);
const KILL_ATTEMPTS: usize = 3;

pub struct Transaction {
    /// It is `None` only while the transaction is being dropped.
    connection: Option<PooledConnection>,
}

impl Transaction {
    pub async fn begin(
        pool: &ConnectionPool,
        statement_timeout: Duration,
        max_rows: usize,
    ) -> Result<Self, QueryError> {
        let connection = pool
            .get()
            .await
            .map_err(|error| connection_error(error.to_string()))?;
        // Zero would mean no limit.
        let milliseconds = statement_timeout.as_millis().clamp(1, i32::MAX as u128);
        let time_limit = match connection.is_mariadb {
            true => format!("max_statement_time = {}", milliseconds as f64 / 1000.0),
            false => format!("max_execution_time = {milliseconds}"),
        };
        let mut transaction = Self {
            connection: Some(connection),
        };
        let client = transaction.connection();
        let begin = format!(
            "SET SESSION TRANSACTION READ ONLY; START TRANSACTION READ ONLY; {SETTINGS}, sql_select_limit = {max_rows}, {time_limit}"
        );
        // Each statement has a result of its own, and so an error of its own.
        let mut results = client.query_iter(begin).await.map_err(while_running)?;
        while !results.is_empty() {
            results.for_each(drop).await.map_err(while_running)?;
        }
        Ok(transaction)
    }

    pub fn connection(&mut self) -> &mut Conn {
        let connection = self.connection.as_mut();
        &mut connection
            .expect("a transaction holds its connection until it is dropped")
            .client
    }

    /// The client first reads any rows that are left.
    pub async fn roll_back(mut self) {
        let rollback = self.connection().query_drop("ROLLBACK");
        match timeout(ROLLBACK_TIME, rollback).await {
            // Dropping the connection returns it to the pool.
            Ok(Ok(())) => drop(self.connection.take()),
            // It is lost, and a server that has restarted may have given its id to another.
            Ok(Err(_)) => drop(self.connection.take().map(Object::take)),
            Err(_) => {}
        }
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        if let Some(connection) = self.connection.take() {
            cancellations::spawn(kill_and_close(connection));
        }
    }
}

async fn kill_and_close(mut connection: PooledConnection) {
    // A request that overtakes the query finds nothing to kill, so it is sent again.
    for _ in 0..KILL_ATTEMPTS {
        connection.kill_query().await;
        let has_answered = timeout(ROLLBACK_TIME, connection.client.ping())
            .await
            .is_ok();
        if has_answered {
            break;
        }
    }
    // The connection leaves the pool, because it may have stopped in the middle of a packet.
    drop(Object::take(connection));
}
