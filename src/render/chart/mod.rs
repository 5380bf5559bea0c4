//! Chooses the charts that suit a result, and builds their Vega-Lite specifications, rows included.
//!
//! The model writes no part of a specification. Fields have fixed names, and a result's own names
//! and values appear only as data or as titles, never in an expression.

mod bar;
mod choice;
mod columns;
mod plot;
mod scatter;
mod shape;
#[cfg(test)]
mod tests;
mod time_series;
mod vega_lite;

use self::plot::Plot;
use self::shape::Shape;
use super::Translator;
use crate::domain::{ChartKind, Step, Value};

/// The charts that a step's result can be shown as.
pub struct Charts<'a> {
    shape: Shape<'a>,
    kinds: Vec<ChartKind>,
}

impl<'a> Charts<'a> {
    pub fn of(step: &'a Step) -> Self {
        let shape = Shape::of(step);
        let kinds = choice::suitable_kinds(&shape);
        Self { shape, kinds }
    }

    /// The kinds that suit the result, the best first.
    pub fn kinds(&self) -> &[ChartKind] {
        &self.kinds
    }

    /// The kind to show first. `None` if no chart suits, or if the model asked for none.
    pub fn default_kind(&self) -> Option<ChartKind> {
        if self.shape.step.chart_hint == Some(ChartKind::None) {
            return None;
        }
        self.kinds.first().copied()
    }

    /// `None` if that kind does not suit the result.
    pub fn specification(&self, kind: ChartKind, t: Translator) -> Option<Value> {
        if !self.kinds.contains(&kind) {
            return None;
        }
        let plot = Plot::new(&self.shape, t);
        let chart = match kind {
            ChartKind::Line => time_series::line(&plot),
            ChartKind::Bar => bar::chart(&plot, &self.shape.bar_axis()?),
            ChartKind::Scatter => match self.shape.measures[..] {
                [x, y, ..] => scatter::chart(&plot, x, y),
                _ => time_series::dots(&plot),
            },
            ChartKind::None => return None,
        };
        Some(chart.into_specification(t.language()))
    }
}
