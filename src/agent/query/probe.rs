//! Finds out what a column holds: from the index of values if it can, and otherwise with small queries.

use crate::domain::text::clip;
use crate::domain::{Column, Schema, TableSchema, cell_text};
use crate::language::spelling::{key, typos_between};
use crate::source::values::{StoredValue, ValueIndex};
use crate::source::{QueryLimits, QueryRequest, Source};
use crate::sql::Dialect;

/// How many stored values are offered for one that is missing.
const NEAREST_VALUES: usize = 5;
/// How many values the engine is asked for, to choose the nearest from.
const MAX_CANDIDATES: usize = 20;
/// Comparing the spelling of longer texts would be slow.
const MAX_COMPARED_LENGTH: usize = 200;
/// Turns a similarity between 0 and 1 into an integer that can be sorted.
const SIMILARITY_SCALE: f64 = 1e6;

pub struct Probe<'a> {
    source: &'a dyn Source,
    index: &'a ValueIndex,
    limits: QueryLimits,
}

/// A column of the schema, with its table.
#[derive(Clone, Copy)]
pub struct StoredColumn<'a> {
    pub table: &'a TableSchema,
    pub column: &'a Column,
}

impl<'a> Probe<'a> {
    pub fn new(source: &'a dyn Source, index: &'a ValueIndex, limits: QueryLimits) -> Self {
        let limits = QueryLimits {
            max_rows: MAX_CANDIDATES,
            ..limits
        };
        Self {
            source,
            index,
            limits,
        }
    }

    pub fn schema(&self) -> &Schema {
        self.source.schema()
    }

    pub fn dialect(&self) -> &Dialect {
        self.source.dialect()
    }

    /// Whether it is certain that no row meets a condition. A query that fails proves nothing.
    pub async fn matches_nothing(&self, table: &TableSchema, condition: &str) -> bool {
        let table = self.dialect().table_name(table);
        let sql = format!("SELECT 1 FROM {table} WHERE {condition} LIMIT 1");
        self.cells(sql).await.is_some_and(|cells| cells.is_empty())
    }

    pub async fn finds_a_row(&self, sql: String) -> bool {
        self.cells(sql).await.is_some_and(|cells| !cells.is_empty())
    }

    /// Whether it is certain that the column lacks this exact value.
    pub async fn lacks(&self, stored: StoredColumn<'_>, value: &str) -> bool {
        if let Some(mut values) = self.index.all_of(&stored.table.name, &stored.column.name) {
            let is_indexed = values.any(|known| known == value);
            // A live database may have gained the value since the index was built.
            if is_indexed || self.source.is_embedded() {
                return !is_indexed;
            }
        }
        let column = self.dialect().quoted_identifier(&stored.column.name);
        let condition = format!("{column} = {}", self.dialect().literal(value));
        self.matches_nothing(stored.table, &condition).await
    }

    /// The column's values that are most like a text, the nearest first.
    pub async fn nearest_values(&self, stored: StoredColumn<'_>, text: &str) -> Vec<String> {
        let mut values = self.candidates(stored, text).await;
        let wanted = key(&clip(text, MAX_COMPARED_LENGTH));
        values.sort_by_cached_key(|value| {
            let value = key(value);
            let typos = typos_between(&wanted, &value).unwrap_or(usize::MAX);
            let distance = 1.0 - strsim::jaro_winkler(&wanted, &value);
            (typos, (distance * SIMILARITY_SCALE) as u32)
        });
        values.truncate(NEAREST_VALUES);
        values
    }

    /// The values of all other columns that are spelled like a text, or nearly so.
    pub fn values_elsewhere(&self, stored: StoredColumn, text: &str) -> Vec<StoredValue> {
        let mut values = self.index.nearest(&key(text));
        values
            .retain(|value| value.table != stored.table.name || value.column != stored.column.name);
        values
    }

    /// The column's smallest and largest values.
    pub async fn min_and_max(&self, stored: StoredColumn<'_>) -> Option<(String, String)> {
        let table = self.dialect().table_name(stored.table);
        let column = self.dialect().quoted_identifier(&stored.column.name);
        let sql = format!("SELECT min({column}), max({column}) FROM {table}");
        let [min, max] = self.cells(sql).await?.try_into().ok()?;
        Some((min, max))
    }

    /// All the column's values if the index has them, or else those that the engine finds most like a text.
    async fn candidates(&self, stored: StoredColumn<'_>, text: &str) -> Vec<String> {
        if let Some(values) = self.index.all_of(&stored.table.name, &stored.column.name) {
            return values.map(String::from).collect();
        }
        let dialect = self.dialect();
        let table = dialect.table_name(stored.table);
        let column = dialect.as_text(&dialect.quoted_identifier(&stored.column.name));
        let similarity = (dialect.order_by_similarity)("v", &dialect.literal(text));
        let sql = format!(
            "SELECT v FROM (SELECT DISTINCT {column} AS v FROM {table}) AS candidates \
             WHERE length(v) <= {MAX_COMPARED_LENGTH} ORDER BY {similarity} LIMIT {MAX_CANDIDATES}"
        );
        self.cells(sql).await.unwrap_or_default()
    }

    /// All the cells of a query's result, as text.
    async fn cells(&self, sql: String) -> Option<Vec<String>> {
        let request = QueryRequest::new(sql, self.limits);
        let table = self.source.query(request).await.ok()?;
        let cells = table.rows.iter().flatten();
        Some(cells.map(|cell| cell_text(cell).into()).collect())
    }
}
