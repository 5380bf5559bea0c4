//! Reads the conditions of a query that has already run.
//!
//! Nothing here is a safety check. A query that sqlparser cannot read is simply not described.

mod comparison;
mod parsed;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;

use sqlparser::ast::{BinaryOperator, Expr, Function, ObjectName, Select, Visit, Visitor};

pub use self::comparison::LocatedComparison;
use self::parsed::ParsedQuery;
use super::Dialect;
use super::tree::{function_name, only_argument, operands, outermost_select};
use crate::domain::{Column, Comparison, Filter, Schema, TableSchema};

/// Aggregates whose argument is a condition.
const CONDITIONAL_COUNTS: &[&str] = &["count_if", "countif"];

pub struct Conditions {
    pub filters: Vec<Filter>,
    /// The comparisons that a row must pass. Those under an OR are left out.
    pub required: Vec<RequiredComparison>,
    /// The tables that the query reads, without their namespaces.
    tables: Vec<String>,
}

pub struct RequiredComparison {
    pub located: LocatedComparison,
    /// Comparisons with the same number apply to the same rows.
    pub group: usize,
}

impl Conditions {
    pub fn read(sql: &str, dialect: &Dialect) -> Option<Self> {
        let query = ParsedQuery::new(sql, dialect)?;
        let mut collector = Collector {
            query: &query,
            outermost: outermost_select(&query.statements),
            groups: Vec::new(),
            required: Vec::new(),
            tables: Vec::new(),
        };
        let _ = query.statements.visit(&mut collector);
        Some(collector.finish())
    }

    /// The stored column that a comparison is about, if only one of the query's tables has a column of that name.
    pub fn column<'a>(
        &self,
        comparison: &Comparison,
        schema: &'a Schema,
    ) -> Option<(&'a TableSchema, &'a Column)> {
        let mut candidates = schema.columns().filter(|(table, column)| {
            self.reads(table) && column.name.eq_ignore_ascii_case(&comparison.column)
        });
        let first = candidates.next()?;
        if candidates.next().is_some() {
            return None;
        }
        Some(first)
    }

    fn reads(&self, table: &TableSchema) -> bool {
        self.tables
            .iter()
            .any(|name| name.eq_ignore_ascii_case(table.own_name()))
    }
}

/// Conditions that are joined by AND and apply to the same rows.
#[derive(PartialEq)]
struct Group {
    scope: Scope,
    filters: Vec<Filter>,
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    OutermostSelect,
    /// A subquery, a CTE or one side of a union.
    InnerSelect,
    /// FILTER, CASE or `count_if`.
    Aggregate,
}

/// Walks through a query and collects its conditions and its tables.
struct Collector<'a> {
    query: &'a ParsedQuery<'a>,
    outermost: Option<&'a Select>,
    groups: Vec<Group>,
    required: Vec<RequiredComparison>,
    tables: Vec<String>,
}

impl Visitor for Collector<'_> {
    type Break = ();

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        let scope = match self.outermost {
            Some(outermost) if std::ptr::eq(outermost, select) => Scope::OutermostSelect,
            _ => Scope::InnerSelect,
        };
        let clauses = [&select.selection, &select.having, &select.qualify];
        self.add_group(scope, clauses.into_iter().flatten());
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expression: &Expr) -> ControlFlow<()> {
        match expression {
            Expr::Function(function) => {
                let conditions = [function.filter.as_deref(), counted_condition(function)];
                self.add_group(Scope::Aggregate, conditions.into_iter().flatten());
            }
            Expr::Case {
                operand: None,
                conditions: branches,
                ..
            } => {
                for branch in branches {
                    self.add_group(Scope::Aggregate, [&branch.condition]);
                }
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_relation(&mut self, name: &ObjectName) -> ControlFlow<()> {
        if let Some(table) = name.0.last().and_then(|part| part.as_ident()) {
            self.tables.push(table.value.clone());
        }
        ControlFlow::Continue(())
    }
}

impl Collector<'_> {
    fn add_group<'tree>(&mut self, scope: Scope, clauses: impl IntoIterator<Item = &'tree Expr>) {
        let mut filters = Vec::new();
        for clause in clauses {
            for condition in operands(clause, &BinaryOperator::And) {
                if let Some(located) = LocatedComparison::read(condition, self.query) {
                    let group = self.groups.len();
                    self.required.push(RequiredComparison { located, group });
                }
                filters.push(self.filter(condition));
            }
        }
        let group = Group { scope, filters };
        if !group.filters.is_empty() && !self.groups.contains(&group) {
            self.groups.push(group);
        }
    }

    fn filter(&self, condition: &Expr) -> Filter {
        if let Some(alternatives) = self.split(condition, &BinaryOperator::Or) {
            return Filter::AnyOf(alternatives);
        }
        if let Some(requirements) = self.split(condition, &BinaryOperator::And) {
            return Filter::AllOf(requirements);
        }
        match LocatedComparison::read(condition, self.query) {
            Some(located) => Filter::Comparison(located.comparison),
            None => Filter::Sql(condition.to_string()),
        }
    }

    /// A filter for each operand, if the condition is a chain of that operator.
    fn split(&self, condition: &Expr, operator: &BinaryOperator) -> Option<Vec<Filter>> {
        let parts = operands(condition, operator);
        if parts.len() < 2 {
            return None;
        }
        Some(parts.into_iter().map(|part| self.filter(part)).collect())
    }

    fn finish(self) -> Conditions {
        let filtered_selects = self
            .groups
            .iter()
            .filter(|group| group.scope != Scope::Aggregate)
            .count();
        let mut filters = Vec::new();
        for group in self.groups {
            let bounds_whole_result = match group.scope {
                Scope::OutermostSelect => true,
                // When a subquery has the only conditions, they are taken for those of the whole query.
                Scope::InnerSelect => filtered_selects == 1 && self.outermost.is_some(),
                Scope::Aggregate => false,
            };
            if bounds_whole_result {
                filters.extend(group.filters);
            } else {
                filters.push(Filter::Part(group.filters));
            }
        }
        Conditions {
            filters,
            required: self.required,
            tables: self.tables,
        }
    }
}

/// The condition in `count_if(condition)`.
fn counted_condition(function: &Function) -> Option<&Expr> {
    if !CONDITIONAL_COUNTS.contains(&function_name(function).as_str()) {
        return None;
    }
    only_argument(function)
}
