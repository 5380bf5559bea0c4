//! Finds the calculation that gives a figure which is in no cell.
//!
//! With enough operands any number can be reached. So each calculation that means something has a cost, which is low
//! when the words around the figure point to its rows, its columns and its operation. The cheapest are tried first. The
//! search goes further only while the figure is too precise to have matched by chance.

mod amounts;
mod calendar;
mod cost;
mod operand;
mod outcome;
mod pair;
mod percentages;
mod relation;
mod selection;
mod single;
mod supply;
mod wording;

pub use self::operand::Operand;
use self::operand::Shape;
use self::outcome::Outcome;
use self::pair::Pair;
use self::wording::Wording;
use super::binding::Statement;
use super::evidence::Point;
use super::quantity::Quantity;
use super::surroundings::Surroundings;
use crate::domain::{Calculation, Operation};

/// The search stops once a figure drawn at random would have matched this often.
const MAX_CHANCE: f64 = 0.1;

pub struct Explanation {
    pub calculation: Calculation,
    /// The cells that it uses.
    pub points: Vec<Point>,
    /// The cell that it is about, if it is about one.
    pub subject: Option<Point>,
    /// The result, as an operand of other calculations.
    pub result: Operand,
}

pub enum Explained {
    By(Box<Explanation>),
    /// A change of that size exists, but it goes the other way.
    Reversed,
    Not,
}

/// How far the search may go.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// To the calculations that the words call for.
    Near,
    Far,
}

struct Candidate<'a> {
    outcome: Outcome,
    first: &'a Operand,
    second: Option<&'a Operand>,
}

pub fn explain(statement: &Statement, around: &Surroundings, reach: Reach) -> Explained {
    let operands = supply::operands(statement, around);
    let wording = Wording::of(statement, around);
    let mut furthest = match reach {
        Reach::Near => cost::IMPLIED,
        Reach::Far => cost::FURTHEST,
    };

    let mut candidates = Vec::new();
    for first in &operands {
        let outcomes = single::outcomes(statement, &wording, first);
        candidates.extend(outcomes.into_iter().map(|outcome| Candidate {
            outcome,
            first,
            second: None,
        }));
    }
    let mut pairs = pair::by_cost(&operands, furthest);
    let mut rivals = Vec::new();
    let mut explained = Explained::Not;
    for cost in 0..=cost::FURTHEST {
        if cost > furthest {
            break;
        }
        // The outcomes of a pair cost at least what the pair does, so dearer pairs can wait.
        for (first, second) in pairs.remove(&cost).unwrap_or_default() {
            let pair = Pair::new(statement, &wording, first, second);
            // The whole less the other rows would give back the very cell that the words rule out.
            if reach == Reach::Near && pair.relation.is_around {
                continue;
            }
            let outcomes = pair.outcomes();
            candidates.extend(outcomes.into_iter().map(|outcome| Candidate {
                outcome: outcome.costing(cost),
                first,
                second: Some(second),
            }));
        }
        let tried: Vec<_> = candidates
            .extract_if(.., |candidate| candidate.outcome.cost == cost)
            .collect();
        rivals.extend(tried.iter().map(|candidate| candidate.outcome.value.abs()));
        if cost > cost::EVIDENT && chance(&statement.quantity, &rivals) > MAX_CHANCE {
            break;
        }

        let matching = tried.iter().filter(|candidate| candidate.gives(statement));
        let (fair, reversed): (Vec<_>, Vec<_>) =
            matching.partition(|candidate| candidate.goes_the_way_of(&wording));
        if let Some(candidate) = fair.first() {
            let mut explanation = candidate.explanation(statement);
            // A gap that is given with no direction is the larger value less the smaller.
            let calculation = &mut explanation.calculation;
            if calculation.operation == Operation::Difference && wording.direction.is_none() {
                calculation
                    .operands
                    .sort_by(|one, other| other.total_cmp(one));
            }
            return Explained::By(Box::new(explanation));
        }
        if !reversed.is_empty() {
            explained = Explained::Reversed;
            // The same two rows the other way round always match, so only a near tie is tried.
            furthest = furthest.min(cost + cost::IMPLIED.min(cost));
        }
    }
    explained
}

/// How often a figure of this size and this precision would match one of these values, if it were made up.
fn chance(quantity: &Quantity, values: &[f64]) -> f64 {
    /// The figure could as well have been anywhere from half to twice itself.
    const SPREAD: f64 = 2.0;
    let nearby = quantity.value / SPREAD..=quantity.value * SPREAD;
    let mut values = values.to_vec();
    values.retain(|value| nearby.contains(value));
    values.sort_by(f64::total_cmp);
    values.dedup_by(|one, other| (*one - *other).abs() <= *other * f64::from(f32::EPSILON));
    values.len().max(1) as f64 * quantity.looseness() / (SPREAD - 1.0 / SPREAD)
}

impl Candidate<'_> {
    fn gives(&self, statement: &Statement) -> bool {
        let outcome = &self.outcome;
        let quantity = &statement.quantity;
        let Some(series) = outcome.in_unit_of else {
            return quantity.is(outcome.value);
        };
        let series = &statement.evidence.series[series];
        let is_difference = outcome.operation == Operation::Difference;
        quantity
            .matches(outcome.value, series, is_difference)
            .is_some()
    }

    fn goes_the_way_of(&self, wording: &Wording) -> bool {
        let outcome = &self.outcome;
        let is_change = matches!(outcome.operation, Operation::Difference | Operation::Change);
        // Which of a target and a result is the subject is not known.
        let is_ordered = self.first.measure.is_some()
            && self.second.is_some_and(|second| second.measure.is_some());
        match wording.direction {
            Some(direction) if is_change && is_ordered && outcome.value != 0.0 => {
                direction.is_up == (outcome.value > 0.0)
            }
            _ => true,
        }
    }

    fn explanation(&self, statement: &Statement) -> Explanation {
        let outcome = &self.outcome;
        let mut operands = outcome.operands.to_vec();
        let mut result = Operand::figure(outcome.value.abs(), &statement.quantity);
        result.is_difference = outcome.operation == Operation::Difference;
        let mut points = self.first.points();
        let subject = points.first().copied();
        if outcome.operation == Operation::Conversion {
            operands = vec![self.first.value];
        } else if self.second.is_none() && outcome.in_unit_of.is_some() {
            let values = points.iter().map(|&point| statement.evidence.value(point));
            operands = values.flatten().collect();
            result = self.first.clone();
        }
        points.extend(self.second.into_iter().flat_map(Operand::points));
        Explanation {
            calculation: Calculation {
                operation: outcome.operation,
                operands,
            },
            points,
            subject: subject.filter(|_| self.first.shape == Shape::Cell),
            result,
        }
    }
}
