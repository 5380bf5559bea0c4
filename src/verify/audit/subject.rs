//! A query that is being audited, and what all the checks ask about it.

use super::prober::{Prober, Skipped};
use crate::domain::{Amount, Function, Table, Value, cell_number};
use crate::source::values::ValueIndex;
use crate::sql::Dialect;
use crate::sql::analysis::{
    Aggregation, Analysis, Block, Clause, Meaning, Predicate, StoredColumn,
};

pub struct Subject<'a> {
    pub analysis: &'a Analysis,
    pub table: &'a Table,
    /// One for each column of the table.
    pub meanings: &'a [Meaning],
    pub values: &'a ValueIndex,
    pub prober: &'a Prober<'a>,
    /// A report's figure stands for its whole period, even when it is a rate, or when only a week of a year is missing.
    pub is_for_report: bool,
}

/// The stored rows that a condition gets wrong.
pub struct Affected {
    pub rows: u64,
    pub amount: Option<Amount>,
    pub rows_sql: String,
}

impl Subject<'_> {
    pub(super) fn dialect(&self) -> &'static Dialect {
        self.prober.source.dialect()
    }

    pub(super) fn block(&self, aggregation: &Aggregation) -> &Block {
        &self.analysis.blocks[aggregation.block]
    }

    /// The columns of the result that are made from an aggregation.
    pub(super) fn columns_of(&self, aggregation: usize) -> Vec<usize> {
        let columns = 0..self.meanings.len();
        columns
            .filter(|&column| self.meanings[column].aggregations.contains(&aggregation))
            .collect()
    }

    /// The columns that give the length of a period.
    pub(super) fn columns_counting_dates(&self) -> Vec<usize> {
        let columns = 0..self.meanings.len();
        columns
            .filter(|&column| self.meanings[column].counts_dates())
            .collect()
    }

    /// The columns that a condition bears on. There are none if it bears on all.
    pub(super) fn columns_under(&self, predicate: &Predicate) -> Vec<usize> {
        match predicate.clause {
            Clause::Aggregate(id) => self.columns_of(id),
            Clause::Where | Clause::On(_) => Vec::new(),
        }
    }

    /// The SQL of a stored column's table, and of the column.
    pub(super) fn stored_sql(&self, stored: &StoredColumn) -> Result<(String, String), Skipped> {
        let table = self
            .prober
            .source
            .schema()
            .table(&stored.table)
            .ok_or(Skipped)?;
        let dialect = self.dialect();
        Ok((
            dialect.table_name(table),
            dialect.quoted_identifier(&stored.column.name),
        ))
    }

    /// Measures the rows of a block that meet `condition` in place of one of its predicates.
    pub(super) async fn affected(
        &self,
        block: &Block,
        replaced: &Predicate,
        condition: &str,
    ) -> Result<Affected, Skipped> {
        if block.is_opaque {
            return Err(Skipped);
        }
        let from = format!(
            "FROM {} WHERE {} AND {condition}",
            block.joined_without(replaced),
            block.conditions_beside(replaced)
        );
        let is_sum_here = |aggregation: &&Aggregation| {
            let applies = match replaced.clause {
                Clause::Aggregate(id) => id == aggregation.id,
                _ => block
                    .clause(Clause::Aggregate(aggregation.id))
                    .next()
                    .is_none(),
            };
            std::ptr::eq(self.block(aggregation), block)
                && aggregation.function == Some(Function::Sum)
                && applies
        };
        let sum = self.analysis.aggregations.iter().find(is_sum_here);
        let value = sum
            .and_then(|sum| sum.value.as_ref())
            .map_or("0", |value| &value.sql);
        let [rows, total] = self
            .prober
            .row(format!(
                "{}SELECT count(*), sum({value}) {from}",
                block.with
            ))
            .await?;
        let relation = replaced.condition.only_relation().ok_or(Skipped)?;
        Ok(Affected {
            rows: count(&rows),
            amount: sum.and_then(|sum| amount(sum, &total)),
            rows_sql: format!(
                "{}SELECT {}.* {from}",
                block.with, block.relations[relation].name
            ),
        })
    }
}

pub fn count(cell: &Value) -> u64 {
    cell_number(cell).unwrap_or_default() as u64
}

/// A part of a sum, with its unit.
pub fn amount(aggregation: &Aggregation, cell: &Value) -> Option<Amount> {
    let value = cell_number(cell).filter(|value| *value != 0.0)?;
    let unit = aggregation.stated_unit.clone();
    (aggregation.function == Some(Function::Sum)).then_some(Amount { value, unit })
}
