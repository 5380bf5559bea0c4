//! Makes the operands of a figure: a value for each column and each selection of rows, and the figures around it.

use std::cmp::Reverse;

use super::calendar;
use super::cost::{self, Cost, IMPLIED, NAMED, UNLIKELY, UNSAID};
use super::operand::{Measure, Operand, RowCosts, Shape};
use super::selection::selections;
use crate::domain::Operation;
use crate::language::lexicon::WordList;
use crate::sql::analysis::Form;
use crate::verify::claims::binding::Statement;
use crate::verify::claims::evidence::{Evidence, Point};
use crate::verify::claims::lines::Lines;
use crate::verify::claims::quantity::Kind;
use crate::verify::claims::series::Series;
use crate::verify::claims::surroundings::Surroundings;

/// Operands are tried in pairs, so these limits bound the work on one figure.
const MAX_SERIES: usize = 8;
const MAX_STORED_OPERANDS: usize = 160;
const MAX_DERIVED_OPERANDS: usize = 120;

pub fn operands(statement: &Statement, around: &Surroundings) -> Vec<Operand> {
    let mut stored = Vec::new();
    for (index, column_cost) in costed_series(statement, around) {
        let lines = Lines::new(statement.evidence, index);
        let supplier = Supplier {
            statement,
            lines: &lines,
            column_cost,
        };
        for (rows, costs) in selections(statement, around, &lines) {
            stored.extend(supplier.operands(&rows, costs));
        }
    }
    keep_cheapest(&mut stored, MAX_STORED_OPERANDS);
    let mut derived = derived_operands(statement.evidence, &stored);
    keep_cheapest(&mut derived, MAX_DERIVED_OPERANDS);

    let constants = calendar::constants(statement, around, &stored);
    [stored, around.figures.clone(), constants, derived].concat()
}

fn keep_cheapest(operands: &mut Vec<Operand>, count: usize) {
    operands.sort_by_key(|operand| {
        let RowCosts {
            as_subject,
            as_base,
        } = operand.row_costs;
        as_subject.unwrap_or(as_base + IMPLIED) + operand.column_cost
    });
    operands.truncate(count);
}

/// The likeliest series, each with its cost. Among equals, those of the latest result come first.
fn costed_series(statement: &Statement, around: &Surroundings) -> Vec<(usize, Cost)> {
    let all = &statement.evidence.series;
    let words = statement.cues.words();
    let quantity = &statement.quantity;
    let is_among = |cited: &[Point], index: usize| cited.iter().any(|point| point.series == index);

    let mut named: Vec<&Series> = Vec::new();
    for (index, series) in all.iter().enumerate() {
        // « Chacun a 7 factures, et 3 $ les séparent » is not about the invoices.
        let may_suit = quantity.kind != Kind::Amount || quantity.suits(series);
        if may_suit && (series.is_named_by(&words) || is_among(&around.cited, index)) {
            named.push(series);
        }
    }
    let cost_of = |index: usize| {
        let series = &all[index];
        if named.is_empty() || named.iter().any(|own| own.measures_same_as(series)) {
            NAMED
        } else if named.iter().any(|own| own.is_named_by(&words)) {
            cost::unless(is_among(&around.cited, index), UNSAID)
        } else {
            cost::unless(is_among(&around.cited, index), IMPLIED)
        }
    };
    let mut costed: Vec<_> = (0..all.len())
        .map(|index| (index, cost_of(index)))
        .collect();
    if let Some(measure) = measure_that_changes(statement, around) {
        costed.retain(|&(index, _)| all[index].measures_same_as(measure));
    }
    costed.sort_by_key(|&(index, cost)| (cost, Reverse(all[index].result)));
    costed.truncate(MAX_SERIES);
    costed
}

/// In « de 200 à 250, soit une hausse de 25 % », the change is that of the two cells.
fn measure_that_changes<'a>(
    statement: &Statement<'a>,
    around: &Surroundings,
) -> Option<&'a Series> {
    let [one, other] = around.cited[..] else {
        return None;
    };
    let cues = &statement.cues;
    let is_their_change = statement.evidence.measure_the_same(one, other)
        && around.cited_next.is_empty()
        && cues.has_no_subject()
        && cues.direction().is_some();
    is_their_change.then(|| &statement.evidence.series[one.series])
}

struct Supplier<'a> {
    statement: &'a Statement<'a>,
    lines: &'a Lines<'a>,
    column_cost: Cost,
}

impl Supplier<'_> {
    /// A row's cell, or the sum and the means of several, where they mean something.
    fn operands(&self, rows: &[usize], costs: RowCosts) -> Vec<Operand> {
        let lines = self.lines;
        let series = lines.series;
        let sum: f64 = rows.iter().filter_map(|&row| series.values[row]).sum();
        let selected = Operand {
            value: sum,
            measure: Some(Measure::column(lines.index)),
            rows: rows.to_vec(),
            shape: Shape::Cell,
            tags: lines.shared_tags(rows),
            row_costs: costs,
            column_cost: self.column_cost,
            ..Operand::default()
        };
        let total = |operation: Operation, value: f64, cost: Cost| Operand {
            value,
            shape: if rows.len() == lines.all.len() {
                Shape::Whole(operation)
            } else {
                Shape::Group(operation)
            },
            row_costs: costs.plus(cost),
            ..selected.clone()
        };

        let mut found = Vec::new();
        let weighted = self.weighted_sum(rows).filter(|_| rows.len() > 1);
        found.extend(weighted.map(|(sum, _)| total(Operation::WeightedSum, sum, UNSAID)));
        let weighted_mean = weighted.map(|(sum, weight)| sum / weight);
        found.extend(weighted_mean.map(|mean| total(Operation::WeightedMean, mean, NAMED)));
        if series.is_class() {
            return found;
        }
        if let [row] = rows {
            found.push(Operand {
                neighbours: lines.neighbours(*row),
                ..selected
            });
            return found;
        }
        if series.is_additive() {
            found.push(total(Operation::Sum, sum, NAMED));
        }
        // The means of groups whose sizes are shown do not average out to the overall mean.
        let is_mean = series.is_mean() || series.meaning.form == Form::Ratio;
        let is_mean_of_means = is_mean && weighted_mean.is_some();
        if !is_mean_of_means && (series.is_additive() || self.speaks_of_mean()) {
            let cost = cost::unless(self.speaks_of_mean(), UNLIKELY);
            let mut mean = total(Operation::Mean, sum / rows.len() as f64, cost);
            mean.row_costs.as_base += cost::unless(self.compares_with_mean(), UNSAID);
            found.push(mean);
        }
        found
    }

    /// As in « 12 % au-dessus de la moyenne ».
    fn compares_with_mean(&self) -> bool {
        let cues = &self.statement.cues;
        let later = cues.figure.end..cues.sentence.end;
        cues.prose.has(later, WordList::MeanWord) || !cues.table.is_empty()
    }

    fn speaks_of_mean(&self) -> bool {
        let cues = &self.statement.cues;
        let is_per_row = cues.sentence_has(WordList::Ratio) && self.lines.series.is_additive();
        is_per_row || cues.sentence_has(WordList::MeanWord) || cues.have(WordList::Approximately)
    }

    /// For rows that each have a mean, a rate or a price, and a count: the sum of their products, and of the counts.
    fn weighted_sum(&self, rows: &[usize]) -> Option<(f64, f64)> {
        let series = self.lines.series;
        if series.is_additive() && !series.is_class() {
            return None;
        }
        let weights = self.statement.evidence.series.iter().find(|other| {
            other.result == series.result && other.column != series.column && other.is_count()
        })?;
        let mut sum = 0.0;
        let mut total_weight = 0.0;
        for &row in rows {
            let (value, weight) = series.values[row].zip(weights.values[row])?;
            sum += value * weight;
            total_weight += weight;
        }
        Some((sum, total_weight))
    }
}

/// The differences and the ratios of two columns of the same rows.
fn derived_operands(evidence: &Evidence, stored: &[Operand]) -> Vec<Operand> {
    let mut derived = Vec::new();
    for first in stored {
        for second in stored {
            let (Some(own), Some(theirs)) = (first.measure, second.measure) else {
                continue;
            };
            let series = &evidence.series[own.series];
            let other = &evidence.series[theirs.series];
            let is_beside = series.result == other.result && own != theirs;
            if !is_beside || first.rows != second.rows || first.shape != second.shape {
                continue;
            }
            let derive = |operation: Operation, value: f64| Operand {
                value,
                measure: Some(Measure {
                    series: own.series,
                    derivation: Some((operation, theirs.series)),
                }),
                is_difference: operation == Operation::Difference,
                column_cost: first.column_cost.min(second.column_cost) + UNSAID,
                ..first.clone()
            };
            let is_alike = series.may_have_unit_of(other) && series.is_share() == other.is_share();
            // A change is counted from the earlier value.
            if is_alike && !first.tags.when.is_before(second.tags.when) {
                derived.push(derive(Operation::Difference, first.value - second.value));
            }
            if series.is_additive() && other.is_additive() {
                derived.push(derive(Operation::Ratio, first.value / second.value));
            }
        }
    }
    derived
}
