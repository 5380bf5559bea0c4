//! The calculations on one operand: a total that is stated as it is, and what a share leaves of the whole.

use super::cost;
use super::operand::{Operand, Shape};
use super::outcome::{Outcome, PERCENT, SCALES};
use super::wording::Wording;
use crate::domain::{Function, Operation};
use crate::language::lexicon::WordList;
use crate::verify::claims::binding::Statement;
use crate::verify::claims::quantity::Kind;

pub fn outcomes(statement: &Statement, wording: &Wording, operand: &Operand) -> Vec<Outcome> {
    let Some(row_cost) = operand.row_costs.as_subject else {
        return Vec::new();
    };
    if operand.is_derived() {
        return Vec::new();
    }
    let total = total(statement, wording, operand);
    let rest = complement(statement, operand).map(|rest| rest.costing(operand.column_cost));
    let found = total
        .into_iter()
        .chain(rest)
        .chain(rescaled(statement, operand));
    found.map(|outcome| outcome.costing(row_cost)).collect()
}

fn total(statement: &Statement, wording: &Wording, total: &Operand) -> Option<Outcome> {
    let (Shape::Group(operation) | Shape::Whole(operation)) = total.shape else {
        return None;
    };
    let series = total.unit_series()?;
    let cues = &statement.cues;
    let is_signed_percent = statement.quantity.kind == Kind::Percent && wording.says_change;
    if is_signed_percent && !statement.evidence.series[series].is_share() {
        return None;
    }
    if is_misnamed(statement, operation) || statement.names_other_column(series, &total.rows) {
        return None;
    }
    let outcome = Outcome::new(operation, [total.value; 2], total.value).in_unit_of(Some(series));

    // The total of a result that was cut is not the total, unless the text says which rows it adds up.
    let says_which_rows = wording.is_about_listed_rows
        || wording.counts.contains(&total.rows.len())
        || cues.sentence_has(WordList::Together);
    if !total.is_cut_total(statement.evidence) || says_which_rows {
        return Some(outcome);
    }
    if cues.have(WordList::SumWord) {
        return None;
    }
    Some(outcome.costing(cost::unless(wording.names_every_row, cost::UNLIKELY)))
}

/// Whether the words call a mean a total, or a total a mean.
fn is_misnamed(statement: &Statement, operation: Operation) -> bool {
    let cues = &statement.cues;
    if !matches!(operation, Operation::Sum | Operation::WeightedSum) {
        return cues.have(WordList::Total) && !cues.have(WordList::MeanWord);
    }
    let is_called_mean =
        cues.prose.has(cues.before.clone(), WordList::MeanWord) && !cues.follow(WordList::OutOf);
    is_called_mean && !cues.have(WordList::SumWord)
}

fn complement(statement: &Statement, share: &Operand) -> Option<Outcome> {
    if statement.quantity.kind != Kind::Percent || !share.is_share(statement.evidence) {
        return None;
    }
    let whole = if share.value <= 1.0 { 1.0 } else { PERCENT };
    let rest = (whole - share.value) / whole * PERCENT;
    Some(Outcome::new(
        Operation::Remainder,
        [share.value, whole],
        rest,
    ))
}

/// A price or a rate for another quantity: in cents, by the tonne rather than the kilo, or per thousand.
fn rescaled(statement: &Statement, rate: &Operand) -> Vec<Outcome> {
    let Some(series) = rate.series(statement.evidence) else {
        return Vec::new();
    };
    let is_rate = rate.shape == Shape::Cell
        && series.is_rate()
        && series.meaning.aggregate() != Some(Function::Sum);
    if !is_rate || statement.quantity.kind != Kind::Amount || !statement.quantity.suits(series) {
        return Vec::new();
    }
    let outcome = Outcome::new(Operation::Conversion, [rate.value; 2], rate.value);
    let outcome = outcome.costing(rate.column_cost + cost::UNSAID);
    let scaled = SCALES.map(|scale| outcome.scaled(scale));
    [
        scaled,
        scaled.map(|outcome| outcome.in_unit_of(rate.unit_series())),
    ]
    .concat()
}
