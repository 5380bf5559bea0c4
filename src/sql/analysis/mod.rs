//! Understands a query that has run: what each column of its result means, which conditions bound its rows, and
//! how it joins and aggregates.
//!
//! Nothing here is a safety check. What cannot be resolved is unknown, and nothing is claimed about it.

mod aggregates;
mod analyser;
mod block;
mod comparison;
mod conditions;
mod dates;
mod expressions;
mod formula;
mod from;
mod headings;
mod meaning;
mod name;
mod parsed;
mod queries;
mod resolution;
mod rows;
mod select;
mod stored;
mod test_listing;
#[cfg(test)]
mod tests;
mod written_tests;

use std::sync::Arc;

use sqlparser::ast::Statement;

use self::analyser::Analyser;
pub use self::block::{Aggregation, Block, Clause, Input, Operand, Predicate};
pub use self::comparison::LocatedComparison;
pub use self::formula::{Arithmetic, Formula};
use self::headings::ResultColumn;
pub use self::meaning::{Form, Meaning};
use self::parsed::ParsedQuery;
pub use self::rows::Order;
use self::rows::Output;
pub use self::stored::StoredColumn;
use self::written_tests::WrittenTests;
pub use self::written_tests::{WrittenTest, WrittenValue};
use super::Dialect;
use crate::domain::text::folded_words;
use crate::domain::{Column, ColumnSchema, Filter, Heading, Notes, Schema, Table};
use crate::language::when::{When, iso_day};

pub struct Analysis {
    /// The conditions that bound the whole result, then each [`Filter::Part`].
    pub filters: Vec<Filter>,
    /// Every SELECT of the query.
    pub blocks: Vec<Block>,
    pub aggregations: Vec<Aggregation>,
    /// What the rows are sorted by first.
    pub order: Option<Order>,
    /// The query aggregates with no groups, so it gives one row even from none.
    pub is_single_row: bool,
    /// The query keeps only the first rows of an order.
    pub is_limited: bool,
    /// The tables that it reads have dates over several years, and it makes no use of any.
    pub is_of_all_years: bool,
    /// What it compares or sorts by, whether or not its result shows that.
    pub criteria: Vec<Arc<Formula>>,
    /// They are listed only on demand.
    pub written_tests: Vec<WrittenTest>,
    /// Its texts and numbers.
    pub constants: Vec<String>,
    /// The numbers that it multiplies or divides by.
    pub factors: Vec<String>,
    outputs: Option<Vec<Output>>,
}

impl Analysis {
    /// `None` if the query cannot be parsed.
    pub fn of(sql: &str, dialect: &Dialect, schema: &Schema, notes: &Notes) -> Option<Self> {
        Self::read(sql, dialect, schema, notes, None)
    }

    /// The same, with its [`Self::written_tests`].
    pub fn with_written_tests(
        sql: &str,
        dialect: &Dialect,
        schema: &Schema,
        notes: &Notes,
    ) -> Option<Self> {
        Self::read(sql, dialect, schema, notes, Some(WrittenTests::default()))
    }

    fn read(
        sql: &str,
        dialect: &Dialect,
        schema: &Schema,
        notes: &Notes,
        written_tests: Option<WrittenTests>,
    ) -> Option<Self> {
        let parsed = ParsedQuery::new(sql, dialect)?;
        let [Statement::Query(query)] = &parsed.statements[..] else {
            return None;
        };
        let mut analyser = Analyser::new(&parsed, dialect, schema, notes);
        analyser.written_tests = written_tests;
        let rows = analyser.query(query);
        let mut filters = rows.filters;
        filters.extend(analyser.parts.into_iter().map(Filter::Part));
        Some(Self {
            filters,
            is_of_all_years: is_of_all_years(sql, &analyser.blocks, schema),
            blocks: analyser.blocks,
            aggregations: analyser.aggregations,
            criteria: analyser.criteria,
            written_tests: analyser.written_tests.unwrap_or_default().found,
            order: rows.order,
            is_single_row: rows.is_single_row,
            is_limited: rows.is_limited,
            constants: conditions::constants_in(&**query),
            factors: conditions::factors_in(query),
            outputs: rows.outputs,
        })
    }

    /// What each column of the query's result means.
    pub fn meanings(&self, table: &Table) -> Vec<Meaning> {
        let Some(outputs) = self.outputs_for(&table.columns) else {
            return Meaning::of_unknown_columns(&table.columns);
        };
        let mut meanings = Vec::new();
        for (index, (output, column)) in outputs.iter().zip(&table.columns).enumerate() {
            let values = table.rows.iter().map(|row| &row[index]);
            meanings.push(output.meaning.clone().named(column).holding(values));
        }
        meanings
    }

    /// A heading for each column of the query's result.
    pub fn headings(&self, table: &Table, notes: &Notes) -> Vec<Heading> {
        headings(
            table,
            &self.meanings(table),
            self.outputs_for(&table.columns),
            notes,
        )
    }

    /// What each column of its result means, as far as the query alone says. `None` if they are unknown.
    pub fn output_meanings(&self) -> Option<Vec<&Meaning>> {
        let outputs = self.outputs.as_ref()?.iter();
        Some(outputs.map(|output| &output.meaning).collect())
    }

    /// The stored tables that it reads.
    pub fn tables(&self) -> impl Iterator<Item = &str> {
        let relations = self.blocks.iter().flat_map(|block| &block.relations);
        relations.filter_map(|relation| relation.table.as_deref())
    }

    fn outputs_for(&self, columns: &[Column]) -> Option<&[Output]> {
        let outputs = self.outputs.as_deref()?;
        (outputs.len() == columns.len()).then_some(outputs)
    }

    /// Every condition that is joined to the others by AND, with its block.
    pub fn predicates(&self) -> impl Iterator<Item = (&Block, &Predicate)> {
        let blocks = self.blocks.iter();
        blocks.flat_map(|block| {
            block
                .predicates
                .iter()
                .map(move |predicate| (block, predicate))
        })
    }
}

/// The headings of a table that no known query gave, from the names and the types of its columns.
pub fn headings_by_name(table: &Table) -> Vec<Heading> {
    let meanings = Meaning::of_unknown_columns(&table.columns);
    let mut headings = headings(table, &meanings, None, &Notes::default());
    for heading in &mut headings {
        heading.computation = None;
    }
    headings
}

fn headings(
    table: &Table,
    meanings: &[Meaning],
    outputs: Option<&[Output]>,
    notes: &Notes,
) -> Vec<Heading> {
    let mut headings = Vec::new();
    for (index, (column, meaning)) in table.columns.iter().zip(meanings).enumerate() {
        let column = ResultColumn {
            column,
            values: table.rows.iter().map(|row| &row[index]).collect(),
            meaning,
            output: outputs.map(|outputs| &outputs[index]),
        };
        headings.push(column.heading(notes));
    }
    headings
}

fn is_of_all_years(sql: &str, blocks: &[Block], schema: &Schema) -> bool {
    let relations = blocks.iter().flat_map(|block| &block.relations);
    let tables = relations.filter_map(|relation| schema.table(relation.table.as_deref()?));
    let columns = tables.flat_map(|table| &table.columns);
    let dates: Vec<_> = columns.filter(|own| own.column.is_date()).collect();
    let sql = sql.to_lowercase();
    let year = |day: &str| iso_day(day).map(|day| day.year());
    let is_open = |date: &&ColumnSchema| {
        let range = date.range.as_ref();
        range.is_some_and(|(first, last)| year(first) < year(last))
            && !sql.contains(&date.column.name.to_lowercase())
    };
    // Another column may hold the year, as a number or in its name.
    let is_period = |word: String| When::starting(&[word]).is_some();
    let writes_period = folded_words(&sql).into_iter().any(is_period);
    !writes_period && !dates.is_empty() && dates.iter().all(is_open)
}
