//! The arithmetic behind a value, down to the stored columns, whatever CTEs and aliases it went through.

use std::ops::ControlFlow;
use std::sync::Arc;

use sqlparser::ast::{BinaryOperator, Expr, Ident, visit_expressions_mut};

use super::name::Name;
use super::stored::StoredColumn;

/// A chain of CTEs could double a formula at each link.
const MAX_PARTS: usize = 200;

/// Rounding, and guards against missing values or a division by zero, are left out.
#[derive(Debug, PartialEq)]
pub enum Formula {
    Column(StoredColumn),
    Number(f64),
    Operation(Arc<Self>, Arithmetic, Arc<Self>),
    /// `id` is an [`Aggregation::id`](super::Aggregation::id).
    Aggregate {
        id: usize,
        of: Arc<Self>,
    },
    /// It is worked out from other rows of the result, as by `lag` or by `sum(…) OVER ()`.
    Window(Arc<Self>),
    /// A calculation on one row that is not arithmetic, as SQL with bare names in lower case.
    Other(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Formula {
    pub(super) fn operation(
        left: Option<&Arc<Self>>,
        operator: &BinaryOperator,
        right: Option<&Arc<Self>>,
    ) -> Option<Arc<Self>> {
        let operator = match operator {
            BinaryOperator::Plus => Arithmetic::Add,
            BinaryOperator::Minus => Arithmetic::Subtract,
            BinaryOperator::Multiply => Arithmetic::Multiply,
            BinaryOperator::Divide => Arithmetic::Divide,
            _ => return None,
        };
        let formula = Self::Operation(left?.clone(), operator, right?.clone());
        (formula.parts().len() <= MAX_PARTS).then(|| Arc::new(formula))
    }

    pub(super) fn other(expression: &Expr) -> Arc<Self> {
        let mut bare = expression.clone();
        let _ = visit_expressions_mut(&mut bare, |part| {
            if let Some(name) = Name::of(part) {
                *part = Expr::Identifier(Ident::new(&name.column.value));
            }
            ControlFlow::<()>::Continue(())
        });
        Arc::new(Self::Other(bare.to_string().to_lowercase()))
    }

    /// Itself, and all that it is made of.
    pub fn parts(&self) -> Vec<&Self> {
        let mut parts = vec![self];
        let mut index = 0;
        while let Some(part) = parts.get(index) {
            match part {
                Self::Operation(left, _, right) => parts.extend([&**left, &**right]),
                Self::Aggregate { of, .. } | Self::Window(of) => parts.push(of),
                Self::Column(_) | Self::Number(_) | Self::Other(_) => {}
            }
            index += 1;
        }
        parts
    }

    pub fn has_aggregate(&self) -> bool {
        let mut parts = self.parts().into_iter();
        parts.any(|part| matches!(part, Self::Aggregate { .. }))
    }

    /// Whether it divides by something that is not a constant.
    pub fn has_ratio(&self) -> bool {
        self.divisors().next().is_some()
    }

    pub fn divisors(&self) -> impl Iterator<Item = &Self> {
        self.parts().into_iter().filter_map(|part| match part {
            Self::Operation(_, Arithmetic::Divide, divisor)
                if !matches!(**divisor, Self::Number(_)) =>
            {
                Some(&**divisor)
            }
            _ => None,
        })
    }
}

impl Arithmetic {
    pub fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
        }
    }
}
