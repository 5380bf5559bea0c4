//! Databricks SQL, through its Statement Execution API. That has no read-only mode: the guard lets only a query
//! through, and a query cannot write.

mod catalog;
mod client;
mod dialect;
mod errors;
mod statement;
mod values;
mod words;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use serde_json::json;
use tokio::sync::Semaphore;

use self::client::Client;
use self::dialect::GUARD_RULES;
use self::statement::Statement;
use super::remote::address::{Address, AddressFormat};
use super::remote::engine::Engine;
use super::remote::guard::Checked;
use super::remote::rows::RowCollector;
use super::remote::tables::Catalog;
use super::remote::{ConnectError, Driver};
use crate::domain::QueryError;

pub static DRIVER: Driver = Driver {
    address_format: AddressFormat {
        scheme: "databricks",
        scheme_aliases: &[],
        template: ADDRESS_TEMPLATE,
        extra_parameters: &["catalog", "schema"],
        naming_parameters: &["catalog", "schema"],
        password_variable: "DATABRICKS_TOKEN",
    },
    guard_rules: GUARD_RULES,
    is_warehouse: true,
    connect,
};

const ADDRESS_TEMPLATE: &str = "databricks://host/WAREHOUSE_ID?catalog=C&schema=S";
/// One cluster of a warehouse runs about this many at once.
const CONCURRENT_QUERIES: usize = 10;
/// A statement fails outright if its inline result passes 25 MiB.
const BYTE_LIMIT: usize = 24 << 20;
/// A query may wait this many times its timeout for the warehouse. By default, that is 5 minutes.
const WAIT_FACTOR: u32 = 20;

struct Databricks {
    client: Client,
    warehouse: String,
    /// Once the tables are listed, these are set, so that a bare name keeps meaning what the guard takes it for.
    catalog: Option<String>,
    schema: Option<String>,
    permits: Semaphore,
    /// How many statements are waiting for the warehouse to wake up.
    waiting: AtomicUsize,
}

fn connect(address: &Address) -> Result<Box<dyn Engine>, ConnectError> {
    // The warehouse's page shows it at the end of an HTTP path, which people paste whole.
    let path: Vec<_> = address.path.iter().map(String::as_str).collect();
    let ([warehouse] | ["sql", "1.0", "warehouses", warehouse]) = path[..] else {
        return Err(ConnectError::new(format!(
            "Databricks needs the id of a SQL warehouse. Write {ADDRESS_TEMPLATE}."
        )));
    };
    Ok(Box::new(Databricks {
        client: Client::new(address)?,
        warehouse: warehouse.to_owned(),
        catalog: address.parameter("catalog").map(str::to_lowercase),
        schema: address.parameter("schema").map(str::to_lowercase),
        permits: Semaphore::new(CONCURRENT_QUERIES),
        waiting: AtomicUsize::new(0),
    }))
}

impl Databricks {
    /// With no wait, the reply gives at once the id that cancelling needs. Inline rows come from the same host.
    fn request(&self, sql: &str, max_rows: usize) -> serde_json::Value {
        let mut request = json!({
            "warehouse_id": self.warehouse,
            "statement": sql,
            "wait_timeout": "0s",
            "disposition": "INLINE",
            "format": "JSON_ARRAY",
            "byte_limit": BYTE_LIMIT,
        });
        if let Ok(row_limit) = i32::try_from(max_rows) {
            request["row_limit"] = row_limit.into();
        }
        for (name, value) in [("catalog", &self.catalog), ("schema", &self.schema)] {
            if let Some(value) = value {
                request[name] = value.as_str().into();
            }
        }
        request
    }
}

#[async_trait]
impl Engine for Databricks {
    fn max_concurrent_queries(&self) -> usize {
        CONCURRENT_QUERIES
    }

    fn max_wait(&self, timeout: Duration) -> Duration {
        timeout.saturating_mul(WAIT_FACTOR)
    }

    fn is_waking(&self) -> bool {
        self.waiting.load(Ordering::Relaxed) > 0
    }

    async fn discover(&mut self, wanted: &[String]) -> Result<Catalog, ConnectError> {
        if self.catalog.is_none() || self.schema.is_none() {
            let (catalog, schema) = catalog::defaults(self).await?;
            self.catalog = Some(catalog);
            self.schema = Some(schema);
        }
        catalog::read(self, wanted).await
    }

    async fn read(
        &self,
        query: &Checked,
        timeout: Duration,
        rows: &mut RowCollector,
    ) -> Result<(), QueryError> {
        let _permit = self.permits.acquire().await;
        let request = self.request(&query.sql, rows.rows_to_request());
        let mut statement = Statement::start(&self.client, request, timeout).await?;
        statement
            .wait_for_warehouse(self.max_wait(timeout), &self.waiting)
            .await?;
        super::caps::with_timeout(timeout, statement.read(rows)).await
    }

    /// A plan costs as long as a query, and promises nothing without statistics.
    async fn is_cheap(&self, _sql: &str, _timeout: Duration) -> bool {
        false
    }
}
