//! Reads one condition that compares something with constants.

use std::ops::{ControlFlow, Range};

use sqlparser::ast::{
    BinaryOperator, Expr, Ident, InTarget, UnaryOperator, Value, visit_expressions,
    visit_expressions_mut,
};

use super::meaning::{Form, Meaning};
use super::name::Name;
use super::parsed::ParsedQuery;
use super::stored::StoredColumn;
use crate::domain::{Comparison, Operator};
use crate::sql::Dialect;
use crate::sql::tree::{arguments, function_name};

/// A comparison on a stored column, with the places of its parts in the query's text so that they can be replaced.
pub struct LocatedComparison {
    pub comparison: Comparison,
    pub stored: StoredColumn,
    /// The column itself is compared, and not its day or another part of it.
    pub is_on_whole_value: bool,
    pub column_range: Option<Range<usize>>,
    /// One for each value of the comparison: its place if it is a string, quotes included.
    pub string_ranges: Vec<Option<Range<usize>>>,
    /// The comparison as SQL over the stored table alone.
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
    Trim,
}

/// A condition taken apart, whatever its syntax.
pub struct Test<'a> {
    /// Without its normalisers.
    pub subject: &'a Expr,
    pub operator: Operator,
    pub values: Vec<Constant>,
    normalisers: Vec<Normaliser>,
    column_range: Option<Range<usize>>,
}

impl<'a> Test<'a> {
    pub fn read(condition: &'a Expr, query: &ParsedQuery) -> Option<Self> {
        let (mut subject, operator, values) = parts(condition)?;
        let mut normalisers = Vec::new();
        while let Some((normaliser, argument)) = normaliser_call(subject) {
            normalisers.insert(0, normaliser);
            subject = argument;
        }
        let values = values.into_iter().map(|value| Constant::read(value, query));
        Some(Self {
            subject,
            operator,
            values: values.collect::<Option<_>>()?,
            normalisers,
            column_range: Name::of(subject).and_then(|name| query.range(name.column.span)),
        })
    }

    /// The comparison on the subject's own name, if the subject is only a name.
    pub fn on_bare_name(&self, comparison: Comparison) -> Option<Comparison> {
        Some(Comparison {
            column: Name::of(self.subject)?.column.value.clone(),
            ..comparison
        })
    }

    pub fn located(
        self,
        condition: &Expr,
        comparison: &Comparison,
        subject: &Meaning,
        dialect: &Dialect,
    ) -> Option<LocatedComparison> {
        let stored = subject.sources.first()?;
        let is_on_whole_value = subject.form == Form::Unchanged;
        // A name such as `year`, which a CTE gave to a part of a date, means nothing in the stored table.
        if !is_on_whole_value && !names_only(self.subject, &stored.column.name) {
            return None;
        }
        let column = Ident::new(dialect.identifier(&stored.column.name));
        let mut on_table = condition.clone();
        let _ = visit_expressions_mut(&mut on_table, |expression| {
            if Name::of(expression).is_some() {
                *expression = Expr::Identifier(column.clone());
            }
            ControlFlow::<()>::Continue(())
        });
        Some(LocatedComparison {
            comparison: comparison.clone(),
            stored: stored.clone(),
            is_on_whole_value,
            column_range: self.column_range,
            string_ranges: self
                .values
                .into_iter()
                .map(|value| value.string_range)
                .collect(),
            sql: dialect.printed(&on_table),
            normalisers: self.normalisers,
        })
    }
}

/// Whether an expression is a calculation on one column of that name.
fn names_only(expression: &Expr, column: &str) -> bool {
    let outcome = visit_expressions(expression, |part| match Name::of(part) {
        Some(name) if !name.column.value.eq_ignore_ascii_case(column) => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    });
    Name::of(expression).is_none() && outcome.is_continue()
}

/// The subject, the operator and the values of a condition.
pub fn parts(condition: &Expr) -> Option<(&Expr, Operator, Vec<&Expr>)> {
    let is = |negated: bool| {
        if negated {
            Operator::IsNot
        } else {
            Operator::Is
        }
    };
    let parts = match condition {
        Expr::BinaryOp { left, op, right } => (&**left, comparison_operator(op)?, vec![&**right]),
        Expr::In {
            expr,
            target: InTarget::List(list),
            negated,
            ..
        } => (&**expr, is(*negated), list.iter().collect()),
        Expr::Between {
            expr,
            negated: false,
            low,
            high,
        } => (&**expr, Operator::Between, vec![&**low, &**high]),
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
        } => (&**expr, Operator::Like, vec![&**pattern]),
        Expr::IsNull(expr) => (&**expr, Operator::IsMissing, Vec::new()),
        Expr::IsNotNull(expr) => (&**expr, Operator::IsPresent, Vec::new()),
        _ => return None,
    };
    Some(parts)
}

pub fn comparison_operator(operator: &BinaryOperator) -> Option<Operator> {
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

pub struct Constant {
    pub text: String,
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

/// The function and the argument of a call such as `lower(city)`.
fn normaliser_call(expression: &Expr) -> Option<(Normaliser, &Expr)> {
    match expression {
        Expr::Trim {
            expr,
            trim_where: None,
            trim_what: None,
            trim_characters: None,
        } => Some((Normaliser::Trim, expr)),
        Expr::Function(function) => match arguments(function)[..] {
            [argument] => Some((function_name(function).parse().ok()?, argument)),
            _ => None,
        },
        _ => None,
    }
}
