//! Decides which columns go along the axis of a chart, and which tell its series apart.

use super::shape::Shape;
use crate::language::lexicon::WordList;
use crate::language::units::name_words;
use crate::render::field::Style;

/// Fewer periods than this are better compared side by side, as bars.
const MIN_PERIODS_FOR_LINE: usize = 3;
/// A bar is named by this many labels at most.
const MAX_LABELS_IN_NAME: usize = 3;

pub struct Layout {
    pub axis: Vec<usize>,
    /// Empty if each place on the axis has one row.
    pub series: Vec<usize>,
    pub is_over_time: bool,
}

pub struct Layouts {
    pub over_time: Option<Layout>,
    by_name: Option<Layout>,
    /// The rows are in the order of a measure and not of time, like the ten hottest days.
    pub is_ranking: bool,
    pub has_few_periods: bool,
}

impl Layouts {
    pub fn of(shape: &Shape) -> Self {
        let time = shape.time_columns();
        let is_sorted = shape
            .measures
            .first()
            .is_some_and(|&measure| shape.is_sorted_by(measure));
        let is_limited = shape.step.table.limit_reached;
        let over_time = over_time(shape);
        let is_ranking = is_sorted
            && match (&shape.timeline, &over_time) {
                (_, Some(layout)) if !layout.series.is_empty() => {
                    is_limited || !is_dense(shape, layout)
                }
                (Some(timeline), _) => {
                    !timeline.is_in_order() || (is_limited && !shape.labels.is_empty())
                }
                (None, _) => true,
            };
        Self {
            by_name: by_name(shape, is_ranking),
            // A few points scattered among many series are no lines.
            over_time: over_time.filter(|layout| !is_ranking || layout.series.is_empty()),
            is_ranking,
            has_few_periods: shape.distinct_count(time) < MIN_PERIODS_FOR_LINE,
        }
    }

    pub fn of_bars(&self) -> Option<&Layout> {
        match &self.over_time {
            Some(layout)
                if !self.is_ranking && (!self.has_few_periods || layout.series.is_empty()) =>
            {
                Some(layout)
            }
            over_time => self.by_name.as_ref().or(over_time.as_ref()),
        }
    }

    pub fn with_series(&self) -> Option<&Layout> {
        self.of_bars().filter(|layout| !layout.series.is_empty())
    }
}

fn over_time(shape: &Shape) -> Option<Layout> {
    let axis = shape.time_columns().to_vec();
    if axis.is_empty() {
        return None;
    }
    let single_labels = names_first(shape).into_iter().map(|label| vec![label]);
    let mut candidates = [Vec::new()]
        .into_iter()
        .chain(single_labels)
        .chain([shape.labels.clone()]);
    let series = candidates.find(|series| shape.is_unique(&[&axis[..], series].concat()))?;
    // With a series for each row, the period only belongs to the row's name.
    if !series.is_empty() && shape.is_unique(&series) {
        return None;
    }
    Some(Layout {
        axis,
        series,
        is_over_time: true,
    })
}

fn by_name(shape: &Shape, is_ranking: bool) -> Option<Layout> {
    let time = shape.time_columns();
    let labels = names_first(shape);
    let named_by = |labels: &[usize]| Layout {
        axis: [labels, time].concat(),
        series: Vec::new(),
        is_over_time: false,
    };
    if let Some(&label) = labels.iter().find(|&&label| shape.is_unique(&[label])) {
        return Some(named_by(&[label]));
    }
    if let Some(layout) = crossed(shape).filter(|_| !(is_ranking && shape.step.table.limit_reached))
    {
        return Some(layout);
    }
    let layout = named_by(&shape.labels[..shape.labels.len().min(MAX_LABELS_IN_NAME)]);
    let names_each_row = shape.is_unique(&layout.axis) || is_ranking;
    (!layout.axis.is_empty() && names_each_row).then_some(layout)
}

/// Two things that cross, such as towns and seasons. The one with fewer values gives the series.
fn crossed(shape: &Shape) -> Option<Layout> {
    let labels = shape.labels.iter().map(|&label| vec![label]);
    let mut sides: Vec<_> = labels.take(MAX_LABELS_IN_NAME).collect();
    if !shape.time_columns().is_empty() {
        sides.push(shape.time_columns().to_vec());
    }
    for (index, first) in sides.iter().enumerate() {
        for second in &sides[index + 1..] {
            let is_first_longer = shape.distinct_count(first) >= shape.distinct_count(second);
            let (axis, series) = if is_first_longer {
                (first, second)
            } else {
                (second, first)
            };
            let layout = Layout {
                axis: axis.clone(),
                series: series.clone(),
                is_over_time: false,
            };
            if shape.is_unique(&[&axis[..], series].concat()) && is_dense(shape, &layout) {
                return Some(layout);
            }
        }
    }
    None
}

/// Whether more than half of the places have a row in each series.
fn is_dense(shape: &Shape, layout: &Layout) -> bool {
    2 * shape.row_count()
        > shape.distinct_count(&layout.axis) * shape.distinct_count(&layout.series)
}

/// The labels, with a customer's name before their number.
fn names_first(shape: &Shape) -> Vec<usize> {
    let is_code = |label: &usize| {
        let words = name_words(&shape.step.table.columns[*label].name);
        shape.fields[*label].style == Style::Code || WordList::CodeColumn.contains_any(words)
    };
    let mut labels = shape.labels.clone();
    labels.sort_by_cached_key(is_code);
    labels
}
