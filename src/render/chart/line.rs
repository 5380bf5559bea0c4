//! Lines over time.

use std::collections::HashMap;

use serde_json::json;

use super::plot::{Plot, Point};
use super::time_axis::time_channel;
use super::timeline::Timeline;
use super::vega_lite::{Chart, DEFAULT_HEIGHT, Labels};
use crate::domain::{Grain, Value};
use crate::language::when::When;

/// Points that are further apart than this many usual intervals have a period missing between them.
const GAP_INTERVALS: f64 = 1.5;
/// With more points than this, the marks are made smaller.
const MAX_LARGE_MARKS: usize = 80;
const MAX_LABELLED_POINTS: usize = 16;
/// In pixels, above and below the line.
const LABEL_ROOM: usize = 20;

// The size of a mark is its area, in square pixels.
const LARGE_MARK_SIZE: usize = 42;
const SMALL_MARK_SIZE: usize = 8;

pub fn line(plot: &Plot) -> Option<Chart> {
    let timeline = plot.shape.timeline.as_ref()?;
    Some(lines(plot, plot.points(), timeline, plot.subject()))
}

/// Each year is a series, over the same months or quarters.
pub fn years(plot: &Plot) -> Option<Chart> {
    let whole = plot.shape.timeline.as_ref()?;
    let mut points = plot.points();
    let whens: Vec<_> = points.iter().map(|point| whole.whens[point.row]).collect();
    let without_year = whens
        .iter()
        .map(|when| when.map(|when| When { year: None, ..when }));
    let timeline = Timeline::of_periods(Vec::new(), without_year.collect())?;
    let t = plot.shape.t;
    for (index, point) in points.iter_mut().enumerate() {
        point.time = timeline.positions[index];
        point.name = timeline.whens[index]
            .and_then(|when| t.period(when))
            .unwrap_or_default();
        point.series = whens[index]
            .and_then(|when| when.year)
            .map(|year| year.to_string());
    }
    let by_year = t.with("computed-by", [("groups", t.grain(Grain::Year).into())]);
    Some(lines(
        plot,
        points,
        &timeline,
        t.list(&[plot.subject(), by_year]),
    ))
}

fn lines(plot: &Plot, mut points: Vec<Point>, timeline: &Timeline, subject: String) -> Chart {
    points.retain(|point| point.time.is_some());
    // The series keep the order in which they first appear.
    let mut ranks = HashMap::new();
    for point in &points {
        let next = ranks.len();
        ranks.entry(point.series.clone()).or_insert(next);
    }
    points.sort_by(|one, other| {
        let by_series = ranks[&one.series].cmp(&ranks[&other.series]);
        by_series.then(time(one).total_cmp(&time(other)))
    });

    let scale = plot.scale();
    let is_short = ranks.len() == 1 && points.len() <= MAX_LABELLED_POINTS;
    let interval = usual_interval(&points);
    let mut values = Vec::new();
    let mut previous: Option<&Point> = None;
    for point in &points {
        // A period that has no row must break the line, which a null value does.
        if let Some(previous) = previous
            && previous.series == point.series
            && time(point) - time(previous) > GAP_INTERVALS * interval
        {
            values.push(json!({"x": time(point) - interval, "y": null, "series": point.series}));
        }
        let x = Value::from(time(point));
        values.push(match is_short {
            true => plot.labelled_datum(point, x, &scale),
            false => plot.datum(point, x),
        });
        previous = Some(point);
    }

    if is_short {
        mark_dips(&mut values);
    }

    let size = if points.len() > MAX_LARGE_MARKS {
        SMALL_MARK_SIZE
    } else {
        LARGE_MARK_SIZE
    };
    let y = json!({"field": "y", "type": "quantitative", "title": null, "scale": {"zero": false, "padding": if is_short { LABEL_ROOM } else { 0 }}, "axis": scale.guide()});
    let mut chart = Chart {
        subject,
        height: DEFAULT_HEIGHT,
        values,
        mark: json!({"type": "line", "strokeWidth": 2, "point": {"filled": true, "size": size}}),
        encoding: json!({"x": time_channel(timeline, plot.shape.t), "y": y}),
        labels: None,
    };
    chart.labels = is_short.then(|| Labels::beside_points(&chart));
    chart
}

fn mark_dips(values: &mut [Value]) {
    let heights: Vec<_> = values.iter().map(|datum| datum["y"].as_f64()).collect();
    for (index, neighbours) in heights.array_windows().enumerate() {
        if let [Some(before), Some(own), Some(after)] = neighbours {
            values[index + 1]["isDip"] = (2.0 * own < before + after).into();
        }
    }
}

fn time(point: &Point) -> f64 {
    point.time.unwrap_or_default()
}

/// The median time between two neighbours of the same series.
fn usual_interval(points: &[Point]) -> f64 {
    let mut intervals = Vec::new();
    for [earlier, later] in points.array_windows() {
        if earlier.series == later.series {
            intervals.push(time(later) - time(earlier));
        }
    }
    intervals.sort_by(f64::total_cmp);
    let middle = intervals.len().saturating_sub(1) / 2;
    intervals.get(middle).copied().unwrap_or(1.0)
}
