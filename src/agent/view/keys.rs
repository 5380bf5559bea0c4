//! Finds how tables join: by their declared keys and the notes, and else by columns whose names and values agree.

use std::cmp::Reverse;
use std::time::Duration;

use tokio::time::Instant;

use super::name_words;
use crate::domain::{Column, ForeignKey, Schema, TableSchema, cell_number};
use crate::language::lexicon::WordList;
use crate::source::{QueryLimits, QueryRequest, Source};
use crate::sql::definitions::Join;

/// The first question waits for the search, so what is not found in time is left out.
const SEARCH_TIME: Duration = Duration::from_secs(10);
/// The search compares every column with every table, so a larger schema has only its declared keys.
const MAX_SEARCHED_TABLES: usize = 50;
/// A larger table is not read for its unique columns. It holds events, which nothing refers to.
const MAX_REFERRED_ROWS: u64 = 2_000_000;
/// A list of customers may hold a few of them twice, and still be what sales refer to.
const MIN_DISTINCT_SHARE: f64 = 0.9;
/// How many of a column's values must be in the other table, when their names agree and when they do not.
const MIN_FOUND_SHARE: f64 = 0.5;
const MIN_FOUND_SHARE_BY_VALUES_ALONE: f64 = 0.9;
/// A shorter start of a word is no abbreviation of it.
const MIN_ABBREVIATION_BYTES: usize = 3;

pub struct Keys {
    /// For each table, the columns in which no value is missing or repeated.
    pub unique: Vec<Vec<usize>>,
    pub references: Vec<Reference>,
}

/// Tables and columns are given by their positions in the schema.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    pub child: usize,
    pub parent: usize,
    /// A column of the child, and the parent's that it refers to.
    pub columns: Vec<(usize, usize)>,
    /// If not, a join can repeat the child's rows.
    pub is_parent_unique: bool,
    pub is_declared: bool,
}

/// A column that other tables could refer to.
struct Candidate {
    table: usize,
    column: usize,
    is_unique: bool,
}

#[derive(Clone, Copy)]
enum Evidence {
    NamesAndValues,
    ValuesAlone,
}

struct Search<'a> {
    source: &'a dyn Source,
    schema: &'a Schema,
    deadline: Instant,
}

impl Keys {
    /// `stated` are the joins of the notes.
    pub async fn find(source: &dyn Source, stated: &[String]) -> Self {
        let schema = &**source.schema();
        let search = Search {
            source,
            schema,
            deadline: Instant::now() + SEARCH_TIME,
        };
        let mut keys = Self {
            unique: Vec::new(),
            references: Vec::new(),
        };
        let mut candidates = Vec::new();
        for (child, table) in schema.tables.iter().enumerate() {
            let found = search.candidates(child).await;
            let unique = found.iter().filter(|candidate| candidate.is_unique);
            keys.unique
                .push(unique.map(|candidate| candidate.column).collect());
            candidates.extend(found);
            keys.references.extend(
                table
                    .foreign_keys
                    .iter()
                    .filter_map(|key| declared(schema, child, key)),
            );
        }
        for text in stated {
            if let Ok(join) = Join::read(text, schema, source.dialect()) {
                keys.add_stated(join, &candidates, schema);
            }
        }
        if schema.tables.len() > MAX_SEARCHED_TABLES {
            return keys;
        }
        // Few names agree, and any text could be a code. So if time runs out, the likeliest joins have been tried.
        for evidence in [Evidence::NamesAndValues, Evidence::ValuesAlone] {
            for (child, table) in schema.tables.iter().enumerate() {
                for column in 0..table.columns.len() {
                    if keys.refers(child, column) {
                        continue;
                    }
                    let found = search.reference(child, column, &candidates, &keys, evidence);
                    let found = found.await;
                    keys.references.extend(found);
                }
            }
        }
        if Instant::now() >= search.deadline {
            tracing::warn!(
                "The search for the columns that join tables stopped after {SEARCH_TIME:?}, so some joins may be \
                 missing. Declare foreign keys, or give Causette fewer tables."
            );
        }
        keys
    }

    /// The side whose key is the more nearly unique is the one that is referred to, and else the smaller one.
    fn add_stated(&mut self, join: Join, candidates: &[Candidate], schema: &Schema) {
        let uniqueness = |table: usize, column: usize| {
            let is_it =
                |candidate: &&Candidate| (candidate.table, candidate.column) == (table, column);
            candidates
                .iter()
                .find(is_it)
                .map(|candidate| candidate.is_unique)
        };
        let claim = |table: usize, column| {
            (
                uniqueness(table, column),
                Reverse(schema.tables[table].rows),
            )
        };
        let (left, right) = join.columns[0];
        let join = if claim(join.left, left) > claim(join.right, right) {
            join.reversed()
        } else {
            join
        };
        let is_known = |known: &Reference| {
            (known.child, known.parent, &known.columns) == (join.left, join.right, &join.columns)
        };
        if self.references.iter().any(is_known) {
            return;
        }
        let mut parent_keys = join
            .columns
            .iter()
            .map(|pair| uniqueness(join.right, pair.1));
        self.references.push(Reference {
            is_parent_unique: parent_keys.any(|is_unique| is_unique == Some(true)),
            child: join.left,
            parent: join.right,
            columns: join.columns,
            is_declared: false,
        });
    }

    fn refers(&self, table: usize, column: usize) -> bool {
        let mut own = self
            .references
            .iter()
            .filter(|reference| reference.child == table);
        own.any(|reference| reference.columns.iter().any(|pair| pair.0 == column))
    }

    fn joins(&self, child: usize, parent: usize) -> bool {
        self.references
            .iter()
            .any(|reference| (reference.child, reference.parent) == (child, parent))
    }
}

fn position(table: &TableSchema, column: &str) -> Option<usize> {
    table
        .columns
        .iter()
        .position(|known| known.column.name.eq_ignore_ascii_case(column))
}

fn declared(schema: &Schema, child: usize, key: &ForeignKey) -> Option<Reference> {
    let target = schema.table(&key.table)?;
    let pair = |(own, other): (&String, &String)| {
        Some((
            position(&schema.tables[child], own)?,
            position(target, other)?,
        ))
    };
    let columns = key
        .columns
        .iter()
        .zip(&key.references)
        .map(pair)
        .collect::<Option<Vec<_>>>()?;
    Some(Reference {
        child,
        parent: schema
            .tables
            .iter()
            .position(|table| table.name == target.name)?,
        columns: Some(columns).filter(|columns| !columns.is_empty())?,
        is_parent_unique: true,
        is_declared: true,
    })
}

impl Search<'_> {
    /// The declared key comes first.
    async fn candidates(&self, index: usize) -> Vec<Candidate> {
        let table = &self.schema.tables[index];
        let candidate = |column, is_unique| Candidate {
            table: index,
            column,
            is_unique,
        };
        let declared = match &table.primary_key[..] {
            [only] => position(table, only),
            _ => None,
        };
        let mut found: Vec<_> = declared
            .map(|column| candidate(column, true))
            .into_iter()
            .collect();
        let is_small = table
            .rows
            .is_some_and(|rows| (1..=MAX_REFERRED_ROWS).contains(&rows));
        if !is_small || !(2..=MAX_SEARCHED_TABLES).contains(&self.schema.tables.len()) {
            return found;
        }

        let may_be_key = |&column: &usize| {
            let described = &table.columns[column].column;
            let is_code =
                column == 0 || WordList::KeyColumn.contains_any(name_words(&described.name));
            Some(column) != declared && (described.is_text() || (described.is_integer() && is_code))
        };
        let columns: Vec<_> = (0..table.columns.len()).filter(may_be_key).collect();
        let dialect = self.source.dialect();
        let mut sql = "SELECT count(*)".to_owned();
        for &column in &columns {
            sql += &format!(
                ", count(DISTINCT {})",
                dialect.quoted_identifier(&table.columns[column].column.name)
            );
        }
        let counts = self
            .counts(format!("{sql} FROM {}", dialect.table_name(table)))
            .await;
        if let Some((&rows, counts)) = counts.split_first() {
            let distinct = columns
                .into_iter()
                .zip(counts)
                .filter(|(_, count)| **count >= rows * MIN_DISTINCT_SHARE);
            found.extend(distinct.map(|(column, &count)| candidate(column, count == rows)));
        }
        found
    }

    /// What a column refers to.
    async fn reference(
        &self,
        child: usize,
        column: usize,
        candidates: &[Candidate],
        keys: &Keys,
        evidence: Evidence,
    ) -> Option<Reference> {
        let table = &self.schema.tables[child];
        let own = &table.columns[column].column;
        let is_own_key = keys.unique[child].contains(&column);
        for candidate in candidates {
            let parent = &self.schema.tables[candidate.table];
            let key = &parent.columns[candidate.column].column;
            let has_same_type =
                (own.is_text() && key.is_text()) || (own.is_integer() && key.is_integer());
            let is_circular =
                candidate.table == child || (is_own_key && keys.joins(candidate.table, child));
            if !has_same_type || is_circular || keys.refers(candidate.table, candidate.column) {
                continue;
            }
            let names_agree = names_agree(own, parent, key)
                && !(is_own_key && names_table(own, table) && !names_table(own, parent));
            // Small numbers are found in any column of ids, so numbers need a name to go by.
            let is_code =
                candidate.column == 0 && candidate.is_unique && own.is_text() && !is_own_key;
            let needed = match evidence {
                Evidence::NamesAndValues if names_agree => MIN_FOUND_SHARE,
                Evidence::ValuesAlone if is_code && !names_agree => MIN_FOUND_SHARE_BY_VALUES_ALONE,
                _ => continue,
            };
            // A customer's name beside their code is a copy, and not a second way to join.
            if candidate.column > 0 && keys.joins(child, candidate.table) {
                continue;
            }
            if self.found_share(table, own, candidate).await >= needed {
                return Some(Reference {
                    child,
                    parent: candidate.table,
                    columns: vec![(column, candidate.column)],
                    is_parent_unique: candidate.is_unique,
                    is_declared: false,
                });
            }
        }
        None
    }

    /// The share of a column's values that a candidate has. A table too large to count is sampled.
    async fn found_share(
        &self,
        table: &TableSchema,
        column: &Column,
        candidate: &Candidate,
    ) -> f64 {
        let dialect = self.source.dialect();
        let parent = &self.schema.tables[candidate.table];
        let key = dialect.quoted_identifier(&parent.columns[candidate.column].column.name);
        let sql = format!(
            "SELECT count(DISTINCT own), count(DISTINCT parent.{key}) \
             FROM (SELECT {} AS own FROM {} LIMIT 100000) AS child LEFT JOIN {} AS parent ON own = parent.{key}",
            dialect.quoted_identifier(&column.name),
            dialect.table_name(table),
            dialect.table_name(parent),
        );
        match self.counts(sql).await[..] {
            [all, found] if all > 0.0 => found / all,
            _ => 0.0,
        }
    }

    /// The numbers of a query's only row. There are none if it fails.
    async fn counts(&self, sql: String) -> Vec<f64> {
        let timeout = self.deadline.saturating_duration_since(Instant::now());
        if timeout.is_zero() {
            return Vec::new();
        }
        let limits = QueryLimits {
            max_rows: 1,
            timeout,
        };
        let rows = self
            .source
            .query(QueryRequest::new(sql, limits))
            .await
            .unwrap_or_default()
            .rows;
        rows.iter().flatten().filter_map(cell_number).collect()
    }
}

/// As `code_client` does with `clients.code`, and `matricule` with `salaries.matricule`.
fn names_agree(column: &Column, parent: &TableSchema, key: &Column) -> bool {
    let words = telling_words(&column.name);
    let is_same_name = !words.is_empty() && words == telling_words(&key.name);
    let is_a_code = WordList::KeyColumn.contains_any(name_words(&column.name));
    // `note_client` is about a client, and does not identify one.
    let only_names_parent = names_table(column, parent)
        && (is_a_code || words.len() <= telling_words(parent.own_name()).len());
    let is_same_code = is_a_code && column.name.eq_ignore_ascii_case(&key.name) && column.is_text();
    is_same_name || only_names_parent || is_same_code
}

fn names_table(column: &Column, table: &TableSchema) -> bool {
    let table_words = telling_words(table.own_name());
    let abbreviates =
        |short: &str, long: &str| short.len() >= MIN_ABBREVIATION_BYTES && long.starts_with(short);
    let is_in_table = |word: &String| {
        let singular = word.trim_end_matches('y');
        table_words
            .iter()
            .any(|other| abbreviates(singular, other) || abbreviates(other, word))
    };
    telling_words(&column.name).iter().any(is_in_table)
}

/// The words of a name, without those that any table could have.
fn telling_words(name: &str) -> Vec<String> {
    let mut words = name_words(name);
    words
        .retain(|word| !WordList::KeyColumn.contains(word) && !WordList::NameColumn.contains(word));
    words
}
