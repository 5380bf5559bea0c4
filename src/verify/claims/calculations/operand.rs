//! A number that a calculation may use: a cell, a total of rows, or another figure of the text.

use super::cost::{self, Cost};
use crate::domain::Operation;
use crate::language::units::Unit;
use crate::verify::claims::evidence::{Evidence, Point};
use crate::verify::claims::quantity::{Kind, Quantity};
use crate::verify::claims::series::{Series, Tags};

#[derive(Clone, Default)]
pub struct Operand {
    pub value: f64,
    /// `None` for a number that comes from no result.
    pub(super) measure: Option<Measure>,
    /// The unit of such a number.
    pub(super) unit: Option<Unit>,
    /// In their order in the result.
    pub(super) rows: Vec<usize>,
    pub(super) shape: Shape,
    /// What all its rows are about.
    pub(super) tags: Tags,
    pub(super) is_difference: bool,
    /// The text gives it as a figure.
    pub(super) is_stated: bool,
    pub(super) row_costs: RowCosts,
    pub(super) column_cost: Cost,
    /// The rows that its own is usually compared with.
    pub(super) neighbours: Vec<usize>,
}

/// A column of a result, or one that the answer worked out from two of them, such as the sales per employee.
#[derive(Clone, Copy, PartialEq)]
pub struct Measure {
    pub series: usize,
    /// The operation, and the series that is its second operand.
    pub derivation: Option<(Operation, usize)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Shape {
    Cell,
    /// Of some of the rows.
    Group(Operation),
    /// Of all the rows.
    Whole(Operation),
    /// Another figure of the text.
    #[default]
    Figure,
    /// The length of a period.
    Constant,
}

#[derive(Clone, Copy, Default)]
pub struct RowCosts {
    /// As what the figure is about. `None` if the text gives the figure to other rows.
    pub as_subject: Option<Cost>,
    /// As what the subject is set against.
    pub as_base: Cost,
}

impl RowCosts {
    pub fn both(cost: Cost) -> Self {
        Self {
            as_subject: Some(cost),
            as_base: cost,
        }
    }

    pub fn base_only(as_base: Cost) -> Self {
        Self {
            as_subject: None,
            as_base,
        }
    }

    pub fn cheapest(self, other: Self) -> Self {
        Self {
            as_subject: self.as_subject.into_iter().chain(other.as_subject).min(),
            as_base: self.as_base.min(other.as_base),
        }
    }

    pub fn plus(self, cost: Cost) -> Self {
        Self {
            as_subject: self.as_subject.map(|own| own + cost),
            as_base: self.as_base + cost,
        }
    }
}

impl Measure {
    pub fn column(series: usize) -> Self {
        Self {
            series,
            derivation: None,
        }
    }

    pub fn reads(self, series: usize) -> bool {
        self.series == series || self.derivation.is_some_and(|(_, other)| other == series)
    }

    /// Whether it is in the unit of its first series.
    pub fn keeps_unit(self) -> bool {
        self.derivation
            .is_none_or(|(operation, _)| operation == Operation::Difference)
    }
}

impl Operand {
    pub fn figure(value: f64, quantity: &Quantity) -> Self {
        let unit = match quantity.kind {
            Kind::Points => Some(Unit::PERCENT),
            _ => quantity.unit,
        };
        Self {
            value,
            unit,
            ..Self::default()
        }
    }

    pub(super) fn constant(value: f64, cost: Cost) -> Self {
        Self {
            value,
            shape: Shape::Constant,
            row_costs: RowCosts::base_only(cost),
            ..Self::default()
        }
    }

    /// A number of rows.
    pub(super) fn count(rows: usize) -> Self {
        Self {
            value: rows as f64,
            unit: Some(Unit::COUNT),
            row_costs: RowCosts::base_only(cost::IMPLIED),
            ..Self::default()
        }
    }

    /// The same figure, for one that comes so many sentences later.
    pub fn seen_from(&self, sentences: usize) -> Self {
        let cost = match sentences {
            0 => cost::NAMED,
            1 => cost::IMPLIED,
            _ => cost::UNSAID,
        };
        Self {
            row_costs: RowCosts::both(cost),
            column_cost: cost::NAMED,
            is_stated: true,
            ..self.clone()
        }
    }

    /// The series that it is from, or the first of the two.
    pub(super) fn series<'a>(&self, evidence: &'a Evidence) -> Option<&'a Series> {
        Some(&evidence.series[self.measure?.series])
    }

    /// The index of the series whose unit it has.
    pub(super) fn unit_series(&self) -> Option<usize> {
        let measure = self.measure.filter(|measure| measure.keeps_unit())?;
        Some(measure.series)
    }

    pub(super) fn is_derived(&self) -> bool {
        self.measure
            .is_some_and(|measure| measure.derivation.is_some())
    }

    pub(super) fn is_share(&self, evidence: &Evidence) -> bool {
        match self.unit_series() {
            Some(series) => evidence.series[series].is_share(),
            None => self.unit.is_some_and(Unit::is_percent),
        }
    }

    /// Whether it is a figure that the text gives in percent.
    pub(super) fn is_percentage(&self) -> bool {
        self.measure.is_none() && self.unit.is_some_and(Unit::is_percent)
    }

    pub(super) fn is_sum(&self) -> bool {
        matches!(
            self.shape,
            Shape::Group(Operation::Sum) | Shape::Whole(Operation::Sum)
        )
    }

    /// Whether the other is a sum of rows that include its own.
    pub(super) fn is_part_of(&self, whole: &Self) -> bool {
        let is_in_whole = |row| whole.rows.binary_search(row).is_ok();
        self.measure == whole.measure
            && (self.shape == Shape::Cell || self.is_sum())
            && whole.is_sum()
            && self.rows.iter().all(is_in_whole)
    }

    /// Whether it is made from all the rows of a result that was cut.
    pub(super) fn is_cut_total(&self, evidence: &Evidence) -> bool {
        let is_cut = |measure: Measure| evidence.rows_of(measure.series).is_cut;
        matches!(self.shape, Shape::Whole(_)) && self.measure.is_some_and(is_cut)
    }

    /// The cells that it is made from.
    pub(super) fn points(&self) -> Vec<Point> {
        let Some(measure) = self.measure else {
            return Vec::new();
        };
        let second = measure.derivation.map(|(_, series)| series);
        let mut points = Vec::new();
        for series in [measure.series].into_iter().chain(second) {
            points.extend(self.rows.iter().map(|&row| Point { series, row }));
        }
        points
    }
}
