//! Trino. It has no session to lock: the guard lets only a query through, and a query cannot write.

mod catalog;
mod client;
mod dialect;
mod errors;
mod statement;
mod types;
mod values;

use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::Semaphore;

use self::client::{Client, PageColumn, Session};
use self::dialect::GUARD_RULES;
use self::statement::Statement;
use super::remote::address::{Address, AddressFormat, PASSWORD_VARIABLE};
use super::remote::engine::Engine;
use super::remote::guard::Checked;
use super::remote::rows::RowCollector;
use super::remote::tables::Catalog;
use super::remote::types::Type;
use super::remote::{ConnectError, Driver};
use crate::domain::{Column, QueryError};

pub static DRIVER: Driver = Driver {
    address_format: AddressFormat {
        scheme: "trino",
        scheme_aliases: &[],
        template: ADDRESS_TEMPLATE,
        extra_parameters: &[],
        naming_parameters: &[],
        password_variable: PASSWORD_VARIABLE,
    },
    guard_rules: GUARD_RULES,
    is_warehouse: false,
    connect,
};

const ADDRESS_TEMPLATE: &str = "trino://user@host:port/catalog/schema";
const CONCURRENT_QUERIES: usize = 16;

struct Trino {
    client: Client,
    session: Session,
    permits: Semaphore,
}

fn connect(address: &Address) -> Result<Box<dyn Engine>, ConnectError> {
    let Some(session) = session(address) else {
        return Err(ConnectError::new(format!(
            "Trino needs a user and a catalog, and takes a schema. Write {ADDRESS_TEMPLATE}."
        )));
    };
    Ok(Box::new(Trino {
        client: Client::new(address, &session)?,
        session,
        permits: Semaphore::new(CONCURRENT_QUERIES),
    }))
}

fn session(address: &Address) -> Option<Session> {
    let (catalog, schema) = match address.path.as_slice() {
        [catalog] => (catalog, None),
        [catalog, schema] => (catalog, Some(schema)),
        _ => return None,
    };
    Some(Session {
        user: address.user.clone()?,
        catalog: catalog.to_lowercase(),
        schema: schema.map(|schema| schema.to_lowercase()),
    })
}

#[async_trait]
impl Engine for Trino {
    fn max_concurrent_queries(&self) -> usize {
        CONCURRENT_QUERIES
    }

    async fn discover(&mut self, wanted: &[String]) -> Result<Catalog, ConnectError> {
        catalog::read(self, wanted).await
    }

    async fn read(
        &self,
        query: &Checked,
        _timeout: Duration,
        rows: &mut RowCollector,
    ) -> Result<(), QueryError> {
        let _permit = self.permits.acquire().await;
        let mut statement = Statement::new(&self.client, &query.sql);
        let mut types = Vec::new();
        while let Some(page) = statement.next_page().await? {
            // The first pages may have no columns yet, and the later ones repeat them.
            if types.is_empty()
                && let Some(columns) = page.columns
            {
                types = set_columns(rows, columns);
            }
            for row in page.data.unwrap_or_default() {
                if row.len() != types.len() {
                    return Err(errors::not_trino(&self.client.public_name));
                }
                if rows.push(values::cells(&types, row)).await?.is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Many connectors keep no statistics, so a plan promises nothing.
    async fn is_cheap(&self, _sql: &str, _timeout: Duration) -> bool {
        false
    }
}

/// Tells `rows` its columns, and returns their types.
fn set_columns(rows: &mut RowCollector, page_columns: Vec<PageColumn>) -> Vec<Type> {
    let mut types = Vec::new();
    let mut columns = Vec::new();
    for column in page_columns {
        let column_type = types::parse(&column.sql_type);
        columns.push(Column {
            name: column.name,
            sql_type: column_type.name(),
        });
        types.push(column_type);
    }
    rows.set_columns(columns);
    types
}
