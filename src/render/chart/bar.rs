//! Bar charts. Periods stand side by side, and names lie flat so that they have room.

use std::collections::HashMap;

use serde_json::json;

use super::plot::{Plot, Point};
use super::vega_lite::{Chart, DEFAULT_HEIGHT, Labels, names_channel};
use crate::domain::Value;

/// With more horizontal bars than this, they are made thinner.
const MAX_THICK_BARS: usize = 20;
const THICK_BAR_PIXELS: usize = 30;
const THIN_BAR_PIXELS: usize = 18;
const MAX_LABELLED_COLUMNS: usize = 16;

/// The bars of one name go next to each other.
pub fn grouped(plot: &Plot) -> Chart {
    let points = plot.points();
    let scale = plot.scale();
    let mut chart = bars(plot, &points, scale.guide(), points.len());
    chart.values = points
        .iter()
        .map(|point| plot.labelled_datum(point, point.name.as_str().into(), &scale))
        .collect();
    let is_vertical = plot.layout.is_over_time;
    if points.iter().any(|point| point.series.is_some()) {
        let offset = if is_vertical { "xOffset" } else { "yOffset" };
        chart.encoding[offset] = json!({"field": "series", "sort": null});
    }
    if !is_vertical || points.len() <= MAX_LABELLED_COLUMNS {
        chart.labels = Some(Labels::at_ends(&chart, is_vertical));
    }
    chart
}

pub fn stacked(plot: &Plot) -> Chart {
    let points = plot.points();
    let mut totals = HashMap::new();
    let mut series = Vec::new();
    let mut values = Vec::new();
    for point in &points {
        *totals.entry(&point.name).or_insert(0.0) += point.value.unwrap_or_default();
        if !series.contains(&&point.series) {
            series.push(&point.series);
        }
        let mut datum = plot.datum(point, point.name.as_str().into());
        // The parts are piled in the order of the legend.
        datum["level"] = series
            .iter()
            .position(|known| **known == point.series)
            .into();
        values.push(datum);
    }
    let scale = plot
        .scale()
        .reaching(totals.values().copied().fold(0.0, f64::max));
    let mut chart = bars(plot, &points, scale.guide(), totals.len());
    chart.values = values;
    chart.mark = json!({"type": "bar"});
    chart.encoding["order"] = json!({"field": "level", "type": "quantitative"});
    chart
}

/// The chart with no data. `count` is how many bars stand side by side.
fn bars(plot: &Plot, points: &[Point], axis: Value, count: usize) -> Chart {
    let is_vertical = plot.layout.is_over_time;
    let names = names_channel("x", is_vertical);
    let lengths = json!({"field": "y", "type": "quantitative", "title": null, "axis": axis});
    let has_series = count == points.len() && points.iter().any(|point| point.series.is_some());
    let (encoding, height) = if is_vertical {
        (json!({"x": names, "y": lengths}), DEFAULT_HEIGHT)
    } else {
        (
            json!({"y": names, "x": lengths}),
            flat_height(count, has_series),
        )
    };
    Chart {
        subject: plot.subject(),
        height,
        values: Vec::new(),
        mark: json!({"type": "bar", "cornerRadiusEnd": 3}),
        encoding,
        labels: None,
    }
}

pub fn flat_height(count: usize, has_series: bool) -> usize {
    if has_series {
        count * (THIN_BAR_PIXELS + 2)
    } else if count > MAX_THICK_BARS {
        count * THIN_BAR_PIXELS
    } else {
        count * THICK_BAR_PIXELS
    }
}
