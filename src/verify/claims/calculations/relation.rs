//! How two operands stand to each other, which decides the calculations that mean something between them.

use super::operand::{Measure, Operand};
use crate::language::units::{Dimension, Unit};
use crate::verify::claims::evidence::Evidence;

#[derive(Default)]
pub struct Relation {
    /// They are in the same unit, so that one can be taken from the other.
    pub is_comparable: bool,
    /// The second is a sum of rows that include the first.
    pub is_within: bool,
    /// The first is a sum of rows that include the second.
    pub is_around: bool,
    /// The second is a total from another query, which may include the first.
    pub is_total_elsewhere: bool,
    /// They are two columns of the same rows.
    pub is_same_rows: bool,
    pub is_across_results: bool,
    /// One of them comes from the text.
    pub has_figure: bool,
}

impl Relation {
    pub fn between(first: &Operand, second: &Operand, evidence: &Evidence) -> Self {
        match (first.measure, second.measure) {
            (Some(own), Some(theirs)) if first.is_derived() || second.is_derived() => {
                Self::with_derived((first, own), (second, theirs), evidence)
            }
            (Some(own), Some(theirs)) => Self::of_columns((first, own), (second, theirs), evidence),
            _ => Self::with_figure(first, second, evidence),
        }
    }

    fn with_figure(first: &Operand, second: &Operand, evidence: &Evidence) -> Self {
        let unit = |operand: &Operand| match operand.unit_series() {
            Some(series) => evidence.series[series].meaning.unit,
            None => operand.unit,
        };
        // Days may be counted rows.
        let counts_days =
            |one: Unit, other: Unit| one.dimension == Dimension::Count && other.is_like(Unit::DAY);
        let are_alike = |(own, theirs): (Unit, Unit)| {
            own.is_like(theirs) || counts_days(own, theirs) || counts_days(theirs, own)
        };
        let is_one_a_share = first.is_share(evidence) != second.is_share(evidence);
        let has_percentage = first.is_percentage() || second.is_percentage();
        Self {
            is_comparable: !(has_percentage && is_one_a_share)
                && unit(first).zip(unit(second)).is_none_or(are_alike),
            has_figure: true,
            ..Self::default()
        }
    }

    /// A derived measure is set against itself on other rows, or against a third column of its own rows.
    fn with_derived(
        (first, own): (&Operand, Measure),
        (second, theirs): (&Operand, Measure),
        evidence: &Evidence,
    ) -> Self {
        if own == theirs {
            let is_summed = own.keeps_unit();
            return Self {
                is_comparable: true,
                is_within: is_summed && first.is_part_of(second),
                is_around: is_summed && second.is_part_of(first),
                ..Self::default()
            };
        }
        let series = &evidence.series[own.series];
        let other = &evidence.series[theirs.series];
        let is_third_column = first.is_derived() != second.is_derived()
            && !own.reads(theirs.series)
            && !theirs.reads(own.series);
        let is_same_rows =
            is_third_column && series.result == other.result && has_same_rows(first, second);
        let has_same_unit =
            own.keeps_unit() && theirs.keeps_unit() && series.may_have_unit_of(other);
        Self {
            is_comparable: is_same_rows && has_same_unit,
            is_same_rows,
            ..Self::default()
        }
    }

    fn of_columns(
        (first, own): (&Operand, Measure),
        (second, theirs): (&Operand, Measure),
        evidence: &Evidence,
    ) -> Self {
        let series = &evidence.series[own.series];
        let other = &evidence.series[theirs.series];
        let is_same_series = own == theirs;
        let is_same_result = series.result == other.result;
        let has_same_unit = series.may_have_unit_of(other);

        let is_same_rows = is_same_result && !is_same_series && has_same_rows(first, second);
        let is_about_same_period = first.tags.when.agrees_with(second.tags.when);
        let is_across_results =
            !is_same_result && (other.values.len() == 1 || is_about_same_period);
        let is_within = first.is_part_of(second);

        let is_elsewhere = !is_same_series && (!is_same_result || other.meaning.is_overall);
        let is_wider = first.tags.is_within(&second.tags);
        let is_total_elsewhere = is_elsewhere && is_wider && has_same_unit && other.is_additive();

        // Within a result, a sum is compared with a sum, and a cell with a cell or a mean.
        let is_like_for_like = series.measures_same_as(other)
            && (first.is_sum() == second.is_sum() || !is_same_result)
            && !(is_same_series && overlap(first, second));
        let is_side_by_side = (is_same_rows || !is_same_result) && has_same_unit;
        Self {
            is_comparable: is_within || is_total_elsewhere || is_like_for_like || is_side_by_side,
            is_within,
            is_around: second.is_part_of(first),
            is_total_elsewhere,
            is_same_rows,
            is_across_results,
            has_figure: false,
        }
    }

    /// Whether they are about the same rows, so that one can be divided or multiplied by the other.
    pub fn is_across_columns(&self) -> bool {
        self.is_same_rows || self.is_across_results || self.has_figure
    }
}

/// Two groups that each have rows of their own, and others in common.
fn overlap(first: &Operand, second: &Operand) -> bool {
    let is_shared = |row: &&usize| second.rows.binary_search(row).is_ok();
    let shared = first.rows.iter().filter(is_shared).count();
    shared > 0 && shared < first.rows.len().min(second.rows.len())
}

fn has_same_rows(first: &Operand, second: &Operand) -> bool {
    first.rows == second.rows && first.shape == second.shape
}
