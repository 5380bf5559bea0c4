//! Adds samples, row counts and date ranges to the tables at start-up, where they are cheap to get.
//! Whatever fails is left out.

use std::time::Duration;

use futures::StreamExt;

use super::engine::Engine;
use super::tables::{ReadCost, RemoteTable};
use crate::domain::{ColumnSchema, TableSchema, Value};
use crate::source::samples::{SAMPLE_ROWS, date_range};
use crate::sql::Dialect;

/// No more rows than this are read from a table to count it.
pub const MAX_COUNTED_ROWS: u64 = 100_000;
/// The time for each of the two passes over the tables: one takes samples, and the other counts.
pub const PROFILE_PASS_TIME: Duration = Duration::from_secs(5);
const TABLES_AT_ONCE: usize = 4;

const OUT_OF_TIME_WARNING: &str =
    "Some tables have no sample rows, to keep start-up short. --tables reads fewer.";

pub struct Profiler<'a> {
    pub engine: &'a dyn Engine,
    pub dialect: &'a Dialect,
    pub pass_time: Duration,
}

impl Profiler<'_> {
    /// Returns a warning if time ran out for the samples.
    pub async fn profile(&self, tables: &mut [RemoteTable]) -> Option<String> {
        let sampling = tables.iter_mut().map(|table| self.add_samples(table));
        let sampled_in_time = self.run_pass(sampling.collect()).await;

        let measuring = tables.iter_mut().map(|table| self.measure(table));
        self.run_pass(measuring.collect()).await;

        if sampled_in_time {
            None
        } else {
            Some(OUT_OF_TIME_WARNING.into())
        }
    }

    /// Returns whether all the work was done in time.
    async fn run_pass(&self, work: Vec<impl Future<Output = ()>>) -> bool {
        let all = futures::stream::iter(work)
            .buffer_unordered(TABLES_AT_ONCE)
            .count();
        tokio::time::timeout(self.pass_time, all).await.is_ok()
    }

    async fn add_samples(&self, table: &mut RemoteTable) {
        let columns: Vec<_> = table
            .description
            .columns
            .iter()
            .map(|column| self.column_name(column))
            .collect();
        let sql = format!(
            "SELECT {} FROM {} LIMIT {SAMPLE_ROWS}",
            columns.join(", "),
            table.qualified_name(self.dialect)
        );
        let Some(samples) = self.fetch_limited(&sql, table.read_cost).await else {
            return;
        };
        if samples.is_empty() {
            table.description.rows = Some(0);
        }
        table.description.samples = samples;
    }

    /// Adds the number of rows, and the range of each date column.
    async fn measure(&self, table: &mut RemoteTable) {
        // A table that gave no sample is empty, locked or slow.
        if table.description.samples.is_empty() {
            return;
        }
        if table.read_cost != ReadCost::Large {
            self.measure_if_small(table).await;
        }
        if table.description.rows.is_none() {
            self.add_indexed_ranges(table).await;
        }
    }

    /// Gets the count and all the ranges in one query. They are kept only if it saw the whole table.
    async fn measure_if_small(&self, table: &mut RemoteTable) {
        let Some(sql) = self.measuring_query(table) else {
            return;
        };
        let rows = self.fetch_limited(&sql, table.read_cost).await;
        let cells = rows.unwrap_or_default().concat();
        if let [count, _first_column_count, extremes @ ..] = cells.as_slice()
            && let Some(count) = count.as_u64()
            && count <= MAX_COUNTED_ROWS
        {
            table.description.rows = Some(count);
            let dates = date_columns(&mut table.description);
            for (date, min_and_max) in dates.zip(extremes.chunks(2)) {
                date.range = date_range(min_and_max);
            }
        }
    }

    /// Selects two counts, then the minimum and the maximum of each date column.
    fn measuring_query(&self, table: &RemoteTable) -> Option<String> {
        let columns = &table.description.columns;
        // The first column is counted too. With no column to fill its pages, Trino can read a whole
        // table before it sees the LIMIT.
        let mut selected = format!("{} AS c", self.column_name(columns.first()?));
        let mut aggregates = "count(*), count(c)".to_owned();
        let dates = columns.iter().filter(|schema| schema.column.is_date());
        for (index, date) in dates.enumerate() {
            selected += &format!(
                ", {} AS d{index}",
                (self.dialect.real_date)(&self.column_name(date))
            );
            aggregates += &format!(", min(d{index}), max(d{index})");
        }
        let table = table.qualified_name(self.dialect);
        let limit = MAX_COUNTED_ROWS + 1;
        Some(format!(
            "SELECT {aggregates} FROM (SELECT {selected} FROM {table} LIMIT {limit}) AS head"
        ))
    }

    /// An index gives the extremes of even a large table.
    async fn add_indexed_ranges(&self, table: &mut RemoteTable) {
        let table_name = table.qualified_name(self.dialect);
        let dates: Vec<_> = date_columns(&mut table.description).collect();
        for date in dates {
            let name = self.column_name(date);
            let sql = format!("SELECT min({name}), max({name}) FROM {table_name}");
            if let Some(rows) = self.fetch_if_cheap(&sql).await {
                // An index cannot skip the zero dates of MySQL, which say nothing of where the data starts.
                date.range =
                    date_range(&rows.concat()).filter(|(first, _)| !first.starts_with("0000"));
            }
        }
    }

    /// Runs a query that reads a table under a LIMIT, unless that could still be costly.
    async fn fetch_limited(&self, sql: &str, cost: ReadCost) -> Option<Vec<Vec<Value>>> {
        match cost {
            ReadCost::Stored | ReadCost::Large => self.fetch(sql).await,
            ReadCost::Computed => self.fetch_if_cheap(sql).await,
            ReadCost::Unknown => None,
        }
    }

    async fn fetch_if_cheap(&self, sql: &str) -> Option<Vec<Vec<Value>>> {
        if !self.engine.is_cheap(sql, self.pass_time).await {
            return None;
        }
        self.fetch(sql).await
    }

    async fn fetch(&self, sql: &str) -> Option<Vec<Vec<Value>>> {
        let table = self.engine.fetch(sql, self.pass_time).await.ok()?;
        Some(table.rows)
    }

    fn column_name(&self, schema: &ColumnSchema) -> String {
        self.dialect.quoted_identifier(&schema.column.name)
    }
}

fn date_columns(table: &mut TableSchema) -> impl Iterator<Item = &mut ColumnSchema> {
    table
        .columns
        .iter_mut()
        .filter(|schema| schema.column.is_date())
}
