//! Reads the joins and the formulas that people write in the notes.

use std::ops::ControlFlow;

use sqlparser::ast::{BinaryOperator, Expr, visit_expressions};

use super::Dialect;
use super::tree::{expression, function_name, operands};
use crate::domain::{DefinitionFault, Schema, TableSchema};

const AGGREGATES: &[&str] = &["sum", "avg", "count", "min", "max", "median"];

/// Tables and columns are given by their positions in the schema.
pub struct Join {
    pub left: usize,
    pub right: usize,
    /// A column of the left table, and the column of the right one that it equals.
    pub columns: Vec<(usize, usize)>,
}

impl Join {
    /// Reads a condition such as `sales.customer = customers.id`. Several equalities may be joined by AND.
    pub fn read(text: &str, schema: &Schema, dialect: &Dialect) -> Result<Self, DefinitionFault> {
        let condition = expression(text, dialect).ok_or(DefinitionFault::NotAJoin)?;
        let mut tables = None;
        let mut columns = Vec::new();
        for equality in operands(&condition, &BinaryOperator::And) {
            let Expr::BinaryOp {
                left,
                op: BinaryOperator::Eq,
                right,
            } = equality
            else {
                return Err(DefinitionFault::NotAJoin);
            };
            let (one, other) = (column(left, schema)?, column(right, schema)?);
            let (left, right) = *tables.get_or_insert((one.0, other.0));
            columns.push(match (one.0, other.0) {
                ends if ends == (left, right) => (one.1, other.1),
                ends if ends == (right, left) => (other.1, one.1),
                _ => return Err(DefinitionFault::NotAJoin),
            });
        }
        let (left, right) = tables.ok_or(DefinitionFault::NotAJoin)?;
        Ok(Self {
            left,
            right,
            columns,
        })
    }

    pub fn reversed(self) -> Self {
        Self {
            left: self.right,
            right: self.left,
            columns: self
                .columns
                .into_iter()
                .map(|(left, right)| (right, left))
                .collect(),
        }
    }
}

/// The positions of the table and of the column that `table.column` names.
fn column(name: &Expr, schema: &Schema) -> Result<(usize, usize), DefinitionFault> {
    let Expr::CompoundIdentifier(parts) = name else {
        return Err(DefinitionFault::NotAJoin);
    };
    let mut parts: Vec<_> = parts.iter().map(|part| part.value.as_str()).collect();
    let column_name = parts.pop().unwrap_or_default();
    let table_name = parts.join(".");
    let named = schema.table(&table_name).map(|table| &table.name);
    let position = schema
        .tables
        .iter()
        .position(|table| Some(&table.name) == named);
    let table = position.ok_or(DefinitionFault::NoTable(table_name))?;
    let mut columns = schema.tables[table].columns.iter();
    let column =
        columns.position(|described| described.column.name.eq_ignore_ascii_case(column_name));
    Ok((
        table,
        column.ok_or_else(|| DefinitionFault::NoColumn(column_name.into()))?,
    ))
}

/// Whether it calls a function such as `sum`, and so is meant as SQL.
pub fn is_formula(expression: &Expr) -> bool {
    let outcome = visit_expressions(expression, |part| match part {
        Expr::Function(function) if AGGREGATES.contains(&function_name(function).as_str()) => {
            ControlFlow::Break(())
        }
        _ => ControlFlow::Continue(()),
    });
    outcome.is_break()
}

/// The first name in an expression that is a column of none of these tables.
pub fn unknown_column(expression: &Expr, tables: &[&TableSchema]) -> Option<String> {
    let outcome = visit_expressions(expression, |part| {
        let name = match part {
            Expr::Identifier(name) => Some(name),
            Expr::CompoundIdentifier(names) => names.last(),
            _ => None,
        };
        match name.filter(|name| {
            tables
                .iter()
                .all(|table| table.column(&name.value).is_none())
        }) {
            Some(name) => ControlFlow::Break(name.value.clone()),
            None => ControlFlow::Continue(()),
        }
    });
    outcome.break_value()
}
