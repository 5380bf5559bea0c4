//! Runs the audit's own queries within a time budget, and remembers the facts that do not depend on one query.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::OnceCell;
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

type Rows = Vec<Vec<Value>>;

/// The probes that were sent about one query, so that none is sent twice.
#[derive(Default)]
pub struct Answers(Mutex<HashMap<String, Arc<OnceCell<Rows>>>>);

pub struct Prober<'a> {
    pub source: &'a dyn Source,
    facts: &'a Facts,
    answers: &'a Answers,
    deadline: Instant,
}

impl<'a> Prober<'a> {
    pub fn new(
        source: &'a dyn Source,
        facts: &'a Facts,
        answers: &'a Answers,
        budget: Duration,
    ) -> Self {
        Self {
            source,
            facts,
            answers,
            deadline: Instant::now() + budget,
        }
    }

    /// How many queries were sent.
    pub fn probes(&self) -> usize {
        self.answers.0.lock().len()
    }

    pub async fn rows(&self, sql: String) -> Result<Rows, Skipped> {
        let timeout = self.deadline.saturating_duration_since(Instant::now());
        if timeout.is_zero() {
            return Err(Skipped);
        }
        let answer = self
            .answers
            .0
            .lock()
            .entry(sql.clone())
            .or_default()
            .clone();
        let limits = QueryLimits {
            max_rows: MAX_ROWS,
            timeout,
        };
        let send = async || {
            let table = self.source.query(QueryRequest::new(sql, limits)).await;
            table.map(|table| table.rows)
        };
        // The query's own limit does not count the wait for a connection.
        match tokio::time::timeout(timeout, answer.get_or_try_init(send)).await {
            Ok(Ok(rows)) => Ok(rows.clone()),
            Ok(Err(_)) | Err(_) => Err(Skipped),
        }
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
