//! Turns rows into the points and the title that most kinds of chart are made of.

use std::collections::HashMap;

use serde_json::json;

use super::layout::Layout;
use super::shape::Shape;
use super::value_scale::ValueScale;
use crate::domain::{Grain, Role, Value};
use crate::language::column_names::uncapitalised;
use crate::render::field::Style;

/// A result that is being drawn in one way.
pub struct Plot<'a> {
    pub shape: &'a Shape<'a>,
    pub layout: &'a Layout,
    pub measures: &'a [usize],
}

/// One mark of a chart: a row, and the measure of it that is drawn.
pub struct Point {
    pub row: usize,
    pub measure: usize,
    /// That of its place on the axis.
    pub name: String,
    pub time: Option<f64>,
    pub series: Option<String>,
    pub value: Option<f64>,
}

impl<'a> Plot<'a> {
    pub fn new(shape: &'a Shape<'a>, layout: &'a Layout, measures: &'a [usize]) -> Self {
        Self {
            shape,
            layout,
            measures,
        }
    }

    /// In the order of time if that is the axis, and else in that of the rows.
    pub fn points(&self) -> Vec<Point> {
        let shape = self.shape;
        let mut points = Vec::new();
        let mut times_seen = HashMap::new();
        for row in 0..shape.row_count() {
            let label =
                (!self.layout.series.is_empty()).then(|| shape.name(row, &self.layout.series));
            let mut name = shape.name(row, &self.layout.axis);
            // Two rows under one name would be drawn as one.
            let count = times_seen.entry((name.clone(), label.clone())).or_insert(0);
            *count += 1;
            if *count > 1 {
                name = format!("{name} ({count})");
            }
            for &measure in self.measures {
                let measure_name =
                    (self.measures.len() > 1).then(|| shape.fields[measure].name.clone());
                points.push(Point {
                    row,
                    measure,
                    name: name.clone(),
                    time: shape
                        .timeline
                        .as_ref()
                        .and_then(|timeline| timeline.positions[row]),
                    series: label.clone().or(measure_name),
                    value: shape.number(row, measure),
                });
            }
        }
        if self.layout.is_over_time {
            points.sort_by(|one, other| {
                one.time
                    .unwrap_or(f64::MAX)
                    .total_cmp(&other.time.unwrap_or(f64::MAX))
            });
        }
        points
    }

    pub fn scale(&self) -> ValueScale {
        ValueScale::of(self.shape, self.measures)
    }

    /// A point as a row of the chart's data. `tip` is the text of its tooltip.
    pub fn datum(&self, point: &Point, x: Value) -> Value {
        let shape = self.shape;
        let is_drawn =
            |label: &&usize| self.layout.axis.contains(label) || self.layout.series.contains(label);
        let other_label = shape.labels.iter().find(|label| !is_drawn(label));
        let mut tip = vec![point.name.clone()];
        tip.extend(point.series.clone());
        tip.extend(other_label.map(|&label| shape.name(point.row, &[label])));
        tip.push(shape.fields[point.measure].text_with_unit(shape.cell(point.row, point.measure)));
        json!({"x": x, "y": point.value, "series": point.series, "tip": tip.join(" · ")})
    }

    /// The same, with the text that is written beside its mark.
    pub fn labelled_datum(&self, point: &Point, x: Value, scale: &ValueScale) -> Value {
        let mut datum = self.datum(point, x);
        datum["label"] = point
            .value
            .map(|value| scale.label(value, &self.shape.fields[point.measure]))
            .into();
        datum
    }

    /// Such as "Rainfall (mm) by month".
    pub fn subject(&self) -> String {
        let shape = self.shape;
        let mut groups = Vec::new();
        for column in self.layout.axis.iter().chain(&self.layout.series) {
            let timeline = shape
                .timeline
                .as_ref()
                .filter(|timeline| timeline.columns.contains(column));
            let is_moment = shape.fields[*column].style == Style::Date && !self.is_daily(*column);
            let group = match timeline.and_then(|timeline| timeline.grain) {
                Some(grain) if !is_moment => shape.t.grain(grain),
                _ => uncapitalised(&shape.fields[*column].name),
            };
            let group = shape.t.with("computed-by", [("groups", group.into())]);
            if !groups.contains(&group) {
                groups.push(group);
            }
        }
        format!(
            "{} {}",
            measures_title(shape, self.measures),
            shape.t.list(&groups)
        )
    }

    fn is_daily(&self, column: usize) -> bool {
        self.layout.is_over_time
            && self.shape.fields[column].heading.role == Role::Period(Grain::Day)
            && !self.shape.step.table.columns[column].is_timestamp()
    }
}

/// What the measures are, and their unit unless the axis shows it.
pub fn measures_title(shape: &Shape, measures: &[usize]) -> String {
    let fields: Vec<_> = measures
        .iter()
        .map(|&measure| &shape.fields[measure])
        .collect();
    let first = fields[0];
    let name = match &first.subject {
        // The legend tells them apart.
        Some(subject)
            if fields.len() > 1 && fields.iter().all(|field| field.subject == first.subject) =>
        {
            subject.clone()
        }
        _ => {
            let others = fields[1..].iter().map(|field| uncapitalised(&field.name));
            let names: Vec<_> = [first.name.clone()].into_iter().chain(others).collect();
            shape.t.list(&names)
        }
    };
    let unit = match first.style {
        Style::Duration => Some("h"),
        _ => first
            .unit_beside_name()
            .filter(|_| !ValueScale::shows_unit(first)),
    };
    match unit {
        Some(unit) => format!("{name} ({unit})"),
        None => name,
    }
}
