//! Decides which kinds of chart suit the shape of a result, and which comes first.

use super::columns::{cells, distinct_count};
use super::shape::Shape;
use crate::domain::cell_number;
use crate::domain::{ChartKind, Step};

const MIN_ROWS: usize = 2;
const MAX_BARS: usize = 60;
/// Fewer periods than this are better compared side by side, as bars.
const MIN_PERIODS_FOR_LINE: usize = 3;
/// From this many rows, two measures are better shown against each other.
const MIN_ROWS_FOR_SCATTER: usize = 16;

/// The kinds that suit the result, the best first.
pub fn suitable_kinds(shape: &Shape) -> Vec<ChartKind> {
    let mut kinds = Vec::new();
    if shape.row_count() < MIN_ROWS || shape.measures.is_empty() {
        return kinds;
    }
    if shape.time.is_some() && separates_rows(shape, &shape.time_columns()) {
        kinds.push(ChartKind::Line);
    }
    if shape.row_count() <= MAX_BARS
        && let Some(axis) = shape.bar_axis()
        && separates_rows(shape, &axis)
    {
        kinds.push(ChartKind::Bar);
    }
    if shape.measures.len() > 1 || shape.time.is_some() {
        kinds.push(ChartKind::Scatter);
    }

    if let Some(preferred) = preferred_kind(shape, &kinds) {
        kinds.retain(|&kind| kind != preferred);
        kinds.insert(0, preferred);
    }
    kinds
}

/// One of `kinds`, if there is a reason to put it first.
fn preferred_kind(shape: &Shape, kinds: &[ChartKind]) -> Option<ChartKind> {
    if let Some(hint) = shape.step.chart_hint
        && kinds.contains(&hint)
    {
        return Some(hint);
    }
    if shape.time.is_none()
        && shape.measures.len() > 1
        && shape.row_count() >= MIN_ROWS_FOR_SCATTER
        && !is_ranking(shape)
    {
        return Some(ChartKind::Scatter);
    }
    if kinds.contains(&ChartKind::Bar) && (is_ranking(shape) || has_few_periods(shape)) {
        return Some(ChartKind::Bar);
    }
    None
}

/// Whether each row gets a place of its own on this axis, if need be by joining a series.
fn separates_rows(shape: &Shape, axis: &[usize]) -> bool {
    shape.is_unique(axis) || shape.series_label(axis).is_some()
}

/// Whether the rows are in the order of a measure and not of time, like the five hottest days.
fn is_ranking(shape: &Shape) -> bool {
    let is_sorted = |&column: &usize| is_sorted_either_way(shape.step, column);
    shape.measures.iter().any(is_sorted) && !shape.time_columns().first().is_some_and(is_sorted)
}

fn has_few_periods(shape: &Shape) -> bool {
    distinct_count(shape.step, &shape.time_columns()) < MIN_PERIODS_FOR_LINE
}

fn is_sorted_either_way(step: &Step, column: usize) -> bool {
    // Dates have no number, so they are compared by their text.
    let keys: Vec<_> = cells(step, column)
        .map(|cell| (cell_number(cell), cell.as_str()))
        .collect();
    keys.is_sorted() || keys.iter().rev().is_sorted()
}
