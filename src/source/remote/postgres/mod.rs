//! PostgreSQL. Behind the guard, each query runs in a read-only transaction that is always rolled back.

mod catalog;
mod connector;
mod errors;
mod functions;
mod lease;
mod values;

use std::pin::pin;
use std::time::Duration;

use async_trait::async_trait;
use deadpool::managed::Pool;
use futures::TryStreamExt;
use tokio_postgres::{Client, SimpleQueryMessage};

use self::connector::Connector;
use self::errors::Stage;
use self::lease::Lease;
use self::values::Type;
use super::address::Address;
use super::guard::Checked;
use super::rows::Rows;
use super::tables::Discovery;
use super::{ConnectError, Engine, failed, timed_out, within};
use crate::domain::{Column, QueryError, Value, literal};
use crate::source::caps::RESULT_BYTES;

const MAX_CONNECTIONS: usize = 8;
/// In the planner's units, about what reading 100,000 narrow rows costs.
const MAX_CHEAP_COST: f64 = 5000.0;

/// The guard relies on the first of these, and [`values`] on the others.
const SETTINGS: &str = "
    SET LOCAL standard_conforming_strings = on;
    SET LOCAL DateStyle = ISO;
    SET LOCAL IntervalStyle = postgres;
    SET LOCAL extra_float_digits = 3;
    SET LOCAL bytea_output = hex";

pub struct Postgres {
    pool: Pool<Connector>,
    name: String,
    /// As it was at start-up, so that a bare name keeps meaning the table that the guard takes it for.
    search_path: Option<String>,
}

impl Postgres {
    pub fn new(address: &Address) -> Result<Self, ConnectError> {
        let pool = Pool::builder(Connector::new(address)?)
            .max_size(MAX_CONNECTIONS)
            .build();
        let pool = pool.map_err(|error| ConnectError(error.to_string()))?;
        Ok(Self {
            pool,
            name: address.to_string(),
            search_path: None,
        })
    }

    async fn begin(&self, timeout: Duration) -> Result<Lease, QueryError> {
        let lease = Lease::take(&self.pool)
            .await
            .map_err(|error| failed("Connection", &error.0))?;
        // Zero would mean no limit.
        let milliseconds = timeout.as_millis().clamp(1, i32::MAX as u128);
        let mut sql =
            format!("BEGIN READ ONLY; SET LOCAL statement_timeout = {milliseconds}; {SETTINGS};");
        if let Some(path) = &self.search_path {
            sql += &format!(
                "SELECT pg_catalog.set_config('search_path', {}, true)",
                literal(path)
            );
        }
        lease
            .client
            .batch_execute(&sql)
            .await
            .map_err(|error| errors::of(&error, Stage::Running))?;
        Ok(lease)
    }

    async fn plan(&self, sql: &str, timeout: Duration) -> Result<Vec<String>, QueryError> {
        let lease = self.begin(timeout).await?;
        let lines = lease
            .client
            .query_typed(&format!("EXPLAIN {sql}"), &[])
            .await;
        lease.release().await;
        let lines = lines.and_then(|lines| lines.iter().map(|line| line.try_get(0)).collect());
        lines.map_err(|error| errors::of(&error, Stage::Running))
    }
}

#[async_trait]
impl Engine for Postgres {
    async fn discover(&mut self, wanted: &[String]) -> Result<Discovery, ConnectError> {
        // Connecting first keeps the reason for a failure as it is.
        drop(lease::connection(&self.pool).await?);
        let (discovery, search_path) = catalog::read(self, wanted).await?;
        self.search_path = Some(search_path);
        Ok(discovery)
    }

    async fn read(
        &self,
        query: &Checked,
        timeout: Duration,
        rows: &mut Rows,
    ) -> Result<(), QueryError> {
        let started = tokio::time::Instant::now();
        let lease = self.begin(timeout).await?;
        let outcome = select(&lease.client, query, rows).await;
        lease.release().await;
        // The server's own timeout can win the race with ours.
        outcome.map_err(|error| {
            if started.elapsed() >= timeout {
                timed_out(timeout)
            } else {
                error
            }
        })
    }

    async fn is_cheap(&self, sql: &str, timeout: Duration) -> bool {
        let plan = within(timeout, self.plan(sql, timeout))
            .await
            .unwrap_or_default();
        let cost = plan.first().and_then(|top| {
            top.rsplit_once("..")?
                .1
                .split(' ')
                .next()?
                .parse::<f64>()
                .ok()
        });
        // The cost of another server's work is only a guess.
        cost.is_some_and(|cost| cost <= MAX_CHEAP_COST)
            && !plan.iter().any(|line| line.contains("Foreign Scan"))
    }
}

async fn select(client: &Client, query: &Checked, rows: &mut Rows) -> Result<(), QueryError> {
    functions::check(client, &query.names).await?;
    // This gives the types, and has the server confirm that the text is one statement.
    let statement = client
        .prepare(&query.sql)
        .await
        .map_err(|error| errors::of(&error, Stage::Preparing))?;
    let types: Vec<_> = statement.columns().iter().map(Type::of_column).collect();
    let columns = statement.columns().iter().zip(&types);
    rows.describe(
        columns
            .map(|(column, of)| Column {
                name: column.name().into(),
                sql_type: of.name(),
            })
            .collect(),
    );

    // The simple protocol sends every type as text.
    let running = |error| errors::of(&error, Stage::Running);
    let mut messages = pin!(
        client
            .simple_query_raw(&capped(&query.sql, rows.wanted()))
            .await
            .map_err(running)?
    );
    while let Some(message) = messages.try_next().await.map_err(running)? {
        let SimpleQueryMessage::Row(row) = message else {
            continue;
        };
        if row.try_get(0).map_err(running)?.is_none() {
            return rows.cut();
        }
        let cell = |(of, index): (&Type, usize)| {
            Ok(row
                .try_get(index)?
                .map_or(Value::Null, |text| of.cell(text)))
        };
        let cells = types
            .iter()
            .zip(1..)
            .map(cell)
            .collect::<Result<_, _>>()
            .map_err(running)?;
        if rows.push(cells).await?.is_break() {
            break;
        }
    }
    Ok(())
}

/// Has the server apply the caps. Unlike a cursor, a LIMIT leaves the plan free to be parallel.
///
/// The client would hold a row of a gigabyte before we could weigh it. So a first column is added, and a row that is
/// too large comes as NULLs, that column included.
fn capped(sql: &str, rows: usize) -> String {
    let rows = i64::try_from(rows).map_or("ALL".into(), |rows| rows.to_string());
    format!(
        "SELECT light.* FROM (SELECT * FROM ({sql}) AS whole LIMIT {rows}) AS head LEFT JOIN LATERAL \
         (SELECT true, head.* WHERE pg_catalog.octet_length(ROW(head.*)::text) <= {RESULT_BYTES}) AS light ON true"
    )
}
