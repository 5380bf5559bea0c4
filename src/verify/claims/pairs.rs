//! The calculations on two operands that the words around a figure call for.

use super::binding::Statement;
use super::cues::{Direction, DirectionKind};
use super::operands::{Operand, Reach, Shape, Surroundings};
use super::quantity::Kind;
use super::relation::Relation;
use crate::domain::Operation;
use crate::language::lexicon::WordList;
use crate::language::units::Unit;

pub const PERCENT: f64 = 100.0;
const PER_THOUSAND: f64 = 1000.0;

/// What the words around a figure say of how it was made.
pub struct Wording {
    pub direction: Option<Direction>,
    kind: Kind,
    reach: Reach,
    /// The figure itself is called a change.
    says_change: bool,
    /// It is a percentage "of" something, or is called a share.
    says_share: bool,
    /// It is about what the rows that are named leave.
    says_rest: bool,
    /// Its clause goes on to name a row, which may be what it is a share of.
    names_whole: bool,
    /// Its sentence or its table compares things.
    compares: bool,
    adds: bool,
    divides: bool,
    multiplies: bool,
    is_multiple: bool,
    /// It has decimals and is no sum of money, as a ratio that is not called one.
    may_be_multiple: bool,
    is_per_thousand: bool,
    /// The sentence limits itself to the rows that are listed.
    is_about_listed_rows: bool,
}

/// A result that two operands can give.
pub struct Outcome {
    pub operation: Operation,
    pub operands: [f64; 2],
    pub value: f64,
    /// It is in the unit of the first operand.
    pub keeps_unit: bool,
}

impl Wording {
    pub fn of(statement: &Statement, reach: Reach, around: &Surroundings) -> Self {
        let cues = &statement.cues;
        let direction = cues.direction();
        let is_far = reach == Reach::Far;
        let says_change = direction.is_some() || cues.have(WordList::Gap);
        let is_per_period = cues
            .sentence
            .clone()
            .any(|index| cues.is_per(index, WordList::DayUnit));
        let comparing = [WordList::Rise, WordList::Fall, WordList::Reference];
        Self {
            direction,
            kind: statement.quantity.kind,
            reach,
            says_change,
            says_share: !says_change && (cues.is_followed_by_of() || cues.have(WordList::Share)),
            says_rest: [WordList::OtherRow, WordList::Negation, WordList::Excluding]
                .iter()
                .any(|list| cues.sentence_has(*list)),
            names_whole: cues
                .prose
                .named_in(cues.figure.end..cues.clause_end())
                .next()
                .is_some(),
            compares: is_far
                || around.asks_gap
                || cues.sentence_has(WordList::Gap)
                || says_change
                || !cues.table.is_empty()
                || comparing.iter().any(|list| cues.sentence_has(*list)),
            adds: is_far || cues.sentence_has(WordList::SumWord),
            divides: is_far
                || around.has_ratio
                || is_per_period
                || cues.sentence_has(WordList::Ratio),
            multiplies: is_far || around.asks_what_if || cues.sentence_has(WordList::Product),
            is_multiple: cues.have(WordList::Multiplied),
            may_be_multiple: statement.quantity.value.fract() != 0.0
                && !statement.quantity.unit.is_some_and(|unit| unit.is_money()),
            is_per_thousand: cues.sentence_has(WordList::Thousand)
                || around
                    .figures
                    .iter()
                    .any(|figure| figure.value == PER_THOUSAND),
            is_about_listed_rows: cues.sentence_has(WordList::Listed),
        }
    }
}

pub struct Pair<'a> {
    pub statement: &'a Statement<'a>,
    pub wording: &'a Wording,
    pub first: &'a Operand,
    pub second: &'a Operand,
    pub relation: Relation,
    /// The sentence cites or names both, so that it may set one against the other without saying so.
    pub are_both_in_sight: bool,
}

impl Pair<'_> {
    pub fn outcomes(&self) -> Vec<Outcome> {
        let (a, b) = (self.first.value, self.second.value);
        let mut found = Vec::new();
        match self.wording.kind {
            Kind::Percent => {
                let may_be_change = self.wording.compares || self.are_both_in_sight;
                if self.is_change()
                    && may_be_change
                    && !self.wording.says_share
                    && !self.relation.is_around
                {
                    found.push(self.outcome(Operation::Change, (a - b) / b.abs() * PERCENT));
                }
                found.extend(self.shares());
            }
            Kind::Times if self.relation.is_comparable => {
                found.push(self.outcome(Operation::Ratio, a / b))
            }
            Kind::Points if self.is_change() => {
                found.push(self.in_unit(Operation::Difference, a - b))
            }
            Kind::Amount => found.extend(self.amounts()),
            Kind::Times | Kind::Points => {}
        }
        found
    }

    fn outcome(&self, operation: Operation, value: f64) -> Outcome {
        Outcome {
            operation,
            operands: [self.first.value, self.second.value],
            value,
            keeps_unit: false,
        }
    }

    fn in_unit(&self, operation: Operation, value: f64) -> Outcome {
        Outcome {
            keeps_unit: true,
            ..self.outcome(operation, value)
        }
    }

    /// A change is counted from the earlier value, unless the text sets an earlier row against a later one.
    fn is_change(&self) -> bool {
        let wording = self.wording;
        let is_share = self.relation.is_total_elsewhere
            && wording.kind == Kind::Percent
            && wording.direction.is_none();
        if !self.relation.is_comparable || self.relation.is_within || is_share {
            return false;
        }
        if !self.first.tags.when.is_before(self.second.tags.when) {
            return true;
        }
        let scope = &self.statement.scope;
        match wording.direction.map(|direction| direction.kind) {
            Some(DirectionKind::Trend) => false,
            Some(DirectionKind::Comparison) => {
                let mut named = self
                    .statement
                    .cues
                    .prose
                    .named_in(self.statement.cues.sentence.clone());
                let is_base =
                    named.any(|named| named.is_reference && named.matches(&self.second.tags));
                is_base || (scope.selects(&self.first.tags) && !scope.selects(&self.second.tags))
            }
            _ => {
                wording.kind != Kind::Percent
                    && scope.selects(&self.first.tags)
                    && !scope.selects(&self.second.tags)
            }
        }
    }

    fn shares(&self) -> Vec<Outcome> {
        let (a, b) = (self.first.value, self.second.value);
        let (relation, wording) = (&self.relation, self.wording);
        let is_far = wording.reach == Reach::Far;
        let is_signed = wording
            .direction
            .is_some_and(|direction| direction.kind != DirectionKind::Comparison);
        // The total of a result that was cut is not the total.
        let is_false_total =
            self.second.is_cut_total(self.statement.evidence) && !wording.is_about_listed_rows;
        let is_other_period = self.second.tags.when.is_before(self.first.tags.when)
            || self.first.tags.when.is_before(self.second.tags.when);
        // A few rows are a whole only if the text gives them a name.
        let is_named_whole =
            self.second.is_in_sight || wording.is_about_listed_rows || self.is_named_group();
        let is_within =
            relation.is_within && (matches!(self.second.shape, Shape::Whole(_)) || is_named_whole);
        let is_of_figure = relation.has_figure
            && [self.first, self.second].iter().all(|operand| {
                operand.series.is_some() || operand.is_in_sight || operand.shape == Shape::Constant
            });
        let is_part = is_within
            || self.is_row_of_totals()
            || relation.is_total_elsewhere
            || is_of_figure
            || (relation.is_same_rows && !is_other_period);
        let is_fraction_of_another = (is_far || self.are_both_in_sight)
            && !wording.says_change
            && (!wording.says_share || wording.names_whole)
            && !relation.is_within;
        let is_plausible = is_far || (relation.is_comparable && a <= b && !is_signed);
        if is_false_total
            || !is_plausible
            || !(is_part || (relation.is_comparable && is_fraction_of_another))
        {
            return Vec::new();
        }

        let mut found = vec![self.outcome(Operation::Ratio, a / b * PERCENT)];
        if is_part && a <= b && (relation.is_same_rows || wording.says_rest) {
            found.push(self.outcome(Operation::Remainder, (b - a) / b * PERCENT));
        }
        found.extend(self.shares_of_both());
        found
    }

    /// As ROLLUP adds: a row with no label, in a result whose other rows have one.
    fn is_row_of_totals(&self) -> bool {
        let is_unlabelled =
            self.second.tags != self.first.tags && self.first.tags.is_within(&self.second.tags);
        self.first.series == self.second.series && self.second.shape == Shape::Cell && is_unlabelled
    }

    /// Whether the rows of the second operand share a name or a period that their column does not all have.
    fn is_named_group(&self) -> bool {
        let series = self
            .second
            .series
            .map(|series| &self.statement.evidence.series[series]);
        series.is_some_and(|series| series.tags != self.second.tags)
    }

    /// Two columns that split the rows between them, such as free and paid deliveries.
    fn shares_of_both(&self) -> Vec<Outcome> {
        let has_own_conditions = |operand: &Operand| {
            let series = operand
                .series
                .map(|series| &self.statement.evidence.series[series]);
            series.is_some_and(|series| !series.meaning.filters.is_empty())
        };
        if !self.relation.is_same_rows
            || !has_own_conditions(self.first)
            || !has_own_conditions(self.second)
        {
            return Vec::new();
        }
        let whole = self.first.value + self.second.value;
        let share = |part: f64| Outcome {
            operands: [part, whole],
            ..self.outcome(Operation::Ratio, part / whole * PERCENT)
        };
        vec![share(self.first.value), share(self.second.value)]
    }

    fn amounts(&self) -> Vec<Outcome> {
        let (a, b) = (self.first.value, self.second.value);
        let (relation, wording) = (&self.relation, self.wording);
        let mut found = Vec::new();
        let is_beside_figure =
            relation.has_figure && (self.first.is_in_sight || self.second.is_in_sight);
        let is_plain_remainder = is_beside_figure
            || relation.is_same_rows
            || self.are_both_in_sight
            || wording.says_rest;
        let is_rest_of_whole =
            relation.is_within && self.first.shape == Shape::Cell && wording.reach == Reach::Far;
        if (self.is_change() && (wording.compares || is_plain_remainder)) || is_rest_of_whole {
            found.push(self.in_unit(Operation::Difference, a - b));
        }
        if relation.is_comparable
            && (wording.is_multiple
                || (wording.may_be_multiple && self.are_both_in_sight && !wording.says_change))
        {
            found.push(self.outcome(Operation::Ratio, a / b));
        }
        if !relation.is_across_columns() {
            return found;
        }
        if relation.is_comparable && wording.adds {
            found.push(self.in_unit(Operation::Sum, a + b));
        }
        if wording.divides {
            found.push(self.outcome(Operation::Ratio, a / b));
            found.push(self.in_unit(Operation::Ratio, a / b));
        }
        if wording.is_per_thousand {
            found.push(self.outcome(Operation::Ratio, a / b * PER_THOUSAND));
        }
        if wording.multiplies && self.second.unit.is_some_and(Unit::is_percent) {
            // A discount, and the price after it or after a rise.
            let factors = [b / PERCENT, 1.0 - b / PERCENT, 1.0 + b / PERCENT];
            found.extend(factors.map(|factor| Outcome {
                operands: [a, factor],
                ..self.in_unit(Operation::Product, a * factor)
            }));
        } else if wording.multiplies {
            found.push(self.outcome(Operation::Product, a * b));
        }
        found
    }
}
