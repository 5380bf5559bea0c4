//! Refuses a calculation on a text or a date, for a server that would make up a number and may not even warn. It reads
//! `'12,5'` as 12, and finds 73 days between 28 February and 1 March.

use std::collections::HashMap;
use std::ops::ControlFlow;

use sqlparser::ast::{
    BinaryOperator, DataType, Expr, Query, Select, SelectItem, UnaryOperator, Visit, Visitor,
    visit_expressions,
};

use super::tree::Reference;
use crate::domain::QueryError;
use crate::source::remote::errors::{ErrorClass, invalid};
use crate::sql::tree::{arguments, function_name};

/// Their first argument is a number.
#[rustfmt::skip]
const NUMERIC_FUNCTIONS: &[&str] = &[
    "abs", "avg", "ceiling", "format", "pow", "power", "round", "sqrt", "std", "stddev", "stddev_pop", "stddev_samp",
    "sum", "truncate", "var_pop", "var_samp", "variance",
];
#[rustfmt::skip]
const TEMPORAL_FUNCTIONS: &[&str] = &[
    "adddate", "curdate", "current_date", "current_time", "current_timestamp", "curtime", "date", "date_add",
    "date_sub", "last_day", "now", "str_to_date", "subdate", "sysdate", "time", "timediff", "timestamp",
];

/// What a value is, when it is known not to be a number.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Text,
    Temporal,
}

pub fn check(query: &Query, references: &[Reference]) -> Result<(), QueryError> {
    let mut names = KnownNames::default();
    for column in references
        .iter()
        .flat_map(|reference| &reference.table.columns)
    {
        let is_temporal = column.is_date() || column.sql_type == "TIME";
        let kind = is_temporal
            .then_some(Kind::Temporal)
            .or(column.is_text().then_some(Kind::Text));
        names.add(&column.name, kind);
    }
    let _ = query.visit(&mut names);

    let message = match names.misused_operand(query) {
        None => return Ok(()),
        Some((operand, Kind::Text)) => format!(
            "{operand} holds text, which cannot be calculated on. Convert it first, as in \
             CAST(REPLACE(x, ',', '.') AS DECIMAL(20, 6))."
        ),
        Some((operand, Kind::Temporal)) => format!(
            "{operand} is a date or a time, and the server would calculate on its digits. Use DATEDIFF, TIMESTAMPDIFF, \
             TIME_TO_SEC or + INTERVAL 30 DAY."
        ),
    };
    Err(invalid(ErrorClass::Binder, &message))
}

/// Names are not resolved. One has a kind only if every column and every alias of that name has it.
#[derive(Default)]
struct KnownNames(HashMap<String, Option<Kind>>);

impl KnownNames {
    fn add(&mut self, name: &str, kind: Option<Kind>) {
        let known = self.0.entry(name.to_lowercase()).or_insert(kind);
        if *known != kind {
            *known = None;
        }
    }

    fn misused_operand(&self, node: &impl Visit) -> Option<(String, Kind)> {
        let search = visit_expressions(node, |expression| {
            for operand in numeric_operands(expression) {
                if let Some(kind) = self.kind_of(operand) {
                    return ControlFlow::Break((operand.to_string(), kind));
                }
            }
            ControlFlow::Continue(())
        });
        search.break_value()
    }

    fn kind_of(&self, expression: &Expr) -> Option<Kind> {
        let of_name = |name: &str| self.0.get(&name.to_lowercase()).copied().flatten();
        match expression {
            Expr::Identifier(name) => of_name(&name.value),
            Expr::CompoundIdentifier(parts) => of_name(&parts.last()?.value),
            _ if is_temporal(expression) => Some(Kind::Temporal),
            _ => values_passed_on(expression)
                .into_iter()
                .find_map(|value| self.kind_of(value)),
        }
    }
}

impl Visitor for KnownNames {
    type Break = ();

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        let ctes = query.with.iter().flat_map(|with| &with.cte_tables);
        for column in ctes.flat_map(|cte| &cte.alias.columns) {
            self.add(&column.name.value, None);
        }
        ControlFlow::Continue(())
    }

    /// By now, the aliases of the subqueries that it reads are known.
    fn post_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        for item in &select.projection {
            // `sum(prix) AS prix` must not excuse itself.
            if let SelectItem::ExprWithAlias { expr, alias } = item
                && self.misused_operand(expr).is_none()
            {
                self.add(&alias.value, self.kind_of(expr));
            }
        }
        ControlFlow::Continue(())
    }
}

fn numeric_operands(expression: &Expr) -> Vec<&Expr> {
    use BinaryOperator::{Divide, Minus, Multiply, Plus};
    match expression {
        Expr::Function(function)
            if NUMERIC_FUNCTIONS.contains(&function_name(function).as_str()) =>
        {
            arguments(function).into_iter().take(1).collect()
        }
        _ if is_temporal(expression) => Vec::new(),
        Expr::BinaryOp {
            left,
            op: Plus | Minus | Multiply | Divide,
            right,
        } => vec![left, right],
        Expr::UnaryOp {
            op: UnaryOperator::Minus,
            expr,
        }
        | Expr::Floor { expr, .. }
        | Expr::Ceil { expr, .. } => vec![expr],
        // A cast to DECIMAL or to an integer always warns.
        Expr::Cast {
            expr,
            data_type: DataType::Double(_) | DataType::Float(_) | DataType::Real,
            ..
        } => vec![expr],
        _ => Vec::new(),
    }
}

/// Whether it gives a date or a time, whatever it is given.
fn is_temporal(expression: &Expr) -> bool {
    let is_temporal_type = |data_type: &DataType| {
        matches!(
            data_type,
            DataType::Date | DataType::Datetime(_) | DataType::Time(..) | DataType::Timestamp(..)
        )
    };
    match expression {
        Expr::Function(function) => TEMPORAL_FUNCTIONS.contains(&function_name(function).as_str()),
        Expr::Cast { data_type, .. } => is_temporal_type(data_type),
        Expr::TypedString(typed) => is_temporal_type(&typed.data_type),
        Expr::BinaryOp {
            left,
            op: BinaryOperator::Plus | BinaryOperator::Minus,
            right,
        } => matches!(**left, Expr::Interval(_)) || matches!(**right, Expr::Interval(_)),
        _ => false,
    }
}

/// The operands that an expression may give back unchanged.
fn values_passed_on(expression: &Expr) -> Vec<&Expr> {
    match expression {
        Expr::Nested(inner) => vec![inner],
        Expr::Case {
            conditions,
            else_result,
            ..
        } => conditions
            .iter()
            .map(|when| &when.result)
            .chain(else_result.as_deref())
            .collect(),
        Expr::Function(function) => {
            let arguments = arguments(function).into_iter();
            match function_name(function).as_str() {
                "coalesce" | "greatest" | "ifnull" | "least" => arguments.collect(),
                "if" => arguments.skip(1).collect(),
                "any_value" | "first_value" | "lag" | "last_value" | "lead" | "max" | "min"
                | "nullif" => arguments.take(1).collect(),
                _ => Vec::new(),
            }
        }
        _ => Vec::new(),
    }
}
