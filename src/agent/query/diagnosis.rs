//! Finds out which filter matched nothing, and what the data holds instead.

use std::ops::Range;

use super::Queries;
use crate::agent::context::linking::{StoredValue, key, typos_between};
use crate::domain::{
    Column, Operator, Substitution, Table, TableSchema, Value, cell_text, identifier, literal,
    quoted_identifier,
};
use crate::sql::filters::{Conditions, Located};

const NEAREST: usize = 5;
/// Each costs a query.
const MAX_CHECKS: usize = 12;

/// Holds stored values, so only `Disclosure` shows it to a model.
#[derive(Debug)]
pub enum Miss {
    Value {
        column: String,
        written: String,
        nearest: Vec<String>,
        elsewhere: Vec<StoredValue>,
    },
    Range {
        condition: String,
        column: String,
        first: String,
        last: String,
        is_period: bool,
    },
}

impl Miss {
    pub fn stored_values(&self) -> Vec<&String> {
        match self {
            Self::Value { nearest, .. } => nearest.iter().collect(),
            Self::Range { first, last, .. } => vec![first, last],
        }
    }

    /// No day above 50 degrees is a true zero. No row for a town or a year is an absence of data.
    pub fn is_absence(&self) -> bool {
        !matches!(
            self,
            Self::Range {
                is_period: false,
                ..
            }
        )
    }
}

#[derive(Default)]
pub struct Diagnosis {
    pub misses: Vec<Miss>,
    /// Values that have one clear counterpart in the data, and the edits that would use it.
    pub substitutions: Vec<Substitution>,
    edits: Vec<(Range<usize>, String)>,
}

impl Diagnosis {
    pub fn corrected(&self, sql: &str) -> String {
        let mut edits: Vec<_> = self.edits.iter().collect();
        edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        edits
            .into_iter()
            .fold(sql.to_owned(), |sql, (range, text)| {
                format!("{}{text}{}", &sql[..range.start], &sql[range.end..])
            })
    }
}

/// An aggregate over no rows gives one row, of NULL or 0.
pub fn looks_empty(table: &Table) -> bool {
    let is_blank = |cell: &Value| cell.is_null() || cell_text(cell).parse() == Ok(0.0);
    table.rows.len() <= 1 && table.rows.iter().flatten().all(is_blank)
}

impl Queries<'_> {
    pub(super) async fn diagnose(&self, conditions: &Conditions, result: &Table) -> Diagnosis {
        let mut diagnosis = Diagnosis::default();
        for located in conditions.required.iter().take(MAX_CHECKS) {
            let Some((table, column)) =
                conditions.column(&located.comparison, self.source.schema())
            else {
                continue;
            };
            // Proving that no row matches would scan a table that was too large to count.
            if table.rows.is_none() {
                continue;
            }
            let is_exact =
                located.comparison.operator == Operator::Is && located.tidying.is_empty();
            let is_search = matches!(located.comparison.operator, Operator::Is | Operator::Like)
                && located.comparison.part.is_none();
            // One absent value among several leaves a result that looks whole, so exact ones are always checked.
            if column.is_text()
                && is_search
                && (is_exact
                    || (looks_empty(result) && self.matches_nothing(table, &located.sql).await))
            {
                self.check_values(table, column, located, is_exact, &mut diagnosis)
                    .await;
            } else if looks_empty(result) && !column.is_text() {
                // Each bound of a missing year matches some rows; only together do they match none.
                let is_sibling = |other: &&Located| {
                    other.group == located.group
                        && other.comparison.column == located.comparison.column
                };
                let siblings: Vec<_> = conditions.required.iter().filter(is_sibling).collect();
                if std::ptr::eq(siblings[0], located) {
                    let condition = siblings
                        .iter()
                        .map(|sibling| sibling.sql.as_str())
                        .collect::<Vec<_>>()
                        .join(" AND ");
                    diagnosis
                        .misses
                        .extend(self.check_range(table, column, condition).await);
                }
            }
        }
        diagnosis
    }

    async fn check_values(
        &self,
        table: &TableSchema,
        column: &Column,
        located: &Located,
        is_exact: bool,
        diagnosis: &mut Diagnosis,
    ) {
        for (pattern, place) in located
            .comparison
            .values
            .iter()
            .zip(&located.strings)
            .take(MAX_CHECKS)
        {
            let Some(place) = place.clone() else { continue };
            let written = &if is_exact {
                pattern.clone()
            } else {
                pattern.trim_matches('%').to_owned()
            };
            if is_exact && self.holds(table, column, written).await {
                continue;
            }
            let nearest = self.nearest(table, column, written).await;
            let written_key = key(written);
            let mut elsewhere = self.values.spelled_like(&written_key, true);
            elsewhere.retain(|stored| stored.table != table.name || stored.column != column.name);

            let near = nearest.iter().filter_map(|value| {
                Some((
                    typos_between(&written_key, &key(value))?,
                    column.name.as_str(),
                    value,
                ))
            });
            // Another column can stand in only if the comparison has no other value.
            let movable = elsewhere
                .iter()
                .filter(|stored| stored.table == table.name && located.strings.len() == 1);
            let moved = movable.filter_map(|stored| {
                Some((
                    typos_between(&written_key, &key(&stored.value))?,
                    stored.column.as_str(),
                    &stored.value,
                ))
            });
            let mut candidates: Vec<_> = near
                .chain(moved)
                .map(|(typos, holder, value)| ((typos, holder != column.name), holder, value))
                .collect();
            candidates.sort_by_key(|candidate| candidate.0);
            if let [(rank, holder, stored), others @ ..] = &candidates[..]
                && !others.iter().any(|(other_rank, other_holder, other)| {
                    other_rank == rank && (other_holder == holder || key(other) != key(stored))
                })
            {
                let tidied = located
                    .tidying
                    .iter()
                    .fold(literal(stored), |value, function| {
                        format!("{function}({value})")
                    });
                diagnosis.edits.push((place, tidied));
                diagnosis.edits.extend(
                    located
                        .column
                        .clone()
                        .filter(|_| rank.1)
                        .map(|name| (name, identifier(holder).into())),
                );
                diagnosis.substitutions.push(Substitution {
                    written: written.clone(),
                    stored: (*stored).clone(),
                    column: (*holder).into(),
                });
            }
            diagnosis.misses.push(Miss::Value {
                column: column.name.clone(),
                written: written.clone(),
                nearest,
                elsewhere,
            });
        }
    }

    async fn matches_nothing(&self, table: &TableSchema, condition: &str) -> bool {
        let found = self
            .look_up(format!(
                "SELECT 1 FROM {} WHERE {condition} LIMIT 1",
                table.sql_name()
            ))
            .await;
        found.is_some_and(|rows| rows.is_empty())
    }

    async fn holds(&self, table: &TableSchema, column: &Column, written: &str) -> bool {
        match self
            .values
            .all_of(&table.name, &column.name)
            .map(|mut values| values.any(|value| value == written))
        {
            Some(is_held) => is_held,
            None => {
                !self
                    .matches_nothing(
                        table,
                        &format!("{} = {}", quoted_identifier(&column.name), literal(written)),
                    )
                    .await
            }
        }
    }

    async fn nearest(&self, table: &TableSchema, column: &Column, written: &str) -> Vec<String> {
        let mut candidates: Vec<String> = match self
            .values
            .all_of(&table.name, &column.name)
            .map(|values| values.map(String::from).collect())
        {
            Some(values) => values,
            None => {
                let (from, name, text) = (
                    table.sql_name(),
                    quoted_identifier(&column.name),
                    literal(written),
                );
                let unlikeness = (self.source.dialect().order_by_similarity)("v", &text);
                let values = format!("SELECT DISTINCT CAST({name} AS VARCHAR) AS v FROM {from}");
                self.look_up(format!(
                        "SELECT v FROM ({values}) AS stored WHERE length(v) <= 200 ORDER BY {unlikeness} LIMIT 20"
                    ))
                    .await
                    .unwrap_or_default()
            }
        };
        let written = key(&crate::domain::text::clip(written, 200));
        candidates.sort_by_cached_key(|value| {
            let value = key(value);
            (
                typos_between(&written, &value).unwrap_or(usize::MAX),
                ((1.0 - strsim::jaro_winkler(&written, &value)) * 1e6) as u32,
            )
        });
        candidates.truncate(NEAREST);
        candidates
    }

    async fn check_range(
        &self,
        table: &TableSchema,
        column: &Column,
        condition: String,
    ) -> Option<Miss> {
        let (from, name) = (table.sql_name(), quoted_identifier(&column.name));
        self.matches_nothing(table, &condition)
            .await
            .then_some(())?;
        let [first, last] = self
            .look_up(format!("SELECT min({name}), max({name}) FROM {from}"))
            .await?
            .try_into()
            .ok()?;
        let is_year = |text: &String| {
            text.parse()
                .is_ok_and(|year: u16| (1900..=2100).contains(&year))
        };
        let is_period = column.is_date() || (is_year(&first) && is_year(&last));
        Some(Miss::Range {
            condition,
            column: column.name.clone(),
            first,
            last,
            is_period,
        })
    }

    /// All the cells of a small query of our own, as text.
    async fn look_up(&self, sql: String) -> Option<Vec<String>> {
        let limits = crate::source::QueryLimits {
            max_rows: 20,
            ..self.limits
        };
        let table = self
            .source
            .query(crate::source::QueryRequest { sql, limits })
            .await
            .ok()?;
        Some(
            table
                .rows
                .iter()
                .flatten()
                .map(|cell| cell_text(cell).into())
                .collect(),
        )
    }
}
