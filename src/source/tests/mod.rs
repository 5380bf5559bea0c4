//! The tests of live databases. Those that need a server are ignored by default:
//! `scripts/with-databases` starts one of each.

mod address;
mod certificates;
mod databricks;
mod databricks_protocol;
mod guard;
mod guard_properties;
mod mysql;
mod mysql_access;
mod own_postgres;
mod postgres;
mod postgres_access;
pub mod row_rules;
mod scripted;
pub mod suite;
mod trino;
mod trino_protocol;

use std::sync::Arc;
use std::time::Duration;

use super::registry::{connect_with_pass_time, driver_for};
use super::remote::address::Address;
use super::remote::engine::Engine;
use super::{Options, connect};
use crate::domain::{QueryError, Table, Value, rows_in_utc};
use crate::source::{QueryLimits, QueryRequest, Source};

const PATIENCE: Duration = Duration::from_secs(120);

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| {
        panic!("{name} is not set: run this test through scripts/with-databases")
    })
}

fn only(tables: &[&str]) -> Options {
    Options {
        tables: tables.iter().map(ToString::to_string).collect(),
        password: None,
    }
}

/// Leaves start-up all the time it needs, so that what it finds does not depend on the machine's load.
async fn open(address: &str, tables: &[&str]) -> Arc<dyn Source> {
    connect_with_pass_time(address, only(tables), PATIENCE)
        .await
        .unwrap()
}

fn parsed(address: &str) -> Address {
    let driver = driver_for(address).unwrap();
    Address::parse(address, &driver.address_format).unwrap()
}

/// An engine with no guard in front of it.
fn unguarded(address: &str) -> Box<dyn Engine> {
    let driver = driver_for(address).unwrap();
    (driver.connect)(&parsed(address)).unwrap()
}

async fn connect_error(address: &str, options: Options) -> String {
    connect(address, options)
        .await
        .err()
        .expect("it should not connect")
        .to_string()
}

fn request(sql: &str, max_rows: usize) -> QueryRequest {
    QueryRequest::new(
        sql.into(),
        QueryLimits {
            max_rows,
            timeout: PATIENCE,
        },
    )
}

async fn run(source: &dyn Source, sql: &str) -> Result<Table, QueryError> {
    source.query(request(sql, 1000)).await
}

async fn rows(source: &dyn Source, sql: &str) -> Value {
    run(source, sql)
        .await
        .unwrap_or_else(|error| panic!("{sql}: {error}"))
        .rows
        .into()
}

async fn error(source: &dyn Source, sql: &str) -> QueryError {
    run(source, sql).await.expect_err(sql)
}

/// Checks the type's name and the cell that each expression gives.
async fn assert_cells(source: &dyn Source, cases: &[(&str, &str, Value)]) {
    for (expression, sql_type, cell) in cases {
        let table = run(source, &format!("SELECT {expression}"))
            .await
            .unwrap_or_else(|e| panic!("{expression}: {e}"));
        assert_eq!(
            (
                table.columns[0].sql_type.as_str(),
                &rows_in_utc(&table.rows, &table.columns)[0][0]
            ),
            (*sql_type, cell),
            "{expression}"
        );
    }
}

async fn eventually(what: &str, holds: impl AsyncFn() -> bool) {
    let wait = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    tokio::time::timeout(PATIENCE / 2, wait)
        .await
        .unwrap_or_else(|_| panic!("never happened: {what}"));
}

/// A port of loopback that nothing listens on.
fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
}
