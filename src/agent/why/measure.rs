//! Writes a formula as a sum, or as one sum over another. Only those can be shared out among the rows.

use crate::domain::Function;
use crate::sql::analysis::{Analysis, Arithmetic, Formula};

/// Totals, each with its factor.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sum(pub Vec<(f64, Total)>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Total {
    /// That of the aggregation.
    pub id: usize,
    /// It counts the values, and does not add them up.
    pub is_count: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Measure {
    pub numerator: Sum,
    pub denominator: Option<Sum>,
}

impl Sum {
    fn of(id: usize, is_count: bool) -> Self {
        Self(vec![(1.0, Total { id, is_count })])
    }

    fn times(self, factor: f64) -> Self {
        Self(
            self.0
                .into_iter()
                .map(|(own, total)| (own * factor, total))
                .collect(),
        )
    }

    fn plus(self, other: Self) -> Self {
        Self([self.0, other.0].concat())
    }
}

impl Measure {
    pub fn of(formula: &Formula, analysis: &Analysis) -> Option<Self> {
        match formula {
            Formula::Aggregate { id, of } => Self::of_aggregate(*id, of, analysis),
            Formula::Operation(left, operator, right) => match (&**left, &**right) {
                (_, Formula::Number(number)) => {
                    Self::of(left, analysis)?.with_number(*operator, *number)
                }
                (Formula::Number(number), _) => {
                    Self::of(right, analysis)?.after_number(*number, *operator)
                }
                _ => Self::of(left, analysis)?.with_measure(*operator, Self::of(right, analysis)?),
            },
            _ => None,
        }
    }

    fn of_aggregate(id: usize, of: &Formula, analysis: &Analysis) -> Option<Self> {
        let aggregation =
            Some(&analysis.aggregations[id]).filter(|aggregation| !aggregation.is_distinct)?;
        let (numerator, denominator) = match aggregation.function? {
            _ if of.has_aggregate() => return None,
            Function::Sum => (Sum::of(id, false), None),
            Function::Count => (Sum::of(id, true), None),
            Function::Avg => (Sum::of(id, false), Some(Sum::of(id, true))),
            _ => return None,
        };
        Some(Self {
            numerator,
            denominator,
        })
    }

    fn times(self, factor: f64) -> Self {
        Self {
            numerator: self.numerator.times(factor),
            ..self
        }
    }

    fn with_number(self, operator: Arithmetic, number: f64) -> Option<Self> {
        match operator {
            Arithmetic::Multiply => Some(self.times(number)),
            Arithmetic::Divide => (number != 0.0).then(|| self.times(1.0 / number)),
            Arithmetic::Subtract => self.with_number(Arithmetic::Add, -number),
            Arithmetic::Add => {
                let added = self.denominator.clone()?.times(number);
                Some(Self {
                    numerator: added.plus(self.numerator),
                    ..self
                })
            }
        }
    }

    fn after_number(self, number: f64, operator: Arithmetic) -> Option<Self> {
        match operator {
            Arithmetic::Add | Arithmetic::Multiply => self.with_number(operator, number),
            Arithmetic::Subtract => self.times(-1.0).with_number(Arithmetic::Add, number),
            Arithmetic::Divide => None,
        }
    }

    fn with_measure(self, operator: Arithmetic, other: Self) -> Option<Self> {
        if self.denominator.is_some() || other.denominator.is_some() {
            return None;
        }
        let (numerator, denominator) = match operator {
            Arithmetic::Add => (self.numerator.plus(other.numerator), None),
            Arithmetic::Subtract => (self.numerator.plus(other.numerator.times(-1.0)), None),
            Arithmetic::Divide => (self.numerator, Some(other.numerator)),
            Arithmetic::Multiply => return None,
        };
        Some(Self {
            numerator,
            denominator,
        })
    }

    pub fn totals(&self) -> impl Iterator<Item = Total> {
        let sums = [&self.numerator].into_iter().chain(&self.denominator);
        sums.flat_map(|sum| &sum.0).map(|(_, total)| *total)
    }
}
