//! Refuses a calculation on a column of text, for a server that would read `'12,5'` as 12 and may not even warn.

use std::collections::HashSet;
use std::ops::ControlFlow;

use sqlparser::ast::{
    BinaryOperator, DataType, Expr, Query, Select, SelectItem, Visit, Visitor, visit_expressions,
};

use super::tree::Reference;
use crate::domain::QueryError;
use crate::source::remote::errors::{ErrorClass, invalid};
use crate::sql::tree::{arguments, function_name};

/// Their first argument is a number.
#[rustfmt::skip]
const NUMERIC_FUNCTIONS: &[&str] = &[
    "abs", "avg", "ceil", "ceiling", "floor", "format", "pow", "power", "round", "sqrt", "std", "stddev", "stddev_pop",
    "stddev_samp", "sum", "truncate", "var_pop", "var_samp", "variance",
];

/// Names are not resolved. One is taken for a text if nothing that the query reads or defines says otherwise.
pub fn check(query: &Query, references: &[Reference]) -> Result<(), QueryError> {
    let mut aliases = Aliases::default();
    let _ = query.visit(&mut aliases);
    for name in calculated_columns(query) {
        let mut columns = references
            .iter()
            .flat_map(|reference| &reference.table.columns)
            .filter(|column| column.name.to_lowercase() == name)
            .peekable();
        let is_text = columns.peek().is_some() && columns.all(|column| column.is_text());
        if is_text && !aliases.0.contains(&name) {
            let message = format!(
                "{name} holds text, which cannot be calculated on. Convert it first, as in \
                 CAST(REPLACE({name}, ',', '.') AS DECIMAL(20, 6))."
            );
            return Err(invalid(ErrorClass::Binder, &message));
        }
    }
    Ok(())
}

/// The names that the query gives to values of its own. `sum(prix) AS prix` does not count: it still reads the column.
#[derive(Default)]
struct Aliases(HashSet<String>);

impl Visitor for Aliases {
    type Break = ();

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        for cte in query.with.iter().flat_map(|with| &with.cte_tables) {
            let columns = cte.alias.columns.iter();
            self.0
                .extend(columns.map(|column| column.name.value.to_lowercase()));
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        for item in &select.projection {
            if let SelectItem::ExprWithAlias { expr, alias } = item {
                let name = alias.value.to_lowercase();
                if !calculated_columns(expr).contains(&name) {
                    self.0.insert(name);
                }
            }
        }
        ControlFlow::Continue(())
    }
}

/// In lower case.
fn calculated_columns(node: &impl Visit) -> Vec<String> {
    let mut names = Vec::new();
    let _ = visit_expressions(node, |expression| {
        names.extend(
            numeric_operands(expression)
                .into_iter()
                .filter_map(column_name),
        );
        ControlFlow::<()>::Continue(())
    });
    names
}

fn numeric_operands(expression: &Expr) -> Vec<&Expr> {
    use BinaryOperator::{Divide, Minus, Multiply, Plus};
    match expression {
        Expr::Function(function)
            if NUMERIC_FUNCTIONS.contains(&function_name(function).as_str()) =>
        {
            arguments(function).into_iter().take(1).collect()
        }
        // A text may hold a date.
        Expr::BinaryOp { right, .. } if matches!(**right, Expr::Interval(_)) => Vec::new(),
        Expr::BinaryOp {
            left,
            op: Plus | Minus | Multiply | Divide,
            right,
        } => vec![left, right],
        // A cast to DECIMAL or to an integer always warns.
        Expr::Cast {
            expr,
            data_type: DataType::Double(_) | DataType::Float(_) | DataType::Real,
            ..
        } => vec![expr],
        _ => Vec::new(),
    }
}

fn column_name(expression: &Expr) -> Option<String> {
    match expression {
        Expr::Identifier(name) => Some(name.value.to_lowercase()),
        Expr::CompoundIdentifier(parts) => Some(parts.last()?.value.to_lowercase()),
        Expr::Nested(inner) => column_name(inner),
        _ => None,
    }
}
