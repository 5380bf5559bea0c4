//! Runs the audit's own queries within a time budget, and remembers the facts that do not depend on one query.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::domain::Value;
use crate::source::{QueryLimits, QueryRequest, Source};

const MAX_ROWS: usize = 1000;
const MAX_FACTS: usize = 2000;
/// A live database changes, so its facts are asked for again after this long.
const LIVE_FACT_LIFETIME: Duration = Duration::from_secs(60);

/// A check could not be made: time ran out, or its probe could not be written or run.
#[derive(Clone, Copy, Debug)]
pub struct Skipped;

/// The row that each query gave, with the time at which it did.
#[derive(Default)]
pub struct Facts(Mutex<HashMap<String, (Instant, Vec<Value>)>>);

pub struct Prober<'a> {
    pub source: &'a dyn Source,
    facts: &'a Facts,
    deadline: Instant,
    probes: AtomicUsize,
}

impl<'a> Prober<'a> {
    pub fn new(source: &'a dyn Source, facts: &'a Facts, budget: Duration) -> Self {
        Self {
            source,
            facts,
            deadline: Instant::now() + budget,
            probes: AtomicUsize::new(0),
        }
    }

    /// How many queries were sent.
    pub fn probes(&self) -> usize {
        self.probes.load(Ordering::Relaxed)
    }

    pub async fn rows(&self, sql: String) -> Result<Vec<Vec<Value>>, Skipped> {
        let timeout = self.deadline.saturating_duration_since(Instant::now());
        if timeout.is_zero() {
            return Err(Skipped);
        }
        self.probes.fetch_add(1, Ordering::Relaxed);
        let request = QueryRequest::new(
            sql,
            QueryLimits {
                max_rows: MAX_ROWS,
                timeout,
            },
        );
        // The query's own limit does not count the wait for a connection.
        let answer = tokio::time::timeout(timeout, self.source.query(request)).await;
        let table = answer.map_err(|_| Skipped)?.map_err(|_| Skipped)?;
        Ok(table.rows)
    }

    /// The cells of a query that gives one row.
    pub async fn row<const N: usize>(&self, sql: String) -> Result<[Value; N], Skipped> {
        let row = self.rows(sql).await?.pop().ok_or(Skipped)?;
        row.try_into().map_err(|_| Skipped)
    }

    /// Like [`Self::row`], for a query that is worth remembering.
    pub async fn fact<const N: usize>(&self, sql: String) -> Result<[Value; N], Skipped> {
        let known = self.facts.0.lock().get(&sql).cloned();
        if let Some((learned_at, row)) = known
            && (self.source.is_embedded() || learned_at.elapsed() < LIVE_FACT_LIFETIME)
        {
            return row.try_into().map_err(|_| Skipped);
        }
        let row: [Value; N] = self.row(sql.clone()).await?;
        let mut facts = self.facts.0.lock();
        if facts.len() >= MAX_FACTS {
            facts.clear();
        }
        facts.insert(sql, (Instant::now(), row.to_vec()));
        Ok(row)
    }
}
