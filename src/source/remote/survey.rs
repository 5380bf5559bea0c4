//! Adds samples, counts and date ranges at start-up, where they come cheaply. Whatever fails is left out.

use std::time::Duration;

use futures::StreamExt;

use super::Engine;
use super::tables::{Cost, Found};
use crate::domain::{Value, quoted_identifier};

/// No more rows than this are read from a table to count it.
pub const MAX_COUNTED_ROWS: u64 = 100_000;
const SAMPLE_ROWS: usize = 3;
const TABLES_AT_ONCE: usize = 4;
/// For each of the two passes.
pub const PASS_TIME: Duration = Duration::from_secs(5);

/// Returns a warning if time ran out for the samples.
pub async fn complete(
    engine: &impl Engine,
    tables: &mut [Found],
    pass_time: Duration,
) -> Option<String> {
    let survey = Survey { engine, pass_time };
    let is_sampled = survey
        .pass(
            tables
                .iter_mut()
                .map(|table| survey.sample(table))
                .collect(),
        )
        .await;
    // A table that gave no sample is empty, locked or slow.
    let readable = tables
        .iter_mut()
        .filter(|table| !table.described.samples.is_empty());
    survey
        .pass(readable.map(|table| survey.measure(table)).collect())
        .await;
    (!is_sampled).then(|| {
        "Some tables have no sample rows, to keep start-up short. --tables reads fewer.".into()
    })
}

struct Survey<'a, E> {
    engine: &'a E,
    pass_time: Duration,
}

impl<E: Engine> Survey<'_, E> {
    /// Whether all the work was done in time.
    async fn pass(&self, work: Vec<impl Future<Output = ()>>) -> bool {
        let all = futures::stream::iter(work)
            .buffer_unordered(TABLES_AT_ONCE)
            .count();
        tokio::time::timeout(self.pass_time, all).await.is_ok()
    }

    async fn sample(&self, table: &mut Found) {
        let columns: Vec<_> = table
            .described
            .columns
            .iter()
            .map(|column| quoted_identifier(&column.column.name))
            .collect();
        let sql = format!(
            "SELECT {} FROM {} LIMIT {SAMPLE_ROWS}",
            columns.join(", "),
            table.exact_sql_name()
        );
        let is_bounded = matches!(table.cost, Cost::Stored | Cost::Large);
        if let Some(samples) = self.look(table.cost, &sql, is_bounded).await {
            table.described.rows = samples.is_empty().then_some(0);
            table.described.samples = samples;
        }
    }

    async fn measure(&self, table: &mut Found) {
        let (from, cost, described) = (table.exact_sql_name(), table.cost, &mut table.described);
        let Some(first) = described
            .columns
            .first()
            .map(|first| quoted_identifier(&first.column.name))
        else {
            return;
        };
        let mut dates: Vec<_> = described
            .columns
            .iter_mut()
            .filter(|described| described.column.is_date())
            .collect();
        let names: Vec<_> = dates
            .iter()
            .map(|date| quoted_identifier(&date.column.name))
            .collect();

        if cost != Cost::Large {
            let extremes: String = (0..names.len())
                .map(|index| format!(", min(d{index}), max(d{index})"))
                .collect();
            let columns: String = names
                .iter()
                .enumerate()
                .map(|(index, name)| format!(", {name} AS d{index}"))
                .collect();
            // A column is counted too: with none to fill a page, Trino can read a whole table before it sees the LIMIT.
            let head = format!(
                "SELECT {first} AS c{columns} FROM {from} LIMIT {}",
                MAX_COUNTED_ROWS + 1
            );
            let sql = format!("SELECT count(*), count(c){extremes} FROM ({head}) AS head");
            let row = self
                .look(cost, &sql, cost == Cost::Stored)
                .await
                .unwrap_or_default()
                .concat();
            described.rows = row
                .first()
                .and_then(Value::as_u64)
                .filter(|&count| count <= MAX_COUNTED_ROWS);
            if described.rows.is_some() {
                dates
                    .iter_mut()
                    .zip(row.chunks(2).skip(1))
                    .for_each(|(date, extremes)| date.range = range(extremes));
                return;
            }
        }
        // An index gives the extremes of even a large table.
        for (date, name) in dates.into_iter().zip(names) {
            let sql = format!("SELECT min({name}), max({name}) FROM {from}");
            date.range = self
                .look(cost, &sql, false)
                .await
                .and_then(|rows| range(&rows.concat()));
        }
    }

    async fn look(&self, cost: Cost, sql: &str, is_bounded: bool) -> Option<Vec<Vec<Value>>> {
        if cost == Cost::Unknown || !(is_bounded || self.engine.is_cheap(sql, self.pass_time).await)
        {
            return None;
        }
        self.engine
            .fetch(sql, self.pass_time)
            .await
            .ok()
            .map(|table| table.rows)
    }
}

fn range(extremes: &[Value]) -> Option<(String, String)> {
    match extremes {
        [Value::String(first), Value::String(last)] => Some((first.clone(), last.clone())),
        _ => None,
    }
}
