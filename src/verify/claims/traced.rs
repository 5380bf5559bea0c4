//! What is known of one figure of an answer.

use super::calculations::Operand;
use super::evidence::Point;
use crate::domain::{Calculation, Figure, Operation, Origin};

#[derive(Default)]
pub struct Traced {
    pub figure: Figure,
    /// The cell of a measure that it is.
    pub point: Option<Point>,
    /// Those that it is calculated from.
    pub operands: Vec<Point>,
    /// The one of those that it is about.
    pub subject: Option<Point>,
    /// Its value for other calculations, if it is no cell.
    pub as_operand: Option<Operand>,
    /// It is a label or a convention, and is left out.
    pub is_no_figure: bool,
}

impl Traced {
    /// Its cell, unless its words are about another.
    pub fn cited_cell(&self) -> Option<Point> {
        self.point.filter(|_| self.figure.origin.is_some())
    }

    pub fn set_calculation(&mut self, calculation: Calculation, operands: Vec<Point>) {
        self.figure.origin = Some(Origin::Computed);
        self.figure.calculation = Some(calculation);
        self.operands = operands;
    }

    pub fn operation(&self) -> Option<Operation> {
        Some(self.figure.calculation.as_ref()?.operation)
    }

    pub fn is_settled(&self) -> bool {
        self.figure.origin.is_some() || self.is_no_figure || self.point.is_some()
    }
}
