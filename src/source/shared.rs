//! Gives each person a fair share of the queries that a source runs at once.

use std::sync::Arc;

use async_trait::async_trait;

use super::caps::with_timeout;
use super::restricted::Restricted;
use super::{Batches, QueryRequest, Source};
use crate::domain::{Owner, Policy, QueryError, Schema, Table, TableSchema};
use crate::scheduling::FairPool;
use crate::sql::Dialect;

/// One place in this many is kept for people who have no query running.
const PLACES_PER_RESERVED: usize = 3;

#[derive(Clone)]
pub struct SharedSource {
    source: Arc<dyn Source>,
    places: FairPool,
}

/// A source as one person uses it.
pub struct SourceShare<'a> {
    shared: &'a SharedSource,
    user: &'a Owner,
}

impl SharedSource {
    pub fn new(source: Arc<dyn Source>) -> Self {
        let places = source.max_concurrent_queries();
        Self {
            source,
            places: FairPool::new(places, places / PLACES_PER_RESERVED),
        }
    }

    /// The same source and the same places, with only the rows of that policy.
    pub async fn restricted(&self, policy: &Policy) -> Self {
        Self {
            source: Arc::new(Restricted::open(self.source.clone(), policy).await),
            places: self.places.clone(),
        }
    }

    /// Fails if a row rule could not have that condition.
    pub async fn try_condition(
        &self,
        table: &TableSchema,
        condition: &str,
    ) -> Result<(), QueryError> {
        Restricted::try_condition(self.source.clone(), table, condition).await
    }

    pub fn share_of<'a>(&'a self, user: &'a Owner) -> SourceShare<'a> {
        SourceShare { shared: self, user }
    }

    /// For what is done once for everyone, such as indexing the values.
    pub fn whole(&self) -> &dyn Source {
        &*self.source
    }
}

#[async_trait]
impl Source for SourceShare<'_> {
    fn dialect(&self) -> &'static Dialect {
        self.shared.source.dialect()
    }

    fn is_embedded(&self) -> bool {
        self.shared.source.is_embedded()
    }

    fn is_warehouse(&self) -> bool {
        self.shared.source.is_warehouse()
    }

    fn is_waking(&self) -> bool {
        self.shared.source.is_waking()
    }

    fn max_concurrent_queries(&self) -> usize {
        self.shared.source.max_concurrent_queries()
    }

    fn schema(&self) -> &Arc<Schema> {
        self.shared.source.schema()
    }

    async fn run(
        &self,
        mut request: QueryRequest,
        batches: Option<Batches>,
    ) -> Result<Table, QueryError> {
        let place = async { Ok(self.shared.places.take(self.user).await) };
        let place = with_timeout(request.limits.timeout, place).await?;
        // A person's only query keeps its priority, or a local model at work would starve it.
        request.gives_way = !place.is_first || batches.is_some();
        self.shared.source.run(request, batches).await
    }
}
