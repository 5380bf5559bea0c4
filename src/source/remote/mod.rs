//! What live databases share. The database runs each query, after the guard, and no table is copied.
//!
//! Nothing here knows of a particular database. Each one describes itself with a [`Driver`], and
//! talks to its server through an [`Engine`].

pub mod address;
pub mod cells;
pub mod engine;
pub mod errors;
pub mod guard;
mod profile;
pub mod rows;
pub mod tables;
pub mod tls;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use secrecy::SecretString;

use self::address::{Address, AddressFormat};
use self::engine::Engine;
pub use self::errors::ConnectError;
use self::errors::{refused, without_data};
use self::guard::{Checked, Guard, GuardRules};
use self::profile::Profiler;
pub use self::profile::{MAX_COUNTED_ROWS, PROFILE_PASS_TIME};
use self::rows::RowCollector;
use super::caps::with_timeout;
use super::{Batches, QueryRequest, RowFilters, Source};
use crate::domain::{QueryError, Schema, Table, WarningKind};
use crate::sql::{Dialect, statement};

/// All that the rest of Causette needs to know about one kind of database.
pub struct Driver {
    pub address_format: AddressFormat,
    pub guard_rules: GuardRules,
    /// Checks what is particular to this kind of address, and makes the client of that server. It
    /// sends nothing: the first connection is opened by [`Engine::discover`].
    pub connect: fn(&Address) -> Result<Box<dyn Engine>, ConnectError>,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The only tables that exist, or all of them if it is empty.
    pub tables: Vec<String>,
    /// Used when the address has none.
    pub password: Option<SecretString>,
}

pub struct RemoteSource {
    dialect: &'static Dialect,
    engine: Box<dyn Engine>,
    guard: Arc<Guard>,
    schema: Arc<Schema>,
}

impl RemoteSource {
    pub async fn open(
        driver: &'static Driver,
        address: &Address,
        wanted_tables: &[String],
        pass_time: Duration,
    ) -> Result<Self, ConnectError> {
        let dialect = driver.guard_rules.dialect;
        let mut engine = (driver.connect)(address)?;
        let mut catalog = engine.discover(wanted_tables).await?;

        let profiler = Profiler {
            engine: &*engine,
            dialect,
            pass_time,
        };
        if let Some(warning) = profiler.profile(&mut catalog.tables).await {
            catalog
                .warnings
                .push(WarningKind::NoSamples.saying(warning));
        }

        let guard = Guard::new(&driver.guard_rules, &catalog);
        Ok(Self {
            dialect,
            engine,
            guard: Arc::new(guard),
            schema: Arc::new(catalog.into_schema()),
        })
    }

    /// Parsing a long query takes too long for an async worker.
    async fn check(
        &self,
        sql: String,
        filters: Option<Arc<RowFilters>>,
    ) -> Result<Checked, QueryError> {
        let guard = self.guard.clone();
        let task = tokio::task::spawn_blocking(move || match filters {
            Some(filters) => guard.check_and_filter(statement::unwrapped(&sql), &filters),
            None => guard.check(statement::unwrapped(&sql)),
        });
        task.await
            .map_err(|_| refused("The query could not be checked. Write it more simply."))?
    }

    async fn check_and_read(
        &self,
        request: QueryRequest,
        batches: Option<Batches>,
    ) -> Result<Table, QueryError> {
        let QueryRequest {
            sql,
            limits,
            filters,
            ..
        } = request;
        let is_filtered = filters.is_some();
        let checked = self.check(sql, filters).await?;
        let mut rows = RowCollector::new(limits.max_rows, batches);
        match self.engine.read(&checked, limits.timeout, &mut rows).await {
            Err(error) if is_filtered => return Err(without_data(error)),
            outcome => outcome?,
        }
        let table = rows.finish().await?;
        Ok(table.under_limit(checked.limit))
    }
}

#[async_trait]
impl Source for RemoteSource {
    fn dialect(&self) -> &'static Dialect {
        self.dialect
    }

    fn is_embedded(&self) -> bool {
        false
    }

    fn max_concurrent_queries(&self) -> usize {
        self.engine.max_concurrent_queries()
    }

    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    async fn run(
        &self,
        request: QueryRequest,
        batches: Option<Batches>,
    ) -> Result<Table, QueryError> {
        let timeout = request.limits.timeout;
        with_timeout(timeout, self.check_and_read(request, batches)).await
    }
}
