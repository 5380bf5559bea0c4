//! Turns rows into the points, labels and titles that every kind of chart is made of.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde_json::json;

use super::columns::{is_month, iso_date};
use super::shape::{Shape, Time};
use crate::domain::cell_number;
use crate::domain::text::clip;
use crate::domain::{Value, cell_text};
use crate::language::calendar;
use crate::render::Translator;

const MAX_LABEL_BYTES: usize = 80;

/// A result that is being drawn for one reader.
///
/// Where a method takes an `axis`, that is the list of columns that give each point its place.
pub struct Plot<'a> {
    pub shape: &'a Shape<'a>,
    pub t: Translator,
    /// The time column that holds months as numbers, which are shown by name.
    pub month_column: Option<usize>,
}

/// One mark of a chart: a row, and the measure of it that is drawn.
pub struct Point<'a> {
    pub row: &'a [Value],
    pub measure: usize,
    pub series: Option<String>,
}

impl<'a> Plot<'a> {
    pub fn new(shape: &'a Shape<'a>, t: Translator) -> Self {
        let mut time_columns = shape.time_columns().into_iter();
        Self {
            shape,
            t,
            month_column: time_columns.find(|&column| is_month(shape.step, column)),
        }
    }

    /// The points form a series for each value of a label, or else for each measure.
    pub fn points(&self, axis: &[usize]) -> Vec<Point<'a>> {
        let series_label = self.shape.series_label(axis);
        let measures = self.drawn_measures(axis);
        let mut points = Vec::new();
        for row in &self.shape.step.table.rows {
            for &measure in &measures {
                let series = match series_label {
                    Some(label) => Some(self.cell_label(row, label)),
                    None if measures.len() > 1 => Some(self.column_title(measure)),
                    None => None,
                };
                points.push(Point {
                    row,
                    measure,
                    series,
                });
            }
        }
        points
    }

    /// A point as a row of the chart's data. `tip` is the text of its tooltip.
    pub fn datum(&self, point: &Point, x: Value, axis: &[usize]) -> Value {
        let mut tip = vec![self.axis_label(point.row, axis)];
        if let Some(series) = &point.series {
            tip.push(series.clone());
        }
        tip.push(self.value_with_unit(point));
        json!({
            "x": x,
            "y": cell_number(&point.row[point.measure]),
            "series": point.series,
            "tip": tip.join(" · "),
        })
    }

    /// A title such as "Rainfall (mm) by month".
    pub fn title(&self, axis: &[usize]) -> String {
        let measures = self.drawn_measures(axis).into_iter();
        let titles: Vec<_> = measures.map(|measure| self.column_title(measure)).collect();
        let heading = match axis.last() {
            Some(&column) => self.t.heading(self.shape.step, column),
            None => String::new(),
        };
        let arguments = [
            ("what", titles.join(", ").into()),
            ("by", heading.replace('_', " ").to_lowercase().into()),
        ];
        self.t.with("chart-by", arguments)
    }

    pub fn column_title(&self, column: usize) -> String {
        self.t.title(self.shape.step, column)
    }

    /// A row's position on the time axis: milliseconds for a date, or else the period's number.
    pub fn time_of(&self, row: &[Value]) -> Option<f64> {
        let date = match self.shape.time? {
            Time::Period(column) => return cell_number(&row[column]),
            Time::Date(column) => iso_date(&row[column])?,
            Time::YearAndMonth { year, month } => {
                let year = cell_number(&row[year])? as i16;
                let month = cell_number(&row[month])? as i8;
                Date::new(year, month, 1).ok()?.into()
            }
        };
        let timestamp = TimeZone::UTC.to_timestamp(date).ok()?;
        Some(timestamp.as_millisecond() as f64)
    }

    /// The name of a row's place on the axis.
    pub fn axis_label(&self, row: &[Value], axis: &[usize]) -> String {
        let label = |column| self.cell_label(row, column);
        if let Some(Time::YearAndMonth { year, month }) = self.shape.time
            && axis == [year, month]
        {
            return format!("{} {}", label(month), label(year));
        }
        let labels: Vec<_> = axis.iter().copied().map(label).collect();
        labels.join(" · ")
    }

    pub fn cell_label(&self, row: &[Value], column: usize) -> String {
        clip(&self.cell_in_words(row, column), MAX_LABEL_BYTES).into()
    }

    fn cell_in_words(&self, row: &[Value], index: usize) -> String {
        let cell = &row[index];
        let column = &self.shape.step.table.columns[index];
        if self.month_column == Some(index)
            && let Some(month) = cell_number(cell)
            && let Some(name) = calendar::month_name(month as i8, self.t.language())
        {
            return name.into();
        }
        if column.is_date()
            && let Some(date) = calendar::in_words(&cell_text(cell), self.t.language())
        {
            return date;
        }
        self.t.cell(cell, column)
    }

    fn value_with_unit(&self, point: &Point) -> String {
        let value = self.cell_label(point.row, point.measure);
        let unit = self.shape.step.unit(point.measure).unwrap_or_default();
        format!("{value} {unit}").trim_end().into()
    }

    fn drawn_measures(&self, axis: &[usize]) -> Vec<usize> {
        let mut measures = self.shape.comparable_measures();
        // When the colours stand for a label's values, they cannot stand for measures too.
        if self.shape.series_label(axis).is_some() {
            measures.truncate(1);
        }
        measures
    }
}
