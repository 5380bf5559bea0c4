//! Decides which kinds of chart suit a result, and which comes first.

use super::layout::{Layout, Layouts};
use super::shape::Shape;
use super::vega_lite::MAX_SERIES;
use crate::domain::{ChartKind, Quantity};

const MIN_ROWS: usize = 2;
/// Places on the axis, and bars in all.
const MAX_BAR_PLACES: usize = 60;
const MAX_BARS: usize = 120;
const MAX_WATERFALL_STEPS: usize = 24;
const MAX_HEATMAP_SERIES: usize = 60;
const MAX_HEATMAP_PLACES: usize = 400;

/// The kinds that suit these measures, the best first.
pub fn suitable_kinds(shape: &Shape, layouts: &Layouts, measures: &[usize]) -> Vec<ChartKind> {
    if shape.row_count() < MIN_ROWS || measures.is_empty() {
        return Vec::new();
    }
    let fit = Fit {
        shape,
        layouts,
        measures,
    };
    let all = [
        (ChartKind::Line, fit.suits_line()),
        (ChartKind::Years, fit.suits_years()),
        (ChartKind::Bar, fit.suits_bars()),
        (ChartKind::StackedBar, fit.suits_stack()),
        (ChartKind::Waterfall, fit.suits_waterfall()),
        (ChartKind::Heatmap, fit.suits_heatmap()),
        (
            ChartKind::Scatter,
            shape.measures.len() > 1 || shape.timeline.is_some(),
        ),
    ];
    let mut kinds: Vec<_> = all
        .into_iter()
        .filter_map(|(kind, suits)| suits.then_some(kind))
        .collect();
    if let Some(preferred) = fit.preferences().find(|kind| kinds.contains(kind)) {
        kinds.retain(|&kind| kind != preferred);
        kinds.insert(0, preferred);
    }
    kinds
}

struct Fit<'a> {
    shape: &'a Shape<'a>,
    layouts: &'a Layouts,
    measures: &'a [usize],
}

impl Fit<'_> {
    /// The kinds that there is a reason to put first, the strongest reason first.
    fn preferences(&self) -> impl Iterator<Item = ChartKind> {
        let layouts = self.layouts;
        let heading = &self.shape.fields[self.measures[0]].heading;
        let is_share = matches!(heading.quantity, Quantity::Percent | Quantity::Fraction);
        let is_line = self.suits_line() && !layouts.is_ranking && !layouts.has_few_periods;
        let reasons = [
            (ChartKind::Waterfall, heading.is_change),
            (ChartKind::Years, self.compares_years()),
            (ChartKind::StackedBar, is_share),
            (ChartKind::Line, is_line),
            (ChartKind::Bar, true),
        ];
        let own = reasons
            .into_iter()
            .filter_map(|(kind, applies)| applies.then_some(kind));
        self.shape.step.chart_hint.into_iter().chain(own)
    }

    fn series_count(&self, layout: &Layout) -> usize {
        match layout.series.is_empty() {
            true => self.measures.len(),
            false => self.shape.distinct_count(&layout.series),
        }
    }

    fn suits_line(&self) -> bool {
        let layout = self.layouts.over_time.as_ref();
        layout.is_some_and(|layout| self.series_count(layout) <= MAX_SERIES)
    }

    fn suits_years(&self) -> bool {
        let (Some(timeline), Some(layout)) = (&self.shape.timeline, &self.layouts.over_time) else {
            return false;
        };
        let mut parts: Vec<_> = timeline
            .whens
            .iter()
            .flatten()
            .map(|when| (when.quarter, when.month))
            .collect();
        let count = parts.len();
        parts.sort_unstable();
        parts.dedup();
        let years_overlap = parts.len() < count;
        self.series_count(layout) == 1
            && (2..=MAX_SERIES).contains(&timeline.years().len())
            && years_overlap
    }

    /// Whether the query sets years against each other, and does not run through them.
    fn compares_years(&self) -> bool {
        let Some(timeline) = self
            .shape
            .timeline
            .as_ref()
            .filter(|_| !self.layouts.is_ranking)
        else {
            return false;
        };
        let years = timeline.years();
        let [first, .., last] = years[..] else {
            return false;
        };
        let span = usize::from(last.abs_diff(first)) + 1;
        2 * span >= 3 * years.len() || (years.len() == 2 && timeline.columns.len() == 2)
    }

    fn suits_bars(&self) -> bool {
        self.layouts.of_bars().is_some_and(|layout| {
            let series = self.series_count(layout);
            let places = self.shape.distinct_count(&layout.axis);
            let rows = self.shape.row_count();
            let bars = if layout.series.is_empty() {
                rows * series
            } else {
                rows
            };
            // Bars that mostly have the same name could not be told apart.
            let names_bars = !layout.series.is_empty() || 2 * places > rows;
            names_bars && series <= MAX_SERIES && places <= MAX_BAR_PLACES && bars <= MAX_BARS
        })
    }

    /// Measures are not stacked, since one may be a part of another.
    fn suits_stack(&self) -> bool {
        let measure = self.measures[0];
        let is_positive = || {
            self.shape
                .numbers(measure)
                .flatten()
                .all(|number| number >= 0.0)
        };
        self.layouts.with_series().is_some_and(|layout| {
            self.series_count(layout) <= MAX_SERIES
                && self.shape.distinct_count(&layout.axis) <= MAX_BAR_PLACES
                && self.shape.fields[measure].heading.adds_up
                && is_positive()
        })
    }

    /// Its steps are changes that add up, or the changes of a total from one period to the next.
    fn suits_waterfall(&self) -> bool {
        let measure = self.measures[0];
        let heading = &self.shape.fields[measure].heading;
        let has_every_value = || self.shape.numbers(measure).all(|number| number.is_some());
        self.layouts.of_bars().is_some_and(|layout| {
            self.series_count(layout) == 1
                && self.shape.row_count() <= MAX_WATERFALL_STEPS
                && heading.adds_up
                && (heading.is_change || (layout.is_over_time && has_every_value()))
        })
    }

    fn suits_heatmap(&self) -> bool {
        self.layouts.with_series().is_some_and(|layout| {
            let max_places = if layout.is_over_time {
                MAX_HEATMAP_PLACES
            } else {
                MAX_HEATMAP_SERIES
            };
            self.series_count(layout) <= MAX_HEATMAP_SERIES
                && self.shape.distinct_count(&layout.axis) <= max_places
        })
    }
}
