//! A source in which only the rows of one policy exist, for its queries and for its schema alike.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::future::join_all;

use super::filters::{RowFilter, RowFilters};
use super::samples::{SAMPLE_ROWS, date_range, sample_offsets};
use super::{Batches, QueryLimits, QueryRequest, Source};
use crate::domain::{
    Policy, QueryError, QueryErrorKind, Reading, RemarkKind, Schema, Table, TableSchema, Value,
    cell_number,
};
use crate::sql::Dialect;

const PROFILE_LIMITS: QueryLimits = QueryLimits {
    max_rows: SAMPLE_ROWS as usize,
    timeout: Duration::from_secs(10),
};
const TABLES_AT_ONCE: usize = 4;

pub struct Restricted {
    source: Arc<dyn Source>,
    filters: Arc<RowFilters>,
    schema: Arc<Schema>,
}

impl Restricted {
    /// Reads the sizes, the ranges and the samples of the filtered tables again.
    pub async fn open(source: Arc<dyn Source>, policy: &Policy) -> Self {
        let whole = source.schema().clone();
        let unprofiled = Self::unprofiled(source, policy);
        let mut filters = RowFilters::clone(&unprofiled.filters);
        let mut schema = Schema::default();
        for (tables, kept) in [
            (&whole.tables, &mut schema.tables),
            (&whole.hidden_tables, &mut schema.hidden_tables),
        ] {
            for batch in tables.chunks(TABLES_AT_ONCE) {
                let described =
                    join_all(batch.iter().map(|table| unprofiled.describe(table))).await;
                for (table, described) in batch.iter().zip(described) {
                    match described {
                        Some(described) => kept.push(described),
                        None => filters.close(&table.name),
                    }
                }
            }
        }
        for table in schema.tables.iter_mut().chain(&mut schema.hidden_tables) {
            table.read_from.retain(|name| !filters.is_closed(name));
            table
                .foreign_keys
                .retain(|key| !filters.is_closed(&key.table));
        }
        let is_open = |reading: &&Reading| {
            reading
                .table
                .as_ref()
                .is_some_and(|name| !filters.is_closed(name))
        };
        schema.readings = whole
            .readings
            .iter()
            .filter(is_open)
            .map(without_rows)
            .collect();
        Self {
            filters: Arc::new(filters),
            schema: Arc::new(schema),
            ..unprofiled
        }
    }

    fn unprofiled(source: Arc<dyn Source>, policy: &Policy) -> Self {
        Self {
            filters: Arc::new(RowFilters::new(policy, source.schema())),
            schema: Arc::default(),
            source,
        }
    }

    /// Runs one table's condition, on all its rows unless they are in a live database.
    pub async fn try_condition(
        source: Arc<dyn Source>,
        table: &TableSchema,
        condition: &str,
    ) -> Result<(), QueryError> {
        let policy = Policy {
            conditions: [(table.name.clone(), [condition.to_owned()].into())].into(),
            whole_tables: None,
        };
        Self::unprofiled(source, &policy).try_filter(table).await
    }

    async fn try_filter(&self, table: &TableSchema) -> Result<(), QueryError> {
        let name = self.dialect().table_name(table);
        let sql = match self.is_embedded() {
            true => format!("SELECT count(*) FROM {name}"),
            false => format!("SELECT 1 FROM {name} LIMIT 0"),
        };
        self.rows(sql).await.map(drop)
    }

    /// `None` if it is closed, or if its condition does not run, as on a part that lacks a column of its stack.
    async fn describe(&self, whole: &TableSchema) -> Option<TableSchema> {
        match self.filters.of(&whole.name) {
            None => return Some(whole.clone()),
            Some(RowFilter::Closed) => return None,
            Some(RowFilter::Where(_)) => {}
        }
        let mut table = TableSchema {
            rows: None,
            title: None,
            samples: Vec::new(),
            ..whole.clone()
        };
        for column in &mut table.columns {
            column.range = None;
            // The names in a type may come from hidden rows.
            if let Some(discreet) = &column.discreet_type {
                column.column.sql_type.clone_from(discreet);
            }
        }
        // Inside a person's query, a name that the table lacks could be given any value by an outer one.
        if let Err(error) = self.try_filter(whole).await
            && self.is_fault_of_condition(&error)
        {
            tracing::info!("The row rules close {}: {error}", whole.name);
            return None;
        }
        // What was too costly to read of the whole table is not read of a part of it. What fails is left out.
        if whole.rows.is_some() {
            let _ = self.measure(&mut table).await;
        }
        if !whole.samples.is_empty() {
            table.samples = self.samples(&table).await;
        }
        Some(table)
    }

    fn is_fault_of_condition(&self, error: &QueryError) -> bool {
        match error.kind {
            QueryErrorKind::Refused | QueryErrorKind::Invalid => true,
            // A live database has read no row, so it is the connection that failed.
            QueryErrorKind::Failed => self.is_embedded(),
            QueryErrorKind::Timeout => false,
        }
    }

    async fn measure(&self, table: &mut TableSchema) -> Result<(), QueryError> {
        let name = self.dialect().table_name(table);
        let dates: Vec<_> = table
            .columns
            .iter_mut()
            .filter(|described| described.column.is_date())
            .collect();
        let mut aggregates = "count(*)".to_owned();
        for date in &dates {
            let column = self.dialect().quoted_identifier(&date.column.name);
            let day = (self.dialect().real_date)(&column);
            aggregates += &format!(", min({day}), max({day})");
        }
        let cells = self
            .rows(format!("SELECT {aggregates} FROM {name}"))
            .await?
            .concat();
        if let [count, extremes @ ..] = &cells[..] {
            table.rows = cell_number(count).map(|count| count as u64);
            for (date, min_and_max) in dates.into_iter().zip(extremes.chunks(2)) {
                date.range = date_range(min_and_max);
            }
        }
        Ok(())
    }

    async fn samples(&self, table: &TableSchema) -> Vec<Vec<Value>> {
        let select = format!("SELECT * FROM {}", self.dialect().table_name(table));
        let Some(count) = table.rows.filter(|_| self.is_embedded()) else {
            return self
                .rows(format!("{select} LIMIT {SAMPLE_ROWS}"))
                .await
                .unwrap_or_default();
        };
        let mut samples = Vec::new();
        for offset in sample_offsets(count) {
            samples.extend(
                self.rows(format!("{select} LIMIT 1 OFFSET {offset}"))
                    .await
                    .unwrap_or_default(),
            );
        }
        samples
    }

    async fn rows(&self, sql: String) -> Result<Vec<Vec<Value>>, QueryError> {
        Ok(self
            .query(QueryRequest::new(sql, PROFILE_LIMITS))
            .await?
            .rows)
    }
}

/// Remarks count, add up and quote the rows of the whole file.
fn without_rows(reading: &Reading) -> Reading {
    let mut reading = reading.clone();
    reading
        .remarks
        .retain(|remark| remark.kind == RemarkKind::Stacked);
    reading.judged_rows.clear();
    reading
}

#[async_trait]
impl Source for Restricted {
    fn dialect(&self) -> &'static Dialect {
        self.source.dialect()
    }

    fn is_embedded(&self) -> bool {
        self.source.is_embedded()
    }

    fn is_warehouse(&self) -> bool {
        self.source.is_warehouse()
    }

    fn is_waking(&self) -> bool {
        self.source.is_waking()
    }

    fn max_concurrent_queries(&self) -> usize {
        self.source.max_concurrent_queries()
    }

    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    async fn run(
        &self,
        mut request: QueryRequest,
        batches: Option<Batches>,
    ) -> Result<Table, QueryError> {
        request.filters = Some(self.filters.clone());
        self.source.run(request, batches).await
    }
}
