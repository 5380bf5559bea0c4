//! Shows how rises and falls add up.

use serde_json::json;

use super::bar::flat_height;
use super::plot::Plot;
use super::vega_lite::{Chart, DEFAULT_HEIGHT, Labels, PALETTE, names_channel};

/// A bar that runs from one level to another.
struct Bar {
    name: String,
    start: f64,
    end: f64,
    is_total: bool,
}

pub fn chart(plot: &Plot) -> Chart {
    let shape = plot.shape;
    let field = &shape.fields[plot.measures[0]];
    let bars = match field.heading.is_change {
        true => of_changes(plot),
        false => of_levels(plot),
    };
    let reach = bars.iter().map(|bar| bar.end.abs()).fold(0.0, f64::max);
    let scale = plot.scale().reaching(reach);
    let kinds = ["waterfall-rise", "waterfall-fall", "waterfall-total"].map(|id| shape.t.get(id));

    let mut values = Vec::new();
    for bar in &bars {
        let size = bar.end - bar.start;
        let (kind, sign) = match bar.is_total {
            true => (&kinds[2], ""),
            false if size < 0.0 => (&kinds[1], ""),
            false => (&kinds[0], "+"),
        };
        values.push(json!({
            "x": bar.name,
            "y": bar.start.max(bar.end),
            "base": bar.start.min(bar.end),
            "series": kind,
            "label": format!("{sign}{}", scale.label(size, field)),
            "tip": format!("{} · {sign}{}", bar.name, field.text_with_unit(&size.into())),
        }));
    }

    let is_vertical = plot.layout.is_over_time;
    let names = names_channel("x", is_vertical);
    let ends = json!({"field": "y", "type": "quantitative", "title": null, "axis": scale.guide()});
    let base = json!({"field": "base"});
    let mut encoding = match is_vertical {
        true => json!({"x": names, "y": ends, "y2": base}),
        false => json!({"y": names, "x": ends, "x2": base}),
    };
    let colours = json!({"domain": kinds, "range": [PALETTE[2], PALETTE[5], PALETTE[0]]});
    encoding["color"] =
        json!({"field": "series", "type": "nominal", "title": null, "scale": colours});
    let mut chart = Chart {
        subject: plot.subject(),
        height: if is_vertical {
            DEFAULT_HEIGHT
        } else {
            flat_height(bars.len(), false)
        },
        values,
        mark: json!({"type": "bar"}),
        encoding,
        labels: None,
    };
    chart.labels = Some(Labels::at_ends(&chart, is_vertical));
    chart
}

/// Each row is a change, and their sum comes last.
fn of_changes(plot: &Plot) -> Vec<Bar> {
    let mut bars = Vec::new();
    let mut level = 0.0;
    for point in plot.points() {
        // A row of totals, as ROLLUP gives, would be counted twice.
        let is_named = plot
            .layout
            .axis
            .iter()
            .all(|&column| !plot.shape.cell(point.row, column).is_null());
        if let Some(change) = point
            .value
            .filter(|change| is_named || !is_sum_of_others(plot, *change))
        {
            bars.push(step(point.name, level, level + change));
            level += change;
        }
    }
    let table = &plot.shape.step.table;
    let id = if table.truncated || table.limit_reached {
        "waterfall-sum-shown"
    } else {
        "waterfall-sum"
    };
    bars.push(total(plot.shape.t.get(id), level));
    bars
}

fn is_sum_of_others(plot: &Plot, change: f64) -> bool {
    let sum: f64 = plot.shape.numbers(plot.measures[0]).flatten().sum();
    (sum - 2.0 * change).abs() <= change.abs() * 1e-3
}

/// Each row is a level. The first and the last are totals, and each step between them is a change.
fn of_levels(plot: &Plot) -> Vec<Bar> {
    let mut bars: Vec<Bar> = Vec::new();
    for point in plot
        .points()
        .into_iter()
        .filter(|point| point.time.is_some())
    {
        let level = point.value.unwrap_or_default();
        bars.push(match bars.last() {
            Some(previous) => step(point.name, previous.end, level),
            None => total(point.name, level),
        });
    }
    let last = bars
        .last()
        .map(|bar| total(plot.shape.t.get("waterfall-end"), bar.end));
    bars.extend(last);
    bars
}

fn step(name: String, start: f64, end: f64) -> Bar {
    Bar {
        name,
        start,
        end,
        is_total: false,
    }
}

fn total(name: String, end: f64) -> Bar {
    Bar {
        name,
        start: 0.0,
        end,
        is_total: true,
    }
}
