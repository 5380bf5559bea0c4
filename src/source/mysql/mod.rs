//! MySQL and MariaDB. Behind the guard, each query runs in a read-only transaction that is always rolled back.

mod catalog;
mod connector;
mod dialect;
mod errors;
mod select;
mod transaction;
mod values;
mod words;

use std::time::Duration;

use async_trait::async_trait;
use tokio::time::Instant;

use self::connector::{ConnectionPool, Connector};
use self::dialect::GUARD_RULES;
use self::transaction::Transaction;
use super::errors::timed_out;
use super::remote::address::{Address, AddressFormat, PASSWORD_VARIABLE};
use super::remote::engine::Engine;
use super::remote::guard::Checked;
use super::remote::pool::MAX_CONNECTIONS;
use super::remote::rows::RowCollector;
use super::remote::tables::Catalog;
use super::remote::{ConnectError, Driver, MAX_COUNTED_ROWS};
use crate::domain::{QueryError, cell_number};

pub static DRIVER: Driver = Driver {
    address_format: AddressFormat {
        scheme: "mysql",
        scheme_aliases: &["mariadb"],
        template: ADDRESS_TEMPLATE,
        extra_parameters: &["socket"],
        naming_parameters: &[],
        password_variable: PASSWORD_VARIABLE,
    },
    guard_rules: GUARD_RULES,
    is_warehouse: false,
    connect,
};

const ADDRESS_TEMPLATE: &str = "mysql://user@host:port/database";

struct MySql {
    pool: ConnectionPool,
    database: String,
    public_name: String,
}

fn connect(address: &Address) -> Result<Box<dyn Engine>, ConnectError> {
    let (Some(_), [database]) = (&address.user, address.path.as_slice()) else {
        return Err(ConnectError::new(format!(
            "MySQL needs a user and a database. Write {ADDRESS_TEMPLATE}."
        )));
    };
    Ok(Box::new(MySql {
        pool: ConnectionPool::new(Connector::new(address, database)?)?,
        database: database.clone(),
        public_name: address.public_name(),
    }))
}

#[async_trait]
impl Engine for MySql {
    fn max_concurrent_queries(&self) -> usize {
        MAX_CONNECTIONS
    }

    async fn discover(&mut self, wanted: &[String]) -> Result<Catalog, ConnectError> {
        catalog::read(self, wanted).await
    }

    async fn read(
        &self,
        query: &Checked,
        timeout: Duration,
        rows: &mut RowCollector,
    ) -> Result<(), QueryError> {
        let started = Instant::now();
        let mut transaction =
            Transaction::begin(&self.pool, timeout, rows.rows_to_request()).await?;
        let outcome = select::run(transaction.connection(), &query.sql, rows).await;
        // The server's own timeout can win the race with ours.
        let is_late = started.elapsed() >= timeout;
        transaction.roll_back().await;
        if outcome.is_err() && is_late {
            return Err(timed_out(timeout));
        }
        outcome
    }

    /// A step of the plan that reads no row, such as a minimum taken from an index, has no estimate.
    async fn is_cheap(&self, sql: &str, timeout: Duration) -> bool {
        let Ok(plan) = self
            .fetch(&format!("EXPLAIN FORMAT=TRADITIONAL {sql}"), timeout)
            .await
        else {
            return false;
        };
        let Some(column) = plan.columns.iter().position(|column| column.name == "rows") else {
            return false;
        };
        let estimates = plan
            .rows
            .iter()
            .filter_map(|step| cell_number(step.get(column)?));
        estimates.map(|rows| rows.max(1.0)).product::<f64>() <= MAX_COUNTED_ROWS as f64
    }
}
