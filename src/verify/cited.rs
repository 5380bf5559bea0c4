//! Finds the steps that an answer rests on.

use std::sync::Arc;

use super::claims::Checked;
use crate::domain::text::folded_words;
use crate::domain::{Comparison, Computation, Filter, Heading, Operator, Quantity, Role, Step};

/// Those whose figures it cites, in the order of its text. If it cites none, they are the main result and its
/// counterparts.
pub fn cited_steps(checked: &Checked, steps: &[Arc<Step>]) -> Vec<usize> {
    let mut cited = Vec::new();
    for found in &checked.cited {
        if !cited.contains(&found.cell.step) {
            cited.push(found.cell.step);
        }
    }
    if !cited.is_empty() {
        return cited;
    }
    let Some(main) = main_result(checked, steps) else {
        return cited;
    };
    let is_beside_main =
        |&index: &usize| steps[index].has_result() && are_counterparts(&steps[index], &steps[main]);
    (0..steps.len())
        .filter(|index| *index == main || is_beside_main(index))
        .collect()
}

/// The last result whose rows the answer names, or else the last one. A later query is taken for a correction of an
/// earlier one, unless it only checks the dates of figures that came before.
fn main_result(checked: &Checked, steps: &[Arc<Step>]) -> Option<usize> {
    let labels = checked.figures.iter().filter_map(|figure| figure.cell());
    let named = checked.named.iter().map(|named| named.cell).chain(labels);
    let last_named = named.map(|cell| cell.step).max();
    let last = last_named.or_else(|| steps.iter().rposition(|step| step.has_result()))?;
    if !is_mere_check(&steps[last]) {
        return Some(last);
    }
    let is_worked_out =
        |heading: &Heading| heading.role == Role::Measure && heading.computation.is_some();
    let has_figures = |step: &Arc<Step>| {
        step.has_result()
            && !step.nothing_matched
            && !is_mere_check(step)
            && step.headings.iter().any(is_worked_out)
    };
    steps.iter().rposition(has_figures).or(Some(last))
}

/// Whether it only finds the first or the last date of the data, with or without a count of its rows.
fn is_mere_check(step: &Step) -> bool {
    let is_date_bound = |heading: &Heading| {
        matches!(
            (heading.role, &heading.computation),
            (Role::Period(_), Some(Computation::Aggregate { .. }))
        )
    };
    let is_count = |heading: &Heading| heading.quantity == Quantity::Count;
    step.table.rows.len() == 1
        && step.headings.iter().any(is_date_bound)
        && step
            .headings
            .iter()
            .all(|heading| is_date_bound(heading) || is_count(heading))
}

/// Whether two steps compute the same thing for different values, such as one for Paris and one for Lyon.
fn are_counterparts(one: &Step, other: &Step) -> bool {
    let (Some(own), Some(others)) = (&one.filters, &other.filters) else {
        return false;
    };
    let computes_alike = |(one, other): (&Heading, &Heading)| {
        one.role == other.role && one.computation == other.computation
    };
    let differing: Vec<_> = own
        .iter()
        .zip(others)
        .filter(|(own, other)| own != other)
        .collect();
    let is_other_value = |pair: &(&Filter, &Filter)| match pair {
        (Filter::Comparison(one), Filter::Comparison(other)) => keep_other_rows(one, other),
        _ => false,
    };
    !one.nothing_matched
        && !other.nothing_matched
        && one.headings.len() == other.headings.len()
        && one.headings.iter().zip(&other.headings).all(computes_alike)
        && own.len() == others.len()
        && !differing.is_empty()
        && differing.iter().all(is_other_value)
}

fn keep_other_rows(one: &Comparison, other: &Comparison) -> bool {
    let is_shared = |value: &String| {
        other
            .values
            .iter()
            .any(|known| folded_words(known) == folded_words(value))
    };
    (&one.column, one.part) == (&other.column, other.part)
        && [one.operator, other.operator] == [Operator::Is; 2]
        && !one.values.iter().any(is_shared)
}
