//! Prepares queries in a way that works behind a pooler such as PgBouncer, which may give each transaction another
//! session of the server.
//!
//! To learn about a type that is not built in, such as an enum, the client library prepares statements of its own,
//! and expects to find them in later transactions. Once they have been missed, a connection is closed after it has
//! made any, and each query first removes those that were left in its session.

use std::sync::atomic::{AtomicBool, Ordering};

use tokio_postgres::error::SqlState;
use tokio_postgres::types::Type;
use tokio_postgres::{Error, Statement};

use super::transaction::Transaction;

#[derive(Default)]
pub struct Pooler {
    is_detected: AtomicBool,
}

impl Pooler {
    pub async fn prepare(
        &self,
        transaction: &mut Transaction,
        sql: &str,
    ) -> Result<Statement, Error> {
        let is_detected = self.is_detected.load(Ordering::Relaxed);
        if is_detected {
            transaction.client().batch_execute("DEALLOCATE ALL").await?;
        }
        let outcome = transaction.client().prepare(sql).await;
        let is_spent = match &outcome {
            Ok(statement) => is_detected && has_custom_type(statement),
            Err(error) => is_caused_by_pooler(error),
        };
        if is_spent {
            self.is_detected.store(true, Ordering::Relaxed);
            transaction.closes_connection = true;
        }
        outcome
    }
}

/// If so, another connection may succeed.
pub fn is_caused_by_pooler(error: &Error) -> bool {
    matches!(
        error.code(),
        Some(&SqlState::INVALID_SQL_STATEMENT_NAME | &SqlState::DUPLICATE_PSTATEMENT)
    )
}

fn has_custom_type(statement: &Statement) -> bool {
    let mut columns = statement.columns().iter();
    columns.any(|column| Type::from_oid(column.type_().oid()).is_none())
}
