//! A dot for each row: a measure against another, or against time.

use serde_json::json;

use super::plot::measures_title;
use super::shape::Shape;
use super::time_axis::time_channel;
use super::value_scale::ValueScale;
use super::vega_lite::{Chart, DEFAULT_HEIGHT, MAX_SERIES};
use crate::domain::Value;
use crate::language::column_names::uncapitalised;

/// With more dots than this, they are made smaller. The size of a dot is its area, in square pixels.
const MAX_LARGE_DOTS: usize = 80;
const LARGE_DOT_SIZE: usize = 55;
const SMALL_DOT_SIZE: usize = 20;

/// `None` if there is nothing to set the measure against.
pub fn chart(shape: &Shape, measure: usize) -> Option<Chart> {
    let other = shape
        .measures
        .iter()
        .copied()
        .find(|&other| other != measure);
    // The column that comes first goes across, as causes do.
    let (x, y) = match other {
        Some(other) => (Some(other.min(measure)), other.max(measure)),
        None => (None, measure),
    };
    let (mut y_channel, y_title) = channel(shape, "y", y);
    let (x_channel, x_title) = match x {
        Some(x) => channel(shape, "x", x),
        None => {
            let timeline = shape.timeline.as_ref()?;
            y_channel["title"] = Value::Null;
            let last = *timeline.columns.last()?;
            (
                time_channel(timeline, shape.t),
                shape.fields[last].name.clone(),
            )
        }
    };

    let naming = [
        &shape.labels[..shape.labels.len().min(1)],
        shape.time_columns(),
    ]
    .concat();
    let has_few_values = |label: &&usize| shape.distinct_count(&[**label]) <= MAX_SERIES;
    let colour = shape.labels.iter().find(has_few_values);
    let mut values = Vec::new();
    for row in 0..shape.row_count() {
        let mut tip = vec![shape.name(row, &naming)];
        let with_unit =
            |column: usize| shape.fields[column].text_with_unit(shape.cell(row, column));
        tip.extend(x.into_iter().chain([y]).map(with_unit));
        tip.retain(|part| !part.is_empty());
        let across = match x {
            Some(x) => shape.number(row, x),
            None => shape.timeline.as_ref()?.positions[row],
        };
        values.push(json!({
            "x": across,
            "y": shape.number(row, y),
            "series": colour.map(|&label| shape.name(row, &[label])),
            "tip": tip.join(" · "),
        }));
    }

    let size = if values.len() > MAX_LARGE_DOTS {
        SMALL_DOT_SIZE
    } else {
        LARGE_DOT_SIZE
    };
    let titles = [("y", y_title.into()), ("x", uncapitalised(&x_title).into())];
    Some(Chart {
        subject: shape.t.with("chart-against", titles),
        height: DEFAULT_HEIGHT,
        values,
        mark: json!({"type": "circle", "size": size}),
        encoding: json!({"x": x_channel, "y": y_channel}),
        labels: None,
    })
}

/// The encoding of a measure, and its title.
fn channel(shape: &Shape, field: &str, measure: usize) -> (Value, String) {
    let title = measures_title(shape, &[measure]);
    let axis = ValueScale::of(shape, &[measure]).guide();
    let channel = json!({"field": field, "type": "quantitative", "title": title, "scale": {"zero": false}, "axis": axis});
    (channel, title)
}
