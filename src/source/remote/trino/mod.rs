//! Trino. It has no session to lock: the guard lets only a query through, and a query cannot write.

mod catalog;
mod client;
mod errors;
mod values;

use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::Semaphore;

use self::client::Client;
use self::values::Type;
use super::address::Address;
use super::guard::Checked;
use super::rows::Rows;
use super::tables::Discovery;
use super::{ConnectError, Engine};
use crate::domain::{Column, QueryError};

const MAX_QUERIES: usize = 16;

pub struct Trino {
    client: Client,
    running: Semaphore,
    name: String,
    catalog: String,
    schema: Option<String>,
}

impl Trino {
    pub fn new(address: &Address) -> Result<Self, ConnectError> {
        let (Some(user), [catalog, schema @ ..], ..=2) =
            (&address.user, address.path.as_slice(), address.path.len())
        else {
            let form = "trino://user@host:port/catalog/schema";
            return Err(ConnectError(format!(
                "Trino needs a user and a catalog, and takes a schema. Write {form}."
            )));
        };
        let (catalog, schema) = (
            catalog.to_lowercase(),
            schema.first().map(|schema| schema.to_lowercase()),
        );
        let client = Client::new(address, user, &catalog, schema.as_deref())?;
        Ok(Self {
            client,
            running: Semaphore::new(MAX_QUERIES),
            name: address.to_string(),
            catalog,
            schema,
        })
    }
}

#[async_trait]
impl Engine for Trino {
    async fn discover(&mut self, wanted: &[String]) -> Result<Discovery, ConnectError> {
        catalog::read(self, wanted).await
    }

    async fn read(&self, query: &Checked, _: Duration, rows: &mut Rows) -> Result<(), QueryError> {
        let _turn = self.running.acquire().await;
        let mut statement = self.client.statement(&query.sql);
        let mut types = Vec::new();
        while let Some(page) = statement.next_page().await? {
            if let Some(columns) = page.columns.filter(|_| types.is_empty()) {
                types = columns
                    .iter()
                    .map(|column| Type::parse(&column.sql_type))
                    .collect();
                let columns = columns.into_iter().zip(&types);
                rows.describe(
                    columns
                        .map(|(column, of)| Column {
                            name: column.name,
                            sql_type: of.name(),
                        })
                        .collect(),
                );
            }
            for row in page.data.unwrap_or_default() {
                if row.len() != types.len() {
                    return Err(errors::not_trino(&self.name));
                }
                if rows
                    .push(
                        types
                            .iter()
                            .zip(row)
                            .map(|(of, value)| of.cell(value))
                            .collect(),
                    )
                    .await?
                    .is_break()
                {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Many connectors keep no statistics, so a plan promises nothing.
    async fn is_cheap(&self, _: &str, _: Duration) -> bool {
        false
    }
}
