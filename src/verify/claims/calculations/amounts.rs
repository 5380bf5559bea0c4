//! The amounts that two operands give: differences, sums, ratios and products.

use super::cost::{self, IMPLIED, NAMED, UNLIKELY, UNSAID};
use super::operand::{Operand, Shape};
use super::outcome::{Outcome, PERCENT, SCALES, THOUSAND};
use super::pair::Pair;
use crate::domain::Operation;
use crate::language::units::Dimension;
use crate::verify::claims::series::Series;

/// A figure with fewer than two firm digits says too little for its scale to be guessed too.
const MAX_SCALED_LOOSENESS: f64 = 0.02;

impl Pair<'_> {
    pub(super) fn amounts(&self) -> Vec<Outcome> {
        let mut found = Vec::new();
        found.extend(self.gap());
        found.extend(self.multiple());
        if self.relation.is_across_columns() {
            found.extend(self.sum());
            found.extend(self.ratios());
            found.extend(self.products());
        }
        found
    }

    /// A difference, or what a row leaves of its whole.
    fn gap(&self) -> Option<Outcome> {
        let (relation, wording) = (&self.relation, self.wording);
        if relation.is_within {
            let rest = self.in_unit(Operation::Difference, self.first.value - self.second.value);
            return Some(rest.costing(UNLIKELY));
        }
        let cost = if wording.compares || wording.says_rest {
            NAMED
        } else if relation.is_same_rows || relation.has_figure {
            IMPLIED
        } else {
            UNSAID
        };
        Some(self.difference()?.costing(cost))
    }

    /// How many times one is the other, where the figure is not followed by "times".
    fn multiple(&self) -> Option<Outcome> {
        let quantity = &self.statement.quantity;
        if !self.relation.is_comparable || quantity.unit.is_some() {
            return None;
        }
        let may_be_multiple = quantity.value.fract() != 0.0 && !self.wording.says_change;
        if self.wording.is_multiple {
            Some(self.quotient())
        } else {
            may_be_multiple.then(|| self.quotient().costing(UNSAID))
        }
    }

    fn sum(&self) -> Option<Outcome> {
        if !self.relation.is_comparable || self.second.shape == Shape::Constant {
            return None;
        }
        let sum = self.in_unit(Operation::Sum, self.first.value + self.second.value);
        Some(sum.costing(cost::unless(self.wording.adds, UNLIKELY)))
    }

    fn ratios(&self) -> Vec<Outcome> {
        // A division by one would give back any cell, whatever its unit.
        let is_void = self.second.value == 1.0;
        if is_void || self.first.is_percentage() || self.second.is_percentage() {
            return Vec::new();
        }
        let is_called_for = self.wording.divides || self.is_by_named_constant();
        let unsaid_cost = if self.is_amount_per_item() {
            IMPLIED
        } else {
            UNLIKELY
        };
        let ratio = self
            .quotient()
            .costing(cost::unless(is_called_for, unsaid_cost));
        let mut found = self.at_any_scale(ratio);
        found.extend(self.speed());
        if self.wording.is_per_thousand {
            found.push(self.quotient().scaled(THOUSAND));
        }
        found
    }

    fn speed(&self) -> Option<Outcome> {
        let unit_of = |operand: &Operand| operand.series(self.statement.evidence)?.meaning.unit;
        let (length, time) = unit_of(self.first).zip(unit_of(self.second))?;
        let speed = self.statement.quantity.unit?;
        let dimensions = [length, time, speed].map(|unit| unit.dimension);
        let is_speed = dimensions == [Dimension::Length, Dimension::Time, Dimension::Speed];
        is_speed.then(|| {
            self.quotient()
                .scaled(length.factor / time.factor / speed.factor)
        })
    }

    /// Such as a basket or a unit price, which have names of their own.
    fn is_amount_per_item(&self) -> bool {
        let evidence = self.statement.evidence;
        let is_count = |operand: &Operand| operand.series(evidence).is_some_and(Series::is_count);
        self.relation.is_same_rows
            && self.statement.quantity.unit.is_some()
            && !is_count(self.first)
            && is_count(self.second)
    }

    fn products(&self) -> Vec<Outcome> {
        let (amount, factor) = (self.first.value, self.second.value);

        let cost = cost::unless(
            self.wording.multiplies || self.is_by_named_constant(),
            UNLIKELY,
        );
        if !self.second.is_share(self.statement.evidence) {
            let product = self.outcome(Operation::Product, amount * factor);
            return self.at_any_scale(product.costing(cost));
        }
        let is_fraction = self.second.measure.is_some() && factor.abs() <= 1.0;
        let rate = if is_fraction {
            factor
        } else {
            factor / PERCENT
        };
        let usual_cost = if self.relation.is_same_rows {
            UNSAID
        } else {
            UNLIKELY
        };
        // A discount, and the price after it or after a rise.
        let applied = |factor: f64| {
            let product = Outcome::new(Operation::Product, [amount, factor], amount * factor);
            product
                .in_unit_of(self.first.unit_series())
                .costing(cost.min(usual_cost))
        };
        [rate, 1.0 - rate, 1.0 + rate].map(applied).to_vec()
    }

    fn is_by_named_constant(&self) -> bool {
        self.second.shape == Shape::Constant && self.second.row_costs.as_base == NAMED
    }

    fn at_any_scale(&self, outcome: Outcome) -> Vec<Outcome> {
        if !self.may_give_unit() {
            return Vec::new();
        }
        let mut found = vec![outcome, outcome.in_unit_of(self.first.unit_series())];
        if self.statement.quantity.looseness() <= MAX_SCALED_LOOSENESS {
            found.extend(SCALES.map(|scale| outcome.scaled(scale).costing(UNSAID)));
        }
        found
    }

    /// Euros per client come from euros, and not from clients.
    fn may_give_unit(&self) -> bool {
        let quantity = &self.statement.quantity;
        let series = self.first.series(self.statement.evidence);
        quantity.unit.is_none() || series.is_none_or(|series| quantity.suits(series))
    }
}
