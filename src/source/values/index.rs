//! A bounded index of the text values that are stored, to look them up however they are spelled.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

use tokio::time::Instant;

use super::near_keys::NearKeys;
use crate::domain::text::folded_words;
use crate::domain::{Column, TableSchema, Value};
use crate::language::spelling::{key, typos_between};
use crate::source::{QueryLimits, QueryRequest, Source};
use crate::sql::Dialect;

/// If a column has more values, the most frequent ones are kept.
const MAX_VALUES_PER_COLUMN: usize = 5000;
const MAX_VALUES: usize = 100_000;
const MAX_VALUE_BYTES: usize = 80;
/// A column with no more values than this is a short list of categories.
const FEW_VALUES: usize = 12;
/// If a table was too large to count, only this many of its first rows are read.
const SAMPLED_ROWS: usize = 5000;
/// The first question waits for the index, so columns that are not read in time are left out.
const BUILD_TIME: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq)]
pub struct StoredValue {
    pub table: String,
    pub column: String,
    pub value: String,
}

#[derive(Default)]
pub struct ValueIndex {
    columns: Vec<IndexedColumn>,
    /// In the order of the schema.
    entries: Vec<Entry>,
    /// For each key, its positions in `entries`.
    by_key: HashMap<String, Vec<usize>>,
    near_keys: NearKeys,
}

struct IndexedColumn {
    table: String,
    name: String,
    coverage: Coverage,
    /// Its positions in `ValueIndex::entries`.
    entries: Range<usize>,
}

/// Whether the index has all the values of a column.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Coverage {
    Complete,
    Partial,
}

struct Entry {
    /// A position in `ValueIndex::columns`.
    column: usize,
    value: String,
    key: String,
    /// Folded.
    first_word: String,
}

impl ValueIndex {
    /// Reads the text columns of a source. A column whose query fails is left out.
    pub async fn build(source: &dyn Source) -> Self {
        let mut index = Self::default();
        let deadline = Instant::now() + BUILD_TIME;
        for (table, column) in source.schema().columns() {
            if !column.is_text() || table.samples.is_empty() {
                continue;
            }
            let max_rows = MAX_VALUES_PER_COLUMN.min(MAX_VALUES - index.entries.len());
            let timeout = deadline.saturating_duration_since(Instant::now());
            if max_rows == 0 || timeout.is_zero() {
                break;
            }
            let request = QueryRequest::new(
                frequent_values_sql(source.dialect(), table, column, max_rows),
                QueryLimits { max_rows, timeout },
            );
            let Ok(result) = source.query(request).await else {
                continue;
            };
            let coverage = if result.truncated || is_sampled(table) {
                Coverage::Partial
            } else {
                Coverage::Complete
            };
            let values = result.rows.iter().flatten().filter_map(Value::as_str);
            index.add(&table.name, &column.name, values, coverage);
        }
        index
    }

    pub(super) fn add<'a>(
        &mut self,
        table: &str,
        column: &str,
        values: impl IntoIterator<Item = &'a str>,
        mut coverage: Coverage,
    ) {
        let first_entry = self.entries.len();
        for value in values {
            if value.len() > MAX_VALUE_BYTES {
                coverage = Coverage::Partial;
                continue;
            }
            let key = key(value);
            let positions = self.by_key.entry(key.clone()).or_default();
            positions.push(self.entries.len());
            self.near_keys.add(&key, self.entries.len());
            self.entries.push(Entry {
                column: self.columns.len(),
                value: value.into(),
                first_word: folded_words(value).into_iter().next().unwrap_or_default(),
                key,
            });
        }
        self.columns.push(IndexedColumn {
            table: table.into(),
            name: column.into(),
            coverage,
            entries: first_entry..self.entries.len(),
        });
    }

    /// Every value of a column, if the index has them all.
    pub fn all_of(&self, table: &str, column: &str) -> Option<impl Iterator<Item = &str>> {
        let column = &self.columns[self.complete_column(table, column)?];
        Some(
            self.entries[column.entries.clone()]
                .iter()
                .map(|entry| entry.value.as_str()),
        )
    }

    /// Every value of a column that has few, the most frequent first.
    pub fn few_of(&self, table: &str, column: &str) -> Option<Vec<&str>> {
        let values: Vec<_> = self.all_of(table, column)?.take(FEW_VALUES + 1).collect();
        (values.len() <= FEW_VALUES).then_some(values)
    }

    /// The values whose [`key`] holds a folded text, or that start with it. The key of `Thé vert` has lost its "the".
    pub fn containing(&self, text: &str) -> impl Iterator<Item = StoredValue> {
        let entries = self
            .entries
            .iter()
            .filter(move |entry| entry.key.contains(text) || entry.first_word == text);
        entries.map(|entry| self.stored_value(entry))
    }

    pub fn has_all_of(&self, table: &str, column: &str) -> bool {
        self.complete_column(table, column).is_some()
    }

    fn complete_column(&self, table: &str, column: &str) -> Option<usize> {
        self.columns.iter().position(|known| {
            known.table == table && known.name == column && known.coverage == Coverage::Complete
        })
    }

    /// The values that have exactly this [`key`].
    pub fn with_key(&self, key: &str) -> Vec<StoredValue> {
        // Values made only of punctuation all have the empty key, without being alike.
        if key.is_empty() {
            return Vec::new();
        }
        let positions = self.by_key.get(key).into_iter().flatten();
        positions
            .map(|&position| self.stored_value(&self.entries[position]))
            .collect()
    }

    /// The values that have this [`key`], or else those that are the fewest typos away from it.
    pub fn nearest(&self, key: &str) -> Vec<StoredValue> {
        if self.by_key.contains_key(key) {
            return self.with_key(key);
        }
        let mut nearest = Vec::new();
        let mut fewest_typos = usize::MAX;
        for position in self.near_keys.candidates(key) {
            let entry = &self.entries[position];
            let Some(typos) = typos_between(key, &entry.key) else {
                continue;
            };
            if typos < fewest_typos {
                fewest_typos = typos;
                nearest.clear();
            }
            if typos == fewest_typos {
                nearest.push(self.stored_value(entry));
            }
        }
        nearest
    }

    fn stored_value(&self, entry: &Entry) -> StoredValue {
        let column = &self.columns[entry.column];
        StoredValue {
            table: column.table.clone(),
            column: column.name.clone(),
            value: entry.value.clone(),
        }
    }
}

fn is_sampled(table: &TableSchema) -> bool {
    table.rows.is_none()
}

/// The query for the values of a column, the most frequent first.
fn frequent_values_sql(
    dialect: &Dialect,
    table: &TableSchema,
    column: &Column,
    max_rows: usize,
) -> String {
    let name = dialect.quoted_identifier(&column.name);
    let mut from = dialect.table_name(table);
    if is_sampled(table) {
        from = format!("(SELECT {name} FROM {from} LIMIT {SAMPLED_ROWS}) AS sampled");
    }
    // One more character and one more row than are kept show whether anything was left out.
    let length = MAX_VALUE_BYTES + 1;
    let limit = max_rows + 1;
    let text = dialect.as_text("whole");
    format!(
        "SELECT substr({text}, 1, {length}) \
         FROM (SELECT {name} AS whole, count(*) AS n FROM {from} GROUP BY 1) AS counted \
         ORDER BY n DESC, 1 LIMIT {limit}"
    )
}
