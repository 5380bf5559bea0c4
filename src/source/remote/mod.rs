//! Live databases. Their own engine runs each query, after the guard, and no table is copied.

mod address;
mod cells;
mod guard;
mod postgres;
mod rows;
mod survey;
mod tables;
#[cfg(test)]
pub mod tests;
mod tls;
mod trino;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use secrecy::SecretString;
use serde::de::DeserializeOwned;

use self::address::Address;
use self::guard::{Checked, Guard};
use self::rows::Rows;
use super::{Batches, QueryRequest, Source, timed_out};
use crate::domain::{QueryError, QueryErrorKind, Schema, Table, text};
use crate::sql::statement;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The only tables that exist, or all of them if it is empty.
    pub tables: Vec<String>,
    /// Used when the address has none.
    pub password: Option<SecretString>,
}

/// A cause and its remedy, in English. It never holds the password.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct ConnectError(String);

pub fn is_address(text: &str) -> bool {
    Product::of(text).is_some()
}

/// A stable name for the database, without its password or parameters.
pub fn public_name(address: &str) -> String {
    match (Address::parse(address), Product::of(address)) {
        (Ok(address), _) => address.to_string(),
        // Any part of a malformed address may belong to the password.
        (Err(_), Some(product)) => format!("{}://…", product.scheme()),
        (Err(_), None) => "…".into(),
    }
}

pub async fn connect(address: &str, options: Options) -> Result<Arc<dyn Source>, ConnectError> {
    open(address, options, survey::PASS_TIME).await
}

async fn open(
    address: &str,
    options: Options,
    survey_time: Duration,
) -> Result<Arc<dyn Source>, ConnectError> {
    let mut address = Address::parse(address)?;
    address.password = address.password.or(options.password);
    match address.product {
        Product::Postgres => {
            Remote::open(
                postgres::Postgres::new(&address)?,
                &options.tables,
                survey_time,
            )
            .await
        }
        Product::Trino => {
            Remote::open(trino::Trino::new(&address)?, &options.tables, survey_time).await
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Product {
    Postgres,
    Trino,
}

impl Product {
    fn of(address: &str) -> Option<Self> {
        match address
            .trim_start()
            .split_once("://")?
            .0
            .to_ascii_lowercase()
            .as_str()
        {
            "postgres" | "postgresql" => Some(Self::Postgres),
            "trino" => Some(Self::Trino),
            _ => None,
        }
    }

    fn scheme(self) -> &'static str {
        match self {
            Self::Postgres => "postgres",
            Self::Trino => "trino",
        }
    }
}

/// What differs from one database to the other.
#[async_trait]
trait Engine: Send + Sync + 'static {
    /// Reads the catalogue, keeping the tables that are `wanted`.
    async fn discover(&mut self, wanted: &[String]) -> Result<tables::Discovery, ConnectError>;

    /// Gives the result to `rows` until that is full. Dropping the future cancels the query on the server.
    async fn read(
        &self,
        query: &Checked,
        timeout: Duration,
        rows: &mut Rows,
    ) -> Result<(), QueryError>;

    /// Whether the planner promises that this query reads little.
    async fn is_cheap(&self, sql: &str, timeout: Duration) -> bool;

    /// Runs a SELECT of our own, which needs no guard.
    async fn fetch(&self, sql: &str, timeout: Duration) -> Result<Table, QueryError> {
        let mut rows = Rows::whole();
        within(
            timeout,
            self.read(&Checked::trusted(sql), timeout, &mut rows),
        )
        .await?;
        rows.finish().await
    }

    /// The same, with each row read as the fields of a `T`, in order. A result that was cut is an error.
    async fn records<T: DeserializeOwned>(
        &self,
        sql: &str,
        timeout: Duration,
    ) -> Result<Vec<T>, QueryError> {
        let table = self.fetch(sql, timeout).await?;
        if table.truncated {
            return Err(failed(
                "Size",
                "There are too many tables. Name those that matter with --tables.",
            ));
        }
        let records = table
            .rows
            .into_iter()
            .map(|row| serde_json::from_value(row.into()));
        records
            .collect::<Result<_, _>>()
            .map_err(|error| failed("Conversion", &error.to_string()))
    }
}

struct Remote<E> {
    engine: E,
    guard: Arc<Guard>,
    schema: Arc<Schema>,
}

impl<E: Engine> Remote<E> {
    async fn open(
        mut engine: E,
        wanted: &[String],
        survey_time: Duration,
    ) -> Result<Arc<dyn Source>, ConnectError> {
        let mut discovery = engine.discover(wanted).await?;
        discovery
            .warnings
            .extend(survey::complete(&engine, &mut discovery.tables, survey_time).await);
        let guard = Arc::new(Guard::new(&discovery));
        let tables = discovery
            .tables
            .into_iter()
            .map(|found| found.described)
            .collect();
        let schema = Arc::new(Schema {
            tables,
            warnings: discovery.warnings,
            ..Schema::default()
        });
        Ok(Arc::new(Self {
            engine,
            guard,
            schema,
        }))
    }
}

#[async_trait]
impl<E: Engine> Source for Remote<E> {
    fn dialect(&self) -> &'static crate::sql::Dialect {
        match self.guard.product {
            Product::Postgres => &guard::dialect::POSTGRES,
            Product::Trino => &guard::dialect::TRINO,
        }
    }

    fn is_embedded(&self) -> bool {
        false
    }

    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    async fn run(
        &self,
        request: QueryRequest,
        batches: Option<Batches>,
    ) -> Result<Table, QueryError> {
        let QueryRequest { sql, limits } = request;
        let guard = self.guard.clone();
        within(limits.timeout, async {
            let checked =
                tokio::task::spawn_blocking(move || guard.check(statement::unwrapped(&sql)))
                    .await
                    .map_err(|_| {
                        refused("The query could not be checked. Write it more simply.")
                    })??;
            let mut rows = Rows::new(limits.max_rows, batches);
            self.engine
                .read(&checked, limits.timeout, &mut rows)
                .await?;
            let table = rows.finish().await?;
            Ok(table.under_limit(checked.limit))
        })
        .await
    }
}

async fn within<T>(
    timeout: Duration,
    work: impl Future<Output = Result<T, QueryError>>,
) -> Result<T, QueryError> {
    tokio::time::timeout(timeout, work)
        .await
        .unwrap_or_else(|_| Err(timed_out(timeout)))
}

fn refused(reason: impl AsRef<str>) -> QueryError {
    QueryError::new(
        QueryErrorKind::Refused,
        text::clip(reason.as_ref(), MAX_ERROR_BYTES),
    )
}

/// An error can quote a whole cell.
const MAX_ERROR_BYTES: usize = 2000;

/// An error about the query's text alone, which the model may see under any privacy setting.
fn invalid(class: &str, message: &str) -> QueryError {
    QueryError {
        kind: QueryErrorKind::Invalid,
        ..failed(class, message)
    }
}

fn failed(class: &str, message: &str) -> QueryError {
    QueryError::new(
        QueryErrorKind::Failed,
        format!("{class} Error: {}", text::clip(message, MAX_ERROR_BYTES)),
    )
}

/// The innermost cause, since those around it say only that a connection failed.
fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
