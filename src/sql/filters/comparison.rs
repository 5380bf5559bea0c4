//! Reads one condition that compares a column, or a part of a date, with constants.

use std::ops::{ControlFlow, Range};

use sqlparser::ast::{
    BinaryOperator, Expr, FunctionArg, FunctionArgExpr, Ident, InTarget, UnaryOperator, Value,
    visit_expressions_mut,
};

use super::parsed::ParsedQuery;
use crate::domain::{Comparison, DatePart, Operator};
use crate::sql::tree::{arguments, function_name, only_argument};

/// A comparison, with the places of its parts in the query's text so that they can be replaced.
pub struct LocatedComparison {
    pub comparison: Comparison,
    pub column_range: Option<Range<usize>>,
    /// One for each value of the comparison: its place if it is a string, quotes included.
    pub string_ranges: Vec<Option<Range<usize>>>,
    /// The comparison as SQL, with no table name in front of the column.
    pub sql: String,
    /// The functions that are applied to the column before it is compared, the innermost first.
    pub normalisers: Vec<Normaliser>,
}

/// A function that makes a comparison ignore case or accents. It displays as its SQL name.
#[derive(Clone, Copy, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Normaliser {
    Lower,
    Upper,
    StripAccents,
}

impl LocatedComparison {
    pub(super) fn read(condition: &Expr, query: &ParsedQuery) -> Option<Self> {
        let predicate = Predicate::read(condition)?;

        let mut subject = predicate.subject;
        let mut normalisers = Vec::new();
        while let Some((normaliser, argument)) = normaliser_call(subject) {
            normalisers.insert(0, normaliser);
            subject = argument;
        }
        let (column, part) = match column_name(subject) {
            Some(column) => (column, None),
            None => {
                let (part, date) = date_part_call(subject)?;
                (column_name(date)?, Some(part))
            }
        };

        let mut values = Vec::new();
        let mut string_ranges = Vec::new();
        for value in predicate.values {
            let constant = Constant::read(value, query)?;
            values.push(constant.text);
            string_ranges.push(constant.string_range);
        }
        Some(Self {
            comparison: Comparison {
                column: column.value.clone(),
                part,
                operator: predicate.operator,
                values,
            },
            column_range: query.range(column.span),
            string_ranges,
            sql: without_table_name(condition, column),
            normalisers,
        })
    }
}

/// A condition taken apart, whatever its syntax. Its parts may still be any expression.
struct Predicate<'a> {
    subject: &'a Expr,
    operator: Operator,
    values: Vec<&'a Expr>,
}

impl<'a> Predicate<'a> {
    fn new(subject: &'a Expr, operator: Operator, values: Vec<&'a Expr>) -> Self {
        Self {
            subject,
            operator,
            values,
        }
    }

    fn read(condition: &'a Expr) -> Option<Self> {
        let predicate = match condition {
            Expr::BinaryOp { left, op, right } => {
                Self::new(left, comparison_operator(op)?, vec![right])
            }
            Expr::In {
                expr,
                target: InTarget::List(list),
                negated,
                ..
            } => {
                let operator = if *negated {
                    Operator::IsNot
                } else {
                    Operator::Is
                };
                Self::new(expr, operator, list.iter().collect())
            }
            Expr::Between {
                expr,
                negated: false,
                low,
                high,
            } => Self::new(expr, Operator::Between, vec![low, high]),
            Expr::Like {
                expr,
                negated: false,
                pattern,
                ..
            }
            | Expr::ILike {
                expr,
                negated: false,
                pattern,
                ..
            } => Self::new(expr, Operator::Like, vec![pattern]),
            Expr::IsNull(expr) => Self::new(expr, Operator::IsMissing, Vec::new()),
            Expr::IsNotNull(expr) => Self::new(expr, Operator::IsPresent, Vec::new()),
            _ => return None,
        };
        Some(predicate)
    }
}

fn comparison_operator(operator: &BinaryOperator) -> Option<Operator> {
    match operator {
        BinaryOperator::Eq => Some(Operator::Is),
        BinaryOperator::NotEq => Some(Operator::IsNot),
        BinaryOperator::Lt => Some(Operator::Below),
        BinaryOperator::LtEq => Some(Operator::AtMost),
        BinaryOperator::Gt => Some(Operator::Above),
        BinaryOperator::GtEq => Some(Operator::AtLeast),
        _ => None,
    }
}

struct Constant {
    text: String,
    /// Its place in the query, if it is a plain string.
    string_range: Option<Range<usize>>,
}

impl Constant {
    fn read(expression: &Expr, query: &ParsedQuery) -> Option<Self> {
        if let Some((_, argument)) = normaliser_call(expression) {
            return Self::read(argument, query);
        }
        let mut string_range = None;
        let text = match expression {
            Expr::Value(literal) => match &literal.value {
                Value::SingleQuotedString(text) => {
                    string_range = query.range(literal.span);
                    text.clone()
                }
                Value::Number(..) | Value::Boolean(_) => literal.value.to_string(),
                _ => return None,
            },
            Expr::UnaryOp {
                op: UnaryOperator::Minus,
                expr,
            } => format!("-{}", Self::read(expr, query)?.text),
            Expr::TypedString(typed) => typed.value.value.clone().into_string()?,
            Expr::Cast { expr, .. } => Self::read(expr, query)?.text,
            _ => return None,
        };
        Some(Self { text, string_range })
    }
}

/// The name in `city` or `sales.city`.
fn column_name(expression: &Expr) -> Option<&Ident> {
    match expression {
        Expr::Identifier(column) => Some(column),
        Expr::CompoundIdentifier(path) => path.last(),
        _ => None,
    }
}

/// The function and the argument of a call such as `lower(city)`.
fn normaliser_call(expression: &Expr) -> Option<(Normaliser, &Expr)> {
    let Expr::Function(function) = expression else {
        return None;
    };
    let normaliser = function_name(function).parse().ok()?;
    Some((normaliser, only_argument(function)?))
}

/// The part and the date in `extract(year FROM day)`, `year(day)` or `date_part('year', day)`.
fn date_part_call(expression: &Expr) -> Option<(DatePart, &Expr)> {
    let function = match expression {
        Expr::Extract { field, expr, .. } => return Some((date_part(&field.to_string())?, expr)),
        Expr::Function(function) => function,
        _ => return None,
    };
    let name = function_name(function);
    match arguments(function) {
        [part, FunctionArg::Unnamed(FunctionArgExpr::Expr(date))] if name == "date_part" => {
            Some((date_part(&part.to_string())?, date))
        }
        _ => Some((date_part(&name)?, only_argument(function)?)),
    }
}

/// Reads `year`, `YEAR` or `'year'`.
fn date_part(name: &str) -> Option<DatePart> {
    name.trim_matches('\'').parse().ok()
}

/// The SQL of a condition on one column, with `sales.city` shortened to `city`.
fn without_table_name(condition: &Expr, column: &Ident) -> String {
    let mut condition = condition.clone();
    let _ = visit_expressions_mut(&mut condition, |expression| {
        if matches!(expression, Expr::CompoundIdentifier(_)) {
            *expression = Expr::Identifier(column.clone());
        }
        ControlFlow::<()>::Continue(())
    });
    condition.to_string()
}
