//! PostgreSQL. Behind the guard, each query runs in a read-only transaction that is always rolled back.

mod catalog;
mod catalog_queries;
mod connector;
mod dialect;
mod errors;
mod functions;
mod pooler;
mod select;
mod transaction;
mod values;

use std::time::Duration;

use async_trait::async_trait;
use tokio::time::Instant;

use self::connector::{ConnectionPool, Connector};
use self::dialect::{DIALECT, GUARD_RULES};
use self::errors::{while_preparing, while_running};
use self::pooler::{Pooler, is_caused_by_pooler};
use self::transaction::Transaction;
use super::caps::with_timeout;
use super::errors::timed_out;
use super::remote::address::{Address, AddressFormat, PASSWORD_VARIABLE};
use super::remote::engine::Engine;
use super::remote::guard::Checked;
use super::remote::pool::MAX_CONNECTIONS;
use super::remote::rows::RowCollector;
use super::remote::tables::Catalog;
use super::remote::{ConnectError, Driver};
use crate::domain::QueryError;
use crate::domain::WarningKind;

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
        naming_parameters: &[],
        password_variable: PASSWORD_VARIABLE,
    },
    guard_rules: GUARD_RULES,
    is_warehouse: false,
    connect,
};

/// In the planner's units, this is about what it costs to read 100,000 narrow rows.
const MAX_CHEAP_COST: f64 = 5000.0;

struct Postgres {
    pool: ConnectionPool,
    pooler: Pooler,
    public_name: String,
    /// The role's search path as it was at start-up. Every query uses it, so that a bare name keeps
    /// meaning the table that the guard takes it for.
    search_path: Option<String>,
}

fn connect(address: &Address) -> Result<Box<dyn Engine>, ConnectError> {
    Ok(Box::new(Postgres {
        pool: ConnectionPool::new(Connector::new(address)?)?,
        pooler: Pooler::default(),
        public_name: address.public_name(),
        search_path: None,
    }))
}

impl Postgres {
    async fn begin(&self, timeout: Duration) -> Result<Transaction, QueryError> {
        Transaction::begin(&self.pool, timeout, self.search_path.as_deref()).await
    }

    async fn select(
        &self,
        query: &Checked,
        timeout: Duration,
        rows: &mut RowCollector,
    ) -> Result<(), QueryError> {
        let mut retries = 0;
        loop {
            let mut transaction = self.begin(timeout).await?;
            if let Err(refusal) = functions::check(transaction.client(), &query.names).await {
                transaction.roll_back().await;
                return Err(refusal);
            }
            // Preparing gives the types, and has the server confirm that the text is one statement.
            let outcome = match self.pooler.prepare(&mut transaction, &query.sql).await {
                Ok(statement) => select::run(transaction.client(), query, statement, rows).await,
                // Each of the pool's connections may have to be replaced.
                Err(error) if is_caused_by_pooler(&error) && retries <= MAX_CONNECTIONS => {
                    transaction.roll_back().await;
                    retries += 1;
                    continue;
                }
                Err(error) => Err(while_preparing(error)),
            };
            transaction.roll_back().await;
            return outcome;
        }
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
    fn max_concurrent_queries(&self) -> usize {
        MAX_CONNECTIONS
    }

    async fn discover(&mut self, wanted: &[String]) -> Result<Catalog, ConnectError> {
        // Connecting first reports a failure to connect as such, and not as an unreadable catalog.
        drop(self.pool.get().await?);
        let session = catalog::read_session(self).await?;
        let mut catalog = catalog::read(self, &session, wanted).await?;
        let plain_text = self.pool.connector().plain_text_warning();
        catalog
            .warnings
            .extend(plain_text.map(|text| WarningKind::NotEncrypted.saying(text)));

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
        let outcome = self.select(query, timeout, rows).await;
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
