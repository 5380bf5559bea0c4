//! Two operands that may be set against each other: what the figure is about, and its base.

use std::collections::HashMap;

use super::cost::{self, Cost};
use super::operand::{Operand, Shape};
use super::outcome::Outcome;
use super::relation::Relation;
use super::wording::Wording;
use crate::domain::Operation;
use crate::verify::claims::binding::Statement;
use crate::verify::claims::direction::DirectionKind;
use crate::verify::claims::quantity::Kind;
use crate::verify::claims::series::Series;

pub struct Pair<'a> {
    pub statement: &'a Statement<'a>,
    pub wording: &'a Wording,
    pub first: &'a Operand,
    pub second: &'a Operand,
    pub relation: Relation,
}

/// The subjects and their bases, by what the two cost together.
pub fn by_cost(operands: &[Operand], furthest: Cost) -> HashMap<Cost, Vec<(&Operand, &Operand)>> {
    let mut pairs: HashMap<_, Vec<_>> = HashMap::new();
    for first in operands {
        let Some(subject_cost) = first.row_costs.as_subject else {
            continue;
        };
        for second in operands {
            let cost = subject_cost + base_cost(first, second) + column_cost(first, second);
            if cost <= furthest && !std::ptr::eq(first, second) {
                pairs.entry(cost).or_default().push((first, second));
            }
        }
    }
    pairs
}

fn base_cost(first: &Operand, second: &Operand) -> Cost {
    let own_cost = second.row_costs.as_base;
    let is_beside = first.measure != second.measure && first.tags.names == second.tags.names;
    match second.rows[..] {
        [] => own_cost,
        _ if is_beside && first.rows == second.rows => cost::NAMED,
        [row] if first.neighbours.contains(&row) => own_cost.min(cost::IMPLIED),
        _ => own_cost,
    }
}

/// One column that the text points to vouches for the other, unless that one has to be derived first.
fn column_cost(first: &Operand, second: &Operand) -> Cost {
    let has_figure = first.measure.is_none() || second.measure.is_none();
    if has_figure || first.is_derived() || second.is_derived() {
        return first.column_cost.max(second.column_cost);
    }
    first.column_cost.min(second.column_cost)
}

impl<'a> Pair<'a> {
    pub fn new(
        statement: &'a Statement,
        wording: &'a Wording,
        first: &'a Operand,
        second: &'a Operand,
    ) -> Self {
        Self {
            statement,
            wording,
            first,
            second,
            relation: Relation::between(first, second, statement.evidence),
        }
    }

    pub fn outcomes(&self) -> Vec<Outcome> {
        let mut found = match self.statement.quantity.kind {
            Kind::Percent => self.percentages(),
            Kind::Amount => self.amounts(),
            Kind::Points => self.difference().into_iter().collect(),
            Kind::Times if self.statement.cues.follows_one_in() => self.inverse_shares(),
            Kind::Times if self.relation.is_comparable => vec![self.quotient()],
            Kind::Times => Vec::new(),
        };
        found.retain(|outcome| outcome.value.is_finite());
        found
    }

    pub fn outcome(&self, operation: Operation, value: f64) -> Outcome {
        Outcome::new(operation, [self.first.value, self.second.value], value)
    }

    /// An outcome that has the unit of its operands.
    pub fn in_unit(&self, operation: Operation, value: f64) -> Outcome {
        let series = self.first.unit_series().or(self.second.unit_series());
        self.outcome(operation, value).in_unit_of(series)
    }

    pub fn quotient(&self) -> Outcome {
        self.outcome(Operation::Ratio, self.first.value / self.second.value)
    }

    pub fn difference(&self) -> Option<Outcome> {
        let value = self.first.value - self.second.value;
        let cost = self.cost_as_change()?;
        Some(self.in_unit(Operation::Difference, value).costing(cost))
    }

    /// « Dépasse son budget de 5 k€ » is the result less the budget.
    fn counts_target_from_result(&self) -> bool {
        let evidence = self.statement.evidence;
        let is_target = |operand: &Operand| operand.series(evidence).is_some_and(Series::is_target);
        let direction = self.wording.direction;
        direction.is_some_and(|direction| direction.kind == DirectionKind::Comparison)
            && self.relation.is_same_rows
            && is_target(self.first)
            && !is_target(self.second)
            && !self.statement.is_about_target()
    }

    /// What it costs to count the first from the second. `None` if that means nothing.
    pub fn cost_as_change(&self) -> Option<Cost> {
        let relation = &self.relation;
        if !relation.is_comparable || relation.is_within || self.second.shape == Shape::Constant {
            return None;
        }
        if self.counts_target_from_result() {
            return None;
        }
        if !self.first.tags.when.is_before(self.second.tags.when) {
            return Some(cost::NAMED);
        }
        // A change is counted from the earlier value, unless the text sets an earlier row against a later one.
        let Statement { scope, cues, .. } = self.statement;
        let is_subject = scope.selects(&self.first.tags) && !scope.selects(&self.second.tags);
        let mut named = cues.prose.named_in(cues.sentence.clone());
        let is_base = named.any(|named| named.is_reference && named.matches(&self.second.tags));
        let is_percent = self.statement.quantity.kind == Kind::Percent;
        match self.wording.direction.map(|direction| direction.kind) {
            Some(DirectionKind::Comparison) => {
                let is_implied = |operand: &Operand| {
                    let mut points = operand.points().into_iter();
                    points.any(|point| self.wording.goes_on_about.contains(&point))
                };
                let is_implied_subject = is_implied(self.first) && !is_implied(self.second);
                Some(cost::unless(
                    is_subject || is_base || is_implied_subject,
                    cost::IMPLIED,
                ))
            }
            Some(DirectionKind::Sign) | None if is_subject && !is_percent => Some(cost::NAMED),
            _ => None,
        }
    }
}
