//! PostgreSQL. Behind the guard, each query runs in a read-only transaction that is always rolled back.

mod catalog;
mod catalog_queries;
mod connector;
mod dialect;
mod errors;
mod functions;
mod select;
mod transaction;
mod values;

use std::time::Duration;

use async_trait::async_trait;
use tokio::time::Instant;

use self::connector::ConnectionPool;
use self::dialect::{DIALECT, GUARD_RULES};
use self::errors::while_running;
use self::transaction::Transaction;
use super::caps::with_timeout;
use super::errors::timed_out;
use super::remote::address::{Address, AddressFormat};
use super::remote::engine::Engine;
use super::remote::guard::Checked;
use super::remote::rows::RowCollector;
use super::remote::tables::Catalog;
use super::remote::{ConnectError, Driver};
use crate::domain::QueryError;

pub static DRIVER: Driver = Driver {
    address_format: AddressFormat {
        scheme: "postgres",
        scheme_aliases: &["postgresql"],
        template: "postgres://user@host:port/database",
        extra_parameters: &[
            "host",
            "port",
            "dbname",
            "options",
            "application_name",
            "connect_timeout",
            "channel_binding",
        ],
    },
    guard_rules: GUARD_RULES,
    connect,
};

/// In the planner's units, this is about what it costs to read 100,000 narrow rows.
const MAX_CHEAP_COST: f64 = 5000.0;

struct Postgres {
    pool: ConnectionPool,
    public_name: String,
    /// The role's search path as it was at start-up. Every query uses it, so that a bare name keeps
    /// meaning the table that the guard takes it for.
    search_path: Option<String>,
}

fn connect(address: &Address) -> Result<Box<dyn Engine>, ConnectError> {
    Ok(Box::new(Postgres {
        pool: ConnectionPool::new(address)?,
        public_name: address.public_name(),
        search_path: None,
    }))
}

impl Postgres {
    async fn begin(&self, timeout: Duration) -> Result<Transaction, QueryError> {
        Transaction::begin(&self.pool, timeout, self.search_path.as_deref()).await
    }

    /// The lines of the query's plan.
    async fn explain(&self, sql: &str, timeout: Duration) -> Result<Vec<String>, QueryError> {
        let transaction = self.begin(timeout).await?;
        let explain = format!("EXPLAIN {sql}");
        let rows = transaction.client().query_typed(&explain, &[]).await;
        transaction.roll_back().await;
        rows.map_err(while_running)?
            .iter()
            .map(|row| row.try_get(0).map_err(while_running))
            .collect()
    }
}

#[async_trait]
impl Engine for Postgres {
    async fn discover(&mut self, wanted: &[String]) -> Result<Catalog, ConnectError> {
        // Connecting first reports a failure to connect as such, and not as an unreadable catalog.
        drop(self.pool.get().await?);
        let session = catalog::read_session(self).await?;
        let catalog = catalog::read(self, &session, wanted).await?;

        let schemas: Vec<_> = session
            .search_path
            .iter()
            .map(|schema| DIALECT.quoted_identifier(schema))
            .collect();
        self.search_path = Some(schemas.join(", "));
        Ok(catalog)
    }

    async fn read(
        &self,
        query: &Checked,
        timeout: Duration,
        rows: &mut RowCollector,
    ) -> Result<(), QueryError> {
        let started = Instant::now();
        let transaction = self.begin(timeout).await?;
        let outcome = select::run(transaction.client(), query, rows).await;
        transaction.roll_back().await;
        // The server's own timeout can win the race with ours.
        if outcome.is_err() && started.elapsed() >= timeout {
            return Err(timed_out(timeout));
        }
        outcome
    }

    async fn is_cheap(&self, sql: &str, timeout: Duration) -> bool {
        let Ok(plan) = with_timeout(timeout, self.explain(sql, timeout)).await else {
            return false;
        };
        // The cost of another server's work is only a guess.
        if plan.iter().any(|line| line.contains("Foreign Scan")) {
            return false;
        }
        total_cost(&plan).is_some_and(|cost| cost <= MAX_CHEAP_COST)
    }
}

/// Reads 35.50 from a plan that starts with `Seq Scan on t  (cost=0.00..35.50 rows=2550 width=4)`.
fn total_cost(plan: &[String]) -> Option<f64> {
    let (_, from_total_cost) = plan.first()?.rsplit_once("..")?;
    from_total_cost.split(' ').next()?.parse().ok()
}
