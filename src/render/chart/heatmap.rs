//! A grid of colours, for more series than lines or bars can tell apart.

use std::collections::HashSet;

use serde_json::json;

use super::plot::Plot;
use super::vega_lite::{Chart, Labels, names_channel};
use crate::domain::Grain;
use crate::render::field::Style;

const ROW_PIXELS: usize = 22;
/// With more columns than this, a cell has no room for its value.
const MAX_LABELLED_COLUMNS: usize = 12;

pub fn chart(plot: &Plot) -> Chart {
    let mut points = plot.points();
    points.retain(|point| point.value.is_some());
    let scale = plot.scale();
    let numbers = points.iter().filter_map(|point| point.value);
    let lowest = numbers.clone().fold(f64::MAX, f64::min);
    let highest = numbers.fold(f64::MIN, f64::max);
    let has_both_signs = lowest < 0.0 && highest > 0.0;

    let mut values = Vec::new();
    for point in &points {
        let mut datum = plot.labelled_datum(point, point.name.as_str().into(), &scale);
        let depth = point.value.map(|value| match has_both_signs {
            true => value / if value < 0.0 { lowest } else { highest },
            false => (value - lowest) / (highest - lowest),
        });
        datum["isDark"] = depth.is_some_and(|depth| depth > 0.6).into();
        values.push(datum);
    }

    // Time runs across. Otherwise the longer list goes down, where names have room.
    let (across, down) = if plot.layout.is_over_time {
        ("x", "series")
    } else {
        ("series", "x")
    };
    let count = |field: &str| {
        values
            .iter()
            .map(|datum| datum[field].as_str())
            .collect::<HashSet<_>>()
            .len()
    };
    let (columns, rows) = (count(across), count(down));
    let mut x = names_channel(across, true);
    let mut y = names_channel(down, false);
    x["scale"] = json!({"paddingInner": 0.05});
    y["scale"] = json!({"paddingInner": 0.08});
    if !plot.layout.is_over_time {
        x["axis"] = json!({"labelAngle": -40});
    } else if let Some(years) = every_year(plot) {
        x["scale"]["domain"] = years.into();
    }
    let colours = match has_both_signs {
        true => json!({"scheme": "blueorange", "domainMid": 0}),
        false => json!({"scheme": "blues"}),
    };
    let mut legend = scale.guide();
    legend["gradientLength"] = 220.into();
    let colour = json!({"field": "y", "type": "quantitative", "title": null, "scale": colours, "legend": legend});

    let mut chart = Chart {
        subject: plot.subject(),
        height: rows * ROW_PIXELS,
        values,
        mark: json!({"type": "rect"}),
        encoding: json!({"x": x, "y": y, "color": colour}),
        labels: None,
    };
    let ink = json!({"color": {"expr": "datum.isDark ? '#fff' : '#111'"}});
    chart.labels = (columns <= MAX_LABELLED_COLUMNS).then(|| Labels::new(&chart, ink, columns));
    chart
}

/// A year that has no rows keeps its column, so that the gap shows.
fn every_year(plot: &Plot) -> Option<Vec<String>> {
    let timeline = plot.shape.timeline.as_ref()?;
    let is_named_by_number =
        plot.shape.fields[timeline.columns[0]].style == Style::Period(Grain::Year);
    let years: Vec<_> = timeline
        .whens
        .iter()
        .map(|when| when.as_ref()?.year)
        .collect::<Option<_>>()?;
    let (first, last) = (*years.iter().min()?, *years.iter().max()?);
    let is_yearly = timeline.grain == Some(Grain::Year) && is_named_by_number;
    is_yearly.then(|| (first..=last).map(|year| year.to_string()).collect())
}
