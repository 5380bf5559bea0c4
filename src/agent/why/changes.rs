//! Pairs the figures of an answer into changes from one period to the next.

use std::cmp::Reverse;

use jiff::civil::Date;

use super::figures::{PeriodFigure, Reader};
use crate::domain::{
    CalendarPeriod, CellRef, Change, Doubt, Filter, Notes, Purpose, Role, Step, Turn, cell_number,
};
use crate::language::timespan::named_periods;
use crate::language::when::When;
use crate::source::Source;
use crate::sql::analysis::Analysis;

const MAX_CHANGES: usize = 24;
const TOLERANCE: f64 = 1e-6;

pub struct Found {
    pub change: Change,
    pub before: PeriodFigure,
    pub after: PeriodFigure,
}

fn is_incomplete(turn: &Turn, cell: CellRef) -> bool {
    turn.answer.cautions.iter().any(|caution| {
        matches!(caution.doubt, Doubt::PartialPeriod { .. })
            && caution.step == cell.step
            && caution.row.is_none_or(|row| row == cell.row)
    })
}

/// Those that end in a period which the question names come first, and then the largest.
pub fn find(turn: &Turn, source: &dyn Source, notes: &Notes) -> Vec<Found> {
    let mut steps = turn.shown_steps();
    steps.retain(|(_, step)| step.code.is_none());
    if turn.purpose == Purpose::Explanation
        || (steps.len() == 1 && !may_have_two_periods(steps[0].1))
    {
        return Vec::new();
    }
    let mut figures = Vec::new();
    for (index, step) in steps {
        if let Some(analysis) = Analysis::of(&step.sql, source.dialect(), source.schema(), notes) {
            let meanings = analysis.meanings(&step.table);
            figures.extend(
                Reader {
                    index,
                    step,
                    analysis: &analysis,
                    meanings: &meanings,
                    dialect: source.dialect(),
                }
                .figures(),
            );
        }
    }
    // Missing days would be the reason, and no label would say so.
    figures.retain(|figure| !is_incomplete(turn, figure.cell));
    figures.sort_by(|one, other| {
        (&one.signature, one.when, !one.fills_cell).cmp(&(
            &other.signature,
            other.when,
            !other.fills_cell,
        ))
    });
    figures.dedup_by(|later, kept| (&later.signature, later.when) == (&kept.signature, kept.when));

    let pairs = figures.array_windows().filter(|[before, after]| {
        before.signature == after.signature && before.when.is_before(after.when)
    });
    let mut found: Vec<_> = pairs
        .map(|[before, after]| Found::new(before.clone(), after.clone()))
        .collect();
    found.retain(|found| found.size(turn) != Some(0.0));
    let named = named_periods(turn.whole_question(), Date::default());
    let is_named = |when: When| {
        named.iter().any(|(_, own)| {
            own.is_set()
                && own.with(When {
                    year: when.year,
                    ..When::default()
                }) == when
        })
    };
    let key = |found: &Found| {
        (
            is_named(found.after.when),
            is_named(found.before.when),
            found.size(turn).unwrap_or_default().to_bits(),
        )
    };
    found.sort_by_cached_key(|found| Reverse(key(found)));
    found.truncate(MAX_CHANGES);
    found
}

/// This spares most answers a second analysis.
fn may_have_two_periods(step: &Step) -> bool {
    let has_periods = step
        .headings
        .iter()
        .any(|heading| matches!(heading.role, Role::Period(_)));
    let has_parts = step
        .filters
        .iter()
        .flatten()
        .any(|filter| matches!(filter, Filter::Part(_)));
    (has_periods && step.table.rows.len() > 1) || has_parts
}

fn value(turn: &Turn, figure: &PeriodFigure) -> Option<f64> {
    let cell = figure.cell;
    cell_number(&turn.steps[cell.step].table.rows[cell.row][cell.column])
        .filter(|_| figure.fills_cell)
}

impl Found {
    fn new(before: PeriodFigure, after: PeriodFigure) -> Self {
        let period = |when: When| CalendarPeriod {
            year: when.year,
            quarter: when.quarter,
            month: when.month,
        };
        let change = Change {
            cell: after.cell,
            before: period(before.when),
            after: period(after.when),
            group: after.group.clone(),
        };
        Self {
            change,
            before,
            after,
        }
    }

    /// As a share of the larger figure, if the result shows both.
    fn size(&self, turn: &Turn) -> Option<f64> {
        let (before, after) = (value(turn, &self.before)?, value(turn, &self.after)?);
        Some((after - before).abs() / before.abs().max(after.abs()).max(f64::MIN_POSITIVE))
    }

    /// Whether the figures that the result shows are these, as far as they were rounded.
    pub fn agrees_with(&self, turn: &Turn, computed: [f64; 2]) -> bool {
        [&self.before, &self.after]
            .into_iter()
            .zip(computed)
            .all(|(figure, computed)| {
                let decimals = turn.steps[figure.cell.step].headings[figure.cell.column].decimals;
                let rounding = decimals.map_or(0.0, |decimals| 10_f64.powi(-(decimals as i32)));
                value(turn, figure).is_none_or(|shown| {
                    (shown - computed).abs() <= rounding + TOLERANCE * shown.abs()
                })
            })
    }
}
