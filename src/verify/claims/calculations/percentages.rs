//! The percentages that two operands give: changes, shares, and what a share leaves.

use super::cost::{self, Cost, IMPLIED, NAMED, UNLIKELY, UNSAID};
use super::operand::{Operand, Shape};
use super::outcome::{Outcome, PERCENT};
use super::pair::Pair;
use crate::domain::Operation;
use crate::verify::claims::direction::DirectionKind;

impl Pair<'_> {
    pub(super) fn percentages(&self) -> Vec<Outcome> {
        let mut found = self.shares();
        found.extend(self.change());
        found.extend(self.sum_of_shares());
        found
    }

    /// The twelve of « un sur douze ».
    pub(super) fn inverse_shares(&self) -> Vec<Outcome> {
        let inverse = |share: Outcome| {
            let [part, whole] = share.operands;
            Outcome::new(Operation::Ratio, [whole, part], whole / part).costing(share.cost)
        };
        let shares = self.shares().into_iter();
        let plain = shares.filter(|share| share.operation == Operation::Ratio);
        plain.map(inverse).collect()
    }

    /// The second operand in the unit of the first, as when one query gives tonnes and another kilos.
    fn base(&self) -> f64 {
        let series = &self.statement.evidence.series;
        let unit = |operand: &Operand| series[operand.unit_series()?].meaning.unit;
        match unit(self.second).zip(unit(self.first)) {
            Some((own, wanted)) if own.is_like(wanted) => own.convert(self.second.value, wanted),
            _ => self.second.value,
        }
    }

    fn change(&self) -> Option<Outcome> {
        let (relation, wording) = (&self.relation, self.wording);
        let is_share_of_total = relation.is_total_elsewhere && wording.direction.is_none();
        if wording.says_share || is_share_of_total || relation.is_around {
            return None;
        }
        let cost = self.cost_as_change()? + cost::unless(wording.compares, UNLIKELY);
        let base = self.base();
        let value = (self.first.value - base) / base.abs() * PERCENT;
        Some(Outcome::new(Operation::Change, [self.first.value, base], value).costing(cost))
    }

    /// As when two points are added to a rate.
    fn sum_of_shares(&self) -> Option<Outcome> {
        let evidence = self.statement.evidence;
        let are_shares = self.first.is_share(evidence) && self.second.is_share(evidence);
        if !are_shares || !self.relation.is_across_columns() {
            return None;
        }
        let sum = self.in_unit(Operation::Sum, self.first.value + self.second.value);
        Some(sum.costing(UNSAID))
    }

    fn shares(&self) -> Vec<Outcome> {
        let Some(cost) = self.cost_as_share() else {
            return Vec::new();
        };
        let (part, whole) = (self.first.value, self.base());
        let share =
            |operation, value| Outcome::new(operation, [part, whole], value / whole * PERCENT);
        let mut found = vec![share(Operation::Ratio, part)];
        let is_called_for = self.relation.is_same_rows || self.wording.says_rest;
        let may_be_rest = is_called_for || !self.statement.cues.restates_as_share();
        if self.is_part() && part <= whole && may_be_rest {
            let rest = share(Operation::Remainder, whole - part);
            found.push(rest.costing(cost::unless(is_called_for, UNLIKELY)));
        }
        found.extend(self.shares_of_both());
        let costed = found.into_iter().map(|outcome| outcome.costing(cost));
        costed.collect()
    }

    /// `None` if the first is no share of the second.
    fn cost_as_share(&self) -> Option<Cost> {
        let (relation, wording) = (&self.relation, self.wording);
        // A percentage is neither a part of an amount nor its whole.
        let evidence = self.statement.evidence;
        let has_percentage = self.first.is_percentage() || self.second.is_percentage();
        if has_percentage && !relation.is_comparable {
            return None;
        }
        // The total of a result that was cut is not the total.
        if self.second.is_cut_total(evidence) && !wording.is_about_listed_rows {
            return None;
        }
        let is_signed = wording
            .direction
            .is_some_and(|direction| direction.kind != DirectionKind::Comparison);
        // A change has its own rule for its base, which a difference divided by any value would get round.
        let is_change = wording.says_change || wording.restates_change;
        if self.first.is_difference && is_change && !relation.is_within {
            return None;
        }
        let doubt = if is_signed || !relation.is_comparable {
            UNLIKELY
        } else {
            // A target can be passed, though few shares are above a hundred.
            cost::unless(self.first.value <= self.base(), IMPLIED)
        };
        if wording.says_of_total && !self.is_a_total() {
            return None;
        }
        if self.is_part() {
            return Some(doubt);
        }
        // One row may be given as a percentage of another.
        if !relation.is_comparable || relation.is_within || wording.says_change {
            return None;
        }
        if wording.names_whole {
            Some(doubt + IMPLIED)
        } else if wording.says_share {
            self.is_share_of_running_total().then_some(NAMED)
        } else {
            Some(doubt + UNSAID)
        }
    }

    /// Whether the second operand can be called « le total ».
    fn is_a_total(&self) -> bool {
        // In « 82 % du total de 2024 », the total is a row.
        let is_a_row = self.second.shape == Shape::Cell
            && self.first.measure == self.second.measure
            && !self.wording.names_whole;
        let is_some_rows = matches!(self.second.shape, Shape::Group(_)) && !self.is_named_whole();
        let is_mean = matches!(self.second.shape, Shape::Whole(_)) && !self.second.is_sum();
        let is_other = is_some_rows || is_mean || is_a_row;
        !is_other || self.is_row_of_totals() || self.is_share_of_running_total()
    }

    /// Whether the second operand can be the whole that the first is a part of.
    fn is_part(&self) -> bool {
        let relation = &self.relation;
        let (own_period, their_period) = (self.first.tags.when, self.second.tags.when);
        let is_other_period =
            own_period.is_before(their_period) || their_period.is_before(own_period);
        (relation.is_within && self.is_named_whole())
            || relation.is_total_elsewhere
            || relation.has_figure
            || (relation.is_same_rows && !is_other_period)
            || self.is_row_of_totals()
    }

    /// A few rows are a whole only if the text lists them, or if they share a name or a period of their own.
    fn is_named_whole(&self) -> bool {
        let series = self.second.series(self.statement.evidence);
        matches!(self.second.shape, Shape::Whole(_))
            || self.second.is_stated
            || self.statement.cues.is_followed_by_of_the()
            || self.wording.is_about_listed_rows
            || series.is_some_and(|series| series.tags != self.second.tags)
    }

    /// As ROLLUP adds: a row with no label, in a result whose other rows have one.
    fn is_row_of_totals(&self) -> bool {
        let (first, second) = (self.first, self.second);
        let is_unlabelled = second.tags != first.tags && first.tags.is_within(&second.tags);
        first.measure == second.measure && second.shape == Shape::Cell && is_unlabelled
    }

    /// The last value of a running total is the whole.
    fn is_share_of_running_total(&self) -> bool {
        let series = self.second.series(self.statement.evidence);
        series.is_some_and(|series| {
            series.meaning.is_running_total && self.second.rows == [series.values.len() - 1]
        })
    }

    /// Two columns that split a whole between them, such as free and paid deliveries, or parts and labour.
    fn shares_of_both(&self) -> Vec<Outcome> {
        let evidence = self.statement.evidence;
        let (Some(own), Some(theirs)) = (self.first.series(evidence), self.second.series(evidence))
        else {
            return Vec::new();
        };
        if !self.relation.is_same_rows || self.first.is_derived() || self.second.is_derived() {
            return Vec::new();
        }
        let have_conditions = !own.meaning.filters.is_empty() && !theirs.meaning.filters.is_empty();
        // A column that has no condition may be the whole itself, if it is the same measure as the other.
        let are_other_amounts = self.relation.is_comparable
            && own.is_additive()
            && theirs.is_additive()
            && !own.is_count()
            && !theirs.is_count()
            && own.meaning.sources != theirs.meaning.sources
            && self.wording.says_share;
        if !have_conditions && !are_other_amounts {
            return Vec::new();
        }
        let whole = self.first.value + self.second.value;
        let share = |part: f64| {
            Outcome::new(Operation::Ratio, [part, whole], part / whole * PERCENT)
                .costing(cost::unless(have_conditions, UNSAID))
        };
        vec![share(self.first.value), share(self.second.value)]
    }
}
