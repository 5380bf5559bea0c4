//! What one operation gives.

use super::cost::{self, Cost};
use crate::domain::Operation;

pub const PERCENT: f64 = 100.0;
pub const THOUSAND: f64 = 1000.0;
/// A ratio or a product has a unit of its own, which may be written in cents or in thousands.
pub const SCALES: [f64; 4] = [PERCENT, 1.0 / PERCENT, THOUSAND, 1.0 / THOUSAND];

#[derive(Clone, Copy)]
pub struct Outcome {
    pub operation: Operation,
    pub operands: [f64; 2],
    pub value: f64,
    /// The series whose unit the value is in, if it is in that of one.
    pub in_unit_of: Option<usize>,
    pub cost: Cost,
}

impl Outcome {
    pub fn new(operation: Operation, operands: [f64; 2], value: f64) -> Self {
        Self {
            operation,
            operands,
            value,
            in_unit_of: None,
            cost: cost::NAMED,
        }
    }

    pub fn in_unit_of(self, series: Option<usize>) -> Self {
        Self {
            in_unit_of: series,
            ..self
        }
    }

    /// The same, at a further cost.
    pub fn costing(self, cost: Cost) -> Self {
        Self {
            cost: self.cost + cost,
            ..self
        }
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self {
            value: self.value * factor,
            ..self
        }
    }
}
