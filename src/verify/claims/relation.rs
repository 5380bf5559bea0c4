//! How two operands stand to each other, which decides the calculations that mean something between them.

use super::evidence::Evidence;
use super::operands::Operand;
use super::series::Series;
use crate::language::units::{Dimension, Unit};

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
        let series = |operand: &Operand| Some(&evidence.series[operand.series?]);
        if let Some((own, theirs)) = series(first).zip(series(second)) {
            return Self::between_series(first, own, second, theirs);
        }
        let unit = |operand| {
            series(operand)
                .and_then(|series| series.meaning.unit)
                .or(operand.unit)
        };
        // Days may be counted rows.
        let is_count = |unit: Unit| unit.dimension == Dimension::Count;
        let are_alike =
            |(own, theirs): (Unit, Unit)| own.is_like(theirs) || is_count(own) || is_count(theirs);
        Self {
            is_comparable: unit(first).zip(unit(second)).is_none_or(are_alike),
            has_figure: true,
            ..Self::default()
        }
    }

    fn between_series(first: &Operand, own: &Series, second: &Operand, theirs: &Series) -> Self {
        let is_same_series = first.series == second.series;
        let is_same_result = own.result == theirs.result;
        let has_same_unit = own.may_have_unit_of(theirs);

        let is_same_rows = is_same_result
            && !is_same_series
            && first.rows == second.rows
            && first.shape == second.shape;
        let is_about_same_period = first.tags.when.agrees_with(second.tags.when);
        let is_across_results =
            !is_same_result && (theirs.values.len() == 1 || is_about_same_period);

        let is_within = first.is_part_of(second);

        let is_elsewhere = !is_same_series && (!is_same_result || theirs.meaning.is_overall);
        let is_wider = first.tags.is_within(&second.tags);
        let is_total_elsewhere = is_elsewhere && is_wider && has_same_unit && theirs.is_additive();

        // Within a result, a sum is compared with a sum, and a cell with a cell or a mean.
        let is_like_for_like =
            own.measures_same_as(theirs) && (first.is_sum() == second.is_sum() || !is_same_result);
        let is_side_by_side = (is_same_rows || is_across_results) && has_same_unit;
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
