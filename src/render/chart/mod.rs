//! Builds a Vega-Lite specification with its rows bound. The model writes none of it.
//!
//! Fields have fixed names, and a result's own names and values appear only as data or as titles, never in an
//! expression.

mod shape;
#[cfg(test)]
mod tests;

use jiff::tz::TimeZone;
use serde_json::json;

use self::shape::{Shape, Time, iso_date, number};
use super::Translator;
use crate::domain::text::clip;
use crate::domain::{ChartKind, Language, Step, Value, cell_text};
use crate::language::calendar;

/// Okabe and Ito's colours, which people with any common colour blindness can tell apart; grey stands for their black.
const PALETTE: [&str; shape::MAX_SERIES] = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8c8c8c", "#f0e442",
];
const HEIGHT: usize = 260;
const LABEL_BYTES: usize = 80;

/// The charts that a step can be shown as, the best first.
pub fn kinds(step: &Step) -> Vec<ChartKind> {
    Shape::of(step).kinds()
}

/// The one to show first, unless the model asked for none.
pub fn default_kind(step: &Step) -> Option<ChartKind> {
    kinds(step)
        .first()
        .copied()
        .filter(|_| step.chart_hint != Some(ChartKind::None))
}

pub fn specification(step: &Step, kind: ChartKind, t: Translator) -> Option<Value> {
    let chart = Chart {
        step,
        shape: Shape::of(step),
        t,
    };
    let mut specification = match Some(kind).filter(|kind| chart.shape.kinds().contains(kind))? {
        ChartKind::Line => chart.over_time(true),
        ChartKind::Bar => chart.bars(&chart.shape.bar_axis()?),
        ChartKind::Scatter if chart.shape.measures.len() > 1 => chart.scatter(),
        _ => chart.over_time(false),
    };
    specification["$schema"] = "https://vega.github.io/schema/vega-lite/v6.json".into();
    specification["width"] = "container".into();
    specification["config"] = json!({
        "locale": locale(t.0),
        "range": {"category": PALETTE},
        "mark": {"color": PALETTE[0], "invalid": "break-paths-show-domains"},
        "view": {"stroke": null},
        "title": {"anchor": "start", "fontSize": 13, "fontWeight": 600, "offset": 12},
        "axis": {"domain": false, "ticks": false, "labelFontSize": 12, "labelPadding": 6, "labelSeparation": 6, "labelLimit": 140, "titleFontWeight": 500, "titlePadding": 10},
        "legend": {"orient": "bottom", "columns": 3, "labelFontSize": 12},
    });
    Some(specification)
}

struct Chart<'a> {
    step: &'a Step,
    shape: Shape<'a>,
    t: Translator,
}

/// One mark: a row, and the measure of it that is drawn.
struct Point<'a> {
    row: &'a [Value],
    measure: usize,
    series: Option<String>,
}

impl Chart<'_> {
    fn over_time(&self, is_joined: bool) -> Value {
        let axis = self.shape.time_columns();
        let mut points: Vec<_> = self
            .points(&axis)
            .into_iter()
            .filter_map(|point| Some((self.moment(point.row)?, point)))
            .collect();
        points.sort_by(|(one, first), (other, second)| {
            first.series.cmp(&second.series).then(one.total_cmp(other))
        });
        let strides = points
            .windows(2)
            .filter(|pair| pair[0].1.series == pair[1].1.series)
            .map(|pair| pair[1].0 - pair[0].0);
        let mut strides: Vec<_> = strides.collect();
        strides.sort_by(f64::total_cmp);
        let stride = strides
            .get(strides.len().saturating_sub(1) / 2)
            .copied()
            .unwrap_or(1.0);

        let mut values = Vec::new();
        for (index, (moment, point)) in points.iter().enumerate() {
            // A period that has no row must break the line, not be drawn across.
            let previous = index
                .checked_sub(1)
                .map(|index| &points[index])
                .filter(|(_, previous)| previous.series == point.series);
            if is_joined && previous.is_some_and(|(before, _)| moment - before > 1.5 * stride) {
                values.push(json!({"x": moment - stride, "y": null, "series": point.series}));
            }
            values.push(self.datum(point, (*moment).into(), &axis));
        }
        let y = json!({"field": "y", "type": "quantitative", "title": null, "scale": {"zero": false}, "axis": {"tickCount": 6}});
        let size = if points.len() > 80 { 8 } else { 42 };
        let mark = match is_joined {
            true => {
                json!({"type": "line", "strokeWidth": 2, "point": {"filled": true, "size": size}})
            }
            false => json!({"type": "circle", "size": size.max(20)}),
        };
        self.assemble(mark, json!({"x": self.time_axis(), "y": y}), values, &axis)
    }

    fn bars(&self, axis: &[usize]) -> Value {
        let mut points = self.points(axis);
        // Periods that come in order stand side by side; a ranking lies down, where its names have room.
        let moments: Vec<_> = points
            .iter()
            .filter_map(|point| self.moment(point.row))
            .collect();
        let is_upright = axis == self.shape.time_columns()
            && (moments.is_sorted() || self.shape.series(axis).is_some());
        if is_upright {
            points.sort_by(|one, other| {
                self.moment(one.row)
                    .partial_cmp(&self.moment(other.row))
                    .unwrap_or(std::cmp::Ordering::Equal)
            });
        }
        let values: Vec<_> = points
            .iter()
            .map(|point| self.datum(point, self.place(point.row, axis).into(), axis))
            .collect();
        let names = json!({"field": "x", "type": "nominal", "sort": null, "title": null, "scale": {"paddingInner": 0.25}, "axis": {"labelAngle": 0, "labelOverlap": is_upright}});
        let lengths =
            json!({"field": "y", "type": "quantitative", "title": null, "axis": {"tickCount": 6}});
        let (mut encoding, offset) = if is_upright {
            (json!({"x": names, "y": lengths}), "xOffset")
        } else {
            (json!({"y": names, "x": lengths}), "yOffset")
        };
        let has_series = points.iter().any(|point| point.series.is_some());
        if has_series {
            encoding[offset] = json!({"field": "series", "sort": null});
        }
        let height = if is_upright {
            HEIGHT
        } else {
            values.len()
                * if has_series || values.len() > 20 {
                    18
                } else {
                    30
                }
        };
        let mut chart = self.assemble(
            json!({"type": "bar", "cornerRadiusEnd": 3}),
            encoding,
            values,
            axis,
        );
        chart["height"] = height.into();
        chart
    }

    fn scatter(&self) -> Value {
        let (across, up) = (self.shape.measures[0], self.shape.measures[1]);
        let named: Vec<_> = self
            .shape
            .labels
            .iter()
            .take(1)
            .copied()
            .chain([across])
            .collect();
        let datum = |row: &Vec<Value>| {
            let series = self.shape.colour().map(|label| self.words(row, label));
            self.datum(
                &Point {
                    row,
                    measure: up,
                    series,
                },
                number(&row[across]).into(),
                &named,
            )
        };
        let axis = |field, column| json!({"field": field, "type": "quantitative", "title": self.t.title(self.step, column), "scale": {"zero": false}});
        let values = self.step.table.rows.iter().map(datum).collect();
        let mut chart = self.assemble(
            json!({"type": "circle", "size": 55}),
            json!({"x": axis("x", across), "y": axis("y", up)}),
            values,
            &named,
        );
        chart["title"] = self
            .t
            .with(
                "chart-against",
                [
                    ("y", self.t.title(self.step, up).into()),
                    ("x", self.t.title(self.step, across).into()),
                ],
            )
            .into();
        chart
    }

    /// A series for each value of a label, or else for each measure.
    fn points(&self, axis: &[usize]) -> Vec<Point<'_>> {
        let label = self.shape.series(axis);
        let measures = self.drawn_measures(axis);
        let point = |row, measure| {
            let by_measure = || (measures.len() > 1).then(|| self.t.title(self.step, measure));
            Point {
                row,
                measure,
                series: label
                    .map(|label| self.words(row, label))
                    .or_else(by_measure),
            }
        };
        self.step
            .table
            .rows
            .iter()
            .flat_map(|row| {
                measures
                    .iter()
                    .map(|&measure| point(row, measure))
                    .collect::<Vec<_>>()
            })
            .collect()
    }

    /// With a series for each label, there is room for one measure only.
    fn drawn_measures(&self, axis: &[usize]) -> Vec<usize> {
        if self.shape.series(axis).is_some() {
            vec![self.shape.measures[0]]
        } else {
            self.shape.comparable_measures()
        }
    }

    fn datum(&self, point: &Point, x: Value, axis: &[usize]) -> Value {
        let value = format!(
            "{} {}",
            self.words(point.row, point.measure),
            self.step.unit(point.measure).unwrap_or_default()
        );
        let tip = [
            Some(self.place(point.row, axis)),
            point.series.clone(),
            Some(value.trim_end().into()),
        ];
        json!({"x": x, "y": number(&point.row[point.measure]), "series": point.series, "tip": tip.into_iter().flatten().collect::<Vec<_>>().join(" · ")})
    }

    fn assemble(
        &self,
        mark: Value,
        mut encoding: Value,
        values: Vec<Value>,
        axis: &[usize],
    ) -> Value {
        encoding["tooltip"] = json!({"field": "tip", "type": "nominal"});
        encoding["description"] = json!({"field": "tip", "type": "nominal"});
        if values.iter().any(|datum| datum["series"].is_string()) {
            encoding["color"] =
                json!({"field": "series", "type": "nominal", "sort": null, "title": null});
        }
        let measures = self.drawn_measures(axis);
        let what: Vec<_> = measures
            .iter()
            .map(|&measure| self.t.title(self.step, measure))
            .collect();
        let by = axis
            .last()
            .map(|&column| {
                self.t
                    .heading(self.step, column)
                    .replace('_', " ")
                    .to_lowercase()
            })
            .unwrap_or_default();
        let title = self.t.with(
            "chart-by",
            [("what", what.join(", ").into()), ("by", by.into())],
        );
        json!({"title": title, "height": HEIGHT, "data": {"values": values}, "mark": mark, "encoding": encoding})
    }

    /// A row's place on the time axis: milliseconds for a date, and otherwise the number itself.
    fn moment(&self, row: &[Value]) -> Option<f64> {
        let date = match self.shape.time? {
            Time::Count(index) => return number(&row[index]),
            Time::Date(index) => iso_date(&row[index])?,
            Time::YearAndMonth(year, month) => {
                jiff::civil::Date::new(number(&row[year])? as i16, number(&row[month])? as i8, 1)
                    .ok()?
                    .into()
            }
        };
        Some(TimeZone::UTC.to_timestamp(date).ok()?.as_millisecond() as f64)
    }

    fn time_axis(&self) -> Value {
        let Some(Time::Count(index)) = self.shape.time else {
            let days = if self.t.0 == Language::French {
                "%-d %b"
            } else {
                "%b %-d"
            };
            let format = json!({"year": "%Y", "quarter": "%b %Y", "month": "%b %Y", "week": days, "date": days, "hours": "%H:%M", "minutes": "%H:%M"});
            // UTC, so that the browser's zone cannot move a day.
            return json!({"field": "x", "type": "temporal", "title": null, "scale": {"type": "utc"}, "axis": {"grid": false, "tickCount": 7, "format": format}});
        };
        let mut axis = json!({"grid": false, "format": "d", "tickMinStep": 1, "tickCount": 12, "labelOverlap": true});
        if self.shape.is_month(index) {
            axis["labelExpr"] = "monthAbbrevFormat(datum.value - 1)".into();
        }
        json!({"field": "x", "type": "quantitative", "title": null, "scale": {"zero": false, "nice": false, "padding": 12}, "axis": axis})
    }

    fn place(&self, row: &[Value], axis: &[usize]) -> String {
        let is_year_and_month = matches!(self.shape.time, Some(Time::YearAndMonth(..)))
            && axis == self.shape.time_columns();
        let mut words: Vec<_> = axis.iter().map(|&column| self.words(row, column)).collect();
        if is_year_and_month {
            words.reverse();
        }
        words.join(if is_year_and_month { " " } else { " · " })
    }

    fn words(&self, row: &[Value], column: usize) -> String {
        let (cell, described) = (&row[column], &self.step.table.columns[column]);
        let is_month = self.shape.time_columns().contains(&column) && self.shape.is_month(column);
        let month = number(cell)
            .filter(|_| is_month)
            .and_then(|month| calendar::month_name(month as i8, self.t.0));
        let date = || {
            described
                .is_date()
                .then(|| calendar::in_words(&cell_text(cell), self.t.0))
                .flatten()
        };
        clip(
            &month
                .map(String::from)
                .or_else(date)
                .unwrap_or_else(|| self.t.cell(cell, described)),
            LABEL_BYTES,
        )
        .into()
    }
}

/// Vega's own locale is English.
fn locale(language: Language) -> Value {
    if language == Language::English {
        return json!({});
    }
    let months: Vec<_> = (1..=12)
        .filter_map(|month| calendar::month_name(month, language))
        .collect();
    let short_months = [
        "janv.", "févr.", "mars", "avr.", "mai", "juin", "juil.", "août", "sept.", "oct.", "nov.",
        "déc.",
    ];
    json!({
        "number": {"decimal": ",", "thousands": "\u{202f}", "grouping": [3], "currency": ["", "\u{a0}€"]},
        "time": {
            "dateTime": "%A %e %B %Y à %X", "date": "%d/%m/%Y", "time": "%H:%M:%S", "periods": ["AM", "PM"],
            "days": ["dimanche", "lundi", "mardi", "mercredi", "jeudi", "vendredi", "samedi"],
            "shortDays": ["dim.", "lun.", "mar.", "mer.", "jeu.", "ven.", "sam."],
            "months": months, "shortMonths": short_months,
        },
    })
}
