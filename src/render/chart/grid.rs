//! A chart as a spreadsheet draws one: names along an axis, and a column of values for each series.

use super::Charts;
use super::plot::Plot;
use crate::domain::ChartKind;

pub struct ChartGrid {
    pub kind: ChartKind,
    pub title: String,
    pub is_over_time: bool,
    /// The column whose format its values have.
    pub measure: usize,
    pub source: GridSource,
}

pub enum GridSource {
    /// The result is laid out that way already.
    Columns { axis: usize, measures: Vec<usize> },
    /// Each series has a value, or none, for each name.
    Pivot {
        names: Vec<String>,
        series: Vec<(String, Vec<Option<f64>>)>,
    },
}

impl Charts<'_> {
    /// `None` if no chart suits the result. One that is shown as a table still gets its best chart.
    pub fn grid(&self) -> Option<ChartGrid> {
        let kind = *self.kinds(None).first()?;
        let measures = self.measures(None);
        let layout = match kind {
            ChartKind::Line | ChartKind::Years => self.layouts.over_time.as_ref(),
            _ => self
                .layouts
                .of_bars()
                .filter(|_| kind != ChartKind::Scatter),
        };
        let Some(layout) = layout else {
            let axis = *self
                .shape
                .measures
                .iter()
                .find(|column| **column != measures[0])?;
            let title = self.shape.fields[measures[0]].title();
            let source = GridSource::Columns {
                axis,
                measures: vec![measures[0]],
            };
            return Some(ChartGrid {
                kind: ChartKind::Scatter,
                title,
                is_over_time: false,
                measure: measures[0],
                source,
            });
        };
        let plot = Plot::new(&self.shape, layout, &measures);
        let is_in_row_order = plot.points().iter().map(|point| point.row).is_sorted();
        let source = match layout.axis[..] {
            [axis] if layout.series.is_empty() && is_in_row_order => GridSource::Columns {
                axis,
                measures: measures.clone(),
            },
            _ => pivot(&plot),
        };
        let title = self.shape.heading(&plot.subject(), &measures, true).title;
        Some(ChartGrid {
            kind,
            title,
            is_over_time: layout.is_over_time,
            measure: measures[0],
            source,
        })
    }
}

fn pivot(plot: &Plot) -> GridSource {
    let mut names = Vec::new();
    let mut series: Vec<(String, Vec<Option<f64>>)> = Vec::new();
    for point in plot.points() {
        let place = names
            .iter()
            .rposition(|name| *name == point.name)
            .unwrap_or_else(|| {
                names.push(point.name);
                names.len() - 1
            });
        let own = point
            .series
            .unwrap_or_else(|| plot.shape.fields[point.measure].title());
        let index = series
            .iter()
            .position(|(name, _)| *name == own)
            .unwrap_or_else(|| {
                series.push((own, Vec::new()));
                series.len() - 1
            });
        let values = &mut series[index].1;
        values.resize(values.len().max(place + 1), None);
        values[place] = point.value;
    }
    GridSource::Pivot { names, series }
}
