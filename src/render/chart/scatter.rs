//! A chart of one measure against another.

use serde_json::json;

use super::plot::{Plot, Point};
use super::vega_lite::{Chart, DEFAULT_HEIGHT};
use crate::domain::Value;
use crate::domain::cell_number;

/// `x` and `y` are the columns of the two measures.
pub fn chart(plot: &Plot, x: usize, y: usize) -> Chart {
    let colour_label = plot.shape.colourable_labels().next();
    let tooltip_columns = match plot.shape.labels.first() {
        Some(&label) => vec![label, x],
        None => vec![x],
    };
    let mut values = Vec::new();
    for row in &plot.shape.step.table.rows {
        let point = Point {
            row,
            measure: y,
            series: colour_label.map(|label| plot.cell_label(row, label)),
        };
        values.push(plot.datum(&point, cell_number(&row[x]).into(), &tooltip_columns));
    }

    let x_title = plot.column_title(x);
    let y_title = plot.column_title(y);
    let encoding = json!({"x": channel("x", &x_title), "y": channel("y", &y_title)});
    let titles = [("y", y_title.into()), ("x", x_title.into())];
    Chart {
        title: plot.t.with("chart-against", titles),
        height: DEFAULT_HEIGHT,
        values,
        mark: json!({"type": "circle", "size": 55}),
        encoding,
    }
}

fn channel(field: &str, title: &str) -> Value {
    json!({"field": field, "type": "quantitative", "title": title, "scale": {"zero": false}})
}
