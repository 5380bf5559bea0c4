//! Charts of a measure over time, as lines or as separate dots.

use serde_json::json;

use super::plot::{Plot, Point};
use super::shape::Time;
use super::vega_lite::{Chart, DEFAULT_HEIGHT};
use crate::domain::{Language, Value};

/// Points that are further apart than this many usual intervals have a period missing between them.
const GAP_INTERVALS: f64 = 1.5;
/// With more points than this, the marks are made smaller.
const MAX_LARGE_MARKS: usize = 80;

// The size of a mark is its area, in square pixels.
const LARGE_MARK_SIZE: usize = 42;
const SMALL_LINE_MARK_SIZE: usize = 8;
const SMALL_DOT_SIZE: usize = 20;

struct TimedPoint<'a> {
    time: f64,
    point: Point<'a>,
}

pub fn line(plot: &Plot) -> Chart {
    let axis = plot.shape.time_columns();
    let points = sorted_points(plot, &axis);
    let interval = usual_interval(&points);

    let mut values = Vec::new();
    let mut previous: Option<&TimedPoint> = None;
    for current in &points {
        let series = &current.point.series;
        // A period that has no row must break the line, which a null value does.
        if let Some(previous) = previous
            && previous.point.series == *series
            && current.time - previous.time > GAP_INTERVALS * interval
        {
            values.push(json!({"x": current.time - interval, "y": null, "series": series}));
        }
        values.push(plot.datum(&current.point, current.time.into(), &axis));
        previous = Some(current);
    }

    let size = mark_size(&points, SMALL_LINE_MARK_SIZE);
    let mark = json!({"type": "line", "strokeWidth": 2, "point": {"filled": true, "size": size}});
    chart(plot, mark, values)
}

pub fn dots(plot: &Plot) -> Chart {
    let axis = plot.shape.time_columns();
    let points = sorted_points(plot, &axis);
    let values = points
        .iter()
        .map(|timed| plot.datum(&timed.point, timed.time.into(), &axis));
    let mark = json!({"type": "circle", "size": mark_size(&points, SMALL_DOT_SIZE)});
    chart(plot, mark, values.collect())
}

/// The points that have a time, by series and then by time.
fn sorted_points<'a>(plot: &Plot<'a>, axis: &[usize]) -> Vec<TimedPoint<'a>> {
    let mut points = Vec::new();
    for point in plot.points(axis) {
        if let Some(time) = plot.time_of(point.row) {
            points.push(TimedPoint { time, point });
        }
    }
    points.sort_by(|one, other| {
        let by_series = one.point.series.cmp(&other.point.series);
        by_series.then(one.time.total_cmp(&other.time))
    });
    points
}

/// The median time between two neighbours of the same series.
fn usual_interval(points: &[TimedPoint]) -> f64 {
    let mut intervals = Vec::new();
    for [earlier, later] in points.array_windows() {
        if earlier.point.series == later.point.series {
            intervals.push(later.time - earlier.time);
        }
    }
    intervals.sort_by(f64::total_cmp);
    let middle = intervals.len().saturating_sub(1) / 2;
    intervals.get(middle).copied().unwrap_or(1.0)
}

fn mark_size(points: &[TimedPoint], small_size: usize) -> usize {
    if points.len() > MAX_LARGE_MARKS {
        small_size
    } else {
        LARGE_MARK_SIZE
    }
}

fn chart(plot: &Plot, mark: Value, values: Vec<Value>) -> Chart {
    let x = match plot.shape.time {
        Some(Time::Period(_)) => period_encoding(plot),
        _ => date_encoding(plot.t.language()),
    };
    let y = json!({
        "field": "y",
        "type": "quantitative",
        "title": null,
        "scale": {"zero": false},
        "axis": {"tickCount": 6},
    });
    Chart {
        title: plot.title(&plot.shape.time_columns()),
        height: DEFAULT_HEIGHT,
        values,
        mark,
        encoding: json!({"x": x, "y": y}),
    }
}

fn period_encoding(plot: &Plot) -> Value {
    let mut axis = json!({
        "grid": false,
        "format": "d",
        "tickMinStep": 1,
        "tickCount": 12,
        "labelOverlap": true,
    });
    if plot.month_column.is_some() {
        axis["labelExpr"] = "monthAbbrevFormat(datum.value - 1)".into();
    }
    json!({
        "field": "x",
        "type": "quantitative",
        "title": null,
        "scale": {"zero": false, "nice": false, "padding": 12},
        "axis": axis,
    })
}

fn date_encoding(language: Language) -> Value {
    let day = match language {
        Language::French => "%-d %b",
        Language::English => "%b %-d",
    };
    let formats = json!({
        "year": "%Y",
        "quarter": "%b %Y",
        "month": "%b %Y",
        "week": day,
        "date": day,
        "hours": "%H:%M",
        "minutes": "%H:%M",
    });
    json!({
        "field": "x",
        "type": "temporal",
        "title": null,
        // The browser's time zone must not move a date to another day.
        "scale": {"type": "utc"},
        "axis": {"grid": false, "tickCount": 7, "format": formats},
    })
}
