//! The shape of a result: which columns give the time, which name things and which measure them.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::timeline::Timeline;
use super::vega_lite::{ChartHeading, MAX_SERIES};
use crate::domain::text::clip;
use crate::domain::{Computation, Filter, Quantity, Role, Step, Value, cell_text};
use crate::language::detection::language_of;
use crate::language::lexicon::WordList;
use crate::render::Translator;
use crate::render::field::{Field, Style, is_named};

/// Two measures share an axis only if the ratio of their sizes is in this range.
const COMPARABLE_RATIOS: RangeInclusive<f64> = 0.05..=20.0;
/// Fewer rows than this are in the order of a measure by chance.
const MIN_ROWS_IN_ORDER: usize = 3;
const MAX_LABEL_BYTES: usize = 80;

pub struct Shape<'a> {
    pub step: &'a Step,
    pub fields: Vec<Field>,
    pub t: Translator,
    pub timeline: Option<Timeline>,
    pub labels: Vec<usize>,
    /// The one that matters most comes first.
    pub measures: Vec<usize>,
}

/// What a column does in a chart.
#[derive(PartialEq)]
enum Use {
    Period,
    Label,
    Measure,
}

impl<'a> Shape<'a> {
    pub fn of(step: &'a Step, t: Translator) -> Self {
        let mut shape = Self {
            step,
            fields: t.fields(step),
            t,
            timeline: None,
            labels: Vec::new(),
            measures: Vec::new(),
        };
        let mut periods = Vec::new();
        for column in 0..shape.fields.len() {
            match shape.use_of(column) {
                Some(Use::Period) => periods.push(column),
                Some(Use::Label) => shape.labels.push(column),
                Some(Use::Measure) => shape.measures.push(column),
                None => {}
            }
        }
        shape.timeline = Timeline::of(&step.table, &shape.fields, &periods);
        periods.retain(|column| !shape.time_columns().contains(column));
        shape.labels.extend(periods);

        if shape.labels.is_empty() && shape.timeline.is_none() && shape.starts_with_numbering() {
            shape.labels.push(shape.measures.remove(0));
        }
        shape.put_main_measure_first();
        shape
    }

    /// `None` for a column that has no place in a chart.
    fn use_of(&self, index: usize) -> Option<Use> {
        let field = &self.fields[index];
        let column = &self.step.table.columns[index];
        if field.heading.role == Role::Rank || is_named(column, WordList::RankColumn) {
            return None;
        }
        let is_group = field.heading.computation == Some(Computation::Group);
        if field.is_numeric() && !(is_group && self.has_aggregate()) {
            return self
                .numbers(index)
                .any(|number| number.is_some())
                .then_some(Use::Measure);
        }
        // A column that never changes, such as the town that was asked about, draws nothing.
        if self.distinct_count(&[index]) <= 1
            || self
                .cells(index)
                .any(|cell| cell.is_array() || cell.is_object())
        {
            return None;
        }
        let is_numbered_period =
            field.style == Style::Code && matches!(field.heading.role, Role::Period(_));
        let is_dated = |cell: &Value| cell.is_null() || field.when(cell).is_some();
        if is_numbered_period || self.cells(index).all(is_dated) {
            return Some(Use::Period);
        }
        Some(Use::Label)
    }

    /// Without one, GROUP BY only removes repeated rows.
    fn has_aggregate(&self) -> bool {
        let mut computations = self
            .fields
            .iter()
            .flat_map(|field| &field.heading.computation);
        computations.any(|computation| *computation != Computation::Group)
    }

    /// Whether the first of several measures only numbers the rows, as 1, 2, 3 and so on do.
    fn starts_with_numbering(&self) -> bool {
        let [first, _, ..] = self.measures[..] else {
            return false;
        };
        let heading = &self.fields[first].heading;
        let numbers = self.numbers(first).flatten();
        let span = numbers.clone().fold(f64::MIN, f64::max) - numbers.fold(f64::MAX, f64::min);
        self.step.table.columns[first].is_integer()
            && heading.computation.is_none()
            && heading.unit.is_none()
            && self.is_unique(&[first])
            && span + 1.0 == self.row_count() as f64
    }

    /// The rows are sorted by what the question is about. Failing that, a count is there to qualify the rest.
    fn put_main_measure_first(&mut self) {
        let is_count = |column: usize| self.fields[column].heading.quantity == Quantity::Count;
        let has_own_order = self.timeline.as_ref().is_some_and(Timeline::is_in_order);
        let is_sort_key = |column| !has_own_order && self.is_sorted_by(column);
        let mut measures = self.measures.clone();
        measures.sort_by_cached_key(|&column| (!is_sort_key(column), is_count(column)));
        self.measures = measures;
    }

    pub fn is_sorted_by(&self, column: usize) -> bool {
        let numbers: Vec<_> = self.numbers(column).flatten().collect();
        numbers.len() >= MIN_ROWS_IN_ORDER
            && numbers.first() != numbers.last()
            && (numbers.is_sorted() || numbers.iter().rev().is_sorted())
    }

    pub fn row_count(&self) -> usize {
        self.step.table.rows.len()
    }

    pub fn cell(&self, row: usize, column: usize) -> &'a Value {
        &self.step.table.rows[row][column]
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &'a Value> + Clone {
        self.step.table.rows.iter().map(move |row| &row[column])
    }

    pub fn number(&self, row: usize, column: usize) -> Option<f64> {
        self.fields[column].number(self.cell(row, column))
    }

    pub fn numbers(&self, column: usize) -> impl Iterator<Item = Option<f64>> + Clone {
        (0..self.row_count()).map(move |row| self.number(row, column))
    }

    pub fn time_columns(&self) -> &[usize] {
        self.timeline
            .as_ref()
            .map_or(&[], |timeline| &timeline.columns)
    }

    /// How many different combinations of values these columns have.
    pub fn distinct_count(&self, columns: &[usize]) -> usize {
        let mut combinations = HashSet::new();
        for row in &self.step.table.rows {
            let texts = columns.iter().map(|&column| cell_text(&row[column]));
            combinations.insert(texts.collect::<Vec<_>>());
        }
        combinations.len()
    }

    /// Whether no two rows have the same values in these columns.
    pub fn is_unique(&self, columns: &[usize]) -> bool {
        self.distinct_count(columns) == self.row_count()
    }

    /// What these columns say of a row, such as « Lyon · août 2023 ».
    pub fn name(&self, row: usize, columns: &[usize]) -> String {
        let text = |column: usize| self.fields[column].text(self.cell(row, column));
        let (times, labels): (Vec<_>, Vec<_>) = columns
            .iter()
            .partition(|column| self.time_columns().contains(column));
        let mut parts: Vec<_> = labels.into_iter().map(text).collect();
        let when = self
            .timeline
            .as_ref()
            .and_then(|timeline| timeline.whens[row]);
        match when
            .filter(|_| times.len() > 1)
            .and_then(|when| self.t.period(when))
        {
            Some(period) => parts.push(period),
            None => parts.extend(times.into_iter().map(text)),
        }
        let parts: Vec<_> = parts
            .iter()
            .map(|part| clip(part, MAX_LABEL_BYTES))
            .collect();
        parts.join(" · ")
    }

    /// The main measure, and those that can share its axis.
    pub fn default_measures(&self) -> Vec<usize> {
        let Some(&first) = self.measures.first() else {
            return Vec::new();
        };
        let measures = self.measures.iter().copied();
        let mut shared: Vec<_> = measures
            .filter(|&measure| measure == first || self.share_an_axis(measure, first))
            .take(MAX_SERIES)
            .collect();
        shared.sort_unstable();
        shared
    }

    /// Degrees do not go with millimetres, nor a change with what it changes.
    fn share_an_axis(&self, one: usize, other: usize) -> bool {
        let [first, second] = [one, other].map(|column| &self.fields[column].heading);
        let is_same_kind = first.unit == second.unit
            && first.quantity == second.quantity
            && first.is_change == second.is_change
            && self.step.table.columns[one].is_numeric()
                == self.step.table.columns[other].is_numeric();
        // With no unit, only their being made from the same columns says that they measure the same thing.
        let is_known = first.unit.is_some()
            || first.quantity != Quantity::Other
            || self.step.code.is_some()
            || (first.computation.is_some()
                && first.computation.as_ref().map(Computation::columns)
                    == second.computation.as_ref().map(Computation::columns));
        is_same_kind
            && is_known
            && COMPARABLE_RATIOS.contains(&(self.largest(one) / self.largest(other)))
    }

    pub fn largest(&self, column: usize) -> f64 {
        self.numbers(column)
            .flatten()
            .map(f64::abs)
            .fold(0.0, f64::max)
    }

    /// The title of a chart of `subject`, and the lines under it. The model's title is about the default chart.
    pub fn heading(&self, subject: &str, measures: &[usize], is_default: bool) -> ChartHeading {
        let t = self.t;
        // A condition on a part of the query is not about a plain aggregate beside that part.
        let is_plain = |&measure: &usize| {
            let heading = &self.fields[measure].heading;
            !heading.prefers_alias
                && matches!(heading.computation, Some(Computation::Aggregate { .. }))
        };
        let mut filters = self.step.filters.clone().unwrap_or_default();
        filters
            .retain(|filter| !matches!(filter, Filter::Part(_)) || !measures.iter().all(is_plain));
        let is_readable =
            |title: &&String| language_of(title).is_none_or(|language| language == t.language());
        let (title, unsaid) = match self
            .step
            .title
            .as_ref()
            .filter(|_| is_default)
            .filter(is_readable)
        {
            // Only the query says what the scope is, so it is always spelled out.
            Some(title) => (title.clone(), [subject.into(), t.filters_in_words(filters)]),
            None => {
                let scope = t.title_scope(&filters);
                let title = format!("{subject} {}", scope.phrase);
                (
                    title.trim_end().into(),
                    [String::new(), t.filters_in_words(scope.others)],
                )
            }
        };
        let unsaid: Vec<_> = unsaid.into_iter().filter(|text| !text.is_empty()).collect();
        let mut notes = vec![unsaid.join(" · ")];
        let table = &self.step.table;
        if table.truncated {
            notes.push(t.count("chart-truncated", table.rows.len()));
        } else if table.limit_reached {
            notes.push(t.count("chart-limited", table.rows.len()));
        }
        notes.retain(|note| !note.is_empty());
        ChartHeading { title, notes }
    }
}
