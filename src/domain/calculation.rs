//! How a figure that is in no cell follows from those that are.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calculation {
    pub operation: Operation,
    pub operands: Vec<f64>,
}

/// `a` and `b` are the first two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Operation {
    /// Of all the operands.
    Sum,
    /// Of all the operands.
    Mean,
    /// Of all the operands, each weighing as much as its row counts.
    WeightedMean,
    /// Of all the operands, each multiplied by what its row counts.
    WeightedSum,
    /// a − b
    Difference,
    /// (a − b) ÷ b
    Change,
    /// a ÷ b
    Ratio,
    /// (b − a) ÷ b
    Remainder,
    /// a × b
    Product,
    /// a, in another unit.
    Conversion,
    /// How many operands there are.
    Count,
    /// The figure is a bound, which a is beyond.
    Bound,
}
