//! Bar charts. Periods stand side by side, and a ranking lies flat so that its names have room.

use std::cmp::Ordering;

use serde_json::json;

use super::plot::{Plot, Point};
use super::vega_lite::{Chart, DEFAULT_HEIGHT};

/// With more horizontal bars than this, they are made thinner.
const MAX_THICK_BARS: usize = 20;
const THICK_BAR_PIXELS: usize = 30;
const THIN_BAR_PIXELS: usize = 18;

/// `axis` is the columns that name each bar.
pub fn chart(plot: &Plot, axis: &[usize]) -> Chart {
    let mut points = plot.points(axis);
    let is_vertical = compares_periods(plot, axis, &points);
    if is_vertical {
        points.sort_by(|one, other| {
            let order = plot.time_of(one.row).partial_cmp(&plot.time_of(other.row));
            order.unwrap_or(Ordering::Equal)
        });
    }
    let mut values = Vec::new();
    for point in &points {
        let name = plot.axis_label(point.row, axis);
        values.push(plot.datum(point, name.into(), axis));
    }

    let names = json!({
        "field": "x",
        "type": "nominal",
        "sort": null,
        "title": null,
        "scale": {"paddingInner": 0.25},
        "axis": {"labelAngle": 0, "labelOverlap": is_vertical},
    });
    let lengths = json!({
        "field": "y",
        "type": "quantitative",
        "title": null,
        "axis": {"tickCount": 6},
    });
    let mut encoding = if is_vertical {
        json!({"x": names, "y": lengths})
    } else {
        json!({"y": names, "x": lengths})
    };
    if has_series(&points) {
        // The bars of one name go next to each other instead of being stacked.
        let offset = if is_vertical { "xOffset" } else { "yOffset" };
        encoding[offset] = json!({"field": "series", "sort": null});
    }

    let height = if is_vertical {
        DEFAULT_HEIGHT
    } else {
        horizontal_height(&points)
    };
    Chart {
        title: plot.title(axis),
        height,
        values,
        mark: json!({"type": "bar", "cornerRadiusEnd": 3}),
        encoding,
    }
}

/// Whether the bars are periods that come in order, or periods with a series for each label.
fn compares_periods(plot: &Plot, axis: &[usize], points: &[Point]) -> bool {
    if axis != plot.shape.time_columns() {
        return false;
    }
    let times = points.iter().filter_map(|point| plot.time_of(point.row));
    times.is_sorted() || plot.shape.series_label(axis).is_some()
}

fn has_series(points: &[Point]) -> bool {
    points.iter().any(|point| point.series.is_some())
}

fn horizontal_height(points: &[Point]) -> usize {
    if has_series(points) || points.len() > MAX_THICK_BARS {
        points.len() * THIN_BAR_PIXELS
    } else {
        points.len() * THICK_BAR_PIXELS
    }
}
