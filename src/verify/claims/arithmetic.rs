//! Finds the figures that were computed from others in the same answer.
//!
//! Any number can be reached with enough operands and operations, so only a few of each are tried.

use super::cells::Cells;
use super::claim::Claim;
use crate::domain::text::folded_words;
use crate::domain::{CellRef, Figure, Origin};
use crate::language::lexicon::WordList;
use crate::language::mentions::Number;

/// Operands are chosen among this many figures: those nearest to the one that is being explained.
const NEIGHBOURS: usize = 4;
/// The second pass lets a percentage rest on a difference that comes later in the text.
const PASSES: usize = 2;

/// Gives [`Origin::Computed`] to each figure with no origin that follows from figures that have one. There is one
/// claim for each figure, in the same order.
pub fn mark_computed(claims: &[Claim], figures: &mut [Figure], cells: &Cells) {
    let mut operands = Vec::new();
    for (position, claim) in claims.iter().enumerate() {
        if figures[position].origin.is_some() {
            operands.extend(Operand::new(
                position,
                claim,
                figures[position].cell(),
                cells,
            ));
        }
    }
    for _ in 0..PASSES {
        for (position, claim) in claims.iter().enumerate() {
            if figures[position].origin.is_some() {
                continue;
            }
            operands.sort_by_key(|operand| (operand.position.abs_diff(position), operand.position));
            if follows_from(claim, &operands) {
                figures[position].origin = Some(Origin::Computed);
                operands.extend(Operand::new(position, claim, None, cells));
            }
        }
    }
}

/// A number of the answer that has an origin.
struct Operand {
    /// Its index among the answer's figures.
    position: usize,
    written: f64,
    /// The value of its cell before rounding, or else the written one.
    exact: f64,
    is_percent: bool,
    /// It is a year, and not a cell's value that looks like one.
    is_year: bool,
    /// The column of its cell, if it comes from one.
    column: Option<usize>,
}

impl Operand {
    fn new(position: usize, claim: &Claim, cell: Option<CellRef>, cells: &Cells) -> Option<Self> {
        let number = claim.number()?;
        let exact = cell.and_then(|cell| exact_value(claim, cell, cells));
        // « 1,234 » has two readings, and the cell tells which one is meant.
        let written = number
            .readings
            .iter()
            .map(|reading| reading.value)
            .find(|&value| exact.is_none_or(|exact| has_same_magnitude(value, exact)))?;
        Some(Self {
            position,
            written,
            exact: exact.unwrap_or(written),
            is_percent: number.is_percent(),
            is_year: number.year().is_some() && cell.is_none(),
            column: cell.map(|cell| cell.column),
        })
    }
}

/// The number that a claim was rounded from. A share stored as 0.25 may have been written as 25 %.
fn exact_value(claim: &Claim, cell: CellRef, cells: &Cells) -> Option<f64> {
    let stored = cells.number_at(cell)?;
    [stored, stored * 100.0]
        .into_iter()
        .find(|&value| claim.could_mean(value))
}

/// Whether a value is within half of the exact one, give or take rounding to a whole number.
fn has_same_magnitude(value: f64, exact: f64) -> bool {
    (value - exact).abs() <= exact / 2.0 + 0.5
}

/// `operands` are sorted by their distance from the claim, the nearest first.
fn follows_from(claim: &Claim, operands: &[Operand]) -> bool {
    let Some(number) = claim.number() else {
        return false;
    };
    let (years, amounts): (Vec<_>, Vec<_>) = operands.iter().partition(|operand| operand.is_year);
    let mut results = Vec::new();
    if WordList::YearUnit.contains(&number.unit) {
        results.extend(durations(&years));
    }
    // A model computes either with the figures that it wrote, or with the values that it read.
    let operations = Operations::suggested_by(claim, number);
    results.extend(operations.results(&amounts, |operand| operand.written));
    results.extend(operations.results(&amounts, |operand| operand.exact));
    results.into_iter().any(|result| claim.could_mean(result))
}

/// How many years lie between any two, with and without counting both ends.
fn durations(years: &[&Operand]) -> Vec<f64> {
    let mut durations = Vec::new();
    for one in years {
        for other in years {
            let difference = (one.written - other.written).abs();
            durations.extend([difference, difference + 1.0]);
        }
    }
    durations
}

/// Which operations may have given a figure. Sums and differences need no hint from its sentence.
struct Operations {
    gives_percent: bool,
    may_divide: bool,
    may_multiply: bool,
    may_average: bool,
}

/// Picks one of an operand's two values.
type ValueOf = fn(&Operand) -> f64;

impl Operations {
    fn suggested_by(claim: &Claim, number: &Number) -> Self {
        let words = folded_words(claim.sentence());
        Self {
            gives_percent: number.is_percent(),
            may_divide: WordList::TimesUnit.contains(&number.unit)
                || WordList::Ratio.contains_any(&words),
            may_multiply: WordList::Product.contains_any(&words)
                || claim.sentence().contains(['×', '*']),
            may_average: WordList::Mean.contains_any(&words),
        }
    }

    fn results(&self, amounts: &[&Operand], value_of: ValueOf) -> Vec<f64> {
        let nearest = &amounts[..amounts.len().min(NEIGHBOURS)];
        let mut results = Vec::new();
        for one in nearest {
            for other in nearest {
                if one.position != other.position {
                    results.extend(self.results_of_pair(one, other, value_of));
                }
            }
            if self.gives_percent && one.is_percent {
                let remaining_share = 100.0 - value_of(one);
                results.push(remaining_share);
            }
            results.extend(self.results_of_column(one, amounts, value_of));
        }
        results
    }

    fn results_of_pair(&self, one: &Operand, other: &Operand, value_of: ValueOf) -> Vec<f64> {
        let a = value_of(one);
        let b = value_of(other);
        let are_alike = one.is_percent == other.is_percent;
        let mut results = Vec::new();
        if self.gives_percent {
            if are_alike {
                let share = 100.0 * a / b;
                let change = 100.0 * (a - b) / b;
                results.extend([share, change]);
            }
            if one.is_percent && other.is_percent {
                results.extend([a + b, a - b]);
            }
            return results;
        }
        if are_alike {
            results.extend([a + b, a - b]);
        }
        if self.may_divide {
            results.push(a / b);
        }
        if self.may_multiply {
            results.push(if other.is_percent {
                a * b / 100.0
            } else {
                a * b
            });
        }
        results
    }

    /// The sum and the mean of the figures cited from the same column as `member`, or its share of that sum. Figures
    /// that come from no cell count as one column.
    fn results_of_column(
        &self,
        member: &Operand,
        amounts: &[&Operand],
        value_of: ValueOf,
    ) -> Vec<f64> {
        let values: Vec<f64> = amounts
            .iter()
            .filter(|other| other.column == member.column)
            .map(|other| value_of(other))
            .collect();
        let mut results = Vec::new();
        if values.len() < 2 {
            return results;
        }
        let sum: f64 = values.iter().sum();
        if self.gives_percent && !member.is_percent {
            results.push(100.0 * value_of(member) / sum);
        } else {
            results.push(sum);
        }
        if self.may_average {
            results.push(sum / values.len() as f64);
        }
        results
    }
}
