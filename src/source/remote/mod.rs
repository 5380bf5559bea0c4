//! What live databases share. The database runs each query, after the guard, and no table is copied.
//!
//! Nothing here knows of a particular database. Each one describes itself with a [`Driver`], and
//! talks to its server through an [`Engine`].

pub mod address;
pub mod cancellations;
pub mod cells;
pub mod engine;
pub mod errors;
pub mod grammar;
pub mod guard;
pub mod http;
pub mod information_schema;
pub mod pool;
mod profile;
pub mod rows;
pub mod tables;
pub mod tls;
pub mod types;

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use parking_lot::Mutex;
use secrecy::SecretString;

use self::address::{Address, AddressFormat};
use self::engine::Engine;
pub use self::errors::ConnectError;
use self::errors::{refused, without_data};
use self::guard::{Checked, Guard, GuardRules};
use self::profile::Profiler;
pub use self::profile::{MAX_COUNTED_ROWS, PROFILE_PASS_TIME};
use self::rows::RowCollector;
use self::tables::Catalog;
use super::caps::with_timeout;
use super::{Batches, QueryRequest, RowFilters, Source};
use crate::domain::{QueryError, Schema, Table, WarningKind};
use crate::sql::{Dialect, statement};

/// All that the rest of Causette needs to know about one kind of database.
pub struct Driver {
    pub address_format: AddressFormat,
    pub guard_rules: GuardRules,
    /// Whether its servers sleep when they are idle, cost money while they are awake, and take about a second for any
    /// query.
    pub is_warehouse: bool,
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

/// A warehouse is taken to be awake for this long after a query.
const AWAKE_TIME: Duration = Duration::from_mins(1);

pub struct RemoteSource {
    driver: &'static Driver,
    address: Arc<Address>,
    wanted_tables: Vec<String>,
    /// That of the catalog when it was opened.
    signature: String,
    last_query: Mutex<Instant>,
    engine: Box<dyn Engine>,
    guard: Arc<Guard>,
    schema: Arc<Schema>,
}

impl RemoteSource {
    pub async fn open(
        driver: &'static Driver,
        address: Address,
        wanted_tables: &[String],
        pass_time: Duration,
    ) -> Result<Self, ConnectError> {
        let mut engine = (driver.connect)(&address)?;
        let catalog = engine.discover(wanted_tables).await?;
        Ok(Self::profiled(
            driver,
            address.into(),
            wanted_tables,
            engine,
            catalog,
            pass_time,
        )
        .await)
    }

    async fn profiled(
        driver: &'static Driver,
        address: Arc<Address>,
        wanted_tables: &[String],
        engine: Box<dyn Engine>,
        mut catalog: Catalog,
        pass_time: Duration,
    ) -> Self {
        let signature = catalog.signature();
        let profiler = Profiler {
            engine: &*engine,
            dialect: driver.guard_rules.dialect,
            pass_time,
        };
        if let Some(warning) = profiler.profile(&mut catalog.tables).await {
            catalog
                .warnings
                .push(WarningKind::NoSamples.saying(warning));
        }

        let guard = Guard::new(&driver.guard_rules, &catalog);
        Self {
            driver,
            address,
            wanted_tables: wanted_tables.to_vec(),
            signature,
            last_query: Mutex::new(Instant::now()),
            engine,
            guard: Arc::new(guard),
            schema: Arc::new(catalog.into_schema()),
        }
    }

    /// A table of `--tables` that has been dropped is left out, until it comes back.
    async fn list_again(&self) -> Result<(Box<dyn Engine>, Catalog), ConnectError> {
        let mut wanted = self.wanted_tables.clone();
        loop {
            // Listing the tables changes an engine, and the current one is in use.
            let mut engine = (self.driver.connect)(&self.address)?;
            let error = match engine.discover(&wanted).await {
                Ok(catalog) => return Ok((engine, catalog)),
                Err(error) => error,
            };
            let is_missing = |name: &String| error.missing_table.as_ref() == Some(name);
            match wanted.iter().position(is_missing) {
                // An empty list would mean every table.
                Some(position) if wanted.len() > 1 => wanted.remove(position),
                _ => return Err(error),
            };
        }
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
        self.driver.guard_rules.dialect
    }

    fn is_warehouse(&self) -> bool {
        self.driver.is_warehouse
    }

    fn is_waking(&self) -> bool {
        self.engine.is_waking()
    }

    async fn relisted(&self) -> Option<Arc<dyn Source>> {
        if self.driver.is_warehouse && self.last_query.lock().elapsed() > AWAKE_TIME {
            return None;
        }
        let warn = |error: &ConnectError| {
            tracing::warn!(
                "The database's tables cannot be listed again, so the earlier list stands. {error}"
            );
        };
        let (engine, catalog) = self.list_again().await.inspect_err(warn).ok()?;
        if catalog.signature() == self.signature {
            return None;
        }
        let address = self.address.clone();
        let source = Self::profiled(
            self.driver,
            address,
            &self.wanted_tables,
            engine,
            catalog,
            PROFILE_PASS_TIME,
        );
        Some(Arc::new(source.await))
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
        let max_time = timeout.saturating_add(self.engine.max_wait(timeout));
        *self.last_query.lock() = Instant::now();
        let outcome = with_timeout(max_time, self.check_and_read(request, batches)).await;
        *self.last_query.lock() = Instant::now();
        outcome
    }
}
