//! Chooses the charts that suit a result, and builds their Vega-Lite specifications, rows included.
//!
//! The model writes no part of a specification. Fields have fixed names, and a result's own names
//! and values appear only as data or as titles, never in an expression. In this folder, a column or
//! a row is given by its index in the result.

mod bar;
mod choice;
mod grid;
mod heatmap;
mod layout;
mod line;
mod merge;
mod plot;
mod scatter;
mod shape;
#[cfg(test)]
mod tests;
mod time_axis;
mod timeline;
mod value_scale;
mod vega_lite;
mod waterfall;

pub use self::grid::{ChartGrid, GridSource};
use self::layout::Layouts;
pub use self::merge::merged;
use self::plot::Plot;
use self::shape::Shape;
pub use self::vega_lite::Annotations;
use super::Translator;
use super::field::Field;
use crate::domain::{ChartKind, Step, Value};

/// More measures than this are left to the table.
const MAX_OFFERED_MEASURES: usize = 12;

/// The charts that a step's result can be shown as.
pub struct Charts<'a> {
    shape: Shape<'a>,
    layouts: Layouts,
}

/// Something that a person can choose to see.
pub struct MeasureChoice {
    /// `None` stands for the measures that are drawn by default.
    pub column: Option<usize>,
    pub name: String,
    /// The best first.
    pub kinds: Vec<ChartKind>,
}

impl<'a> Charts<'a> {
    pub fn of(step: &'a Step, t: Translator) -> Self {
        let shape = Shape::of(step, t);
        let layouts = Layouts::of(&shape);
        Self { shape, layouts }
    }

    pub fn fields(&self) -> &[Field] {
        &self.shape.fields
    }

    /// The kinds that suit a measure, the best first. With `None`, it is the default measures.
    pub fn kinds(&self, measure: Option<usize>) -> Vec<ChartKind> {
        choice::suitable_kinds(&self.shape, &self.layouts, &self.measures(measure))
    }

    /// The kind to show first. `None` if no chart suits, or if the model asked for none.
    pub fn default_kind(&self) -> Option<ChartKind> {
        if self.shape.step.chart_hint == Some(ChartKind::None) {
            return None;
        }
        self.kinds(None).first().copied()
    }

    /// The default comes first. It is empty if the result has no chart.
    pub fn measure_choices(&self) -> Vec<MeasureChoice> {
        let default = self.measures(None);
        let others = self.shape.measures.iter().take(MAX_OFFERED_MEASURES);
        let others = others.filter(|&&column| default != [column]).copied();
        let choice = |column| {
            let fields = self.measures(column).into_iter();
            let names: Vec<_> = fields
                .map(|measure| self.shape.fields[measure].name.as_str())
                .collect();
            MeasureChoice {
                column,
                name: self.shape.t.list(&names),
                kinds: self.kinds(column),
            }
        };
        let choices = [None].into_iter().chain(others.map(Some)).map(choice);
        choices.filter(|choice| !choice.kinds.is_empty()).collect()
    }

    /// `None` if that kind does not suit that measure. With no annotations, the chart has one mark and no labels.
    pub fn specification(
        &self,
        kind: ChartKind,
        measure: Option<usize>,
        annotations: Option<Annotations>,
    ) -> Option<Value> {
        if !self.kinds(measure).contains(&kind) {
            return None;
        }
        let measures = self.measures(measure);
        let plot = |layout| Plot::new(&self.shape, layout, &measures);
        let over_time = self.layouts.over_time.as_ref();
        let chart = match kind {
            ChartKind::Line => line::line(&plot(over_time?))?,
            ChartKind::Years => line::years(&plot(over_time?))?,
            ChartKind::Bar => bar::grouped(&plot(self.layouts.of_bars()?)),
            ChartKind::StackedBar => bar::stacked(&plot(self.layouts.of_bars()?)),
            ChartKind::Heatmap => heatmap::chart(&plot(self.layouts.with_series()?)),
            ChartKind::Waterfall => waterfall::chart(&plot(self.layouts.of_bars()?)),
            ChartKind::Scatter => scatter::chart(&self.shape, measures[0])?,
            ChartKind::None => return None,
        };
        let is_default =
            measure.is_none() && (kind != ChartKind::Scatter || self.default_kind() == Some(kind));
        let heading = self.shape.heading(&chart.subject, &measures, is_default);
        Some(chart.into_specification(heading, annotations, self.shape.t.language()))
    }

    /// The columns to draw. There are none if the chosen column is no measure.
    fn measures(&self, chosen: Option<usize>) -> Vec<usize> {
        if let Some(column) = chosen {
            return self
                .shape
                .measures
                .iter()
                .copied()
                .filter(|&measure| measure == column)
                .collect();
        }
        let pinned = self.shape.step.chart_measure;
        let mut measures = match pinned.filter(|column| self.shape.measures.contains(column)) {
            Some(column) => vec![column],
            None => self.shape.default_measures(),
        };
        // When the colours stand for a label's values, they cannot stand for measures too.
        if self.layouts.with_series().is_some() && !self.layouts.is_ranking {
            measures.truncate(1);
        }
        measures
    }
}
